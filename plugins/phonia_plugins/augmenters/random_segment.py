"""A random stretch of each item."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from phonia import Augmenter, FeatureShape, Padded

if TYPE_CHECKING:
    import torch


class RandomSegment(Augmenter):
    """Keeps one stretch of each item, at a new place in every epoch (Miliaresi 2025).

    It cuts what the encoder reads: frames, or a waveform. Every start at which the stretch fits is equally
    likely.
    """

    name = "random-segment"
    acts_on = "features"

    share: float = Field(2 / 3, gt=0, le=1, description="Share of each item's length that is kept.")

    @property
    def moves_time(self) -> bool:
        return True

    def check(self, shape: FeatureShape) -> None:
        shape.require("frames", "waveform")

    def apply(self, batch: Padded, shape: FeatureShape, generator: torch.Generator) -> Padded:
        import torch

        items, _, time = batch.values.shape
        width, device = max(round(time * self.share), 1), generator.device
        kept = None
        spare: torch.Tensor | int = time - width
        if batch.lengths is not None:
            kept = (batch.lengths.double() * self.share).round().long().clamp(min=1)
            spare = batch.lengths - kept
        draws = torch.rand(items, generator=generator, device=device, dtype=torch.float64)
        stretches = batch.values.unfold(2, width, 1)
        return Padded(stretches[torch.arange(items, device=device), :, (draws * (spare + 1)).long()], kept)
