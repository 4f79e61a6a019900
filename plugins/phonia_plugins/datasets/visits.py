"""Fold a row for each file into a case for each visit, with a recording for each task."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from phonia import Case, InputError, Recording, Row, Table, Value
from phonia_plugins.datasets.answers import known
from phonia_plugins.datasets.naming import identity, one_spelling

Member = tuple[Row, Case]
"""A row, and the case that it would be alone."""
T = TypeVar("T")


def as_visits(rows: Sequence[Row], cases: Sequence[Case], apart: Sequence[str] = ()) -> list[Case]:
    """Rows with one `case`, or else one subject, one `visit` and the same in `apart`, are one case."""
    groups: dict[tuple[str | None, ...], list[Member]] = defaultdict(list)
    names = {}
    for row, case, visit in zip(rows, cases, one_spelling(rows, "visit"), strict=True):
        given = row.text("case")
        key = (given,) if given else (case.subject, visit, *(row.cells.get(column) for column in apart))
        groups[key].append((row, case))
        names[key] = given or (f"{case.subject}_{visit.removesuffix('.0')}" if visit else case.subject)
    dated = {key[0] for key in groups if len(key) > 1 and key[1]}
    for key, members in groups.items():
        if len(key) > 1 and not key[1] and key[0] in dated:
            raise members[0][0].error("visit", f"is empty, though other rows of '{key[0]}' have one.")
    of_files = _fields_of_files(list(groups.values()))
    taken, visits = Counter[str](), []
    for key, members in groups.items():
        taken[name := names[key]] += 1
        visits.append(_visit(name if taken[name] == 1 else f"{name}#{taken[name]}", members, of_files))
    return visits


def _comparable(value: object) -> object:
    if isinstance(value, tuple):
        return frozenset(value)
    return identity(value) if isinstance(value, str) else value


def _fields_of_files(groups: list[list[Member]]) -> set[str]:
    """The fields that differ within most visits, as a duration or a note does. In a few, it is a slip."""
    differing = Counter[str]()
    for members in groups:
        values = defaultdict(list)
        for _, case in members:
            for name, value in case.record.items():
                values[name].append(_comparable(value))
        for name, found in values.items():
            if len(found) > 1:
                differing[name] += 1 if len(set(found)) > 1 else -1
    return {name for name, lead in differing.items() if lead > 0} - {"age", "sex"}


def _visit(name: str, members: list[Member], of_files: set[str]) -> Case:
    def agreed(column: str, values: list[T | None]) -> T | None:
        given = [(row, value) for (row, _), value in zip(members, values, strict=True) if value is not None]
        for row, value in given[1:]:
            first, wanted = given[0]
            if value != wanted and _comparable(value) != _comparable(wanted):
                raise row.error(
                    column,
                    f"differs from '{first.cells[column]}' in {first.where}, of the same visit ({name})."
                    " Correct one, or tell the visits apart with `visit`.",
                )
        return given[0][1] if given else None

    cases = [case for _, case in members]
    agreed("subject", [case.subject if row.text("subject") else None for row, case in members])
    label = agreed("label", [case.labels.get("label") for case in cases])
    record: dict[str, Value | None] = {}
    for field in dict.fromkeys(field for case in cases for field in case.record):
        if field in of_files:
            record |= {
                f"{Table.fold(row.cells['task'])}_{field}": case.record.get(field) for row, case in members
            }
        else:
            record[field] = agreed(field, [case.record.get(field) for case in cases])
    recordings = _recordings(name, members)
    timed = [(row, case) for row, case in members if case.events]
    if timed and (len(timed) > 1 or len({recording.name for recording in recordings}) > 1):
        raise timed[0][0].error(
            "events", f"times one of several recordings of a visit ({name}). Give each row its own `case`."
        )
    return replace(
        cases[0],
        id=name,
        labels={"label": label} if label else {},
        recordings=recordings,
        record=known(record),
        events=timed[0][1].events if timed else (),
        split=agreed("split", [case.split for case in cases]),
    )


def _recordings(name: str, members: list[Member]) -> tuple[Recording, ...]:
    found: dict[tuple[str, str], tuple[Row, Recording]] = {}
    for row, case in members:
        for recording in case.recordings:
            first, kept = found.setdefault((recording.name, recording.sensor), (row, recording))
            if kept != recording:
                raise InputError(
                    f"{row.where}: {recording.path.name} is a second '{recording.name}' of one visit"
                    f" ({name}), after {kept.path.name} ({first.where}). Give it another `task`, `visit` or"
                    " `case`."
                )
    return tuple(recording for _, recording in found.values())
