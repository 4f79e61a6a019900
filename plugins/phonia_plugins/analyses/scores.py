"""What was tested, and how it scored."""

import numpy as np

from phonia import Analysis, Grid, Predictions, Run, Section
from phonia_plugins.analyses.bootstrap import Estimate, estimates
from phonia_plugins.analyses.naming import counted
from phonia_plugins.analyses.population import cases_and_subjects
from phonia_plugins.analyses.score_intervals import (
    INTERVAL,
    METHOD,
    as_values,
    case_values,
    groups_of,
    intervals,
    subject_intervals,
)
from phonia_plugins.metrics.ranking import auc

MOST_LISTED = 30
OF_A_CLASS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "auc": "AUC",
}

Blocks = list[str | Grid]


class Scores(Analysis):
    """The metrics with their 95% intervals, by case, by subject and by class, and those of each fold."""

    name = "scores"

    def section(self, run: Run) -> Section | None:
        by_subject, by_class = subject_intervals(run), _class_intervals(run)
        blocks: Blocks = [protocol(run), *_by_metric(run, by_subject), METHOD]
        if run.task.healthy is None:
            blocks.append(
                "No class is known as the healthy one (set `healthy`), so some scores are undefined."
            )
        blocks += ["Each class against all the others, with 95% intervals:", _by_class(run, by_class)]
        values = case_values(run) | {
            "subjects": as_values(by_subject),
            "classes": {name: as_values(found) for name, found in by_class.items()},
        }
        return Section("Scores", [*blocks, *_by_fold(run)], values)


def repeats(run: Run) -> int:
    """How many times a case was tested."""
    return int(np.bincount(np.asarray(run.scored.cases), minlength=1).max())


def protocol(run: Run) -> str:
    """A sentence that says who was tested, and how."""
    cases, subjects = run.metrics["cases"], run.metrics["subjects"]
    who = f"{counted(cases, 'case')} of {counted(subjects, 'subject')}"
    if "trained_on" in run.metrics:
        return f"A saved model was scored on {who} that it is not known to have learnt from."
    were = "was" if cases == 1 else "were"
    return f"{who} {were} scored {_how(run)}, each by a model that had not seen its subject."


def _how(run: Run) -> str:
    folds, times = list(run.metrics["folds"]), max(repeats(run), 1)
    if folds == ["test"]:
        return "on a named test split"
    # A sweep gives its runs their folds as a file, so only the names tell the protocol.
    fields = {name.partition("=")[0] if "=" in name else "" for name in folds}
    if len(fields) == 1 and (field := fields.pop()):
        return f"by leaving out one {field} at a time ({len(folds):,} in all)"
    repeated = f", repeated {times} times" if times > 1 else ""
    return f"by {-(-len(folds) // times):,}-fold cross-validation{repeated}"


def _by_metric(run: Run, by_subject: dict[str, Estimate]) -> Blocks:
    levels, notes = {"Per case": intervals(run)}, []
    if len(run.stages[-1].subjects) < len(run.scored):
        levels["Per subject"] = by_subject
        notes.append("Per subject, a subject's cases in a fold are pooled into one prediction.")
        labels = run.cases.iloc[np.asarray(run.scored.cases)].groupby("subject")["label"].nunique()
        if mixed := int((labels > 1).sum()):
            notes.append(f"A subject with several labels counts once for each ({mixed:,} here).")
    rows = [
        [name, *(cell for found in levels.values() for cell in (found[name].value, found[name].interval()))]
        for name in by_subject
    ]
    grid = Grid(["Metric", *(heading for level in levels for heading in (level, INTERVAL))], rows)
    return [grid, " ".join(notes)] if notes else [grid]


def _class_intervals(run: Run) -> dict[str, dict[str, Estimate]]:
    scored = run.scored
    light = Predictions(run.task, scored.labels, scored.predicted, scored.probabilities)
    found = estimates(lambda rows: class_scores(light[rows]), groups_of(run, scored))
    return {name: {score: found[name, score] for score in OF_A_CLASS} for name in run.task.classes}


def class_scores(predictions: Predictions) -> dict[tuple[str, str], float | None]:
    """Each class against all the others, by its name and that of a score in `OF_A_CLASS`."""
    counts, found = predictions.confusion(), {}
    totals = counts.diagonal().tolist(), counts.sum(1).tolist(), counts.sum(0).tolist()
    for index, (name, hits, cases, called) in enumerate(zip(predictions.task.classes, *totals, strict=True)):
        others = len(predictions) - cases
        found[name, "sensitivity"] = hits / cases if cases else None
        found[name, "specificity"] = (others - called + hits) / others if others else None
        found[name, "precision"] = hits / called if called else None
        found[name, "auc"] = auc(predictions.labels == index, predictions.probabilities[:, index])
    return found


def _by_class(run: Run, found: dict[str, dict[str, Estimate]]) -> Grid:
    rows: list[list[str | int]] = []
    for index, name in enumerate(run.task.classes):
        sizes = cases_and_subjects(run, run.scored.labels == index)
        rows.append([name, *sizes, *(each.text() for each in found[name].values())])
    return Grid(["Class", "Cases", "Subjects", *OF_A_CLASS.values()], rows)


def _by_fold(run: Run) -> Blocks:
    folds, names = run.metrics["folds"], list(run.metrics["scores"])
    if len(folds) < 2:
        return []
    if len(folds) <= MOST_LISTED:
        rows = [
            [fold, *cases_and_subjects(run, run.scored.folds == fold), *folds[fold].values()]
            for fold in folds
        ]
        return ["Each fold:", Grid(["Fold", "Cases", "Subjects", *names], rows)]
    rows = []
    for name in names:
        scores = [fold[name] for fold in folds.values() if fold[name] is not None]
        rows.append(
            [name, len(scores), *(np.percentile(scores, [0, 50, 100]).tolist() if scores else [None] * 3)]
        )
    return [
        f"The range over the {len(folds):,} folds. Each one's scores are in metrics.json.",
        Grid(["Metric", "Folds with a score", "Lowest", "Median", "Highest"], rows),
    ]
