"""Scores that set the disorders against the healthy class. Without such a class they are undefined."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from phonia import Metric, Predictions, Table, Task
from phonia_plugins.metrics.overall import mean_of


class Sensitivity(Metric):
    """The share of the cases with a disorder that are given one."""

    name = "sensitivity"

    exact: bool = Field(False, description="Count a case only if it is given its own disorder.")
    ignore: tuple[str, ...] = Field(("Poor Quality",), description="Classes that are not disorders.")

    def score(self, predictions: Predictions) -> float | None:
        labels, predicted = predictions.labels, predictions.predicted
        disorder = self.disorders(predictions.task)
        found = predicted == labels if self.exact else disorder[predicted]
        return mean_of(found[disorder[labels]])

    def disorders(self, task: Task) -> NDArray[np.bool_]:
        """Which classes are disorders: none, unless one is healthy."""
        others = {Table.fold(name) for name in (task.healthy or "", *self.ignore)}
        return np.array([bool(task.healthy) and Table.fold(name) not in others for name in task.classes])


class Specificity(Metric):
    """The share of the healthy cases that are called healthy."""

    name = "specificity"

    def score(self, predictions: Predictions) -> float | None:
        task = predictions.task
        if task.healthy is None:
            return None
        healthy = task.classes.index(task.healthy)
        return mean_of(predictions.predicted[predictions.labels == healthy] == healthy)


class IcbhiScore(Metric):
    """The ICBHI 2017 challenge's score: the mean of SE and SP.

    SE is the share of all abnormal cases that are given their exact class, and SP that of normal cases.
    """

    name = "icbhi-score"

    def score(self, predictions: Predictions) -> float | None:
        se, sp = Sensitivity(exact=True).score(predictions), Specificity().score(predictions)
        return None if se is None or sp is None else self.of(se, sp)

    def of(self, se: float, sp: float) -> float:
        """The score, from its two shares."""
        return (se + sp) / 2


class SprSoundScore(IcbhiScore):
    """The BioCAS challenge's score: the mean of the arithmetic and harmonic means of SE and SP.

    SE is the share of adventitious cases given their exact class, and SP that of normal cases. Cases labelled
    Poor Quality count in neither, and calling another case Poor Quality is an error (Zhang et al. 2022).
    """

    name = "sprsound-score"

    def of(self, se: float, sp: float) -> float:
        return ((se + sp) / 2 + (2 * se * sp / (se + sp) if se + sp else 0)) / 2
