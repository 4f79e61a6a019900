"""`phonia check`."""

from pathlib import Path
from typing import Annotated

import typer

import phonia
from phonia import Checked, Finding, write_table
from phonia_plugins.commands.outputs import require_replaceable
from phonia_plugins.commands.run import Overrides
from phonia_plugins.commands.terminal import say, show
from phonia_plugins.datasets.table import advice_for

MOST_LISTED = 8
COLUMNS = ("check", "problem", "case", "subject", "file", "detail")


def check(
    path: Annotated[
        Path, typer.Argument(help="A corpus's folder, a CSV or xlsx table, or a spec with data.")
    ],
    overrides: Overrides = None,
    out: Annotated[Path | None, typer.Option(help="A CSV file for every file of every problem.")] = None,
) -> None:
    """Say what a corpus holds, and what is wrong with it."""
    if out is not None:
        require_replaceable(out, COLUMNS)
    checked = phonia.check(path, overrides=overrides or ())
    spec = checked.spec
    assert spec.data is not None
    assert spec.dataset is not None
    say(f"{spec.data} ({spec.dataset.name})" + (f", by '{spec.target}'" if spec.target else "") + "\n")
    show(checked.contents)
    for reason, count in checked.excluded.items():
        say(f"Not counted, since {reason}: {count:,}.")
    folder = spec.data if spec.data.is_dir() else spec.data.parent
    for _, problem in checked.problems:
        say(f"\n{problem.message} [{len(problem.findings):,}]")
        for finding in problem.findings[:MOST_LISTED]:
            say(f"  {_place(finding, folder)}" + (f": {finding.detail}" if finding.detail else ""))
        if (more := len(problem.findings) - MOST_LISTED) > 0:
            say(f"  and {more:,} more" + ("" if out else " (--out FILE.csv lists all)"))
    if not checked.problems:
        say("\nNo problems were found.")
    if advice := advice_for(spec):
        say("\n".join(["", *advice]))
    if out is not None:
        _write(checked, out)
        say(f"\nProblems: {out}")


def _place(finding: Finding, folder: Path) -> str:
    if (recording := finding.recording) is None:
        return finding.case.origin or finding.case.id
    path = recording.path.relative_to(folder) if recording.path.is_relative_to(folder) else recording.path
    is_whole = recording.start is None and recording.end is None
    return str(path) if is_whole else f"{path} from {recording.start or 0:g} s"


def _write(checked: Checked, out: Path) -> None:
    import pandas as pd

    rows = [
        (
            name,
            problem.message,
            f.case.id,
            f.case.subject,
            str(f.recording.path) if f.recording else "",
            f.detail,
        )
        for name, problem in checked.problems
        for f in problem.findings
    ]
    write_table(pd.DataFrame(rows, columns=list(COLUMNS)), out)
