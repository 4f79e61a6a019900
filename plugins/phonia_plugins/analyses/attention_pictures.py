"""The pictures of the `attention` analysis."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from phonia import Picture
from phonia_plugins.analyses.layouts import COLUMNS, fold_panels, rows_and_columns

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    Courses = Mapping[str, tuple[pd.DataFrame, list[int]]]
    """By fold: the weights, with a row an epoch and a column a branch, and the epochs that were kept."""

COLOURS = 10
DASHES = ("-", "--", ":", "-.")


def course_picture(courses: Courses) -> Picture:
    """A line a branch."""
    branches = _branches(courses)
    figure, panels = _panels(courses, 2, 0.22 * rows_and_columns(len(branches))[0])
    for axes, (weights, _) in zip(panels, courses.values(), strict=True):
        marker = "o" if len(weights) == 1 else None
        lines = [
            axes.plot(weights[name], marker=marker, linewidth=1.3, **_style(number))[0]
            for number, name in enumerate(branches)
        ]
    figure.supylabel("Weight", fontsize=10)
    figure.legend(lines, branches, loc="outside upper center", ncols=COLUMNS)
    caption = "Each branch's weight in the held-out cases. The grey line is the epoch whose network was kept."
    return Picture(figure, caption)


def leader_picture(courses: Courses) -> Picture:
    """A row a branch, marked in the epochs that it led."""
    branches = _branches(courses)
    figure, panels = _panels(courses, 0.6 + 0.17 * len(branches), 0)
    for axes, (weights, _) in zip(panels, courses.values(), strict=True):
        highest = weights.max(axis="columns")
        for row, name in enumerate(branches):
            led = weights.index[weights[name] == highest]
            axes.broken_barh([(e - 0.5, 1) for e in led], (row - 0.4, 0.8), color=_style(row)["color"])
        axes.set_yticks(range(len(branches)), branches, fontsize=8)
        axes.set_ylim(len(branches) - 0.5, -0.5)
    return Picture(figure, "The branch with the highest of those weights in each epoch.")


def _branches(courses: Courses) -> list[str]:
    weights, _ = next(iter(courses.values()))
    return list(weights.columns)


def _style(number: int) -> dict[str, Any]:
    return {"color": f"C{number % COLOURS}", "linestyle": DASHES[number // COLOURS % len(DASHES)]}


def _panels(courses: Courses, height: float, legend_height: float) -> tuple[Figure, list[Axes]]:
    """One a fold, with epochs along the bottom. Heights are in inches."""
    from matplotlib.figure import Figure

    rows, columns = rows_and_columns(len(courses))
    figure = Figure((1.2 + 2.6 * max(columns, 2.2), 0.5 + legend_height + height * rows))
    panels = fold_panels(figure, list(courses))
    for axes, (weights, kept) in zip(panels, courses.values(), strict=True):
        axes.set_xlim(0.5, len(weights) + 0.5)
        for epoch in kept:
            axes.axvline(epoch, color="0.75", linewidth=1, zorder=0)
    return figure, panels
