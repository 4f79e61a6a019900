"""A larger or smaller body, on a spectrum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from phonia import Augmenter, FeatureShape, Padded

if TYPE_CHECKING:
    import torch


class FrequencyWarp(Augmenter):
    """Stretches or squeezes each item's rows by a random factor. The lowest stays in place.

    Rows are interpolated linearly. Past the highest, it is repeated.
    """

    name = "frequency-warp"
    acts_on = "features"

    most: float = Field(0.1, ge=0, lt=1, description="The most that the factor lies from 1.")

    def check(self, shape: FeatureShape) -> None:
        shape.require("frames")

    def apply(self, batch: Padded, shape: FeatureShape, generator: torch.Generator) -> Padded:
        import torch

        values, device = batch.values, generator.device
        items, rows, _ = values.shape
        factors = 1 + self.most * (2 * torch.rand(items, 1, generator=generator, device=device) - 1)
        source = (torch.arange(rows, device=device) * factors).clamp(max=rows - 1)
        each = torch.arange(items, device=device)[:, None]
        below, above = values[each, source.long()], values[each, source.ceil().long()]
        return Padded(below.lerp(above, source.frac()[..., None]), batch.lengths)
