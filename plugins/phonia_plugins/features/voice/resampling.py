"""Praat's "Resample" with a precision of 50, to within rounding.

Praat works out a windowed sinc for every new sample. The same few recur, so here each is worked out once.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonia_plugins.features.voice.praat import Floats, call

if TYPE_CHECKING:
    from parselmouth import Sound

DEPTH = 50
"""Old samples on either side of a new one."""
_MOST_PHASES = 1000
_SILENCE = 1000  # samples at either end, so that the filter does not wrap round


def resampled(sound: Sound, rate: float) -> Sound:
    """A mono sound at another rate."""
    step = Fraction(sound.sampling_frequency / rate).limit_denominator(_MOST_PHASES)
    recurs = math.isclose(step, sound.sampling_frequency / rate, rel_tol=1e-14)
    count = math.floor((sound.xmax - sound.xmin) * rate + 0.5)
    if step <= 1 or not recurs or count < 4 * DEPTH:
        return cast("Sound", call(sound, "Resample", rate, DEPTH))
    start = (sound.xmin + sound.xmax - (count - 1) / rate) / 2
    places = (start + np.arange(count) / rate - sound.x1) / sound.dx
    row = call("Create Matrix", "new", sound.xmin, sound.xmax, count, 1 / rate, start, 1, 1, 1, 1, 1, "0")
    row.values[0] = _interpolated(_low_passed(sound.values[0], rate * sound.dx), places, step)
    return cast("Sound", call(row, "To Sound"))


def _low_passed(samples: Floats, share: float) -> Floats:
    """With the lowest `share` of the band. The cut may fall between a bin's real and imaginary parts."""
    size = 1 << (len(samples) + 2 * _SILENCE - 1).bit_length()
    spectrum = np.fft.rfft(np.pad(samples, (_SILENCE, 0)), size)
    spectrum.view(np.float64)[math.floor(share * size) - 1 :] = 0
    return np.fft.irfft(spectrum)[_SILENCE : _SILENCE + len(samples)]


def _interpolated(samples: Floats, places: Floats, step: Fraction) -> Floats:
    """At places that are `step` apart, counted in samples."""
    values = np.empty(len(places))
    first, last = np.searchsorted(places, [DEPTH, len(samples) - 1 - DEPTH])
    for index in (*range(first), *range(last, len(places))):
        values[index] = _near_an_end(samples, places[index])
    windows = sliding_window_view(samples, 2 * DEPTH)
    for index in range(first, min(first + step.denominator, last)):
        before, past = divmod(places[index], 1)
        alike = values[index : last : step.denominator]
        around = windows[int(before) + 1 - DEPTH :: step.numerator][: len(alike)]
        alike[:] = np.einsum("ij,j->i", around, _sinc(past, DEPTH))
    return values


def _near_an_end(samples: Floats, place: float) -> float:
    """The sinc narrows to the samples that there are, and then gives way to a cubic and to a line."""
    before, past = math.floor(place), place % 1
    depth = min(DEPTH, before + 1, len(samples) - 1 - before)
    if depth < 2:
        return float(np.interp(place, np.arange(len(samples)), samples))
    around = samples[before + 1 - depth : before + 1 + depth]
    return float(around @ (_sinc(past, depth) if depth > 2 else _cubic(past)))


def _sinc(past: float, depth: int) -> Floats:
    """Each side's raised cosine reaches zero at the first sample that is left out."""
    offsets = np.arange(1 - depth, depth + 1) - past
    reach = np.where(offsets > 0, depth + 1 - past, depth + past)
    return np.asarray(np.sinc(offsets) * (1 + np.cos(np.pi * offsets / reach)) / 2)


def _cubic(t: float) -> Floats:
    """Catmull and Rom's weights."""
    doubled = [-t * (1 - t) ** 2, 2 - t * t * (5 - 3 * t), t * (1 + t * (4 - 3 * t)), t * t * (t - 1)]
    return np.array([weight / 2 for weight in doubled])
