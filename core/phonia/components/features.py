"""Interfaces between an input and an encoder: `FeatureExtractor`, `Segmenter` and `Augmenter`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field

from phonia.components.base import Component, Nature, OneOrMore, State
from phonia.components.signals import FeatureShape, Signal
from phonia.components.tensors import Padded
from phonia.errors import Unusable
from phonia.memory import keep_freed_memory

if TYPE_CHECKING:
    import torch
    from torch import nn


class Step(Component):
    """An input or a feature of a branch, which later features can name in `of`."""

    exportable: ClassVar[bool] = False
    """True if `extract`, or a modality's `prepare`, also works on tensors. See `array_namespace`."""

    alias: str | None = Field(None, alias="as", description="Its name for `of`; by default its `use`.")

    def cache_identity(self) -> object:
        """All that its result depends on beside its code and sources, such as weights. JSON must hold it."""
        return {key: value for key, value in self.model_dump(mode="json").items() if key not in ("as", "of")}

    def follow_up(self) -> FeatureExtractor | None:
        """A step that must come between this one and a network, such as scaling after raw numbers.

        After a vector, it must fill in NaN: that is what it gets for a case that lacks this step's input.
        """
        return None

    def refusals(self, *sources: Signal) -> Mapping[str, Any]:
        """Its reasons for raising `Unusable`, each with whether it holds, for an exported model to test."""
        return {}

    def in_fp32(self) -> Self:
        """The step without any shortcut that depends on the machine, as an exported model computes it."""
        return self


class FeatureExtractor(Step):
    """Turns one or more `Signal`s into another."""

    kind = "feature"
    sources: ClassVar[int] = 1
    """How many signals it reads."""
    replaces_sources: ClassVar[bool] = False
    """True if the encoder should get this feature in place of the features it reads, not beside them."""

    of: OneOrMore[str] = Field((), description="Earlier features or inputs to read; by default the input.")

    @property
    def moves_time(self) -> bool:
        """True if a sound comes at another time in the result, as after a cut at the start."""
        return False

    @abstractmethod
    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        """The shape of the result. Raises `ValueError` for sources or options that cannot work."""

    @abstractmethod
    def extract(self, *sources: Signal) -> Signal:
        """Compute one case's feature. May raise `Unusable`. Several threads call it at once."""

    def time_limit(self, *sources: Signal) -> float | None:
        """Seconds that `extract` may take. With a limit, the engine calls it in another process."""
        return None

    def fit(self, examples: Sequence[Sequence[Signal]]) -> State:
        """Learn from the training cases' sources. Called only when `nature` is "fitted"."""
        return {}


class TorchFeature(FeatureExtractor):
    """A feature written as a torch module, so that it runs in batches, on the GPU, and can be trained."""

    exportable = True
    reads: ClassVar[Literal["waveform", "frames"]] = "waveform"
    unit: ClassVar[str] = ""

    @abstractmethod
    def build(self, *sources: FeatureShape) -> nn.Module:
        """A module from a `Padded` for each source to a `Padded`. It is always run in fp32."""

    def extract(self, *sources: Signal, device: str = "cpu") -> Signal:
        import torch

        for reason, holds in self.refusals(*sources).items():
            if holds:
                raise Unusable(reason)
        shapes = tuple(FeatureShape(self.reads, len(s.values), s.rate) for s in sources)
        # Fitted copies with other states compare unequal, so they do not share a module.
        module = _shared_module(self, shapes, device)
        with torch.inference_mode():
            result = module(*(Padded(torch.tensor(s.values[None], device=device)) for s in sources))
        return Signal(result.values[0].cpu().numpy(), self.output_shape(*shapes).rate, unit=self.unit)


@lru_cache(maxsize=32)
def _shared_module(feature: TorchFeature, shapes: tuple[FeatureShape, ...], device: str) -> nn.Module:
    keep_freed_memory()
    return feature.build(*shapes).to(device).eval()


class Segmenter(Component):
    """Cuts a recording into items, whose predictions are pooled back to the case."""

    kind = "segmenter"
    exportable: ClassVar[bool] = False
    """True if it has `spans`."""

    @abstractmethod
    def cuts(self, seconds: float) -> list[tuple[float, float]]:
        """At least one start and end, the same at every call. Past its end, the recording repeats."""

    def spans(self, seconds: Any) -> Any:
        """The cuts as (segments, 2), from a float64 array or tensor of one number. See `array_namespace`."""
        raise NotImplementedError


class Augmenter(Component):
    """Perturbs waveforms or features, in training only."""

    kind = "augmenter"
    acts_on: ClassVar[Literal["waveform", "features"]]
    """A branch's waveforms before its features are computed, or the features that go to its encoder."""

    @property
    def nature(self) -> Nature:
        return "random"

    @property
    def moves_time(self) -> bool:
        """As for a `FeatureExtractor`."""
        return False

    def check(self, shape: FeatureShape) -> None:
        """Raise `ValueError` for signals that it cannot perturb."""

    @abstractmethod
    def apply(self, batch: Padded, shape: FeatureShape, generator: torch.Generator) -> Padded:
        """A perturbed copy. All chance comes from `generator`, which is on the batch's device."""
