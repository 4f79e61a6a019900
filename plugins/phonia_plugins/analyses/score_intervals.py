"""A run's own metrics with their intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from phonia import Grid, Metric, Predictions, Run, Use
from phonia_plugins.analyses.baselines import baselines, heading
from phonia_plugins.analyses.bootstrap import DRAWS, Estimate, Rows, estimates

INTERVAL = "95% interval"
TOGETHER = "resampled_together"
METHOD = (
    f"Intervals come from {DRAWS:,} bootstrap draws of whole subjects. They show how far a score depends on"
    " who was tested, and not how far it would move if the model were trained again."
)


def metrics_of(run: Run) -> list[Metric]:
    """The run's metrics, with their options."""
    return TypeAdapter(list[Use[Metric]]).validate_python(run.spec.get("metrics", []))


@lru_cache(maxsize=1)
def intervals(run: Run) -> dict[str, Estimate]:
    """Each metric of the scored cases, by name. The last run's are remembered."""
    return metric_intervals(run.scored, metrics_of(run), groups_of(run, run.scored))


def subject_intervals(run: Run) -> dict[str, Estimate]:
    """The same, with each subject's cases pooled."""
    subjects = run.stages[-1].subjects
    if len(subjects) == len(run.scored):
        return intervals(run)
    return metric_intervals(subjects, metrics_of(run), groups_of(run, subjects))


def metric_intervals(
    predictions: Predictions, metrics: Sequence[Metric], groups: NDArray[Any]
) -> dict[str, Estimate]:
    """By name. The rows of one group are drawn together."""
    light = replace(predictions, folds=None)  # text is slow to copy

    def scores(rows: Rows) -> dict[str, float | None]:
        drawn = light[rows]
        return {metric.name: metric.score(drawn) if len(rows) else None for metric in metrics}

    return estimates(scores, groups)


def groups_of(run: Run, predictions: Predictions) -> NDArray[np.int64]:
    """What to resample each row by."""
    return run.groups.take(np.asarray(predictions.cases, np.int64))


def overall_with_intervals(run: Run) -> Grid:
    """Each metric with its interval, its range over the folds, and the baselines' where there are any."""
    guesses = baselines(run) if len(run.scored) else {}
    folds = list(run.metrics["folds"].values())
    spread = ["Lowest fold", "Highest fold"] if len(folds) > 1 else []
    rows = []
    for metric in metrics_of(run):
        scores = [fold[metric.name] for fold in folds if fold[metric.name] is not None]
        ends = [min(scores, default=None), max(scores, default=None)] if spread else []
        own = run.metrics["scores"][metric.name], intervals(run)[metric.name].interval()
        rows.append([metric.name, *own, *ends, *map(metric.score, guesses.values())])
    return Grid(["Metric", "Score", INTERVAL, *spread, *map(heading, guesses)], rows)


def as_values(found: Mapping[str, Estimate]) -> dict[str, Any]:
    """For `Section.values`."""
    return {name: each._asdict() for name, each in found.items()}


def case_values(run: Run) -> dict[str, Any]:
    """The intervals, and the subjects who share recordings, whom `compare` must also draw as one."""
    together = [
        sorted(names) for names in run.cases["subject"].groupby(run.groups).unique() if len(names) > 1
    ]
    return {"cases": as_values(intervals(run)), TOGETHER: together}
