"""Scores of several diagnoses at once. Healthy is not among them: it is having none."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from phonia import Diagnoses, Metric, Predictions, Task
from phonia_plugins.metrics.overall import mean_of
from phonia_plugins.metrics.ranking import auc, average_precision


class OfDiagnoses(Metric):
    """A score of the `multi-label` head."""

    tasks: ClassVar[tuple[type[Task], ...]] = (Diagnoses,)


class MacroF1(OfDiagnoses):
    """The mean, over the diagnoses that occur or are predicted, of each one's F1."""

    name = "macro-f1"

    def score(self, predictions: Predictions) -> float | None:
        hits, totals = _counts(predictions)
        return mean_of(2 * hits[totals > 0] / totals[totals > 0])


class MicroF1(OfDiagnoses):
    """The F1 of all the diagnoses together, so that common ones count more."""

    name = "micro-f1"

    def score(self, predictions: Predictions) -> float | None:
        hits, totals = _counts(predictions)
        return float(2 * hits.sum() / totals.sum()) if totals.any() else None


class MacroAuc(OfDiagnoses):
    """The mean area under the ROC curve, over the diagnoses that some cases have and some lack."""

    name = "macro-auc"

    def score(self, predictions: Predictions) -> float | None:
        return _ranked(predictions, auc)


class MeanAveragePrecision(OfDiagnoses):
    """The mean average precision, over the diagnoses that some cases have and some lack."""

    name = "mean-average-precision"

    def score(self, predictions: Predictions) -> float | None:
        return _ranked(predictions, average_precision)


class HammingLoss(OfDiagnoses):
    """The share of wrong answers, one for each case and diagnosis. Lower is better."""

    name = "hamming-loss"
    lower_is_better = True

    def score(self, predictions: Predictions) -> float | None:
        return mean_of(predictions.labels != predictions.predicted)


class ExactMatch(OfDiagnoses):
    """The share of cases that are given all their diagnoses and no other."""

    name = "exact-match"

    def score(self, predictions: Predictions) -> float | None:
        return mean_of(np.all(predictions.labels == predictions.predicted, 1))


def _counts(predictions: Predictions) -> tuple[NDArray[Any], NDArray[Any]]:
    true, predicted = predictions.labels, predictions.predicted
    return (true * predicted).sum(0), (true + predicted).sum(0)


def _ranked(predictions: Predictions, score: Callable[..., float | None]) -> float | None:
    pairs = zip(predictions.labels.T, predictions.probabilities.T, strict=True)
    return mean_of(np.array([score(true, given) for true, given in pairs if 0 < true.sum() < len(true)]))
