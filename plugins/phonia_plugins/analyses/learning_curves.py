"""How the losses fell."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from phonia import Analysis, Picture, Run, Section
from phonia_plugins.analyses.layouts import MOST_PANELS, fold_panels, rows_and_columns
from phonia_plugins.analyses.stages import stage_name
from phonia_plugins.heads.ratings import EVERY_FORM

if TYPE_CHECKING:
    import pandas as pd


class LearningCurves(Analysis):
    """Each fold's training and held-out loss by epoch, with the epoch whose weights were kept."""

    name = "learning-curves"
    tasks = EVERY_FORM

    def section(self, run: Run) -> Section | None:
        numbers = sorted(set(run.history["stage"]))
        pictures = [  # one a stage, as each head's loss has its own scale
            _curves(
                run.history[run.history["stage"] == n], f"{stage_name(run, n)}. " if numbers != [1] else ""
            )
            for n in numbers
        ]
        return Section("Learning curves", pictures) if pictures else None


def _curves(stage: pd.DataFrame, lead: str) -> Picture:
    from matplotlib.figure import Figure

    folds = list(stage.groupby("fold", sort=False))
    shown = folds if len(folds) <= MOST_PANELS else [*folds[: MOST_PANELS - 1], folds[-1]]
    rows, columns = rows_and_columns(len(shown))
    figure = Figure((1.2 + 2.6 * max(columns, 1.6), 0.7 + 2 * rows))
    panels = fold_panels(figure, [str(name) for name, _ in shown])
    for axes, (_, history) in zip(panels, shown, strict=True):
        epochs, kept = np.arange(1, len(history) + 1), history["kept"].to_numpy(bool)
        held_out = history["validation_loss"].to_numpy()
        axes.plot(epochs, history["training_loss"], color="#2166ac", label="training")
        axes.plot(epochs, held_out, color="#d6604d", label="held out")
        axes.plot(epochs[kept], held_out[kept], "o", color="black", markersize=4, label="kept")
    figure.supylabel("Loss", fontsize=10)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    caption = f"{lead}The held-out cases are other subjects than those trained on, and never test cases."
    if len(shown) < len(folds):
        caption += f" {len(folds) - len(shown)} more folds are in history.csv."
    return Picture(figure, caption)
