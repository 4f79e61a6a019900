"""phonia beside nkululeko and autrainer, on the same two cores and data. Run it by hand, on idle Linux:

    python tests/benchmarks/peers.py CORPORA [--only ROW...] [--environments DIR] [--files N]

CORPORA holds `voiced` and `sprsound`. Each peer is installed from PyPI into a virtual environment of its own
(about 9 GB for both). Every figure comes from a fresh process, and one runs at a time. The peers' settings,
and the reasons for them, are in side_by_side/.
"""

import argparse
import os
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
from side_by_side.lungs import Lungs
from side_by_side.processes import installed
from side_by_side.voices import Voices

ROWS = {
    "svm-cold": (Voices, Voices.cold),
    "svm-warm": (Voices, Voices.warm),
    "training": (Lungs, Lungs.training),
    "log-mel": (Lungs, Lungs.log_mel),
    "predict": (Lungs, Lungs.predict),
}


def cells(line):
    def figure(side):
        return f"{side.rate:.0f} recordings/s" if side.rate else f"{side.seconds:.2f} s"

    peer, ours = line.peer, line.ours
    return {
        "work": line.work,
        "peer": figure(peer),
        "phonia": figure(ours),
        "ratio": f"{ours.rate / peer.rate if ours.rate else peer.seconds / ours.seconds:.1f}x",
        "peer's MB": round(peer.peak_bytes / 1e6),
        "phonia's MB": round(ours.peak_bytes / 1e6),
        "notes": line.notes,
    }


def main():
    parser = argparse.ArgumentParser(description="Time phonia beside nkululeko and autrainer.")
    parser.add_argument("corpora", type=Path)
    parser.add_argument(
        "--only", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help=", ".join(ROWS)
    )
    parser.add_argument("--environments", type=Path, help="where to keep the peers, to use them again")
    parser.add_argument("--files", type=int, help="use only so many of each corpus, for a trial (60 or more)")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        parser.error("it needs two cores")
    os.sched_setaffinity(0, cores)  # children inherit it

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)

        @cache
        def prepared(contest):
            python = installed(contest.requirements, (options.environments or scratch).absolute())
            corpus = options.corpora.absolute() / contest.corpus
            return contest(corpus, options.files, python, scratch / contest.corpus)

        chosen = [ROWS[row] for row in ROWS if row in options.only]
        table = [cells(line) for contest, measure in chosen for line in measure(prepared(contest))]
    print(f"\n{pd.DataFrame(table).to_string(index=False)}")


if __name__ == "__main__":
    main()
