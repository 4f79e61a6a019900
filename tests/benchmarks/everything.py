"""Time every recipe and command on synthetic data. Run it by hand, on idle Linux:

    python tests/benchmarks/everything.py [--only NAME...] [--cases N] [--small] [--in-full]

The pretrained models of `voice` and `lungs` must have been downloaded. The data is kept for the next time, in
phonia-benchmark-data in the temporary folder: remove that after changing a generator.
"""

import argparse
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from every_row.data import CAPS
from every_row.rows import every_row
from every_row.timing import timed

GROWTH, FEWEST_CASES = 10, 20
METHOD = f"""\
The data is synthetic, with recordings of 0.5 to 3.2 s. `run` and `sweep` (of two variants) are capped by
`{" ".join(CAPS)}`; `demo` is not. Times are single measurements in seconds, cold / warm.
Cold is with an empty cache (but for `cache`) and the models downloaded. CLI is the whole process. Python is
the call alone, after `import phonia`; its warm call is the second in one process. Growth is of the CLI's
times. Memory is the sampled peak of the CLI's processes together, in MB: in all / not mapped from files."""
AT_A_SIZE = ("Cases", "CLI", "Python", "Memory")


def pair(numbers, form=".2f"):
    return " / ".join(format(number, form) for number in numbers)


def cells(each):
    memory = pair([each.peak_bytes / 1e6, each.peak_unmapped_bytes / 1e6], ",.0f")
    return [f"{each.cases:,}" if each.cases else "", pair(each.cli), pair(each.python), memory]


def cells_at_the_larger(small, large):
    growth = [after / before for before, after in zip(small.cli, large.cli, strict=True)]
    return [*cells(large), pair(growth, ".1f")]


def line(texts, width):
    return f"| {' | '.join([*texts, *[''] * (width - len(texts))])} |"


def main():
    rows = every_row()
    names = sorted({word for title in rows for word in title.split()})
    parser = argparse.ArgumentParser(description="Time every recipe and command.")
    parser.add_argument(
        "--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names)
    )
    parser.add_argument("--cases", type=int, default=100, help="the usual size; by default 100")
    parser.add_argument("--small", action="store_true", help="leave out the larger size, for a trial")
    parser.add_argument("--in-full", action="store_true", help="give the slow rows all cases, not a fifth")
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    os.sched_setaffinity(0, cores)  # children inherit it

    header = ["Command", *AT_A_SIZE, *([] if options.small else [*AT_A_SIZE, "Growth"])]
    table, started = [line(header, len(header)), "|" + "---|" * len(header)], time.monotonic()
    print(f"{METHOD}\nCores: {len(cores)}\n", flush=True)
    for title, row in rows.items():
        if set(title.split()) & set(options.only):
            cases = max(round(options.cases * (1 if options.in_full else row.share)), FEWEST_CASES)
            small = timed(title, row, cases)
            texts = [f"`{title}`", *cells(small)]
            if row.maker and not options.small:
                texts += cells_at_the_larger(small, timed(title, row, GROWTH * cases))
            table.append(line(texts, len(header)))
            print(table[-1], flush=True)
    print(f"\nIt took {(time.monotonic() - started) / 60:.1f} minutes.\n\n{METHOD}\n", *table, sep="\n")


if __name__ == "__main__":
    main()
