"""A trained model, with everything that it learnt."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from phonia.batches.items import Items
from phonia.batches.order import Indices
from phonia.cases.events import as_events
from phonia.cases.gathering import Paths, gather_cases
from phonia.cases.matching import as_visits, matched_to, renamed
from phonia.components.base import State
from phonia.components.cases import Case, Event
from phonia.components.cautions import Seen
from phonia.components.inputs import RecordingModality
from phonia.components.tasks import Labels, Scores, Task
from phonia.errors import InputError
from phonia.features.extraction import Example, Extractor
from phonia.features.fitting import States, apply_steps
from phonia.features.upkeep import using_cache
from phonia.network.assembly import Network
from phonia.network.inference import Inferred, infer
from phonia.predictions.events import event_table, joined
from phonia.predictions.pooling import pooled
from phonia.spec.schema import Spec

CASES_AT_ONCE = 1000
"""Bounds the memory that predicting takes."""
UNLIKE = "unlike the training data"
"""Starts each flag in a `reason`."""


@dataclass(frozen=True, eq=False)
class Learnt:
    """What a model knows beside its weights."""

    task: Task
    steps: States
    decision: State
    recordings: tuple[str, ...]
    """Hashes of the decoded samples of the recordings that it learnt from."""
    cautions: Mapping[str, State] = field(default_factory=dict)
    """By name. Only the model that is saved has them."""


@dataclass(frozen=True, eq=False)
class Answers:
    """What a network made of some examples."""

    reasons: list[str]
    """One an example."""
    owners: Indices
    """Each item's example. One that cannot be used has no items."""
    items: Inferred

    def events(self, cases: Sequence[Case]) -> pd.DataFrame:
        """The events that were found, for a case an example."""
        found: list[list[Event]] = [[] for _ in cases]
        for owner, events in zip(self.owners, self.items.events, strict=True):
            found[owner] += events
        return event_table(cases, [joined(each) for each in found])


@dataclass(frozen=True, eq=False)
class Predicted:
    """All that a model says of new cases."""

    cases: list[Case]
    table: pd.DataFrame
    """As from `Model.predict`."""
    events: pd.DataFrame
    """As from `Model.find_events`."""
    examples: list[Example]
    """The first cases' features, for an `Inspection`."""
    cautions: list[list[str]]
    """For each case, how it is unlike the training data. The table's `reason` ends with the same."""


class Model:
    """Gives new cases a class. `phonia.load` opens a saved one."""

    def __init__(self, spec: Spec, learnt: Learnt, network: Network, device: torch.device) -> None:
        self.spec, self.learnt, self.network, self.device = spec, learnt, network, device

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes, in the order of the `p_` columns, or the names of the numbers that it predicts."""
        return self.learnt.task.classes

    def predict(self, inputs: Paths) -> pd.DataFrame:
        """A row for each case in audio files, folders or tables: `case, predicted, p_<class>…, reason`.

        A case that cannot be used has a reason and no class. One unlike the training data has both.
        """
        return self.predict_fully(inputs).table

    def find_events(self, inputs: Paths) -> pd.DataFrame:
        """A row for each wheeze, crackle or other event: `case, start, end, label, probability`.

        Times are seconds into the file. A case that cannot be used has no rows, and `predict` says why.
        """
        self.require_events()
        return self.predict_fully(inputs).events

    def require_events(self) -> None:
        """Refuse a model that would find no event in any recording."""
        if not self.spec.head.finds:
            raise InputError(
                "This model cannot find events. Train one, such as `lungs`, on whole recordings that have"
                " timed event labels."
            )

    @using_cache()
    def predict_fully(self, inputs: Paths, keep: int = 0) -> Predicted:
        """Classes and events in one pass, with the features of the first `keep` cases."""
        modalities = self.spec.modalities()
        sensors = {each.sensor for each in modalities if isinstance(each, RecordingModality)}
        cases = as_visits(modalities, gather_cases(inputs, self.spec.dataset, sensors))
        cases = matched_to(modalities, renamed(cases, self.spec.recordings, required=False))
        extractor = Extractor(self.device.type)
        return self._predicted(cases, lambda some: extractor.examples(some, self.network.chains), keep)

    def predict_case(self, case: Case) -> Predicted:
        """The same for a case whose recordings have the names that the model reads.

        It writes nothing to the cache, and several threads may call it at once.
        """
        extractor, chains = Extractor(self.device.type), self.network.chains
        return self._predicted([case], lambda some: [extractor.uncached(c, chains) for c in some], 1)

    def _predicted(
        self, cases: list[Case], extract: Callable[[list[Case]], list[Example]], keep: int
    ) -> Predicted:
        if self.spec.events:  # a recording without events is taken to be one
            cases = [event for case in cases for event in as_events([case])]
        parts, events, flags = [], [], []
        kept: list[Example] = []
        for first in range(0, len(cases), CASES_AT_ONCE):
            some = cases[first : first + CASES_AT_ONCE]
            examples = extract(some)
            answers = self.answer(examples)
            flags += self._flags(some, examples, answers)
            for row, own in enumerate(flags[first:]):
                said = [answers.reasons[row], *(f"{UNLIKE}: {flag}" for flag in own)]
                answers.reasons[row] = "; ".join(filter(None, said))
            parts.append(self.table(answers))
            events.append(answers.events(some))
            kept += examples[: keep - len(kept)]
            del examples  # before the next are computed
        table = pd.concat(parts, ignore_index=True)
        table.insert(0, "case", [case.id for case in cases])
        return Predicted(cases, table, pd.concat(events, ignore_index=True), kept, flags)

    def _flags(self, cases: Sequence[Case], examples: Sequence[Example], answers: Answers) -> list[list[str]]:
        flags: list[list[str]] = [[] for _ in cases]
        seen, states = self.seen(cases, examples, answers), self.learnt.cautions
        for caution in self.spec.cautions:
            if seen.cases and caution.name in states:
                found = caution.given(states[caution.name]).flags(seen)
                for row, own in zip(np.unique(answers.owners), found, strict=True):
                    flags[row] += own
        return flags

    def seen(self, cases: Sequence[Case], examples: Sequence[Example], answers: Answers) -> Seen:
        """Those of the cases that got an answer."""
        rows = np.unique(answers.owners)
        embeddings = {name: pooled(each, answers.owners) for name, each in answers.items.branches.items()}
        return Seen(self.spec.modalities(), [cases[r] for r in rows], [examples[r] for r in rows], embeddings)

    def predict_examples(self, examples: Sequence[Example]) -> pd.DataFrame:
        """The same without `case`, from features that are already computed."""
        return self.table(self.answer(examples))

    def answer(self, examples: Sequence[Example]) -> Answers:
        """Each item's scores, embedding and extras."""
        ready = [apply_steps(self.network.chains, example) for example in examples]
        reasons = [example.reason for example in ready]
        rows = np.flatnonzero([bool(example.signals) for example in ready])
        if not len(rows):
            embeddings = np.zeros((0, self.network.shape.width), np.float32)
            return Answers(reasons, rows, Inferred(embeddings, np.zeros((0, len(self.classes))), {}, []))
        items = Items([ready[row] for row in rows], self.network.shapes, self.spec.segments, self.device)
        found, owners = infer(self.network, items), rows[items.owners]
        broken = owners[np.isnan(found.scores).any(1) | ~np.isfinite(found.scores.max(1))]
        for row in broken:
            reasons[row] = "the model's scores are not finite"
        kept = ~np.isin(owners, broken)
        return Answers(reasons, owners[kept], found.only(kept))

    def pool(self, scores: Scores, owners: Indices) -> Scores:
        """A row for each owner, in rising order, from its items' rows."""
        return pooled(scores, owners, lambda rows: self.learnt.task.pool(rows, self.spec.pooling))

    def decide(self, scores: Scores) -> tuple[NDArray[np.float64], Labels]:
        """Probabilities and labels."""
        task = self.learnt.task
        if not len(scores):
            return np.zeros((0, len(task.probability_columns))), task.unknown(0)
        return self.spec.decision.given(self.learnt.decision).decide(scores)

    def table(self, answers: Answers) -> pd.DataFrame:
        """A row an example."""
        decided = self.decide(self.pool(answers.items.scores, answers.owners))
        return prediction_table(self.learnt.task, answers.reasons, np.unique(answers.owners), decided)


def prediction_table(
    task: Task,
    reasons: Sequence[str],
    rows: Indices | None = None,
    decided: tuple[NDArray[np.float64], Labels] | None = None,
) -> pd.DataFrame:
    """The columns `predicted, p_<class>…, reason`. Only `rows` have what was `decided`."""
    predicted = task.unknown(len(reasons))
    probabilities = np.full((len(reasons), len(task.probability_columns)), np.nan)
    if decided:
        probabilities[rows], predicted[rows] = decided
    columns = dict(zip(task.probability_columns, probabilities.T, strict=True))
    return table_of(task.columns("predicted", predicted) | columns | {"reason": list(reasons)})


def table_of(columns: Mapping[str, Any]) -> pd.DataFrame:
    """A table whose text columns keep None as it is."""
    return pd.DataFrame(
        {
            name: pd.Series(
                values, dtype=np.float64 if len(values) and isinstance(values[0], float) else object
            )
            for name, values in columns.items()
        }
    )
