"""Sound from a microphone or a stethoscope."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from phonia import Case, FeatureShape, Recording, RecordingModality, Signal, Source, array_namespace
from phonia_plugins.modalities.decoding import SUFFIXES, decode
from phonia_plugins.modalities.soundness import damage, is_silent
from phonia_plugins.modalities.stretches import MAX_MINUTES
from phonia_plugins.modalities.voicing import voicing
from phonia_plugins.modalities.wfdb_records import sample_files


class Audio(RecordingModality):
    """A sound recording (WAV, MP3, M4A, WebM, NSP, WFDB and more), as a waveform of shape (1, samples).

    Channels that are copies of each other at any gain, or silent, are passed over. Channels that differ are
    never averaged, since one may be an EGG: choose one with `channel`.
    """

    name = "audio"
    sensor = "audio"
    suffixes = SUFFIXES
    exportable = True

    rate: Annotated[int, Field(ge=1000, le=384_000)] | Literal["native"] = Field(
        16000, description="Samples a second to resample to, or `native` to keep each file's own."
    )
    normalise: bool = Field(True, description="Scale each recording to a peak of 1, to remove the gain.")
    channel: PositiveInt | None = Field(None, description="Which channel to read, counted from 1 (the left).")

    def select(self, case: Case) -> Recording | None:
        recording = super().select(case)
        if recording is None or self.channel is None:
            return recording
        return replace(recording, channel=self.channel)

    @classmethod
    def companions(cls, path: Path) -> tuple[Path, ...]:
        return sample_files(path)

    @classmethod
    def load(cls, source: Source) -> Signal:
        assert isinstance(source, Recording)
        return decode(source)

    @classmethod
    def facts(cls, signal: Signal) -> dict[str, float]:
        return voicing(signal)

    def prepare(self, signal: Signal) -> Signal:
        if self.rate != "native" and self.rate != signal.rate:
            signal = resample(signal, self.rate)
        if self.normalise:
            xp = array_namespace(signal.values)
            peak = xp.max(abs(signal.values))
            signal = replace(signal, values=signal.values / xp.where(peak > 0, peak, 1))
        return signal

    def refusals(self, *sources: Signal) -> dict[str, Any]:
        (signal,) = sources
        assert signal.rate is not None
        too_long = signal.values.shape[-1] > round(MAX_MINUTES * 60 * signal.rate)
        return damage(signal.values) | {"silent": is_silent(signal.values), "too long": too_long}

    def output_shape(self) -> FeatureShape:
        return FeatureShape("waveform", 1, None if self.rate == "native" else self.rate)


def resample(signal: Signal, rate: int) -> Signal:
    """A waveform of shape (1, samples) at another rate, with at least one sample."""
    import soxr

    assert signal.rate is not None
    samples = signal.values[0]
    if (lacking := math.ceil(signal.rate / rate) - len(samples)) > 0:
        samples = np.pad(samples, (0, lacking))
    return replace(signal, values=soxr.resample(samples, signal.rate, rate)[np.newaxis], rate=rate)
