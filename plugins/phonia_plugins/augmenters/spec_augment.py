"""SpecAugment's time warp, and its time and frequency masks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from phonia import Augmenter, FeatureShape, Padded
from phonia_plugins.augmenters import levels

if TYPE_CHECKING:
    import torch


class SpecAugment(Augmenter):
    """Hides random stretches of frames and random bands of rows (Park et al. 2019).

    Each item gets its own masks, which are filled with the item's mean. A mask's width is uniform from zero
    to its limit, and it lies anywhere inside the item. Masks may overlap. Where rows are few, as with 13
    MFCCs, the frequency masks are narrowed so that together they cannot hide them all.

    Before the masks, `time_warp` moves one random moment of each item earlier or later, and stretches the
    frames on either side linearly. The ends stay in place. In a short item it moves less.
    """

    name = "spec-augment"
    acts_on = "features"

    time_warp: int = Field(0, ge=0, le=10**6, description="Most frames that a moment moves (the paper's W).")
    time_masks: int = Field(2, ge=0, le=100, description="Number of time masks.")
    time_width: int = Field(30, ge=0, le=10**6, description="Most frames in a time mask (the paper's T).")
    time_share: float = Field(
        0.2, ge=0, le=1, description="Largest share of an item's frames in one time mask (the paper's p)."
    )
    frequency_masks: int = Field(2, ge=0, le=100, description="Number of frequency masks.")
    frequency_width: int = Field(13, ge=0, description="Most rows in a frequency mask (the paper's F).")

    def check(self, shape: FeatureShape) -> None:
        shape.require("frames")

    def apply(self, batch: Padded, shape: FeatureShape, generator: torch.Generator) -> Padded:
        import torch

        if self.time_warp:
            batch = _warped(batch, self.time_warp, generator)
        values = batch.values
        items, rows, frames = values.shape
        lengths: torch.Tensor | int
        longest: torch.Tensor | int
        if batch.lengths is None:
            lengths, longest = frames, min(int(frames * self.time_share), self.time_width)
        else:
            lengths = batch.lengths[:, None, None]
            longest = (lengths.double() * self.time_share).long().clamp(max=self.time_width)
        in_time = _stretches((items, self.time_masks, frames), lengths, longest, generator)
        tallest = min(self.frequency_width, (rows - 1) // max(self.frequency_masks, 1))
        in_frequency = _stretches((items, self.frequency_masks, rows), rows, tallest, generator)
        hidden = in_time[:, None] | in_frequency[..., None]
        return Padded(torch.where(hidden, levels.mean(batch), values), batch.lengths)


def _warped(batch: Padded, farthest: int, generator: torch.Generator) -> Padded:
    import torch

    values, device = batch.values, generator.device
    items, _, frames = values.shape
    lengths = torch.full((items,), frames, device=device) if batch.lengths is None else batch.lengths
    last = (lengths[:, None, None] - 1).to(values.dtype)
    # The moment stays a frame from either end, so that neither side shrinks to nothing.
    reach = (last / 2 - 1).clamp(0, farthest)
    place, direction = torch.rand(2, items, 1, 1, generator=generator, device=device)
    shift = (2 * direction - 1) * reach
    moved = reach + 1 + place * (last - 2 * reach - 2) + shift
    time = torch.arange(frames, device=device).minimum(last)
    source = time - shift * torch.minimum(
        time / moved.clamp(min=1), (last - time) / (last - moved).clamp(min=1)
    )
    before, after = (
        values.gather(2, each.long().expand_as(values)) for each in (source, source.ceil().minimum(last))
    )
    return Padded(before.lerp(after, source.frac()), batch.lengths)


def _stretches(
    shape: tuple[int, int, int],
    length: torch.Tensor | int,
    widest: torch.Tensor | int,
    generator: torch.Generator,
) -> torch.Tensor:
    """For a shape of (items, masks, places): (items, places), true where any of an item's masks lies."""
    import torch

    items, masks, places = shape
    draws = torch.rand(2, items, masks, 1, generator=generator, device=generator.device)
    width = (draws[0] * (widest + 1)).floor()
    start = (draws[1] * (length + 1 - width)).floor()
    place = torch.arange(places, device=generator.device)
    return ((place >= start) & (place < start + width)).any(1)
