"""Timed events as a table."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from phonia.components.cases import Case, Event

_COLUMNS = {"case": object, "start": float, "end": float, "label": object, "probability": float}


def joined(events: Sequence[Event]) -> list[Event]:
    """In order, with those of one kind that meet as one: segments cut an event, or find it twice."""
    kept: list[Event] = []
    for event in sorted(events, key=lambda each: (each.label, each.start)):
        if kept and kept[-1].label == event.label and event.start <= kept[-1].end:
            last = kept.pop()
            event = replace(
                last, end=max(last.end, event.end), probability=max(last.probability, event.probability)
            )
        kept.append(event)
    return sorted(kept, key=lambda each: each.start)


def event_table(cases: Sequence[Case], events: Sequence[Sequence[Event]]) -> pd.DataFrame:
    """`case, start, end, label, probability`, in seconds into the file and to the millisecond."""
    rows = []
    for case, own in zip(cases, events, strict=True):
        first = next((recording.start or 0 for recording in case.recordings), 0)
        rows += [
            (case.id, round(first + e.start, 3), round(first + e.end, 3), e.label, e.probability) for e in own
        ]
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
