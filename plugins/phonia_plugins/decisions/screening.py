"""The decision for scores that weigh all the disorders together against the healthy class."""

import numpy as np
from numpy.typing import NDArray

from phonia import Decision, State, Task
from phonia_plugins.decisions.softmax import LOG_SLOPE_SPREAD, doubting, like
from phonia_plugins.metrics.screening import Sensitivity

Floats = NDArray[np.float64]
Classes = NDArray[np.int64]

_ADDED_CASES = 2


class Screening(Decision):
    """The class that makes the mean of sensitivity and specificity highest, where the disorder must be right.

    That is ICBHI's score, and near SPRSound's. The head should be trained with `balance: none`. Its scores
    get a temperature, and then each disorder's probability counts as many times as healthy cases outnumber
    those with any disorder. Both come from the cases held out inside the training part. Without a healthy
    class, it gives the most probable one.
    """

    name = "screening"
    exportable = True

    def fit(self, scores: Floats, labels: Classes, task: Task) -> State:
        from scipy.optimize import minimize_scalar

        def cost(log_slope: float) -> float:
            right = doubting(np.exp(log_slope) * scores)[np.arange(len(labels)), labels]
            return float((log_slope / LOG_SLOPE_SPREAD) ** 2 / 2 - np.log(right).sum())

        disorders = Sensitivity().disorders(task)
        healthy = np.array([name == task.healthy for name in task.classes])
        odds = (healthy[labels].sum() + _ADDED_CASES) / (disorders[labels].sum() + _ADDED_CASES)
        return {
            "slope": float(np.exp(minimize_scalar(cost, bounds=(-3, 3)).x)),
            "weights": np.where(disorders, odds, 1).tolist(),
        }

    def decide(self, scores: Floats) -> tuple[Floats, Classes]:
        assert self.state is not None
        probabilities = doubting(self.state["slope"] * scores)
        return probabilities, (probabilities * like(scores, self.state["weights"])).argmax(1)
