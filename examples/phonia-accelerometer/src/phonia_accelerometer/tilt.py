import numpy as np
from pydantic import Field

from phonia import FeatureExtractor, FeatureShape, Signal


class Tilt(FeatureExtractor):
    """The power above a frequency over that below it, in dB, in each whole frame of 50 ms."""

    name = "tilt"
    split_hz: int = Field(1000, ge=100, multiple_of=20, description="Where the high band starts.")

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        sources[0].require("waveform")
        return FeatureShape("frames", channels=1, rate=20)

    def extract(self, *sources: Signal) -> Signal:
        assert sources[0].rate is not None
        samples, size = sources[0].values[0], round(sources[0].rate / 20)
        frames = samples[: len(samples) // size * size].reshape(-1, size)
        power = np.abs(np.fft.rfft(frames * np.hanning(size))) ** 2 + 1e-12  # a bin every 20 Hz
        low, high = (band.sum(axis=1) for band in np.split(power, [self.split_hz // 20], axis=1))
        return Signal(10 * np.log10([high / low], dtype=np.float32), rate=20, unit="dB")
