"""Which cases a run did not use, and why."""

from phonia import Analysis, Block, Grid, Run, Section
from phonia_plugins.analyses.population import left_out
from phonia_plugins.heads.ratings import EVERY_FORM

MOST_LISTED = 50


class LeftOut(Analysis):
    """The cases that were not scored, with their reasons, and the run's notes on the data."""

    name = "left-out"
    tasks = EVERY_FORM

    def section(self, run: Run) -> Section | None:
        notes, cases = run.metrics["notes"], list(left_out(run).items())
        blocks: list[Block] = list(notes[:MOST_LISTED])
        if cases:
            blocks.append(Grid(["Case left out", "Reason"], cases[:MOST_LISTED]))
        if max(len(cases), len(notes)) > MOST_LISTED:
            blocks.append("The full lists are in metrics.json.")
        return Section("Notes on the data", blocks) if blocks else None
