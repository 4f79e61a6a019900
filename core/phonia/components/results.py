"""What a run found, as metrics and analyses get it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from phonia.components.tasks import Labels, Task

if TYPE_CHECKING:
    import pandas as pd

Findings = Mapping[str, NDArray[Any]]
"""Arrays of numbers or text, by name."""


@dataclass(frozen=True, slots=True, eq=False)
class Predictions:
    """True and predicted labels in their task's form, with a row an item, a case or a subject."""

    task: Task
    labels: Labels
    predicted: Labels
    probabilities: NDArray[np.float64]
    """(rows, classes), or (rows, 0) for numbers."""
    scores: NDArray[np.float64] | None = None
    """What the head gave, before the decision."""
    cases: NDArray[np.int64] | None = None
    """Each row's place in `Run.cases`; for a subject, that of its first case."""
    folds: NDArray[np.str_] | None = None
    """The fold that tested each row."""

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        """The rows that a mask or some indices choose."""
        return replace(self, **{name: values[rows] for name, values in self._arrays().items()})

    def joined(self, *others: Self) -> Self:
        """These rows, and then the others'."""
        parts = [each._arrays() for each in (self, *others)]
        joined: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return replace(self, **joined)

    def confusion(self) -> NDArray[np.int64]:
        """Counts, with a row a true class and a column a predicted one."""
        size = len(self.task.classes)
        return np.bincount(self.labels * size + self.predicted, minlength=size * size).reshape(size, size)

    def _arrays(self) -> dict[str, Any]:
        return {f.name: v for f in fields(self) if isinstance(v := getattr(self, f.name), np.ndarray)}


@dataclass(frozen=True, slots=True, eq=False)
class Tested:
    """How the test cases came out after one stage of training."""

    stage: int
    """Counted from 1."""
    name: str
    head: str
    """The name of the stage's head."""
    items: Predictions
    cases: Predictions
    subjects: Predictions
    """A subject whose cases have different labels has a row for each label."""
    embeddings: NDArray[np.float32]
    """What the head read, for each of `cases`. Each fold has a space of its own."""


@dataclass(frozen=True, slots=True, eq=False)
class Run:
    """A finished run, or a saved model's evaluation."""

    folder: Path
    spec: Mapping[str, Any]
    """As in `spec.yaml`."""
    task: Task
    cases: pd.DataFrame
    """`case, subject, fold, label` of every case, scored or not."""
    groups: NDArray[np.int64]
    """For each case, a number that its subject shares with those who hold copies of its recordings."""
    records: pd.DataFrame
    """Each case's record fields, without the target."""
    conditions: pd.DataFrame
    """For each case, the mean facts of its usable recordings, their sum `recorded_s`, and `has_<branch>`
    as 0 or 1. A second sensor's facts are named as `egg_level_dbfs` is."""
    training: Mapping[str, NDArray[np.int64]]
    """By fold, the cases that its model learnt from. Empty for a saved model's evaluation."""
    predictions: pd.DataFrame
    """As in `predictions.csv`."""
    stages: Sequence[Tested]
    """Those whose head had the run's task. The last is the model's."""
    metrics: Mapping[str, Any]
    """As in `metrics.json`."""
    history: pd.DataFrame
    """As in `history.csv`: `fold, stage, epoch, training_loss, validation_loss, kept, items, seconds`."""
    extras: pd.DataFrame
    """As in `extras.csv`: `fold, stage, epoch, case`, and the network's extras. Test cases have no epoch."""
    probes: Mapping[str, Mapping[str, Findings]] = field(default_factory=dict)
    """By analysis and fold, what `Analysis.probe` gave."""
    events: pd.DataFrame | None = None
    """As in `events.csv`: `case, start, end, label, probability, fold`. None unless the head finds events."""
    given_events: pd.DataFrame | None = None
    """`case, start, end, label` of the data's own, beside those."""

    @property
    def scored(self) -> Predictions:
        """The cases that have both a label and a prediction, once for each repeat."""
        return self.stages[-1].cases

    @property
    def report(self) -> Path:
        """The report's file."""
        return self.folder / "report.html"
