"""A recording that was made in another way than the training recordings."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from phonia import Case, Caution, Example, Modality, Recording, Seen, State

USUAL = (0.01, 0.99)
"""The quantiles of the training recordings, which a few odd files do not move."""
NARROWER, OTHER_LENGTH, CLIPPED = 0.8, 2, 0.01

Facts = Mapping[str, float]


class UnusualRecording(Caution):
    """Flags a recording with a narrower bandwidth than in training, a very different length, or clipping.

    Only the band that the model hears counts, so a file at 8 kHz is as good as any to a model of 4 kHz.
    """

    name = "unusual-recording"

    def fit(self, training: Seen) -> State:
        found: dict[str, list[Facts]] = defaultdict(list)
        for case, example in zip(training.cases, training.examples, strict=True):
            for name, facts in _facts(training.inputs, case, example).items():
                found[name].append(facts)
        return {
            name: {fact: np.quantile([f[fact] for f in each], USUAL).tolist() for fact in each[0]}
            for name, each in found.items()
        }

    def flags(self, new: Seen) -> list[list[str]]:
        usual = self.state or {}
        return [
            [
                f"the {name} {difference}"
                for name, facts in _facts(new.inputs, case, example).items()
                if name in usual
                for difference in _differences(facts, usual[name])
            ]
            for case, example in zip(new.cases, new.examples, strict=True)
        ]


def _facts(inputs: Sequence[Modality], case: Case, example: Example) -> dict[str, Facts]:
    """Of each waveform that was used, by what a message calls it."""
    traced = {trace.recording: trace.facts for trace in example.traces}
    found: dict[str, Facts] = {}
    for modality in sorted(inputs, key=_highest_hz):  # of two that read one recording, the wider counts
        recording = modality.select(case)
        if not isinstance(recording, Recording) or modality.output_shape().form != "waveform":
            continue
        if "bandwidth_hz" in (facts := traced.get(recording, {})):
            kind = "recording" if recording.sensor == "audio" else f"{recording.sensor} recording"
            found[kind if recording.name == "audio" else f"{kind} {recording.name.casefold()}"] = {
                "heard_hz": min(facts["rate_hz"] / 2, _highest_hz(modality)),
                "bandwidth_hz": min(facts["bandwidth_hz"], _highest_hz(modality)),
                "duration_s": facts["duration_s"],
                "clipped_share": facts["clipped_share"],
            }
    return found


def _highest_hz(modality: Modality) -> float:
    return (modality.output_shape().rate or math.inf) / 2


def _differences(facts: Facts, usual: Mapping[str, Sequence[float]]) -> Iterator[str]:
    # A vowel can be narrow by nature, so a lower rate is flagged even where its content is within the range.
    for band in ("bandwidth_hz", "heard_hz"):
        if facts[band] < NARROWER * usual[band][0]:
            own, least = facts[band] / 1000, usual[band][0] / 1000
            yield f"has a bandwidth of {own:.1f} kHz (in training {least:.1f} kHz or more)"
            break
    shortest, longest = usual["duration_s"]
    if not shortest / OTHER_LENGTH <= facts["duration_s"] <= longest * OTHER_LENGTH:
        yield f"lasts {facts['duration_s']:.3g} s (in training {shortest:.2g} to {longest:.3g} s)"
    if facts["clipped_share"] > max(CLIPPED, 2 * usual["clipped_share"][1]):
        yield f"is clipped in {facts['clipped_share']:.0%} of its samples"
