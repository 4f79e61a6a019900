"""`phonia demo`."""

from itertools import count
from pathlib import Path
from typing import Annotated

import typer

import phonia
from phonia import InputError, writing
from phonia_plugins.commands.run import summarise
from phonia_plugins.commands.terminal import say


def demo(
    out: Annotated[Path | None, typer.Option(help="A new folder; by default phonia-demo.")] = None,
) -> None:
    """Make a small synthetic cohort, train on its audio, EGG and records, and write a report."""
    from phonia_plugins.synthetic import write_cohort

    if out is None:
        names = (Path("phonia-demo" if number == 1 else f"phonia-demo-{number}") for number in count(1))
        out = next(name for name in names if not name.exists())
    if taken := [name for name in ("data", "run") if (out / name).exists()]:
        raise InputError(f"{out} already holds {taken[0]}, which the demo writes. Choose another folder.")
    with writing(out):
        table = write_cohort(out / "data")
    say(f"Wrote a synthetic cohort. Your own table can look like {table}\n")
    summarise(phonia.run("demo-trimodal", table, out=out / "run"))
    recording = min((out / "data" / "audio").iterdir())
    say("\nThese voices are synthetic, so the scores say nothing about real ones. Next, try:\n")
    say(f"  phonia predict {out / 'run' / 'model'} {recording}")
    say(f"  phonia predict {out / 'run' / 'model'} {table}")
    say("\nFor your own table of voices, the recipe voice needs only audio:\n")
    say("  phonia run voice --data YOUR_TABLE.csv --out my-run")
