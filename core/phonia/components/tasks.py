"""What a model predicts: one class, any number of diagnoses, or numbers. A head says which."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from phonia.components.arrays import array_namespace
from phonia.errors import some

Labels = NDArray[Any]
"""A row a case or item, in its task's form."""
Written = tuple[str, ...]
"""A case's class, its diagnoses, or a number for each target, as text. Empty if nothing is known."""
Scores = NDArray[np.float64]
Pooling = Literal["mean", "vote"]

MAX_CLASSES = 200
FORMS: dict[str, type[Task]] = {}
"""By `form`, which a saved model holds. A plugin adds one by subclassing."""
_TIE_BREAK = 1e-3


@dataclass(frozen=True)
class Task:
    """One class of several. Labels are indices into `classes`, and scores are log probabilities."""

    form: ClassVar[str] = "class"

    classes: tuple[str, ...]
    healthy: str | None = None
    """The class without a disorder, where there is one."""

    def __init_subclass__(cls) -> None:
        FORMS.setdefault(cls.form, cls)

    @property
    def probability_columns(self) -> list[str]:
        """Their names in a table of predictions."""
        return [f"p_{name}" for name in self.classes]

    @classmethod
    def of(cls, targets: Sequence[str], written: Sequence[Written], healthy: str | None) -> Self:
        """The task that these labels make. Raises `ValueError` if they make none."""
        classes = tuple(sorted({label for labels in written for label in labels}))
        if not 2 <= len(classes) <= MAX_CLASSES:
            count = f"{len(classes):,} {'class' if len(classes) == 1 else 'classes'}"
            raise ValueError(f"has {count} ({some(classes)}). A model needs from 2 to {MAX_CLASSES}")
        return cls(classes, healthy)

    def encode(self, written: Sequence[Written]) -> Labels:
        """A label that is not one of the task's is unknown."""
        index: dict[Written, int] = {(name,): number for number, name in enumerate(self.classes)}
        return np.array([index.get(labels, -1) for labels in written], np.int64)

    def unknown(self, count: int) -> Labels:
        """The labels of cases that have none."""
        return self.encode([()] * count)

    def known(self, labels: Labels) -> NDArray[np.bool_]:
        """Which rows say anything."""
        return labels >= 0 if labels.ndim == 1 else np.asarray(~np.isnan(labels).all(1))

    def membership(self, labels: Labels) -> NDArray[np.bool_]:
        """(rows, classes): whether each row has each class."""
        return np.asarray(labels[:, None] == np.arange(len(self.classes)))

    def unseen(self, labels: Labels) -> list[int]:
        """The classes that no row has."""
        return np.flatnonzero(~self.membership(labels).any(0)).tolist()

    def strata(self, labels: Labels) -> tuple[NDArray[np.int64], Sequence[str]]:
        """The kinds of case that splits should share out evenly: each case's, and their names."""
        return labels, self.classes

    def pool(self, scores: Scores, how: Pooling) -> Scores:
        """Several items' scores as one row. A tied vote goes to the class with the higher mean."""
        xp = array_namespace(scores)
        if xp is np and how == "mean" and len(scores) == 1:
            return np.asarray(scores[0])
        odds = xp.exp(scores - xp.max(scores, axis=1, keepdims=True))
        shares = xp.mean(odds / xp.sum(odds, axis=1, keepdims=True), axis=0)
        if how == "vote":
            votes = xp.sum(
                xp.astype(scores.argmax(1)[:, None] == xp.arange(len(shares)), scores.dtype), axis=0
            )
            shares = (votes + _TIE_BREAK * shares) / (xp.sum(votes) + _TIE_BREAK)
        pooled: Scores = xp.log(xp.maximum(shares, xp.asarray([1e-300], dtype=xp.float64)))
        return pooled

    def columns(self, stem: str, labels: Labels) -> dict[str, list[Any]]:
        """Labels as a table's columns. The first is named `stem`, and holds None where nothing is known."""
        return {stem: [self.classes[index] if index >= 0 else None for index in labels]}


FORMS[Task.form] = Task


@dataclass(frozen=True)
class Numbers(Task):
    """One or several numbers, named in `classes`. Labels and scores are (items, numbers); NaN is unknown."""

    form = "numbers"

    @property
    def probability_columns(self) -> list[str]:
        return []

    @classmethod
    def of(cls, targets: Sequence[str], written: Sequence[Written], healthy: str | None) -> Self:
        task = cls(tuple(targets))
        for name, column in zip(targets, task.encode(written).T, strict=True):
            if len(set(column[~np.isnan(column)])) < 2:
                raise ValueError(
                    "needs at least two different numbers" + f" in '{name}'" * (len(targets) > 1)
                )
        return task

    def encode(self, written: Sequence[Written]) -> Labels:
        rows = [[float(text or "nan") for text in row or [""] * len(self.classes)] for row in written]
        return np.array(rows, np.float64).reshape(-1, len(self.classes))

    def membership(self, labels: Labels) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(labels))

    def strata(self, labels: Labels) -> tuple[NDArray[np.int64], Sequence[str]]:
        known = labels[:, ~np.isnan(labels).all(0)]
        means = np.nanmean(known / np.maximum(np.nanstd(known, 0), 1e-12), 1)  # targets differ in unit
        return np.digitize(means, np.quantile(means, [1 / 3, 2 / 3]), right=True), ("low", "middle", "high")

    def pool(self, scores: Scores, how: Pooling) -> Scores:
        return np.asarray(np.median(scores, 0) if how == "vote" else scores.mean(0))

    def columns(self, stem: str, labels: Labels) -> dict[str, list[Any]]:
        if len(self.classes) == 1:
            return {stem: labels[:, 0].tolist()}
        texts = [
            "; ".join(
                f"{name} {value:g}" for name, value in zip(self.classes, row, strict=True) if value == value
            )
            for row in labels
        ]
        return {stem: [text or None for text in texts]} | _one_each(stem, self.classes, labels)


@dataclass(frozen=True)
class Diagnoses(Task):
    """Any number of `classes` at once. Labels are (items, classes) of 0 and 1, and scores are log odds.

    `healthy` is not among the classes: it is what a case with none of them is called.
    """

    form = "diagnoses"

    @classmethod
    def of(cls, targets: Sequence[str], written: Sequence[Written], healthy: str | None) -> Self:
        return cls(
            tuple(name for name in Task.of(targets, written, healthy).classes if name != healthy), healthy
        )

    def encode(self, written: Sequence[Written]) -> Labels:
        rows = [[name in labels if labels else np.nan for name in self.classes] for labels in written]
        return np.array(rows, np.float64).reshape(-1, len(self.classes))

    def membership(self, labels: Labels) -> NDArray[np.bool_]:
        return np.asarray(labels == 1)

    def strata(self, labels: Labels) -> tuple[NDArray[np.int64], Sequence[str]]:
        rarest = (labels / np.maximum(labels.sum(0), 1)).argmax(1)
        return np.where(labels.any(1), rarest, len(self.classes)), (*self.classes, self.healthy or "none")

    def pool(self, scores: Scores, how: Pooling) -> Scores:
        if how == "vote":
            return np.asarray(np.median(scores, 0))
        present, absent = (np.logaddexp.reduce(-np.logaddexp(0, sign * scores), 0) for sign in (-1, 1))
        return np.asarray(present - absent)

    def columns(self, stem: str, labels: Labels) -> dict[str, list[Any]]:
        texts = ["; ".join(np.array(self.classes)[row == 1]) or self.healthy or "none" for row in labels]
        known = [None if np.isnan(row).all() else text for row, text in zip(labels, texts, strict=True)]
        return {stem: known} | _one_each(stem, self.classes, labels)


def _one_each(stem: str, names: Sequence[str], labels: Labels) -> dict[str, list[Any]]:
    return {f"{stem}_{name}": column.tolist() for name, column in zip(names, labels.T, strict=True)}
