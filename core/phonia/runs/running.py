"""`phonia.run`, and the checks that come before it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from phonia.cases.cohort import Cohort, load_cohort
from phonia.cases.stages import stage_cohorts
from phonia.components.results import Run
from phonia.execution.choosing import executor_for
from phonia.execution.executor import Executor
from phonia.features.upkeep import using_cache
from phonia.folds.groups import group_cases
from phonia.folds.plan import check_sizes
from phonia.spec.loading import SpecSource, load_spec
from phonia.spec.merging import Overrides
from phonia.spec.schema import Spec

if TYPE_CHECKING:
    import pandas as pd


def validate(
    spec: SpecSource, data: str | os.PathLike[str] | None = None, *, overrides: Overrides = ()
) -> Spec:
    """Check a spec and, if it has data, the cases, without opening a recording. Raises `InputError`."""
    loaded = load_spec(spec, overrides, data=data)
    if not loaded.data:
        return loaded
    cohort = _checked_cohort(loaded)
    if any(stage.trainable or stage.augment for stage in cohort.spec.training.rounds()):
        _check_network(cohort)
    return cohort.spec


@using_cache()
def run(
    spec: SpecSource,
    data: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str],
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Run:
    """Cross-validate a spec, fit the final model, and write the run's folder. Raises `InputError`.

    Args:
        spec: A recipe's name, a YAML file or a mapping.
        data: The corpus or table, in place of the spec's `data`.
        out: The run's folder. A finished run is never overwritten, and a stopped one continues.
        overrides: `["training.epochs=50"]`, or `{"training.epochs": 50}`.
        jobs: The most folds to train at once on this machine; by default one a core.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
    """
    from phonia.runs.folder import building, require_free

    loaded, folder = load_spec(spec, overrides, data=data), Path(out).expanduser()
    require_free(folder)
    cohort = _checked_cohort(loaded)
    with _executor(cohort.spec, jobs, scheduler) as executor, building(folder) as workspace:
        from phonia.runs.experiment import conduct  # slow to import, so mistakes are reported first

        if len(cohort.spec.training.stages) > 1:  # a mistake in the last should not wait for the others
            _check_network(cohort)
        return conduct(cohort, workspace, folder, executor)


@using_cache()
def deal_folds(
    spec: SpecSource,
    data: str | os.PathLike[str] | None = None,
    *,
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """The `folds.csv` that `run` would write, without training. It computes and caches the features."""
    cohort = _checked_cohort(load_spec(spec, overrides, data=data))
    from phonia.runs.experiment import fold_table, prepare_on

    with _executor(cohort.spec, jobs, scheduler) as executor:
        return fold_table(prepare_on(executor, cohort)[0])


def _executor(spec: Spec, jobs: int | None, scheduler: str | None) -> Executor:
    return executor_for(jobs, scheduler, filter(None, [spec.data, *(s.data for s in spec.training.stages)]))


def _check_network(cohort: Cohort) -> None:
    """Only a built network knows its layers."""
    from phonia.network.assembly import Network

    network = Network(cohort.spec, {name: branch.chain() for name, branch in cohort.spec.branches.items()})
    for stage, own in zip(cohort.spec.training.rounds(), stage_cohorts(cohort), strict=True):
        network.use_head(own.spec.head, own.task)
        network.use_augmenters(stage.augment)
        network.learning(stage.trainable)


def _checked_cohort(spec: Spec) -> Cohort:
    cohort = load_cohort(spec)
    check_sizes(cohort, group_cases(cohort.cases), {})
    stage_cohorts(cohort)
    return cohort
