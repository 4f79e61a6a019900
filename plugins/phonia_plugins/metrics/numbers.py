"""Scores of numbers and ratings. With several targets, each is the mean over those where it is defined."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from phonia import Metric, Numbers, Predictions, Task
from phonia_plugins.heads.ratings import Ratings

Values = NDArray[np.float64]
_ROUNDING = 1e-6


class ByTarget(Metric):
    """A score of each target, on the cases that have it."""

    tasks: ClassVar[tuple[type[Task], ...]] = (Numbers,)
    needs_spread: ClassVar[bool] = False
    """It is undefined where the true values are all the same."""

    def score(self, predictions: Predictions) -> float | None:
        scores = []
        for true, predicted in zip(predictions.labels.T, predictions.predicted.T, strict=True):
            known = ~np.isnan(true)
            if len(np.unique(true[known])) > self.needs_spread:
                scores.append(self.of(true[known], predicted[known]))
        return float(np.mean(scores)) if scores else None

    @abstractmethod
    def of(self, true: Values, predicted: Values) -> float:
        """One target's score."""


class Mae(ByTarget):
    """The mean absolute error, in the target's unit."""

    name = "mae"
    lower_is_better = True
    tasks = (Numbers, Ratings)

    def of(self, true: Values, predicted: Values) -> float:
        return float(np.abs(true - predicted).mean())


class Rmse(ByTarget):
    """The root mean squared error, in the target's unit."""

    name = "rmse"
    lower_is_better = True

    def of(self, true: Values, predicted: Values) -> float:
        return float(np.sqrt(np.mean((true - predicted) ** 2)))


class R2(ByTarget):
    """The share of the variance that is explained. Below 0 is worse than the scored cases' own mean."""

    name = "r2"
    needs_spread = True

    def of(self, true: Values, predicted: Values) -> float:
        return float(1 - np.mean((true - predicted) ** 2) / true.var())


class Pearson(ByTarget):
    """Pearson's correlation of predicted and true values; 0 if the predictions are all the same."""

    name = "pearson"
    needs_spread = True

    def of(self, true: Values, predicted: Values) -> float:
        return float(np.corrcoef(true, predicted)[0, 1]) if np.ptp(predicted) else 0.0


class Spearman(Pearson):
    """Spearman's rank correlation of predicted and true values; 0 if the predictions are all the same."""

    name = "spearman"
    tasks = (Numbers, Ratings)

    def of(self, true: Values, predicted: Values) -> float:
        from scipy.stats import rankdata

        return super().of(rankdata(true), rankdata(predicted))


class Concordance(ByTarget):
    """Lin's concordance correlation, which also falls with an offset or a wrong scale."""

    name = "concordance"
    needs_spread = True

    def of(self, true: Values, predicted: Values) -> float:
        by_chance = true.var() + predicted.var() + (true.mean() - predicted.mean()) ** 2
        return float(1 - np.mean((true - predicted) ** 2) / by_chance) if np.ptp(predicted) else 0.0


class QuadraticKappa(Concordance):
    """Cohen's kappa, weighted by the squared difference of the ratings, so a half step counts as a half."""

    # With these weights, observed over expected disagreement is the concordance's own ratio.
    name = "quadratic-kappa"
    tasks = (Ratings,)


class ExactAgreement(ByTarget):
    """The share of ratings that are predicted exactly."""

    name = "exact-agreement"
    tasks = (Ratings,)
    points: ClassVar[int] = 0

    def of(self, true: Values, predicted: Values) -> float:
        return float(np.mean(np.abs(true - predicted) <= self.points + _ROUNDING))


class WithinOne(ExactAgreement):
    """The share of ratings that are predicted within one point of the scale."""

    name = "within-one"
    points = 1
