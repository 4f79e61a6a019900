"""A fixed scale for features in dB."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from phonia import FeatureShape, TorchFeature
from phonia_plugins.features.framing import require_frames

if TYPE_CHECKING:
    from torch import nn


class Rescale(TorchFeature):
    """Maps the feature named in `of` from `low`..`high` to 0..1, and holds it there.

    The defaults suit the `log-mel` of a waveform that peaks at 1. Zeros, with which `cnn` pads, then mean
    silence. Nothing is fitted, so a stage of pretraining can serve every fold.
    """

    name = "rescale"
    reads = "frames"
    replaces_sources = True

    low: float = Field(-70, ge=-1e6, le=1e6, description="The value that becomes 0.")
    high: float = Field(30, ge=-1e6, le=1e6, description="The value that becomes 1.")

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        require_frames(source)
        if self.low >= self.high:
            raise ValueError(f"`low` ({self.low:g}) must be below `high` ({self.high:g})")
        return source

    def build(self, *sources: FeatureShape) -> nn.Module:
        from phonia_plugins.features.rescale_module import UnitRange

        return UnitRange(self.low, self.high)
