"""Another microphone's level and slope, on a spectrum in dB."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from phonia import Augmenter, FeatureShape, Padded

if TYPE_CHECKING:
    import torch


class GainAndTilt(Augmenter):
    """Adds a random straight line across the rows of a spectrum in dB. Each item gets its own."""

    name = "gain-and-tilt"
    acts_on = "features"

    gain_db: float = Field(6, ge=0, description="The most that the line's middle lies from 0.")
    tilt_db: float = Field(6, ge=0, description="The most that its ends lie from its middle.")

    def check(self, shape: FeatureShape) -> None:
        shape.require("frames")

    def apply(self, batch: Padded, shape: FeatureShape, generator: torch.Generator) -> Padded:
        import torch

        items, rows, _ = batch.values.shape
        gain, tilt = 2 * torch.rand(2, items, 1, 1, generator=generator, device=generator.device) - 1
        slope = torch.linspace(-1, 1, rows, device=generator.device)[:, None]
        return Padded(batch.values + (self.gain_db * gain + self.tilt_db * tilt * slope), batch.lengths)
