"""What guessing from the training part's labels alone would score, on a run's own folds."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from phonia import Diagnoses, Labels, Numbers, Predictions, Run, Task
from phonia_plugins.heads.ratings import Ratings

Guess = Callable[[Labels], Labels]
"""From a training part's labels to the one row that every test case is given."""


def _each(statistic: Callable[[Labels], float]) -> Guess:
    return lambda labels: np.array([statistic(c[c == c]) if (c == c).any() else np.nan for c in labels.T])


def _commonest(labels: Labels) -> Labels:
    sets, counts = np.unique(labels, axis=0, return_counts=True)
    return np.asarray(sets[counts.argmax()])


_GUESSES: Mapping[type[Task], Mapping[str, Guess]] = {
    Numbers: {"Mean": _each(np.mean), "Median": _each(np.median)},
    Ratings: {"Median": _each(lambda ratings: np.sort(ratings)[len(ratings) // 2])},
    Diagnoses: {"Commonest set": _commonest, "Every diagnosis": lambda labels: np.ones(labels.shape[1])},
}


def baselines(run: Run) -> dict[str, Predictions]:
    """Each trivial guess for the scored cases. Its probabilities are the training part's prevalences."""
    scored, found = run.scored, {}
    for name, guess in _GUESSES.get(type(run.task), {}).items():
        predicted, probabilities = np.empty_like(scored.predicted), np.empty_like(scored.probabilities)
        for fold in np.unique(np.asarray(scored.folds)):
            labels, tested = _training_labels(run, fold), scored.folds == fold
            predicted[tested] = guess(labels)
            probabilities[tested] = labels[:, : probabilities.shape[1]].mean(0)
        found[name] = replace(scored, predicted=predicted, probabilities=probabilities, scores=None)
    return found


def explanation(run: Run) -> str:
    """A sentence that says where the baselines come from."""
    if "trained_on" in run.metrics:
        return "A baseline gives every case one answer, taken from the scored cases' own labels."
    return "A baseline gives all of a fold's cases one answer, taken from the labels of its training part."


def heading(name: str) -> str:
    """A baseline's column."""
    return f"Baseline: {name.lower()}"


def _training_labels(run: Run, fold: str) -> Labels:
    if "trained_on" in run.metrics:  # a saved model does not hold its training labels
        return run.scored.labels
    learnt = run.cases.iloc[run.training[fold]]
    columns = list(run.task.columns("label", run.task.unknown(0)))[-len(run.task.classes) :]
    return np.asarray(learnt[columns], np.float64)
