"""Scores within each sex, age band or value of a field."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from phonia import Grid, Run
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.analyses.confounding.comparison import SCORES, comparison
from phonia_plugins.analyses.confounding.draws import interval
from phonia_plugins.analyses.population import cases_and_subjects
from phonia_plugins.analyses.score_intervals import as_values, groups_of
from phonia_plugins.metrics.screening import Sensitivity, Specificity

if TYPE_CHECKING:
    import pandas as pd

AGE_EDGES = (0, 3, 6, 12, 18, 30, 45, 60, 75)
MOST_GROUPS = 20
MOST_NUMBERS = 8
"""A field with more different numbers is cut at its quartiles."""
FEWEST_FOR_INTERVAL = 5
"""Subjects in each class of a group."""
UNKNOWN = "(unknown)"

Groups = dict[str, NDArray[np.bool_]]
"""Which rows each group has."""


def age_bands(ages: pd.Series[Any]) -> Groups:
    """Narrow for children, who change fast."""
    names = [*(f"{low} to {high - 1}" for low, high in pairwise(AGE_EDGES)), f"{AGE_EDGES[-1]} and over"]
    bands, known = np.digitize(ages, AGE_EDGES[1:]), ages.notna().to_numpy()
    return {name: known & (bands == number) for number, name in enumerate(names)} | {UNKNOWN: ~known}


def by_value(values: pd.Series[Any]) -> Groups:
    """A group for each value, or for each quarter of a quantity."""
    known = values.notna().to_numpy()
    if values.dtype.kind == "f" and values.nunique() > MOST_NUMBERS:
        quarters = np.digitize(values, np.nanquantile(values, [0.25, 0.5, 0.75]), right=True)
        masks = [known & (quarters == quarter) for quarter in range(4)]
        groups = {f"{values[mask].min():g} to {values[mask].max():g}": mask for mask in masks if mask.any()}
        return groups | {UNKNOWN: ~known}
    commonest = values.value_counts().index[:MOST_GROUPS]
    groups = {
        f"{value:.12g}" if isinstance(value, float) else str(value): (values == value).to_numpy()
        for value in sorted(commonest, key=lambda value: (isinstance(value, str), value))
    }
    return groups | {"(all others)": known & ~values.isin(commonest).to_numpy(), UNKNOWN: ~known}


def scores_by(run: Run, title: str, groups: Groups) -> tuple[Grid, dict[str, Any]]:
    """A table of the groups that have scored rows, and its figures."""
    screening = [Sensitivity(), Specificity()] if run.task.healthy in run.task.classes else []
    rows, values = [], {}
    for name, chosen in groups.items():
        if not chosen.any():
            continue
        cases, subjects = cases_and_subjects(run, chosen)
        scores = _scores(run, chosen)
        shares = {metric.name: metric.score(run.scored[chosen]) for metric in screening}
        rows.append([name, cases, subjects, *(each.text() for each in scores.values()), *shares.values()])
        values[name] = {"cases": cases, "subjects": subjects} | as_values(scores) | shares
    names = [*map(str.upper, SCORES), *(metric.name.capitalize() for metric in screening)]
    return Grid([title, "Cases", "Subjects", *names], rows), values


def _scores(run: Run, chosen: NDArray[np.bool_]) -> dict[str, Estimate]:
    part, counts = run.scored[chosen], comparison(run).counts[chosen]
    subjects = [len(np.unique(groups_of(run, part)[part.labels == c])) for c in np.unique(part.labels)]
    if len(subjects) < 2:
        return dict.fromkeys(SCORES, Estimate(None))
    if min(subjects) < FEWEST_FOR_INTERVAL:
        counts = counts[:, :1]
    return {name: interval(score(part, counts)) for name, score in SCORES.items()}
