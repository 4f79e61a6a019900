"""The decision whose probabilities can be read as risks."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from phonia import Decision, InputError, Metric, Predictions, State, Task, Use, array_namespace
from phonia_plugins.decisions.powers import best_power, check_aim
from phonia_plugins.decisions.softmax import doubting, like, log_sum, tempered
from phonia_plugins.metrics.overall import Uar
from phonia_plugins.metrics.screening import Sensitivity

Floats = NDArray[np.float64]
Classes = NDArray[np.int64]

HALF_TRUSTED = 50
"""With this many cases, the rule goes half of the way from that for UAR to the one that they favour."""


class Calibrated(Decision):
    """Probabilities for the training population's prevalence, and the class that best serves an aim.

    Both are fitted on the cases held out inside the training part, and stay near the head's own answer
    where those are few. The class need not be the most probable: to find a rare disorder as often as a common
    one, it must be named at a lower probability.
    """

    name = "calibrated"
    exportable = True

    aim: Use[Metric] = Field("uar", validate_default=True, description="The metric that the class serves.")
    sensitivity: float | None = Field(
        None, gt=0, lt=1, description="Give a disorder to at least this share of the cases that have one."
    )

    _check_aim = field_validator("aim")(check_aim)

    @model_validator(mode="after")
    def _has_one_aim(self) -> Self:
        if self.sensitivity is not None and not isinstance(self.aim, Uar):
            raise ValueError("give `aim` or `sensitivity`, not both")
        if isinstance(self.aim, Sensitivity):
            raise ValueError("calling everyone ill serves that aim. Give a target, as in `sensitivity: 0.9`")
        return self

    def fit(self, scores: Floats, labels: Classes, task: Task) -> State:
        from phonia_plugins.decisions.scaling import fit_scaling

        slope, offsets, shares = fit_scaling(tempered(scores), task.membership(labels))
        state = {"slope": slope, "offsets": offsets.tolist(), "log_shares": shares.tolist(), "power": 0.0}
        if self.sensitivity is not None:
            return state | _screening(_balanced(scores, state), labels, task, self.sensitivity)
        if isinstance(self.aim, Uar):  # its best power is known to be 0, so a search could only add noise
            return state

        def reached(power: float) -> float | None:
            probabilities, chosen = self.given(state | {"power": power}).decide(scores)
            return self.aim.score(Predictions(task, labels, chosen, probabilities))

        return state | {"power": best_power(reached) * len(labels) / (len(labels) + HALF_TRUSTED)}

    def decide(self, scores: Floats) -> tuple[Floats, Classes]:
        assert self.state is not None
        balanced, shares = _balanced(scores, self.state), like(scores, self.state["log_shares"])
        merits = balanced + self.state["power"] * shares
        if "limit" in self.state:
            xp = array_namespace(scores)
            disorders = xp.asarray(self.state["disorders"])
            ill = _log_odds(balanced, disorders) >= self.state["limit"]
            merits = xp.where(ill[:, None] == disorders, merits, -np.inf)
        return doubting(balanced + shares), merits.argmax(1)


def _balanced(scores: Floats, state: State) -> Any:
    """Calibrated log odds, if all classes were equally common."""
    return state["slope"] * (tempered(scores) + like(scores, state["offsets"]))


def _log_odds(balanced: Floats, disorders: NDArray[np.bool_]) -> Any:
    xp = array_namespace(balanced)
    ill, others = (log_sum(xp.where(side, balanced, -np.inf)) for side in (disorders, ~disorders))
    return (ill - others)[:, 0]


def _screening(balanced: Floats, labels: Classes, task: Task, target: float) -> dict[str, object]:
    from phonia_plugins.decisions.sensitivity_limit import sensitivity_limit

    disorders = Sensitivity().disorders(task)
    if not disorders.any():
        raise InputError(
            "decision.sensitivity: needs a disorder and a healthy class. Name that in `healthy`."
        )
    limit = sensitivity_limit(_log_odds(balanced, disorders), disorders[labels], target)
    return {"disorders": disorders.tolist(), "limit": limit}
