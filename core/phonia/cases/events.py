"""Timed events as cases of their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from phonia.cases.labelling import spellings
from phonia.components.cases import Case

TARGET = "event"


def as_events(cases: Sequence[Case]) -> list[Case]:
    """A case for each event. If no case has any, each is taken to be one already, as a table's row is."""
    if not any(case.events for case in cases):
        return list(cases)
    return [event for case in cases for event in _events_of(case)]


def kinds_of_event(cases: Sequence[Case]) -> list[str]:
    """The events' labels, each spelt as it most often is."""
    return sorted(spellings([event.label for case in cases for event in case.events if event.label]).values())


def _events_of(case: Case) -> list[Case]:
    made, seen = [], Counter[str]()
    for event in case.events:
        name = f"{case.id}@{event.start:.10g}-{event.end:.10g}"
        seen[name] += 1
        stretches = tuple(
            replace(r, start=(r.start or 0) + event.start, end=(r.start or 0) + event.end)
            for r in case.recordings
        )
        made.append(
            replace(
                case,
                id=name if seen[name] == 1 else f"{name}#{seen[name]}",
                labels={TARGET: event.label, **case.labels},
                recordings=stretches,
                events=(replace(event, start=0.0, end=event.end - event.start),),
            )
        )
    return made
