"""How well several diagnoses at once were predicted."""

import textwrap

import numpy as np

from phonia import Analysis, Diagnoses, Grid, Picture, Run, Section, some
from phonia_plugins.analyses.baselines import baselines, explanation
from phonia_plugins.analyses.layouts import label_matrix
from phonia_plugins.analyses.number_scores import only
from phonia_plugins.analyses.score_intervals import METHOD, case_values, overall_with_intervals
from phonia_plugins.analyses.scores import protocol
from phonia_plugins.metrics.diagnoses import MacroAuc, MacroF1, MeanAveragePrecision

MOST_DRAWN = 30


class DiagnosisScores(Analysis):
    """The metrics of several diagnoses at once, and each one's own, beside their trivial baselines."""

    name = "diagnosis-scores"
    tasks = (Diagnoses,)

    def section(self, run: Run) -> Section | None:
        order = np.argsort(-run.scored.labels.sum(0), kind="stable").tolist()
        return Section(
            "Scores",
            [
                protocol(run),
                *groupings(run, 200),
                overall_with_intervals(run),
                METHOD,
                f"{explanation(run)} Its probabilities are the prevalences there. Their AUC can fall"
                " below 0.5, since the folds differ, but 0.5 is the one to beat.",
                "The better baseline's score follows each of the model's. AP is average precision.",
                _by_diagnosis(run, order),
                _against_true(run, order[:MOST_DRAWN]),
            ],
            case_values(run),
        )


def groupings(run: Run, most: int) -> list[str]:
    """A sentence for each diagnosis that stands for several labels, as the rare ones' does unasked."""
    classes = run.spec.get("classes", {}) if isinstance(run.task, Diagnoses) else {}
    return [
        f"'{name}' stands for {len(labels)} labels: {some(labels, most)}. Set `classes` to group otherwise."
        for name, labels in classes.items()
        if len(labels) > 1
    ]


def _by_diagnosis(run: Run, order: list[int]) -> Grid:
    guesses, rows = baselines(run).values(), []
    for column in order:
        own = only(run.scored, column)
        hits, cases, called = (own.labels * own.predicted).sum(), own.labels.sum(), own.predicted.sum()
        row: list[str | int | float | None] = [run.task.classes[column], int(cases)]
        row += [float(hits / whole) if whole else None for whole in (cases, called)]
        for metric in (MacroF1(), MacroAuc(), MeanAveragePrecision()):
            trivial = [metric.score(only(guess, column)) for guess in guesses]
            row += [metric.score(own), max((each for each in trivial if each is not None), default=None)]
        rows.append(row)
    scores = [heading for name in ("F1", "AUC", "AP") for heading in (name, "Baseline")]
    return Grid(["Diagnosis", "Cases", "Sensitivity", "Precision", *scores], rows)


def _against_true(run: Run, order: list[int]) -> Picture:
    from matplotlib.figure import Figure

    true, given = (
        np.column_stack([1 - each.max(1), each[:, order]])
        for each in (run.scored.labels, run.scored.predicted)
    )
    shares = true.T @ given / np.maximum(true.sum(0), 1)[:, None]
    names = [run.task.healthy or "none", *(run.task.classes[column] for column in order)]
    names = [textwrap.shorten(name, 36, placeholder="…") for name in names]
    side = 2.2 + 0.2 * len(names) + max(map(len, names)) / 20
    figure = Figure((side + 1, side))
    axes = figure.subplots()
    mesh = axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    figure.colorbar(mesh, shrink=0.6)
    label_matrix(axes, names, rotation=45)
    caption = "The share of a row's cases that were given each diagnosis. A case may be given several."
    if len(order) < len(run.task.classes):
        caption += f" These are the {len(order)} commonest."
    return Picture(figure, caption)
