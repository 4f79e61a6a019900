"""A synthetic study in the layout of `neck-study`. No person was recorded."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phonia import InputError
from phonia_accelerometer.neck_study import COLUMNS, INDEX

RATE = 8000
SUBJECTS = 24
SLOPES = {"healthy": -12, "hyperfunction": -7}
"""The planted effect: how the harmonics fall at the neck, in dB an octave."""


def synthetic_neck_study(folder: Path) -> None:
    """Write a synthetic study of 24 subjects with two visits each.

    Only the accelerometer tells the diagnoses apart. Four visits lack it.
    """
    import soundfile

    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Give a new or empty folder.")
    rng, lines = np.random.default_rng(0), [",".join(COLUMNS)]
    for number in range(SUBJECTS):
        subject, diagnosis = f"S{number + 1:02}", list(SLOPES)[number % 2]
        age, pitch, slope = rng.integers(20, 70), rng.uniform(110, 220), rng.normal(SLOPES[diagnosis], 0.7)
        (folder / subject).mkdir(parents=True)
        for visit in ("first", "second"):
            cycles = np.cumsum(pitch * rng.normal(1, 0.03, 20).repeat(RATE // 20)) / RATE
            soundfile.write(folder / subject / f"{visit}.wav", _vowel(cycles, -9, rng), RATE)
            worn = visit == "first" or number >= 4
            if worn:
                file, samples = folder / subject / f"{visit}.acc", _vowel(cycles, slope, rng)
                np.savetxt(file, samples, "%.5f", header=f"rate_hz={RATE}", comments="")
            lines.append(f"{subject},{visit},{diagnosis},{age},{'yes' if worn else 'no'}")
    (folder / INDEX).write_text("\n".join(lines) + "\n", encoding="utf-8")


def _vowel(cycles: NDArray[np.float64], slope: float, rng: np.random.Generator) -> NDArray[np.float64]:
    harmonics = np.arange(1, 16)
    wave = np.sin(2 * np.pi * np.outer(cycles, harmonics)) @ 10 ** (slope * np.log2(harmonics) / 20)
    level = rng.uniform(0.05, 0.15) / wave.std()  # or loudness would give the class away
    return np.asarray(level * wave + rng.normal(0, 1e-3, RATE))
