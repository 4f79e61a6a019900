"""Run a sweep's unfinished trials."""

import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import phonia
from phonia import InputError, SpecSource, executor_for, registry, write_table
from phonia_plugins.sweeping.folder import TABLE, is_finished
from phonia_plugins.sweeping.table import results
from phonia_plugins.sweeping.trials import Trial

ROUNDS = 2
"""With fewer trials than this for each worker, many would stand idle, so the folds are shared out instead."""


def run_trials(
    spec: SpecSource, overrides: Mapping[Trial, list[str]], out: Path, jobs: int | None, scheduler: str | None
) -> dict[Trial, str]:
    """Returns why each one that failed did."""
    trials, faults = list(overrides), dict[Trial, str]()
    left = {
        (trial.folder, tuple(overrides[trial])): trial for trial in trials if not is_finished(trial.folder)
    }

    def finished(task: tuple[Path, tuple[str, ...]], fault: str) -> None:
        faults.update({left[task]: fault} if fault else {})
        write_table(results(trials, faults), out / TABLE)
        print(f"Variant {trials.index(left[task]) + 1} of {len(trials)}: {task[0].name}", file=sys.stderr)

    write_table(results(trials, faults), out / TABLE)
    # A trial names its components, so a worker would not find a script's own. A fold takes them along.
    can_travel = len(registry().entries) == registry().from_entry_points
    with executor_for(jobs, scheduler, [out, *{trial.spec.data or out for trial in trials}]) as executor:
        if can_travel and len(trials) >= ROUNDS * executor.width > ROUNDS:
            executor.run(partial(_run, spec, 1, None), list(left), finished, done=len(trials) - len(left))
            return faults
    for task in left:
        finished(task, _run(spec, jobs, scheduler, task))
    return faults


def _run(
    spec: SpecSource, jobs: int | None, scheduler: str | None, task: tuple[Path, tuple[str, ...]]
) -> str:
    folder, overrides = task
    try:
        phonia.run(spec, out=folder, overrides=overrides, jobs=jobs, scheduler=scheduler)
    except InputError as error:  # such as a learning rate at which training diverges
        # A worker may have died with only its answer to give.
        return "" if is_finished(folder) else str(error)
    return ""
