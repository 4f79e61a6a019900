"""Whether the probabilities can be read as risks."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonia import Analysis, Grid, Picture, Predictions, Run, Section
from phonia_plugins.analyses.bootstrap import Estimate, estimate
from phonia_plugins.analyses.layouts import MOST_PANELS, rows_and_columns
from phonia_plugins.analyses.score_intervals import INTERVAL, as_values
from phonia_plugins.metrics.brier import brier_errors

Curve = list[dict[str, Any]]


class Calibration(Analysis):
    """The reliability curve, and the Brier score beside that of knowing only the prevalence."""

    name = "calibration"

    def section(self, run: Run) -> Section | None:
        scored = run.scored
        truth = run.task.membership(scored.labels)
        if truth.any(0).sum() < 2:
            return None
        model, prevalence = brier_errors(scored.probabilities, truth), brier_errors(truth.mean(0), truth)
        subjects = run.groups[scored.cases]

        def mean(errors: NDArray[np.float64]) -> Estimate:
            return estimate(lambda rows: float(errors[rows].mean()), subjects)

        found = {"brier": mean(model), "prevalence_brier": mean(prevalence), "gain": mean(prevalence - model)}
        names = ("The model", "The prevalence alone", "The model's gain")
        rows = [[name, each.value, each.interval()] for name, each in zip(names, found.values(), strict=True)]
        curves = {
            run.task.classes[each]: reliability(scored.probabilities[:, each], truth[:, each])
            for each in _shown(scored)
        }
        blocks: list[str | Grid | Picture] = [
            f"{_verdict(found['gain'])} The Brier score is their squared error: 0 is best and 1 worst. "
            "The prevalence alone gives every case the classes' shares among the scored cases.",
            Grid(["Brier score", "Value", INTERVAL], rows),
            _picture(curves),
        ]
        return Section("Calibration", blocks, as_values(found) | {"reliability": curves})


def reliability(probabilities: NDArray[np.float64], truth: NDArray[np.bool_]) -> Curve:
    """Each occupied bin's count, mean probability and share of true cases."""
    count = _bin_count(len(truth))
    bins = np.minimum((probabilities * count).astype(int), count - 1)
    return [
        {
            "cases": int(rows.sum()),
            "probability": float(probabilities[rows].mean()),
            "observed": float(truth[rows].mean()),
        }
        for rows in bins == np.unique(bins)[:, None]
    ]


def _bin_count(cases: int) -> int:
    return 10 if cases >= 200 else 5


def _shown(scored: Predictions) -> list[int]:
    """The classes with cases, commonest first. Of two, one curve says all."""
    classes = scored.task.classes
    if len(classes) == 2:
        return [0 if classes[1] == scored.task.healthy else 1]
    present, counts = np.unique(scored.labels, return_counts=True)
    return [int(each) for each in present[np.argsort(-counts, kind="stable")]]


def _verdict(gain: Estimate) -> str:
    if gain.low is not None and gain.low > 0:
        return "The probabilities are better than the prevalence alone."
    if gain.high is not None and gain.high < 0:
        return "The probabilities are worse than the prevalence alone, so do not read them as risks."
    return "The probabilities are not shown to be better than the prevalence alone."


def _picture(curves: dict[str, Curve]) -> Picture:
    from matplotlib.figure import Figure

    drawn = list(curves.items())[:MOST_PANELS]
    rows, columns = rows_and_columns(len(drawn))
    side = 3.6 if len(drawn) == 1 else 2.7
    figure = Figure((0.6 + side * columns, 0.5 + side * rows))
    for number, (name, curve) in enumerate(drawn):
        axes = figure.add_subplot(rows, columns, number + 1)
        said, seen, counts = ([each[key] for each in curve] for key in ("probability", "observed", "cases"))
        bins = _bin_count(sum(counts))
        axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1)
        axes.plot(said, seen, "o-", color="#2166ac", markersize=4)
        for count, place in zip(counts, said, strict=True):
            middle = (min(int(place * bins), bins - 1) + 0.5) / bins
            axes.text(middle, 1.04, f"{count:,}", ha="center", va="bottom", rotation=90, fontsize=7)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.27), yticks=np.linspace(0, 1, 6))
        axes.set_title(textwrap.fill(name, 28, max_lines=2, placeholder="…"), fontsize=10)
    figure.supxlabel("Probability given", fontsize=10)
    figure.supylabel("Share that had the class", fontsize=10)
    caption = (
        "Cases are grouped by their probability, with each group's size along the top. Calibrated "
        "probabilities lie on the dashed line. A point of few cases can stray far from it by chance."
    )
    if len(drawn) < len(curves):
        caption += f" The {len(curves) - len(drawn)} rarest classes are only in metrics.json."
    return Picture(figure, caption)
