"""Which classes are taken for which."""

import textwrap

import numpy as np

from phonia import Analysis, Picture, Run, Section
from phonia_plugins.analyses.layouts import label_matrix
from phonia_plugins.analyses.scores import repeats

MOST_NUMBERED = 20
"""With more classes than this, the cells are too small to hold their counts."""


class Confusion(Analysis):
    """The confusion matrix of the scored cases."""

    name = "confusion"

    def section(self, run: Run) -> Section | None:
        from matplotlib.figure import Figure

        counts = run.scored.confusion()
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        names = [textwrap.fill(name, 22, max_lines=2, placeholder="…") for name in run.task.classes]
        side = min(1.8 + 0.6 * len(names), 12) + max(map(len, "\n".join(names).splitlines())) / 20
        figure = Figure((side + 0.4, side))
        axes = figure.subplots()
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
        for (row, column), count in np.ndenumerate(counts) if len(names) <= MOST_NUMBERED else ():
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
        label_matrix(axes, names, rotation=35)
        caption = "Numbers of cases. The darker a cell, the larger its share of the true class."
        if (times := repeats(run)) > 1:
            caption += f" A case counts once in each of the {times} repeats."
        return Section("Confusion matrix", [Picture(figure, caption)], {"counts": counts.tolist()})
