"""The decision for several diagnoses at once."""

import numpy as np
from numpy.typing import NDArray

from phonia import Decision, Diagnoses, Labels, State, Task, array_namespace
from phonia_plugins.decisions.softmax import like


class Thresholds(Decision):
    """A threshold for each diagnosis, at which as many held-out cases are given it as have it.

    That needs only the number of such cases. A threshold for the best F1 would follow each one's score.
    """

    name = "thresholds"
    tasks = (Diagnoses,)
    exportable = True

    def fit(self, scores: NDArray[np.float64], labels: Labels, task: Task) -> State:
        counts = (labels == 1).sum(0)
        return {"log_odds": [_passed_by(int(n), column) for n, column in zip(counts, scores.T, strict=True)]}

    def decide(self, scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], Labels]:
        assert self.state is not None
        xp = array_namespace(scores)
        probabilities = xp.exp(scores.clip(max=0)) / (1 + xp.exp(-abs(scores)))  # a sigmoid without overflow
        return probabilities, xp.astype(scores > like(scores, self.state["log_odds"]), xp.float64)


def _passed_by(count: int, scores: NDArray[np.float64]) -> float:
    """Where no case has the diagnosis, or all do, the threshold stays as near to even odds as it can."""
    if count == 0:
        return float(scores.max(initial=0))
    if count == len(scores):
        return float(np.nextafter(scores.min(initial=0), -np.inf))
    return float(np.sort(scores)[::-1][count - 1 : count + 1].mean())
