"""The interface by which a model notices input unlike its training data: `Caution`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonia.components.base import Component, State
from phonia.components.cases import Case
from phonia.components.inputs import Modality


@dataclass(frozen=True, slots=True, eq=False)
class Seen:
    """Cases that a model could use, and what it made of each."""

    inputs: Sequence[Modality]
    """What the model reads."""
    cases: Sequence[Case]
    examples: Sequence[Any]
    """A `phonia.Example` for each case, whose `traces` have its recordings' facts."""
    embeddings: Mapping[str, NDArray[np.float32]]
    """By branch, (cases, width): its encoder's vector, averaged over a case's items, or NaN if absent."""


class Caution(Component):
    """Says how a new case is unlike those that a model learnt from. It never changes a prediction."""

    kind = "caution"

    @abstractmethod
    def fit(self, training: Seen) -> State:
        """Describe the training cases. It is saved with the model, so it must not describe any one person."""

    @abstractmethod
    def flags(self, new: Seen) -> list[list[str]]:
        """For each case, a short phrase for each way in which it is unlike them. Each is judged alone."""
