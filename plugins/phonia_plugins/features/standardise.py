"""Imputing and scaling, which turn raw numbers into what a network can read."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PrivateAttr

from phonia import FeatureExtractor, FeatureShape, InputError, Nature, Signal, State, array_namespace

Scale = Literal["z-score", "range"]
BOUNDS = {"z-score": 5.0, "range": 1.0}
_KEYS = ("mean", "centre", "gain")
ANSWERS = "answers"
"""The unit of a record as it is loaded. Its categories are still text, which scaling would lose."""


class Standardise(FeatureExtractor):
    """Fills in a vector's unknown values with the training cases' means, and scales each value.

    A z-score is held within [-5, 5]. `range` maps the training range to [-1, 1] (Miliaresi 2025), and
    holds later values within it. A value that never varied in training, or was never known, becomes 0.
    """

    name = "standardise"
    replaces_sources = True
    exportable = True

    scale: Scale = Field("z-score", description="By the training cases' mean and deviation, or their range.")

    _table: bytes = PrivateAttr(b"")
    """The state's columns, packed once for all cases. Unlike an array, bytes can be compared."""

    @property
    def nature(self) -> Nature:
        return "fitted"

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        source.require("vector")
        return source

    def fit(self, examples: Sequence[Sequence[Signal]]) -> State:
        if any(signal.unit == ANSWERS for (signal,) in examples):
            raise InputError("standardise: a record is scaled already. Set `scale` on the `record` input.")
        table = np.array([signal.values for (signal,) in examples], np.float64)
        return {
            "names": next((list(signal.names) for (signal,) in examples if signal.names), []),
            "columns": [self._fit_column(column[np.isfinite(column)]) for column in table.T],
        }

    def _fit_column(self, known: NDArray[np.float64]) -> dict[str, float]:
        if not known.size or known.min() == known.max():
            return {"mean": 0.0, "centre": 0.0, "gain": 0.0}
        mean, low, high = float(np.mean(known)), float(known.min()), float(known.max())
        if self.scale == "range":
            return {"mean": mean, "centre": (low + high) / 2, "gain": 2 / (high - low)}
        return {"mean": mean, "centre": mean, "gain": 1 / float(np.std(known))}

    def given(self, state: State) -> Self:
        fitted = super().given(state)
        fitted._table = np.array([[c[key] for c in state["columns"]] for key in _KEYS], np.float64).tobytes()
        return fitted

    def extract(self, *sources: Signal) -> Signal:
        (signal,) = sources
        assert self.state is not None
        names, columns = signal.names or tuple(self.state["names"]), self.state["columns"]
        xp, bound = array_namespace(signal.values), BOUNDS[self.scale]
        if not columns:  # no training case had this branch
            return Signal(xp.zeros(len(signal.values), dtype=xp.float32), names=names)
        mean, centre, gain = xp.asarray(np.frombuffer(self._table).reshape(len(_KEYS), -1).copy())
        scaled = (xp.where(xp.isfinite(signal.values), signal.values, mean) - centre) * gain
        return Signal(xp.astype(scaled.clip(-bound, bound), xp.float32), names=names)
