"""The skin's vibration below the larynx, from `.acc` files."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from phonia import FeatureShape, Recording, RecordingModality, Signal, Source, Unusable


class Accelerometer(RecordingModality):
    """A neck-surface accelerometer, as a waveform of shape (1, samples), without gravity's offset.

    An `.acc` file is text. Its first line is the rate, as in `rate_hz=8000`, and each other is a sample in g.
    """

    name = "accelerometer"
    sensor = "accelerometer"
    suffixes = (".acc",)

    rate: int = Field(8000, ge=4000, le=48_000, description="Samples a second to resample to.")

    @classmethod
    def load(cls, source: Source) -> Signal:
        assert isinstance(source, Recording)
        try:
            header, *lines = source.path.read_text(encoding="utf-8").split()
            rate, samples = int(header.removeprefix("rate_hz=")), np.array(lines, np.float32)
        except (OSError, ValueError) as error:
            raise Unusable("not an accelerometer file") from error
        if not header.startswith("rate_hz=") or rate < 1000 or not np.isfinite(samples).all():
            raise Unusable("corrupt")
        start, end = (None if time is None else round(time * rate) for time in (source.start, source.end))
        samples = samples[start:end]
        if not samples.size or not np.ptp(samples):
            raise Unusable("no vibration")
        return Signal(samples[np.newaxis], rate, unit="g")

    def prepare(self, signal: Signal) -> Signal:
        import soxr

        samples = soxr.resample(signal.values[0] - signal.values.mean(), signal.rate, self.rate)
        return replace(signal, values=samples[np.newaxis], rate=self.rate)

    def output_shape(self) -> FeatureShape:
        return FeatureShape("waveform", channels=1, rate=self.rate)
