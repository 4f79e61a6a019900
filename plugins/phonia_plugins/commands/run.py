"""`phonia run` and `phonia validate`."""

from pathlib import Path
from typing import Annotated

import typer

import phonia
from phonia import Run
from phonia_plugins.analyses.diagnosis_scores import groupings
from phonia_plugins.analyses.score_intervals import overall_with_intervals
from phonia_plugins.analyses.scores import protocol
from phonia_plugins.commands.terminal import say, show

MOST_LISTED = 10

SpecName = Annotated[str, typer.Argument(metavar="RECIPE|SPEC", help="A recipe's name, or a YAML file.")]
Overrides = Annotated[
    list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Changes, such as training.epochs=50.")
]
Data = Annotated[Path | None, typer.Option(help="The corpus's folder, or a CSV or xlsx table.")]
Jobs = Annotated[int | None, typer.Option(help="The most jobs to run at once; by default one a core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers then do the work.")
]


def run(
    spec: SpecName,
    out: Annotated[Path, typer.Option(help="The folder to write the run in. A stopped run continues in it.")],
    overrides: Overrides = None,
    data: Data = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Cross-validate a recipe or spec, fit the final model, and write a report."""
    summarise(phonia.run(spec, data, out=out, overrides=overrides or (), jobs=jobs, scheduler=scheduler))


def validate(spec: SpecName, overrides: Overrides = None, data: Data = None) -> None:
    """Check a spec, and the data's table and classes, without training."""
    checked = phonia.validate(spec, data, overrides=overrides or ())
    if checked.dataset is None or checked.data is None:
        say(f"{spec} is valid. Add --data to check it against a corpus or a table.")
    else:
        target = ", ".join(checked.targets())
        say(f"{spec} is valid, and can predict '{target}' in {checked.data} ({checked.dataset.name}).")


def summarise(finished: Run) -> None:
    """Print a run's scores, what it left out, and where its files are."""
    metrics = finished.metrics
    if sentences := metrics["analyses"].get("summary", {}).get("sentences"):
        say("\n".join(sentences) + "\n")
    if (tested := protocol(finished)) not in (sentences or ()):
        say(tested + "\n")
    show(overall_with_intervals(finished))
    left_out = [f"Left out {case['case']}: {case['reason']}." for case in metrics["left_out"]]
    for remarks in (groupings(finished, 3), left_out, list(metrics["notes"])):
        if len(remarks) > MOST_LISTED:
            remarks[MOST_LISTED:] = [f"The report has {len(remarks) - MOST_LISTED:,} more notes like these."]
        if remarks:
            say("\n" + "\n".join(remarks))
    model = finished.folder / "model"
    say((f"\nModel:  {model}" if model.is_dir() else "") + f"\nReport: {finished.report}")
