"""Which branches the `attention` fusion heeds."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from phonia import Analysis, Grid, Picture, Run, Section, Task
from phonia_plugins.analyses.attention_pictures import course_picture, leader_picture
from phonia_plugins.analyses.layouts import MOST_PANELS
from phonia_plugins.fusions.attention import WEIGHT_PREFIX
from phonia_plugins.heads.ratings import EVERY_FORM

if TYPE_CHECKING:
    import pandas as pd

MOST_CLASSES = 10


class AttentionWeights(Analysis):
    """Each branch's attention weight by class, epoch and fold (Miliaresi 2025, figures 4.3 and 4.4)."""

    name = "attention"
    tasks = EVERY_FORM

    def section(self, run: Run) -> Section | None:
        weights = branch_weights(run)
        if weights.empty:
            return None
        blocks: list[str | Grid | Picture] = [
            "A weight says how much of a branch the head is given, from 0 to 1. Each figure is a mean over"
            " the cases that have the branch. A low weight does not show that an input tells nothing, since"
            " another may tell the same: to know that, train without the others."
        ]
        tested = run.extras["epoch"].isna()
        if tested.any():
            blocks.append(_by_class(run, weights[tested]))
        if not tested.all():
            courses = _courses(run, weights)
            shown = dict(list(courses.items())[:MOST_PANELS])
            blocks += [course_picture(shown), leader_picture(shown)]
            if len(shown) < len(courses):
                blocks.append(f"{len(courses) - len(shown)} more folds are in extras.csv.")
        return Section("Attention", blocks)


def branch_weights(run: Run) -> pd.DataFrame:
    """A column a branch and a row for each of `run.extras`, with NaN where the case lacks the branch."""
    names = [column for column in run.extras.columns if column.startswith(WEIGHT_PREFIX)]
    weights = run.extras[names].rename(columns=lambda column: column.removeprefix(WEIGHT_PREFIX))
    return weights.where(weights > 0)


def _by_class(run: Run, weights: pd.DataFrame) -> Grid:
    """The test cases' weights after the last stage."""
    rows = run.extras.loc[weights.index]
    rows = rows[rows["stage"] == rows["stage"].max()]
    weights, labels = weights.loc[rows.index], rows["case"].map(run.cases.set_index("case")["label"])
    classes = run.task.classes if type(run.task) is Task and len(run.task.classes) <= MOST_CLASSES else ()
    by_class = weights.groupby(labels).mean().reindex(classes)
    by_fold = weights.groupby(rows["fold"]).mean()
    leads = by_fold.eq(by_fold.max(axis="columns"), axis="index").sum()
    return Grid(
        ["Branch", "Test cases", "Weight", *(f"In {name}" for name in classes), "Folds led"],
        [
            [str(name), int(weights[name].count()), float(mean), *by_class[name].tolist(), int(leads[name])]
            for name, mean in weights.mean().sort_values(ascending=False).items()
        ],
    )


def _courses(run: Run, weights: pd.DataFrame) -> dict[str, tuple[pd.DataFrame, list[int]]]:
    """For each fold, the held-out cases' mean weights by epoch, and the epochs whose network was kept."""
    keys = ["fold", "stage", "epoch"]
    means = weights.groupby([run.extras[key] for key in keys]).mean()
    courses = {}
    for fold, history in run.history.groupby("fold", sort=False):
        course = means.reindex(list(history[keys].itertuples(index=False, name=None)))
        epochs = np.arange(1, len(history) + 1)
        courses[str(fold)] = course.set_axis(epochs), epochs[history["kept"].to_numpy(bool)].tolist()
    return courses
