"""`phonia.sweep`."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import phonia
from phonia import InputError, write_table
from phonia_plugins.commands.outputs import require_replaceable
from phonia_plugins.sweeping import nested
from phonia_plugins.sweeping.choosing import ranking_metrics
from phonia_plugins.sweeping.conclusion import conclude
from phonia_plugins.sweeping.folder import (
    TABLE,
    is_finished,
    make_way_for_model,
    require_same_folds,
    require_same_specs,
    working_in,
    writing,
)
from phonia_plugins.sweeping.folds import SharedFolds, share_folds
from phonia_plugins.sweeping.table import FIRST_COLUMNS, LAST_COLUMNS, results
from phonia_plugins.sweeping.trials import PREDICTIONS, Source, Trial, blaming, checked
from phonia_plugins.sweeping.variants import Overrides, as_arguments, variants_of

if TYPE_CHECKING:
    import pandas as pd


def sweep(
    spec: Source,
    data: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str],
    compare: str | None = None,
    grid: Overrides = (),
    random: int | None = None,
    aim: str | None = None,
    overrides: Overrides = (),
) -> pd.DataFrame:
    """Run variants of a spec on the same folds, and return `sweep.csv`. Raises `InputError` before training.

    A variant that fails in training has a `reason` and no scores. Picking the best row flatters it, so
    report `attrs["nested"]`, which has the nested `scores`, each fold's winner and the best `model`.

    Args:
        spec: A recipe's name, a YAML file or a mapping.
        data: The corpus or table, in place of the spec's `data`.
        out: The sweep's folder. The variants that are finished in it are not run again.
        compare: One of the spec's `comparisons`. Without a grid, by default its only one.
        grid: `{"seed": [0, 1]}`, or `["seed=[0, 1]"]`. Every combination is run.
        random: Draw this many combinations instead. The grid may then hold ranges, as `"log(1e-4, 1e-2)"`.
        aim: The metric that chooses the winners. By default the spec's first.
        overrides: Changes for every variant, which come before its own.
    """
    folder = Path(out).expanduser().resolve()
    shared = as_arguments(overrides) + as_arguments({} if data is None else {"data": data})
    base = phonia.load_spec(spec, shared)
    trials = [checked(variant, spec, shared, folder) for variant in variants_of(base, compare, grid, random)]
    if not all(trial.spec.data for trial in trials):
        raise InputError("There is no data. Give a corpus or a table with --data, or as `data` in the spec.")
    metrics = ranking_metrics(trials, aim)
    with working_in(folder):
        require_replaceable(folder / TABLE, FIRST_COLUMNS, LAST_COLUMNS)
        require_replaceable(folder / PREDICTIONS, nested.FIRST_COLUMNS, nested.LAST_COLUMNS)
        make_way_for_model(folder, trials)
        require_same_specs(folder, trials)
        on_folds = _write_folds(share_folds(trials, spec, base.seed), spec, folder)
        table = results(trials, _run_trials(trials, spec, on_folds, folder))
        write_table(table, folder / TABLE)
        with writing(folder):
            table.attrs["nested"] = conclude(trials, metrics, folder)
    return table


def _run_trials(
    trials: Sequence[Trial], spec: Source, on_folds: Mapping[Trial, list[str]], out: Path
) -> dict[Trial, str]:
    """Run those that are not finished. Returns why each one that failed did."""
    faults: dict[Trial, str] = {}
    for number, trial in enumerate(trials, 1):
        if not is_finished(trial.folder):
            write_table(results(trials, faults), out / TABLE)
            print(f"Variant {number} of {len(trials)}: {trial.folder.name}", file=sys.stderr)
            try:
                phonia.run(spec, out=trial.folder, overrides=on_folds[trial])
            except InputError as error:  # such as a learning rate at which training diverges
                faults[trial] = str(error)
    return faults


def _write_folds(sets: Sequence[SharedFolds], spec: Source, out: Path) -> dict[Trial, list[str]]:
    """Returns each trial's overrides, with its file of folds."""
    for folds in sets:
        for trial in folds.alone:
            if is_finished(trial.folder):
                require_same_folds(trial.folder, folds.of(trial))
    on_folds = {}
    for number, folds in enumerate(sets, 1):
        file = out / ("sweep-folds.csv" if number == 1 else f"sweep-folds-{number}.csv")
        require_replaceable(file, ("case", "subject", "fold"), (folds.table.columns[-1],))
        write_table(folds.table, file)
        for trial, alone in folds.alone.items():
            on_folds[trial] = [*trial.overrides, *as_arguments({"evaluation.folds": file})]
            if not (is_finished(trial.folder) or alone.equals(folds.of(trial))):
                with blaming(trial.variant):  # its few cases of a class may all lie in one of these folds
                    phonia.deal_folds(spec, overrides=on_folds[trial])
    return on_folds
