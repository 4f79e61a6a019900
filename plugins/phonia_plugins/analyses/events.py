"""How well timed events, such as wheezes, were found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonia import Analysis, Event, Grid, Run, Section, Spec, Table, some
from phonia_plugins.analyses.bootstrap import Rows, estimates
from phonia_plugins.analyses.score_intervals import INTERVAL

if TYPE_CHECKING:
    import pandas as pd

LEAST_OVERLAP = 0.5
ANY = "Any kind"
METHOD = (
    "A found event is right if it and a marked one overlap for at least half of the time that the two cover"
    " together, and each event is paired at most once. In the first row their kinds may differ."
    " The cases are those that have marked events or are healthy."
)


class EventScores(Analysis):
    """Precision, recall and F1 by event, for a head that finds timed events."""

    name = "events"

    def section(self, run: Run) -> Section | None:
        if run.events is None or run.given_events is None or not len(run.given_events):
            return None
        scored, spec = run.scored, Spec.model_validate(run.spec)
        assert scored.cases is not None
        assert scored.folds is not None
        kinds = (spec.training.rounds()[-1].head or spec.head).finds
        names = run.cases["case"].to_numpy()[scored.cases]
        given = _by(run.given_events["case"], run.given_events)
        found = _by(zip(run.events["case"], run.events["fold"], strict=True), run.events)
        healthy = np.array(run.task.classes)[scored.labels] == run.task.healthy
        rows = np.flatnonzero(healthy | [name in given for name in names])
        if not len(rows):
            return None
        counts = np.array([_counts(given[names[r]], found[names[r], scored.folds[r]], kinds) for r in rows])

        def f1(drawn: Rows) -> dict[int, float | None]:
            sums = counts[drawn].sum(0)
            return {n: _share(2 * right, marked + made) for n, (right, marked, made) in enumerate(sums)}

        table, values = [], {}
        for number, score in estimates(f1, run.groups[scored.cases[rows]]).items():
            kind, (right, marked, made) = (ANY, *kinds)[number], counts[:, number].sum(0).tolist()
            precision, recall = _share(right, made), _share(right, marked)
            table.append([kind, marked, made, precision, recall, score.value, score.interval()])
            values[kind] = {"marked": marked, "found": made, "right": right, "f1": score._asdict()}
        header = ["Event", "Marked", "Found", "Precision", "Recall", "F1", INTERVAL]
        known = {*map(Table.fold, kinds)}
        others = sorted({name for name in run.given_events["label"] if Table.fold(name) not in known})
        apart = (
            f" The model does not know these marks, so what it finds there counts as wrong: {some(others)}."
        )
        return Section("Timed events", [METHOD + apart * bool(others), Grid(header, table)], values)


def paired(given: Sequence[Event], found: Sequence[Event]) -> int:
    """The most pairs that overlap enough, with no event in two."""
    from scipy.optimize import linear_sum_assignment

    if not (given and found):
        return 0
    a, b = (np.array([(each.start, each.end) for each in events]) for events in (given, found))
    inner, outer = np.maximum(a[:, None], b), np.minimum(a[:, None], b)
    fits = outer[..., 1] - inner[..., 0] >= LEAST_OVERLAP * (inner[..., 1] - outer[..., 0]) - 1e-9
    return int(fits[linear_sum_assignment(fits, maximize=True)].sum())


def _counts(given: Sequence[Event], found: Sequence[Event], kinds: Sequence[str]) -> NDArray[np.int64]:
    """(1 + kinds, 3): the events that were right, marked and found."""
    counts = []
    for wanted in ({*map(Table.fold, kinds)}, *({Table.fold(kind)} for kind in kinds)):
        marked, made = ([e for e in events if Table.fold(e.label) in wanted] for events in (given, found))
        counts.append((paired(marked, made), len(marked), len(made)))
    return np.array(counts)


def _by(keys: Iterable[Hashable], table: pd.DataFrame) -> dict[Hashable, list[Event]]:
    events = defaultdict(list)
    for key, start, end, label in zip(keys, table["start"], table["end"], table["label"], strict=True):
        events[key].append(Event(start, end, label))
    return events


def _share(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None
