"""The part of a sustained vowel that lies between its onset and its decay."""

import numpy as np
from pydantic import Field

from phonia import FeatureShape, Signal, Unusable
from phonia_plugins.features.voice.pitch import PitchFeature
from phonia_plugins.features.voice.praat import require_mono, sound_of

EDGE_SHARE, LONGEST_EDGE_S = 0.15, 0.5
SHORTEST_VOWEL_S = 0.4


class SteadyMiddle(PitchFeature):
    """The middle of a sustained vowel, without its onset and decay.

    The vowel is the longest phonation, gaps of up to 0.25 s included. 15% of it, or at most 0.5 s, is dropped
    at each end. The calmest part is not sought, since that would hide the breaks and tremor of a disorder.
    """

    name = "steady-middle"

    seconds: float = Field(3, ge=0.1, description="The most to keep, around the vowel's centre.")

    @property
    def moves_time(self) -> bool:
        return True

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        require_mono(*sources)
        return sources[0]

    def extract(self, *sources: Signal) -> Signal:
        (signal,) = sources
        sound = sound_of(signal)
        onset, offset = self.track(sound, *self.pitch_range(sound)).longest_phonation()
        if (length := offset - onset) < SHORTEST_VOWEL_S:
            raise Unusable(f"no vowel of {SHORTEST_VOWEL_S} s or more")
        kept = min(self.seconds, length - 2 * min(EDGE_SHARE * length, LONGEST_EDGE_S))
        rate = sound.sampling_frequency
        start = round((onset + offset - kept) / 2 * rate)
        end = start + round(kept * rate)
        notes = {"start_s": f"{start / rate:.6f}", "end_s": f"{end / rate:.6f}"}
        return Signal(np.array(signal.values[:, start:end]), signal.rate, signal.names, signal.unit, notes)
