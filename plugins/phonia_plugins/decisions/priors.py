"""A decision that puts back some of the class imbalance that training took out."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator

from phonia import Metric, Predictions, State, Task, Use
from phonia_plugins.decisions.argmax import Argmax
from phonia_plugins.decisions.powers import best_power, check_aim, log_shares
from phonia_plugins.decisions.softmax import like


class Priors(Argmax):
    """Multiplies the probabilities by each class's share, raised to the power that best serves a metric.

    Shares and power come from the cases held out inside the training part. After training with balanced
    classes, a power of 0 suits UAR, 1 suits accuracy, and challenge scores lie between.
    """

    name = "priors"

    aim: Use[Metric] = Field("accuracy", validate_default=True, description="The metric to serve.")

    _check_aim = field_validator("aim")(check_aim)

    def fit(self, scores: NDArray[np.float64], labels: NDArray[np.int64], task: Task) -> State:
        shares = log_shares(task.membership(labels).sum(0))

        def reached(power: float) -> float | None:
            probabilities, chosen = Argmax().decide(scores + power * shares)
            return self.aim.score(Predictions(task, labels, chosen, probabilities))

        power = best_power(reached)
        return {"power": power, "offsets": (power * shares).tolist()}

    def decide(self, scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        assert self.state is not None
        return super().decide(scores + like(scores, self.state["offsets"]))
