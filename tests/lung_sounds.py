"""Synthetic breath noise, with a wheeze or crackles planted at known times."""

import numpy as np
import soundfile

from cohorts import write_rows

RATE, SECONDS = 4000, 3.2
KINDS = ("Normal", "Wheeze", "Crackle")


def write_breath(path, events, seed=0, seconds=SECONDS):
    rng, time = np.random.default_rng(seed), np.arange(round(seconds * RATE)) / RATE
    samples = rng.normal(0, 0.02, len(time))
    for start, end, kind in events:
        inside = (time >= start) & (time < end)
        if kind == "Wheeze":
            samples += 0.2 * inside * np.sin(2 * np.pi * rng.uniform(300, 500) * time)
        if kind == "Crackle":
            samples += 0.6 * inside * np.exp(-(time % 0.05) * 400) * rng.normal(0, 1, len(time)).clip(-1, 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, RATE)
    return path


def write_lungs(folder, subjects=36):
    """A table with a recording and an Audacity label file for each subject."""
    rng, rows = np.random.default_rng(0), []
    for number in range(subjects):
        kind, start = KINDS[number % 3], round(rng.uniform(0.1, 2.1), 2)
        events = [(start, round(start + rng.uniform(0.7, 1.0), 2), kind)]
        write_breath(folder / f"{number}.wav", events, number)
        (folder / f"{number}.txt").write_text("".join(f"{a}\t{b}\t{name}\n" for a, b, name in events))
        rows.append(
            {"subject": f"s{number}", "label": kind, "audio": f"{number}.wav", "events": f"{number}.txt"}
            | {"age": 3 + number % 7}
        )
    return write_rows(folder / "lungs.csv", rows)
