"""Synthetic sounds on which a graph is compared with its model."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonia_plugins.modalities.stretches import MAX_MINUTES

SECONDS = (0.013, 0.3, 5.0, 37.0)
_SEARCHED_SECONDS = np.geomspace(0.001, 60 * MAX_MINUTES, 80)


class Probe(NamedTuple):
    """A waveform for each input."""

    about: str
    waveforms: list[NDArray[np.float32]]


def probes(rates: Sequence[int], kind_of: Callable[[list[int]], Hashable]) -> Iterator[Probe]:
    """The usual lengths, the shortest of any other kind of length, and damaged input."""

    def lengths(seconds: float) -> list[int]:
        return [max(round(seconds * rate / (1 + number / 7)), 1) for number, rate in enumerate(rates)]

    chosen = [
        [1] * len(rates),
        [2] * len(rates),
        *map(lengths, SECONDS),
        [length | 1 for length in lengths(1.237)],
    ]
    kinds = set(map(kind_of, chosen))
    for each in map(lengths, _SEARCHED_SECONDS):
        if (kind := kind_of(each)) not in kinds:
            kinds.add(kind)
            chosen.append(each)
    for each in chosen:
        yield Probe(f"{each[0] / rates[0]:.3g} s of sound", list(map(_sound, each, rates)))
    for number, rate in enumerate(rates):
        sounds = list(map(_sound, lengths(0.5), rates))
        damaged = np.append(sounds[number], np.float32(np.nan))
        silence = np.zeros(rate // 4, np.float32)
        broken = np.concatenate([sounds[number], silence, sounds[number]])
        for about, odd in (
            ("silence", silence),
            ("a sample that is NaN", damaged),
            ("a gap of zeros", broken),
        ):
            yield Probe(about, [*sounds[:number], odd, *sounds[number + 1 :]])


def _sound(length: int, rate: int) -> NDArray[np.float32]:
    """A gliding buzz in noise, which swells and fades, so that no two stretches are alike."""
    rng, time = np.random.default_rng(length), np.arange(length) / rate
    phase = 2 * np.pi * rng.uniform(100, 250) * (time + 0.05 * np.sin(2 * time))
    buzz = np.sin(phase + 1) / (1.2 - np.cos(phase))
    swell = np.sin(np.pi * (np.arange(length) + 0.5) / length) * (1.1 + np.sin(3 * time))
    return np.asarray(0.1 * swell * (buzz + rng.normal(0, 0.05, length)), np.float32)
