"""How fast another feature changes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from phonia import FeatureShape, TorchFeature
from phonia_plugins.features.framing import require_frames

if TYPE_CHECKING:
    from torch import nn


class Deltas(TorchFeature):
    """The slope of each row of the feature named in `of`, by least squares over nearby frames (Furui 1986).

    The result has the source's shape, in its units per frame. The first and last frames are repeated beyond
    the ends. It equals `librosa.feature.delta(x, width=width, mode="nearest")`.
    """

    name = "deltas"
    reads = "frames"

    width: int = Field(9, ge=3, le=99, description="Frames that each slope is fitted to; an odd number.")

    @field_validator("width")
    @classmethod
    def _centred(cls, width: int) -> int:
        if width % 2 == 0:
            raise ValueError("must be odd, so that it has a middle frame")
        return width

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        require_frames(source)
        return source

    def build(self, *sources: FeatureShape) -> nn.Module:
        from phonia_plugins.features.deltas_module import Slope

        return Slope(self.width // 2)
