"""One recording's analyses, each made when a measure first needs it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from phonia_plugins.features.voice.pitch import NO_VOICE, PitchFeature, Track
from phonia_plugins.features.voice.praat import Floats, Undefined, call
from phonia_plugins.features.voice.resampling import resampled
from phonia_plugins.features.voice.tremor import Tremor, tremor
from phonia_plugins.features.voice.vector import defined, once

if TYPE_CHECKING:
    from parselmouth import Sound

PERIOD_FACTOR, AMPLITUDE_FACTOR = 1.3, 1.6
FEW_PERIODS = "too few regular periods"


@dataclass
class Analysis:
    """Every method raises `Undefined` where the recording has no such value."""

    sound: Sound
    tracker: PitchFeature
    formant_ceiling_hz: float

    @once
    def pitch_range(self) -> tuple[float, float]:
        return self.tracker.pitch_range(self.sound)

    @once
    def track(self) -> Track:
        return self.tracker.track(self.sound, *self.pitch_range())

    @once
    def pulses(self) -> Any:
        pulses = call([self.sound, self.track().pitch], "To PointProcess (cc)")
        if call(pulses, "Get number of points") < 3:
            raise Undefined(FEW_PERIODS)
        return pulses

    @once
    def pulse_times(self) -> Floats:
        return np.array(call(self.pulses(), "To Matrix").values[0])

    def longest_period(self) -> float:
        """Pulses that lie further apart have a voice break between them."""
        return 1.25 / self.pitch_range()[0]

    def jitter(self, kind: str) -> float:
        return defined(call(self.pulses(), f"Get jitter ({kind})", 0, 0, *self._periods()), FEW_PERIODS)

    def shimmer(self, kind: str) -> float:
        pair = [self.sound, self.pulses()]
        return defined(
            call(pair, f"Get shimmer ({kind})", 0, 0, *self._periods(), AMPLITUDE_FACTOR), FEW_PERIODS
        )

    def _periods(self) -> tuple[float, float, float]:
        return 0.0001, max(0.02, self.longest_period()), PERIOD_FACTOR

    def hnr(self) -> float:
        harmonicity = call(self.sound, "To Harmonicity (cc)", 0.01, self.pitch_range()[0], 0.1, 1.0)
        return defined(call(harmonicity, "Get mean", 0, 0), NO_VOICE)

    @once
    def breaks(self) -> tuple[int, float]:
        """Their number and their seconds, which Praat gives only as text."""
        objects = [self.sound, self.track().pitch, self.pulses()]
        settings = (*self.pitch_range(), PERIOD_FACTOR, AMPLITUDE_FACTOR, 0.03, 0.45)
        report = call(objects, "Voice report", 0, 0, *settings)
        found = re.search(
            r"Number of voice breaks: (\d+)\s+Degree of voice breaks: .*?\((\S+) seconds", report
        )
        assert found
        return int(found[1]), float(found[2])

    @once
    def formants(self) -> Any:
        self.track()
        ceiling = min(self.formant_ceiling_hz, self.sound.sampling_frequency / 2)
        # A narrower band holds fewer formants. Praat counts in halves.
        count = round(10 * ceiling / self.formant_ceiling_hz) / 2
        narrow = resampled(self.sound, 2 * ceiling)  # as Praat would first, but sooner
        return call(narrow, "To Formant (burg)", 0.01, count, ceiling, 0.025, 50)

    def formant(self, number: int) -> float:
        row = call(self.formants(), "To Matrix", number)
        voiced = row.values[0][self.track().at(row.xs()) > 0]
        if np.count_nonzero(voiced) <= len(voiced) / 2:
            raise Undefined("not found in most voiced frames")
        return float(np.median(voiced[voiced > 0]))

    @once
    def frequency_tremor(self) -> Tremor:
        return tremor(self.track().f0, self.track().pitch.dx)

    @once
    def amplitude_tremor(self) -> Tremor:
        """Of each period's root mean square: a window of fixed length would beat with F0."""
        track, pulses = self.track(), self.pulse_times()
        samples = self.sound.values[0]
        energy = np.diff(np.interp(pulses, self.sound.xs(), np.cumsum((samples - samples.mean()) ** 2)))
        periods = np.diff(pulses)
        whole = periods < self.longest_period()
        if not whole.any():
            raise Undefined(FEW_PERIODS)
        contour = np.interp(track.times, (pulses[1:] - periods / 2)[whole], np.sqrt(energy / periods)[whole])
        return tremor(contour * (track.f0 > 0), track.pitch.dx)
