"""A classifier that also learns when each wheeze, crackle or other event occurs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pydantic import Field

from phonia import Encoded, EncodedShape, Event, Targets, Task
from phonia_plugins.heads.classifier import Classifier

if TYPE_CHECKING:
    from torch import Tensor, nn


class Detector(Classifier):
    """`classifier`, with a second output that gives each of the encoder's frames a kind of event, or none.

    The frames learn from the data's timed events. A case without any teaches them only if it is healthy,
    since its events may just not have been marked. In data without timed events this is a `classifier`.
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
        healthy = task.classes.index(task.healthy) if task.healthy else -1
        return DetectorModule(self.dense(shape, task), shape.frame_width, self.finds, healthy)

    def loss(self, module: nn.Module, encoded: Encoded, targets: Targets) -> Tensor:
        from phonia_plugins.heads.detector_module import DetectorModule

        loss = super().loss(module, encoded, targets)
        return loss + module.frame_loss(encoded, targets) if isinstance(module, DetectorModule) else loss

    def find_events(self, module: nn.Module, encoded: Encoded) -> list[list[Event]]:
        from phonia_plugins.heads.detector_module import DetectorModule

        return (
            module.events(encoded)
            if isinstance(module, DetectorModule)
            else super().find_events(module, encoded)
        )
