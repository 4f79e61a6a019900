"""Interfaces to the parts of a network: `Encoder`, `Fusion` and `Head`."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from phonia.components.base import Component, Nature
from phonia.components.cases import Event
from phonia.components.evidence import Decision
from phonia.components.features import FeatureExtractor
from phonia.components.signals import FeatureShape
from phonia.components.tasks import Labels, Task
from phonia.components.tensors import Embedded, Encoded, EncodedShape, Targets

if TYPE_CHECKING:
    from torch import Tensor, nn


class NetworkPart(Component):
    """A component that builds a torch module. The module's `state_dict` is all that is saved of it."""

    @property
    def nature(self) -> Nature:
        return "trainable"


class Encoder(NetworkPart):
    """Turns one branch's features into an `Encoded`."""

    kind = "encoder"

    def first_steps(self) -> tuple[FeatureExtractor, ...]:
        """Features that end the branch's own, each reading the last. A frozen part put here is cached."""
        return ()

    def check(self, shape: FeatureShape) -> None:
        """Raise `ValueError` for features that it cannot read."""

    @abstractmethod
    def build(self, shape: FeatureShape) -> nn.Module:
        """A module from `Padded` to `Encoded`, for items of any length from one frame up.

        The names of its child modules are public: a training stage freezes layers by them.
        """


class Fusion(NetworkPart):
    """Joins the branches' `Encoded` into one."""

    kind = "fusion"

    @abstractmethod
    def build(self, branches: Mapping[str, EncodedShape]) -> nn.Module:
        """A module from `(encoded, present)` to an `Encoded`.

        `encoded` maps each branch to its `Encoded`, with zeros in the rows of items that lack the branch.
        `present` is boolean, (items, branches), and every item has at least one branch.
        """


class Head(NetworkPart):
    """Turns an `Encoded` into scores. It learns by its `loss` or, if its nature is "fitted", by `fit`."""

    kind = "head"
    predicts: ClassVar[type[Task]] = Task

    @abstractmethod
    def build(self, shape: EncodedShape, task: Task) -> nn.Module:
        """A module from `Encoded` to scores in the task's form. Raises `ValueError` where it cannot work."""

    def settle(self, events: Sequence[str]) -> Self:
        """Fill in options that depend on the kinds of timed event in the data, healthy ones apart."""
        return self

    @property
    def finds(self) -> Sequence[str]:
        """The kinds of event that `find_events` can give."""
        return ()

    def find_events(self, module: nn.Module, encoded: Encoded) -> list[list[Event]]:
        """Each item's events, in seconds from its start."""
        return [[] for _ in range(len(encoded.pooled))]

    def prepare(self, module: nn.Module, labels: Labels) -> None:
        """Before a new module is trained, set its buffers from the labels. May raise `ValueError`."""

    def loss(self, module: nn.Module, encoded: Encoded, targets: Targets) -> Tensor:
        """Each item's loss, (items,)."""
        raise NotImplementedError

    def worst_loss(self, task: Task) -> float:
        """The most that one held-out item's loss counts, so that a few odd cases cannot stop training."""
        return math.inf

    def fit(self, module: nn.Module, training: Embedded) -> NDArray[np.float64]:
        """Set the module's buffers. Returns each item's scores from a fit that left its inner fold out."""
        raise NotImplementedError

    def learns_from(self, label: str | None, task: Task) -> bool:
        """Whether to train on a case with this label, or with none."""
        return label is not None

    def item_weights(self, labels: Labels) -> NDArray[np.float64]:
        """How much each item should count. Only the ratios matter."""
        return np.ones(len(labels))

    @property
    def oversamples(self) -> bool:
        """True to show heavier items more often, and not to scale their loss."""
        return False

    def usual_decision(self) -> Decision | None:
        """What takes the place of a spec's decision that does not suit this head's task."""
        return None
