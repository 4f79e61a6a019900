"""One way to build and feed the module of a torch feature, an encoder, a fusion or a head."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import partial, singledispatch
from itertools import product
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, nn

from phonia import (
    Component,
    Embedded,
    Encoded,
    EncodedShape,
    Encoder,
    Fusion,
    Head,
    Padded,
    Task,
    TorchFeature,
)
from phonia.testing import examples, features
from phonia.testing.comparing import fitting, require, seeded

T = TypeVar("T")
BRANCHES = (
    {"voice": EncodedShape(8, 5), "glottis": EncodedShape(6, 7), "record": EncodedShape(4)},
    {"voice": EncodedShape(8, 8), "glottis": EncodedShape(8, 8)},
    {"voice": EncodedShape(8, 5)},
)
_HEADS_READ = tuple(EncodedShape(8, width, {"voice": examples.SHAPES[2]}) for width in (5, None))
# For each example item, the branches that it lacks. A lone branch is never absent.
_ABSENT = ((), ("glottis",), ("voice",), ("voice", "record"), ())


@dataclasses.dataclass(frozen=True)
class Rig:
    """A component's module for one example shape."""

    build: Callable[[], nn.Module]
    inputs: Callable[[Sequence[int], float], Sequence[Any]]
    """The module's arguments for these items, padded with this much junk."""
    learn: Callable[[nn.Module], None] = lambda _: None
    """Fits a module that does not learn by gradients."""

    def module(self) -> nn.Module:
        """A module that is ready to predict, with statistics that have moved from their first values."""
        with seeded(0), torch.no_grad():
            module = self.build()
            self.learn(module)
            module.train()(*self.inputs(examples.LONG, 0))
        return module.eval()

    def run(self, module: nn.Module, numbers: Sequence[int], junk: float = 0) -> list[dict[str, Any]]:
        """Each item's results."""
        with torch.no_grad():
            return by_item(module(*self.inputs(numbers, junk)))


def by_item(result: Tensor | Padded | Encoded) -> list[dict[str, Any]]:
    """A module's result without its padding. Extras are left out, as nothing says where they are padded."""
    if isinstance(result, Tensor):
        return [{"scores": row} for row in result]
    if isinstance(result, Padded):
        return [{"values": item} for item in result.items()]
    frames = [None] * len(result.pooled) if result.frames is None else result.frames.items()
    return [{"pooled": row, "frames": item} for row, item in zip(result.pooled, frames, strict=True)]


def moved(value: T, device: str) -> T:
    """A batch, or a module's arguments, on a device."""
    match value:
        case Tensor():
            return cast(T, value.to(device))
        case Padded() | Encoded():
            parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return cast(T, dataclasses.replace(value, **moved(parts, device)))
        case Mapping():
            return cast(T, {key: moved(part, device) for key, part in value.items()})
        case list():
            return cast(T, [moved(part, device) for part in value])
    return value


@singledispatch
def rigs(component: Component) -> list[Rig]:
    """A rig for each example shape that the component accepts."""
    raise TypeError(f"a {component.kind} builds no module")


@rigs.register
def _feature_rigs(feature: TorchFeature) -> list[Rig]:
    def inputs(shapes: features.Shapes, numbers: Sequence[int], junk: float) -> list[Padded]:
        return [examples.padded(shape, numbers, junk, source) for source, shape in enumerate(shapes)]

    return [
        Rig(
            partial(cast(TorchFeature, features.ready(feature, shapes)).build, *shapes),
            partial(inputs, shapes),
        )
        for shapes in features.readable(feature)
    ]


@rigs.register
def _encoder_rigs(encoder: Encoder) -> list[Rig]:
    return [
        Rig(partial(encoder.build, shape), partial(_one_argument, examples.padded, shape))
        for shape in fitting(examples.shapes(), encoder.check, examples.MORE_SHAPES)
    ]


@rigs.register
def _fusion_rigs(fusion: Fusion) -> list[Rig]:
    return [
        Rig(partial(fusion.build, branches), partial(_fusion_inputs, branches))
        for branches in fitting(BRANCHES, fusion.build)
    ]


@rigs.register
def _head_rigs(head: Head) -> list[Rig]:
    return [rig for rig, _ in head_rigs(head)]


def head_rigs(head: Head) -> list[tuple[Rig, Task]]:
    """A head's rigs, each with its task."""

    def learn(shape: EncodedShape, task: Task, module: nn.Module) -> None:
        labels = examples.labels(task, 40)
        head.prepare(module, labels)
        if head.nature == "fitted":
            values = torch.randn(40, shape.width).numpy() + labels.reshape(40, -1)[:, :1].astype(np.float32)
            scores = head.fit(module, Embedded(task, values, labels, np.ones(40), np.arange(40) // 8))
            require(scores.shape == (40, len(task.classes)), "`fit` does not give each item's scores")

    def rig(shape: EncodedShape, task: Task) -> Rig:
        inputs = partial(_one_argument, examples.encoded, shape)
        return Rig(partial(head.build, shape, task), inputs, partial(learn, shape, task))

    candidates = product(_HEADS_READ, examples.tasks([head.predicts])[:2])
    return [(rig(shape, task), task) for shape, task in fitting(candidates, lambda pair: head.build(*pair))]


def _one_argument(make: Callable[..., Any], *arguments: Any) -> list[Any]:
    return [make(*arguments)]


def _fusion_inputs(branches: Mapping[str, EncodedShape], numbers: Sequence[int], junk: float) -> list[Any]:
    present = torch.tensor([[len(branches) == 1 or b not in _ABSENT[n] for b in branches] for n in numbers])
    encoded = {}
    for column, (name, shape) in enumerate(branches.items()):
        encoded[name] = example = examples.encoded(shape, numbers, junk, column)
        example.pooled[~present[:, column]] = 0
        if example.frames is not None:
            example.frames.values[~present[:, column]] = 0
    return [encoded, present]
