"""A waveform without the silence at its ends."""

from dataclasses import replace

from pydantic import Field

from phonia import FeatureExtractor, FeatureShape, Signal, array_namespace

_WINDOW_S = 0.02


class TrimSilence(FeatureExtractor):
    """Cuts off what is quiet at either end, so that when the recorder was started and stopped cannot matter.

    It keeps from the first to the last 20 ms whose power is within `below_db` of the loudest 20 ms.
    """

    name = "trim-silence"
    replaces_sources = True
    exportable = True

    below_db: float = Field(35, gt=0, le=120, description="How far under the loudest moment silence begins.")

    @property
    def moves_time(self) -> bool:
        return True

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        source.require("waveform")
        return source

    def extract(self, *sources: Signal) -> Signal:
        (signal,) = sources
        assert signal.rate is not None
        width = min(max(round(_WINDOW_S * signal.rate), 1), signal.values.shape[-1])
        # A window at every sample, so that padding cannot move the cut.
        xp = array_namespace(signal.values)
        samples = xp.astype(signal.values[0], xp.float64)
        sums, squares = (xp.cumulative_sum(each, include_initial=True) for each in (samples, samples**2))
        energy = squares[width:] - squares[:-width] - (sums[width:] - sums[:-width]) ** 2 / width
        loudest = xp.max(energy)
        quiet = energy < xp.minimum(loudest * 10 ** (-self.below_db / 10), loudest)
        loud = xp.arange(energy.shape[0])[~quiet]
        return replace(signal, values=signal.values[:, xp.min(loud) : xp.max(loud) + width])
