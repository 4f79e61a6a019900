"""`phonia.sweep`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import phonia
from phonia import InputError, Overrides, SpecSource, using_cache, write_table, writing
from phonia_plugins.commands.outputs import require_replaceable
from phonia_plugins.sweeping import nested
from phonia_plugins.sweeping.choosing import ranking_metrics
from phonia_plugins.sweeping.conclusion import conclude
from phonia_plugins.sweeping.data_hashes import require_same_data
from phonia_plugins.sweeping.folder import (
    TABLE,
    is_finished,
    require_same_folds,
    require_same_specs,
    working_in,
)
from phonia_plugins.sweeping.folds import Deal, SharedFolds, share_folds
from phonia_plugins.sweeping.running import run_trials
from phonia_plugins.sweeping.table import FIRST_COLUMNS, LAST_COLUMNS, results
from phonia_plugins.sweeping.trials import PREDICTIONS, Trial, blaming, checked
from phonia_plugins.sweeping.variants import as_arguments, variants_of

if TYPE_CHECKING:
    import pandas as pd


@using_cache()
def sweep(
    spec: SpecSource,
    data: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str],
    compare: str | None = None,
    grid: Overrides = (),
    random: int | None = None,
    aim: str | None = None,
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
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
        jobs: As in `phonia.run`.
        scheduler: As in `phonia.run`.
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
        require_same_specs(folder, trials)
        deal = partial(phonia.deal_folds, spec, jobs=jobs, scheduler=scheduler)
        sets = share_folds(trials, deal, base.seed)
        require_same_folds(sets)
        require_same_data(folder, trials)
        on_folds = _write_folds(sets, deal, folder)
        table = results(trials, run_trials(spec, {t: on_folds[t] for t in trials}, folder, jobs, scheduler))
        write_table(table, folder / TABLE)
        with writing(folder):
            table.attrs["nested"] = conclude(trials, metrics, folder)
    return table


def _write_folds(sets: Sequence[SharedFolds], deal: Deal, out: Path) -> dict[Trial, list[str]]:
    """Returns each trial's overrides, with its file of folds."""
    on_folds = {}
    for number, folds in enumerate(sets, 1):
        file = out / ("sweep-folds.csv" if number == 1 else f"sweep-folds-{number}.csv")
        require_replaceable(file, ("case", "subject", "fold"), (folds.table.columns[-1],))
        write_table(folds.table, file)
        for trial, alone in folds.alone.items():
            on_folds[trial] = [*trial.overrides, *as_arguments({"evaluation.folds": file})]
            if not (is_finished(trial.folder) or list(alone["fold"]) == list(folds.of(trial)["fold"])):
                with blaming(trial.variant):  # its few cases of a class may all lie in one of these folds
                    deal(overrides=on_folds[trial])
    return on_folds
