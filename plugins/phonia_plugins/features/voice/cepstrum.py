"""Smoothed cepstral peak prominence (CPPS), as Praat 6.1.38 gives it with the AVQI's settings.

Praat takes one frame and one quefrency at a time. Whole blocks in numpy give its value several times sooner.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from phonia_plugins.features.voice.praat import Floats, Undefined
from phonia_plugins.features.voice.resampling import resampled

if TYPE_CHECKING:
    from parselmouth import Sound

Singles = NDArray[np.floating]

RATE = 10_000
STEP_S, WINDOW_S = 0.002, 0.1
PRE_EMPHASIS = math.exp(-2 * math.pi * 50 / RATE)
PEAK_BINS = slice(math.ceil(RATE / 330), RATE // 60 + 1)
# The means of a linearly interpolated curve over 0.01 s (five steps) and over 0.001 s (ten bins).
OVER_TIME = (0.125, 0.875, 1, 1, 1, 0.875, 0.125)
OVER_QUEFRENCY = (0.5, *[1] * 9, 0.5)

_FRAME, _FFT = round(WINDOW_S * RATE), 1024
_GAUSSIAN = (np.exp(-12 * np.linspace(-1, 1, _FRAME + 2)[1:-1] ** 2) - math.exp(-12)) / (1 - math.exp(-12))
_BLOCK = 96  # frames that stay in the processor's cache


def cpps(sound: Sound) -> float:
    """The mean over frames, in dB, of the cepstrum's peak above its trend line."""
    duration: float = sound.n_samples * sound.dx
    if duration < WINDOW_S:
        raise Undefined(f"shorter than {WINDOW_S} s")
    narrow = resampled(sound, RATE)
    samples = narrow.values[0]
    samples[1:] -= PRE_EMPHASIS * samples[:-1]
    frames = sliding_window_view(np.pad(samples, 1), _FRAME)

    count = math.floor((duration - WINDOW_S) / STEP_S) + 1
    # A frame often starts midway between two samples, so the order of this arithmetic decides which.
    centres = duration / 2 - count * STEP_S / 2 + STEP_S / 2 + np.arange(count) * STEP_S
    places = (centres - WINDOW_S / 2 - narrow.x1) / narrow.dx + 1  # in the padded samples
    starts = np.floor(places + 0.5).astype(int).clip(0, len(frames) - 1)

    total, reach = 0.0, len(OVER_TIME) // 2
    for first in range(0, count, _BLOCK):
        lead = min(first, reach)
        power = _power_cepstra(frames[starts[first - lead : first + _BLOCK + reach]])
        over_time = _smooth(power, OVER_TIME)[lead : lead + _BLOCK]
        decibels = 10 * np.log10(_smooth(over_time.T.copy(), OVER_QUEFRENCY).T.copy() + 1e-30)
        total += float(_prominences(decibels).sum())
    return total / count


def _power_cepstra(frames: Floats) -> Singles:
    """The spectrum needs double precision: a recording at 8 kHz leaves its top all but empty."""
    frames -= frames.mean(1, keepdims=True)
    frames *= _GAUSSIAN / RATE
    spectra = np.fft.rfft(frames, _FFT)
    logs = np.log(spectra.real**2 + spectra.imag**2 + 1e-300).astype(np.complex64)
    cepstra: Singles = np.square(np.fft.irfft(logs)[:, : _FFT // 2 + 1] * RATE)
    return cepstra


def _smooth(rows: Singles, weights: tuple[float, ...]) -> Singles:
    """A weighted mean of neighbouring rows. Near an end, it is of those that there are."""
    reach = len(weights) // 2
    kernel = np.array(weights, np.float32)
    padded = np.zeros((len(rows) + 2 * reach, rows.shape[1]), np.float32)
    padded[reach:-reach] = rows
    sums: Singles = np.einsum("ijk,k->ij", sliding_window_view(padded, len(kernel), 0), kernel)
    sums /= np.convolve(np.ones(len(rows), np.float32), kernel)[reach:-reach, None]
    return sums


def _prominences(decibels: Singles) -> Singles:
    """The trend is Theil's line, from each bin paired with the one half a cepstrum on.

    Told to fit "to the end" by a 0, Praat also starts from quefrency 0, whatever start it was given.
    """
    bins = np.arange(decibels.shape[1], dtype=np.float32)
    apart = (len(bins) + 1) // 2
    slopes = _medians(decibels[:, apart:] - decibels[:, :-apart]) / apart
    intercepts = _medians(decibels - slopes[:, None] * bins)
    heights, places = _peaks(decibels)
    return heights - (intercepts + slopes * places)


def _medians(rows: Singles) -> Singles:
    """numpy's vectorised sort is quicker than its median."""
    rows.sort()
    medians: Singles = (rows[:, (rows.shape[1] - 1) // 2] + rows[:, rows.shape[1] // 2]) / 2
    return medians


def _peaks(decibels: Singles) -> tuple[Singles, Singles]:
    """Each row's greatest height and its bin, with a parabola through every local maximum."""
    before, here, after = (decibels[:, PEAK_BINS.start + by : PEAK_BINS.stop + by] for by in (-1, 0, 1))
    rise, fall = here - before, here - after
    shifts = np.divide(
        rise - fall, 2 * (rise + fall), out=np.zeros_like(here), where=(rise > 0) & (fall >= 0)
    )
    heights = here + shifts * (rise - fall) / 4
    best = np.arange(len(here)), heights.argmax(1)
    return heights[best], (PEAK_BINS.start + best[1] + shifts[best]).astype(np.float32)
