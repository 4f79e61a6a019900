"""`phonia sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from phonia import Grid, InputError, in_python
from phonia_plugins.commands.run import Data, Jobs, Overrides, Scheduler, SpecName
from phonia_plugins.commands.terminal import say, show
from phonia_plugins.sweeping import sweep as sweeping
from phonia_plugins.sweeping.conclusion import headline
from phonia_plugins.sweeping.folder import METRICS, TABLE
from phonia_plugins.sweeping.table import CAUTION, COUNTS, LAST_COLUMNS


@in_python(sweeping.sweep)
def sweep(
    spec: SpecName,
    out: Annotated[Path, typer.Option(help="The folder for the runs. A stopped sweep continues in it.")],
    overrides: Overrides = None,
    data: Data = None,
    compare: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of the spec's `comparisons`.")
    ] = None,
    grid: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=[A,B]",
            help="Values to try, or with --random a range: log(A,B), uniform(A,B) or int(A,B). Repeat it for"
            " more keys.",
        ),
    ] = None,
    random: Annotated[
        int | None, typer.Option(metavar="N", help="Draw N variants, in place of every combination.")
    ] = None,
    aim: Annotated[
        str | None, typer.Option(metavar="METRIC", help="Chooses the winners. By default the spec's first.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Run variants of a recipe or spec on the same folds, score the search, and keep the best model."""
    table = sweeping.sweep(
        spec,
        data,
        out=out,
        compare=compare,
        grid=grid or (),
        random=random,
        aim=aim,
        overrides=overrides or (),
        jobs=jobs,
        scheduler=scheduler,
    )
    summary = table.attrs["nested"]
    say("\n".join([*([headline(summary)] if summary["aim"] else []), *summary["notes"], ""]))
    # A grid's settings are in its variants' names, and a comparison's are too long for a terminal.
    shown = table.loc[:, COUNTS[0] :].drop(columns=list(LAST_COLUMNS))
    cells = shown.astype(object).where(shown.notna(), None).to_numpy().tolist()
    rows = [[name.replace(",", ", "), *row] for name, row in zip(table["variant"], cells, strict=True)]
    show(Grid(["variant", *shown.columns], rows))
    say(f"\n{CAUTION}")
    if table["cases"].nunique() > 1:
        say("The variants scored different cases, so their scores differ for that reason too.")
    say(f"\nTable, with the settings: {out / TABLE}")
    if summary["aim"]:
        say(f"Nested scores, and each fold's winner: {out / METRICS}")
        say(f"Best model ({summary['best']['variant']}): {out / summary['model']}")
    if len(failed := table[table["reason"] != ""]):
        raise InputError(
            "\n".join(map("Variant '{}' failed: {}".format, failed["variant"], failed["reason"]))
        )
