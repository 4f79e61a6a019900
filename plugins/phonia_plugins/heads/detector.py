"""A classifier that also learns when each wheeze, crackle or other event occurs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pydantic import Field

from phonia import Encoded, EncodedShape, Event, Targets, Task
from phonia_plugins.heads.classifier import Classifier

if TYPE_CHECKING:
    from torch import Tensor, nn

FRAME_WEIGHT = 5
"""Of the frames' loss beside the class's. Timed events say much more than one label does."""


class Detector(Classifier):
    """Gives each of the encoder's frames a kind of event, or none, and finds the class from those.

    The frames learn from the data's timed events. A case without any teaches them only if it is healthy,
    since its events may just not have been marked. In data without timed events this is a `classifier`. Its
    dense layers otherwise serve only where there are further branches, such as a record.
    """

    name = "detector"

    events: tuple[str, ...] | None = Field(
        None, max_length=200, description="The kinds to learn; by default all but the healthy one."
    )

    def settle(self, events: Sequence[str]) -> Self:
        return self if self.events is not None else self.model_copy(update={"events": tuple(events)})

    @property
    def finds(self) -> Sequence[str]:
        return self.events or ()

    def build(self, shape: EncodedShape, task: Task) -> nn.Module:
        from phonia_plugins.heads.detector_module import DetectorModule

        if not self.finds:
            return super().build(shape, task)
        if shape.frame_width is None:
            raise ValueError("needs the frames of exactly one branch. Without them, set `events: []`")
        beside = self.dense(shape, task) if len(shape.features) > 1 else None
        return DetectorModule(shape.frame_width, self.finds, task, beside)

    def worst_loss(self, task: Task) -> float:
        return super().worst_loss(task) + (FRAME_WEIGHT * math.log(len(self.finds) + 2) if self.finds else 0)

    def loss(self, module: nn.Module, encoded: Encoded, targets: Targets) -> Tensor:
        from phonia_plugins.heads.detector_module import DetectorModule

        loss = super().loss(module, encoded, targets)
        if isinstance(module, DetectorModule):
            return loss + FRAME_WEIGHT * module.frame_loss(encoded, targets)
        return loss

    def find_events(self, module: nn.Module, encoded: Encoded) -> list[list[Event]]:
        from phonia_plugins.heads.detector_module import DetectorModule

        return (
            module.events(encoded)
            if isinstance(module, DetectorModule)
            else super().find_events(module, encoded)
        )
