"""A branch's `copies`: its recordings as they might have been made or stored elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from phonia.components.features import Augmenter
from phonia.components.signals import FeatureShape, Signal
from phonia.components.tensors import Padded
from phonia.features.keys import code_key, digest


@dataclass(frozen=True, eq=False)
class Degradation:
    """What makes one copy of a waveform."""

    augmenters: Sequence[Augmenter]
    number: int
    """Its place in `copies`, so that two alike give different draws."""

    @cached_property
    def key(self) -> str:
        """Its part of a cache key."""
        return digest(self.number, [(code_key(type(a)), a.model_dump(mode="json")) for a in self.augmenters])

    def apply(self, signal: Signal, content: str) -> Signal:
        """The draws depend on the hash `content`, and on no other recording, label, seed or device."""
        import torch

        generator = torch.Generator().manual_seed(int(digest(content, self.number)[:15], 16))
        batch = Padded(torch.tensor(signal.values[None]))
        shape = FeatureShape("waveform", len(signal.values), signal.rate)
        for augmenter in self.augmenters:
            batch = augmenter.apply(batch, shape, generator)
        return replace(signal, values=batch.items()[0].numpy())
