"""A score of the probabilities themselves."""

import numpy as np
from numpy.typing import NDArray

from phonia import Metric, Predictions
from phonia_plugins.metrics.overall import mean_of


class Brier(Metric):
    """Half the squared error of the probabilities, summed over the classes: from 0, the best, to 1.

    With two classes that is the usual Brier score, the mean squared error of either one's probability.
    """

    name = "brier"
    lower_is_better = True

    def score(self, predictions: Predictions) -> float | None:
        truth = predictions.task.membership(predictions.labels)
        return mean_of(brier_errors(predictions.probabilities, truth))


def brier_errors(probabilities: NDArray[np.float64], truth: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Each row's score."""
    return np.asarray(np.square(probabilities - truth).sum(1) / 2)
