"""Hand a plan's unfinished jobs to an executor, and keep each result as it comes."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import torch

from phonia.components.results import Predictions, Tested
from phonia.components.tasks import FORMS
from phonia.execution.executor import Executor
from phonia.predictions.model import Learnt
from phonia.progress import Progress
from phonia.runs.jobs import Outcome, run_job, run_shared, shared_count
from phonia.runs.preparing import Prepared
from phonia.runs.resuming import Shelf
from phonia.runs.testing import Trial

_SHARED = 0
"""The shared stages' number. The plan's jobs count from 1."""


def run_jobs(prepared: Prepared, device: torch.device, executor: Executor, workspace: Path) -> list[Outcome]:
    """The shared stages' outcome, if there are any, and then each job's."""
    tasks = [*FORMS.values(), type(prepared.main.cohort.task)]
    shelf = Shelf(workspace, prepared, [Outcome, Trial, Tested, Predictions, Learnt, *tasks])
    shared, folds = [_SHARED] * bool(shared_count(prepared)), range(1, len(prepared.plan.jobs) + 1)
    outcomes = {number: kept for number in (*shared, *folds) if (kept := shelf.get(number))}
    if outcomes:
        count = f"{len(outcomes)} of {len(shared) + len(folds)} jobs"
        print(f"Continuing the run in {workspace.parent}, which finished {count}.", file=sys.stderr)
    elif shelf.holds_others():
        print(
            "Starting again: the spec, the data or the code has changed since the last try.", file=sys.stderr
        )

    def work_through(numbers: Sequence[int], work: Callable[[_Tally, int], Outcome]) -> None:
        left = [number for number in numbers if number not in outcomes]
        with Progress("Training", len(numbers), len(numbers) - len(left)) as progress:
            tally = _Tally(prepared, progress, len(numbers), len(left), executor.width)

            def finished(number: int, outcome: Outcome) -> None:
                shelf.put(number, outcome)
                outcomes[number] = outcome
                tally.count()

            if left:
                executor.run(partial(work, tally), left, finished, done=len(numbers) - len(left))

    work_through(shared, lambda tally, number: run_shared(prepared, device, partial(tally.watch, number)))
    weights, jobs = outcomes[_SHARED].weights if shared else (), prepared.plan.jobs
    work_through(
        folds, lambda tally, n: run_job(prepared, jobs[n - 1], weights, device, partial(tally.watch, n))
    )
    return [outcomes[number] for number in (*shared, *folds)]


class _Tally:
    """Shows the progress of this process's job. Those beside it are taken to keep its pace."""

    def __init__(self, prepared: Prepared, progress: Progress, total: int, left: int, width: int) -> None:
        self.progress, self.total, self.left, self.width = progress, total, left, width
        self.stages, self.shared = len(prepared.stages), shared_count(prepared)

    def count(self) -> None:
        self.left -= 1
        self._show(0, None)

    def watch(self, number: int, stage: int, epoch: int, share: float) -> None:
        if number == _SHARED:
            name, done = "Every fold", (stage + share) / self.shared
        else:
            name = "Final model" if number == self.total else f"Fold {number} of {self.total - 1}"
            done = (stage - self.shared + share) / (self.stages - self.shared)
        where = f"{name}, stage {stage + 1}" if self.stages > 1 else name
        self._show(done * min(self.width, self.left), f"{where}, epoch {epoch}")

    def _show(self, under_way: float, description: str | None) -> None:
        self.progress.update(self.total - self.left + under_way, description)
