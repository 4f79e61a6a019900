"""The panels and axes that several pictures share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLUMNS = 3
MOST_PANELS = 12


def rows_and_columns(panels: int) -> tuple[int, int]:
    """Of a grid that holds so many."""
    return -(-panels // COLUMNS), min(panels, COLUMNS)


def fold_panels(figure: Figure, folds: Sequence[str]) -> list[Axes]:
    """A titled panel for each of the history's folds, with epochs along the bottom and one scale."""
    from matplotlib.ticker import MaxNLocator

    panels = list(figure.subplots(*rows_and_columns(len(folds)), sharey=True, squeeze=False).ravel())
    for axes, fold in zip(panels, folds, strict=False):
        axes.set_title(_fold_title(fold), fontsize=10)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    for axes in panels[len(folds) :]:
        axes.remove()
    figure.supxlabel("Epoch", fontsize=10)
    return panels[: len(folds)]


def _fold_title(fold: str) -> str:
    return f"Fold {fold}" if fold.isdecimal() else "Once for all folds" if fold == "all" else "Final model"


def label_matrix(axes: Axes, names: Sequence[str], rotation: float) -> None:
    """Name the rows and columns of a mesh with a square cell for each pair of true and predicted labels."""
    middles = np.arange(len(names)) + 0.5
    axes.set_xticks(middles, names, rotation=rotation, ha="right", rotation_mode="anchor")
    axes.set_yticks(middles, names)
    axes.set(xlabel="Predicted", ylabel="True", ylim=(len(names), 0), aspect="equal", frame_on=False)
    axes.tick_params(length=0)
