"""Ten times the recordings: the time of an epoch, and the memory. Run it by hand, on idle Linux:

    python tests/benchmarks/scaling.py [--cases N]

It trains `sprsound-fcn` on synthetic recordings of 9 s, from an empty cache, with one test split. It fails
if an epoch takes over 11 times as long, or the memory that is not mapped from files doubles.
"""

import argparse
import csv
import os
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from every_row.data import long_lungs, made
from side_by_side.processes import phonia

GROWTH, EPOCHS = 10, 3
MOST_TIME, MOST_MEMORY = 11, 2


def figures(cases):
    """Training items, the median epoch's seconds, and peak MB in all and not mapped."""
    arguments = ["run", "sprsound-fcn", "--data", made(long_lungs, cases), "--out", "run", "--jobs", "1"]
    with tempfile.TemporaryDirectory() as name:
        run = phonia(f"{cases:,} recordings", [*arguments, f"training.epochs={EPOCHS}"], Path(name), "cache")
        epochs = list(csv.DictReader(Path(name, "run", "history.csv").read_text("utf-8-sig").splitlines()))
    assert len(epochs) == EPOCHS, epochs
    seconds = statistics.median(float(epoch["seconds"]) for epoch in epochs)
    return int(epochs[0]["items"]), seconds, run.peak_bytes / 1e6, run.peak_unmapped_bytes / 1e6


def main():
    parser = argparse.ArgumentParser(description="Train on N and on 10 N synthetic recordings.")
    parser.add_argument("--cases", type=int, default=300, help="N; by default 300")
    cases = parser.parse_args().cases
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # children inherit it

    sizes = {size: figures(size) for size in (cases, GROWTH * cases)}
    print(f"\n| Recordings | Trained on | Median of {EPOCHS} epochs, s | Peak MB | Not mapped from files |")
    print("|---|---|---|---|---|")
    for size, each in sizes.items():
        print("| {:,} | {:,} | {:.2f} | {:,.0f} | {:,.0f} |".format(size, *each))
    growth = [large / small for small, large in zip(*sizes.values(), strict=True)]
    print("| Growth | {:.1f} | {:.1f} | {:.2f} | {:.2f} |".format(*growth))
    _, time, _, memory = growth
    if time > MOST_TIME or memory >= MOST_MEMORY:
        sys.exit(f"Missed: at most {MOST_TIME} times the time, and under {MOST_MEMORY} times the memory.")


if __name__ == "__main__":
    main()
