"""The acoustic measures by name and family, and the feature that gives them."""

from collections.abc import Callable

import numpy as np
from pydantic import Field, field_validator

from phonia import OneOrMore, Signal, suggest
from phonia_plugins.features.voice.analysis import Analysis
from phonia_plugins.features.voice.background import snr
from phonia_plugins.features.voice.cepstrum import cpps
from phonia_plugins.features.voice.pitch import PitchFeature
from phonia_plugins.features.voice.praat import sound_of
from phonia_plugins.features.voice.vector import MeasureVector

FAMILIES: dict[str, dict[str, Callable[[Analysis], float]]] = {
    "f0": {
        "f0_mean_hz": lambda a: a.track().voiced_f0.mean(),
        "f0_median_hz": lambda a: float(np.median(a.track().voiced_f0)),
        "f0_sd_hz": lambda a: a.track().voiced_f0.std(ddof=1),
        "f0_sd_semitones": lambda a: 12 * np.log2(a.track().voiced_f0).std(ddof=1),
        "f0_min_hz": lambda a: a.track().voiced_f0.min(),
        "f0_max_hz": lambda a: a.track().voiced_f0.max(),
    },
    "jitter": {
        "jitter_local_percent": lambda a: 100 * a.jitter("local"),
        "jitter_absolute_us": lambda a: 1e6 * a.jitter("local, absolute"),
        "jitter_rap_percent": lambda a: 100 * a.jitter("rap"),
        "jitter_ppq5_percent": lambda a: 100 * a.jitter("ppq5"),
        "jitter_ddp_percent": lambda a: 100 * a.jitter("ddp"),
    },
    "shimmer": {
        "shimmer_local_percent": lambda a: 100 * a.shimmer("local"),
        "shimmer_local_db": lambda a: a.shimmer("local_dB"),
        "shimmer_apq3_percent": lambda a: 100 * a.shimmer("apq3"),
        "shimmer_apq5_percent": lambda a: 100 * a.shimmer("apq5"),
        "shimmer_apq11_percent": lambda a: 100 * a.shimmer("apq11"),
        "shimmer_dda_percent": lambda a: 100 * a.shimmer("dda"),
    },
    "hnr": {"hnr_db": Analysis.hnr},
    "snr": {"snr_db": lambda a: snr(a.sound, a.track())},
    "cpps": {"cpps_db": lambda a: cpps(a.sound)},
    "breaks": {
        "voice_breaks_count": lambda a: a.breaks()[0],
        "voice_breaks_percent": lambda a: 100 * a.breaks()[1] / a.sound.duration,
    },
    "formants": {
        "f1_median_hz": lambda a: a.formant(1),
        "f2_median_hz": lambda a: a.formant(2),
        "f3_median_hz": lambda a: a.formant(3),
    },
    "phonation": {
        "phonation_time_s": lambda a: len(a.track().voiced_f0) * a.track().pitch.dx,
        "longest_phonation_s": lambda a: float(np.ptp(a.track().longest_phonation())),
    },
    "tremor": {
        "frequency_tremor_hz": lambda a: a.frequency_tremor().hz,
        "frequency_tremor_percent": lambda a: a.frequency_tremor().percent,
        "amplitude_tremor_hz": lambda a: a.amplitude_tremor().hz,
        "amplitude_tremor_percent": lambda a: a.amplitude_tremor().percent,
    },
    "pitch_range": {
        "pitch_floor_hz": lambda a: a.pitch_range()[0],
        "pitch_ceiling_hz": lambda a: a.pitch_range()[1],
    },
}
MEASURES = {name: measure for family in FAMILIES.values() for name, measure in family.items()}
LEADING = ("f0_mean_hz", "jitter_local_percent", "shimmer_local_percent", "hnr_db", "cpps_db")


class VoiceMeasures(MeasureVector, PitchFeature):
    """Praat's F0, jitter, shimmer, HNR, CPPS, voice breaks and formants, with SNR, tremor and phonation time.

    A measure that a recording does not have is NaN, with the reason in the signal's notes.
    """

    name = "voice-measures"

    measures: OneOrMore[str] | None = Field(
        None,
        min_length=1,
        description=f"Names such as `hnr_db`, or families ({', '.join(FAMILIES)}); by default all.",
    )
    formant_ceiling_hz: float = Field(
        5500, ge=3000, le=10_000, description="Five formants lie under it: 5000 suits men, and 8000 children."
    )

    @field_validator("measures")
    @classmethod
    def _known(cls, measures: tuple[str, ...] | None) -> tuple[str, ...] | None:
        for name in measures or ():
            if name not in FAMILIES and name not in MEASURES:
                raise ValueError(f"unknown measure '{name}'. {suggest(name, [*FAMILIES, *MEASURES])}")
        return measures

    @property
    def names(self) -> tuple[str, ...]:
        asked = self.measures or (*LEADING, *FAMILIES)
        return tuple(dict.fromkeys(name for each in asked for name in FAMILIES.get(each, [each])))

    def extract(self, *sources: Signal) -> Signal:
        return self.read(MEASURES, Analysis(sound_of(*sources), self, self.formant_ceiling_hz))
