"""Take away what stays the same throughout a recording."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from phonia import FeatureShape, Signal, TorchFeature
from phonia_plugins.features.framing import require_frames

if TYPE_CHECKING:
    from torch import nn

FEWEST_FRAMES = 10
"""With fewer, the mean is the sound itself, and next to nothing would be left."""


class Centre(TorchFeature):
    """Subtracts from each row its mean over the recording.

    On a spectrum in dB, that removes the gain and the microphone's or stethoscope's frequency response. It
    also removes a sound that lasts all the while, so it does not suit a single event or a sustained vowel.
    """

    name = "centre"
    reads = "frames"
    replaces_sources = True

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        require_frames(source)
        return source

    def refusals(self, *sources: Signal) -> dict[str, Any]:
        return {"too short": sources[0].values.shape[-1] < FEWEST_FRAMES}

    def build(self, *sources: FeatureShape) -> nn.Module:
        from phonia_plugins.features.centre_module import Centred

        return Centred()
