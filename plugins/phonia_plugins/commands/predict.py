"""`phonia predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import phonia
from phonia import Grid, InputError, Task, csv_text, in_python, write_table
from phonia_plugins.analyses.explaining import new_cases
from phonia_plugins.commands import event_files
from phonia_plugins.commands.outputs import require_replaceable
from phonia_plugins.commands.terminal import say, show


@in_python(new_cases.explain)
def predict(
    model: Annotated[Path, typer.Argument(help="A run's model folder.")],
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Audio files, folders or tables.")],
    out: Annotated[
        Path | None, typer.Option(help="The CSV or xlsx file to write; by default it is printed.")
    ] = None,
    explain: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.html", help=f"Also explain the first {new_cases.MOST_CASES} cases on a page."
        ),
    ] = None,
    events: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.csv",
            help="Also list when each wheeze or crackle occurs. Audacity labels go in FILE-labels/.",
        ),
    ] = None,
) -> None:
    """Give each new case a class, diagnoses or numbers, or the reason why not.

    A table can give a case several inputs, and any may be absent. A warning names those that no case has.

    The class is not always the most probable one. Probabilities allow for how rare a class was in training,
    while the class serves the model's aim: by default, to find rare classes as often as common ones.
    """
    if out is not None:
        require_replaceable(out, ("case", "predicted"))
    if explain is not None:
        new_cases.require_own_page(explain)
    if events is not None:
        event_files.require_room(events)
        if out is not None and out.resolve() == events.resolve():
            raise InputError(f"--out and --events both name {out}. Give each its own file.")
    loaded = phonia.load(model)
    if events is not None:
        loaded.require_events()
    predicted = loaded.predict_fully(inputs, 0 if explain is None else new_cases.MOST_CASES)
    table = predicted.table
    if explain is not None:
        new_cases.write_explanation(loaded, predicted, explain)
    if events is not None:
        event_files.write_events(predicted, events)
    if out is not None:
        write_table(table, out)
        given = table["predicted"].count()
        rest = "" if given == len(table) else " The others have a reason."
        got = "a class" if type(loaded.learnt.task) is Task else "a prediction"
        say(f"{given:,} of {len(table):,} cases got {got}.{rest} Written to {out}")
    elif sys.stdout.isatty():
        show(Grid(list(table.columns), table.fillna({"predicted": ""}).to_numpy().tolist()))
    else:
        sys.stdout.write(csv_text(table))
    if flagged := sum(map(bool, predicted.cautions)):
        count = f"{flagged:,} of {len(table):,} cases {'is' if flagged == 1 else 'are'}"
        print(f"Warning: {count} unlike the training data. The column `reason` says how.", file=sys.stderr)
    if events is not None:
        places = f"{events} and {event_files.labels_folder(events)}"
        print(f"Events found: {len(predicted.events):,}. Written to {places}", file=sys.stderr)
