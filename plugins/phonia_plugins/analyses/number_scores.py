"""How well numbers or ratings were predicted."""

from dataclasses import replace

import numpy as np

from phonia import Analysis, Grid, Numbers, Picture, Predictions, Run, Section
from phonia_plugins.analyses.baselines import baselines, explanation, heading
from phonia_plugins.analyses.layouts import MOST_PANELS, rows_and_columns
from phonia_plugins.analyses.score_intervals import METHOD, case_values, metrics_of, overall_with_intervals
from phonia_plugins.analyses.scores import protocol
from phonia_plugins.heads.ratings import Ratings

MOST_NUMBERED = 8
"""With more levels than this, the points are too close to hold their counts."""


class NumberScores(Analysis):
    """The metrics of numbers or ratings beside their trivial baselines, and predicted against true."""

    name = "number-scores"
    tasks = (Numbers, Ratings)

    def section(self, run: Run) -> Section | None:
        blocks: list[str | Grid | Picture] = [
            protocol(run),
            overall_with_intervals(run),
            METHOD,
            f"{explanation(run)} Its correlation can stray from 0, since the folds' answers differ.",
        ]
        if len(run.task.classes) > 1:
            blocks += [
                "The scores above are means of these, each on the cases that have it:",
                _by_target(run),
            ]
        return Section("Scores", [*blocks, _against_true(run)], case_values(run))


def only(predictions: Predictions, column: int) -> Predictions:
    """The predictions of one target or diagnosis."""
    task, kept = predictions.task, slice(column, column + 1)
    return Predictions(
        replace(task, classes=task.classes[kept]),
        predictions.labels[:, kept],
        predictions.predicted[:, kept],
        predictions.probabilities[:, kept],
    )


def _by_target(run: Run) -> Grid:
    metrics = metrics_of(run)
    sources = {"Model": run.scored} | {heading(name): guess for name, guess in baselines(run).items()}
    counts = run.task.membership(run.scored.labels).sum(0).tolist()
    return Grid(
        ["Target", "Predicted by", "Cases", *(metric.name for metric in metrics)],
        [
            [target, source, counts[column], *(metric.score(only(each, column)) for metric in metrics)]
            for column, target in enumerate(run.task.classes)
            for source, each in sources.items()
        ],
    )


def _against_true(run: Run) -> Picture:
    from matplotlib.figure import Figure

    names, rated = run.task.classes[:MOST_PANELS], isinstance(run.task, Ratings)
    rows, columns = rows_and_columns(len(names))
    side = 4.2 if len(names) == 1 else 3.0
    figure = Figure((side * columns, side * rows))
    for column, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, column + 1)
        pairs = np.column_stack([run.scored.labels[:, column], run.scored.predicted[:, column]])
        points, counts = np.unique(pairs[~np.isnan(pairs[:, 0])], axis=0, return_counts=True)
        sizes = 40 + 400 * counts / counts.max(initial=1) if rated else 16
        axes.scatter(points[:, 0], points[:, 1], sizes, "#2166ac", alpha=0.3 if rated else 0.5, linewidths=0)
        if rated and len(levels := np.unique(points)) <= MOST_NUMBERED:
            axes.set(xticks=levels, yticks=levels)
            for (true, predicted), count in zip(points, counts, strict=True):
                axes.text(true, predicted, str(count), ha="center", va="center_baseline", fontsize=8)
        if len(points):
            low, high = points.min(), points.max()
            margin = (high - low or 1) * (0.15 if rated else 0.05)
            ends = low - margin, high + margin
            axes.plot(ends, ends, color="#cccccc", linewidth=1, zorder=0)
            axes.set(xlim=ends, ylim=ends)
        axes.set(xlabel=f"True {name}", ylabel="Predicted", aspect="equal")
    caption = "A circle's area grows with its number of cases." if rated else "A point is a case."
    caption += " On the line, the prediction is right."
    if len(names) < len(run.task.classes):
        caption += " The other targets are in predictions.csv."
    return Picture(figure, caption)
