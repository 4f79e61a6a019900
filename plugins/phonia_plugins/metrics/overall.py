"""Scores that treat every class alike."""

from typing import Any

from numpy.typing import NDArray

from phonia import Metric, Predictions
from phonia_plugins.metrics.ranking import auc


def mean_of(values: NDArray[Any]) -> float | None:
    """Undefined if there are none."""
    return float(values.mean()) if values.size else None


class Accuracy(Metric):
    """The share of cases that are given their own class."""

    name = "accuracy"

    def score(self, predictions: Predictions) -> float | None:
        return mean_of(predictions.labels == predictions.predicted)


class Uar(Metric):
    """Unweighted average recall, or balanced accuracy: the mean recall of the classes that have cases."""

    name = "uar"

    def score(self, predictions: Predictions) -> float | None:
        counts = predictions.confusion()
        met = counts.sum(1) > 0
        return mean_of(counts.diagonal()[met] / counts.sum(1)[met])


class F1(Metric):
    """Macro F1: the mean, over the classes that occur or are predicted, of each one's F1."""

    name = "f1"

    def score(self, predictions: Predictions) -> float | None:
        counts = predictions.confusion()
        totals = counts.sum(0) + counts.sum(1)
        met = totals > 0
        return mean_of(2 * counts.diagonal()[met] / totals[met])


class Auc(Metric):
    """The area under the ROC curve. With more than two classes, the mean of each one's against the rest."""

    name = "auc"

    def score(self, predictions: Predictions) -> float | None:
        areas = [auc(predictions.labels == c, given) for c, given in enumerate(predictions.probabilities.T)]
        defined = [area for area in areas if area is not None]
        return sum(defined) / len(defined) if defined else None
