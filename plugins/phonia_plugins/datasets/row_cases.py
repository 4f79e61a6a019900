"""The cases of a table whose columns have their standard names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from phonia import Case, Row, Table, Value, short_names
from phonia_plugins.datasets import cells
from phonia_plugins.datasets.answers import is_code, known
from phonia_plugins.datasets.label_tracks import events_in
from phonia_plugins.datasets.naming import case_ids, identity, labels_of, one_spelling
from phonia_plugins.datasets.recording_columns import has_label_tracks, recording_columns, recordings_in
from phonia_plugins.datasets.visits import as_visits

COLUMNS = ("subject", "label", "audio", "case", "age", "sex", "split", "start", "end", "egg", "task")


def cases_of(
    table: Table,
    sex_codes: Mapping[str, str],
    separator: str | None = None,
    apart: Sequence[str] = (),
    folder: Path | None = None,
) -> list[Case]:
    """A case for each row or, with a `task` column, for each visit. Rows that differ in `apart` are two.

    Relative paths start from `folder`, by default the table's own.
    """
    rows, columns, timed = table.rows, recording_columns(table), has_label_tracks(table)
    not_fields = {*COLUMNS, *columns, *(["events"] if timed else [])}
    fields = {name: _is_numeric(table, name) for name in table.columns if name not in not_fields}
    folder = folder or table.path.absolute().parent
    recordings = [
        recordings_in(row, columns, folder, task)
        for row, task in zip(rows, one_spelling(rows, "task"), strict=True)
    ]
    by_file = "task" in table.columns and bool(columns)
    if by_file:  # only a row without a subject is called after its file
        nameless = [
            each for row, each in zip(rows, recordings, strict=True) if each and not row.text("subject")
        ]
        files = short_names({each[0].path for each in nameless})
        ids = [
            row.text("case") or (each and files.get(each[0].path)) or f"row{row.line}"
            for row, each in zip(rows, recordings, strict=True)
        ]
    else:
        ids = case_ids(rows, recordings)
    codes = {identity(code): sex for code, sex in sex_codes.items()}
    cases = [
        Case(
            id=case_id,
            subject=subject or case_id,
            labels={"label": label} if label else {},
            recordings=recorded,
            record=_record(row, fields, codes),
            events=events_in(row, folder) if timed else (),
            split=cells.split(row, "split"),
            origin=row.where,
        )
        for row, case_id, subject, label, recorded in zip(
            rows, ids, one_spelling(rows, "subject"), labels_of(rows, separator), recordings, strict=True
        )
    ]
    if "subject" not in table.columns:  # the stretches of one file are still one person
        owners: dict[object, str] = {}
        cases = [
            replace(c, subject=owners.setdefault(c.recordings[0].path, c.subject)) if c.recordings else c
            for c in cases
        ]
    return as_visits(rows, cases, apart) if by_file else cases


def _is_numeric(table: Table, column: str) -> bool:
    """Whether the whole column is numbers. Codes such as `007` are not."""
    return all(row.is_number(column) and not is_code(row.cells[column]) for row in table.rows)


def _record(row: Row, numeric: dict[str, bool], sex_codes: Mapping[str, str]) -> dict[str, Value]:
    values: dict[str, Value | None] = {"age": cells.age(row, "age"), "sex": _sex(row, sex_codes)}
    values |= {name: row.number(name) if numeric[name] else row.text(name) for name in numeric}
    return known(values)


def _sex(row: Row, codes: Mapping[str, str]) -> str | None:
    written = identity(row.text("sex") or "")
    if written in codes:
        return None if codes[written] == "unknown" else codes[written]
    if written.isdecimal():
        raise row.error(
            "sex",
            "is not understood: clinics use codes either way round. Say what each means, as in"
            ' "dataset.sex_codes={1: male, 2: female, 9: unknown}".',
        )
    return cells.sex(row, "sex")
