"""A user's table, read for measuring: each row as it was written, and nothing asked of its labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from phonia import Case, InputError, Row, Table, read_table, some
from phonia_plugins.datasets.joining import joined, stray_cases
from phonia_plugins.datasets.naming import identity, one_spelling
from phonia_plugins.datasets.patterns import Pattern
from phonia_plugins.datasets.recording_columns import locate, recording_columns, recordings_in, written_path
from phonia_plugins.datasets.table import UserTable

LAST_COLUMNS = ("reason", "praat_version")
"""By which a table of measures is known."""


@dataclass(frozen=True, slots=True)
class TableRow(Case):
    """One row. Its `subject` is empty where the table does not say who was recorded."""

    cells: Mapping[str, str] = field(default_factory=dict)
    """By the user's headers."""
    files: Mapping[Path, str] = field(default_factory=dict)
    """How the row writes each path."""
    visit: tuple[str, ...] = ()
    """What the rows of one visit share."""


class UserRows(UserTable):
    """Gives a `TableRow` for each row. An earlier output in a folder is not that folder's table."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return UserTable.recognises(path) or super().recognises(path)

    def cases_to_predict(self, path: Path) -> list[Case]:
        if path.is_dir():
            return [case for table in self._tables_in(path) for case in self.cases_to_predict(table)]
        table = self._read(path, strict=True)
        written = read_table(path, [*table.columns, "file", *self.columns.values()], sheet=self.sheet)
        headers = written.headers
        cells = {row.line: {headers[c]: row.cells[c] for c in written.columns} for row in written.rows}
        folder = path.absolute().parent if self.pattern else self._folder(table)
        own, strays = table.columns, []
        if self.pattern and not recording_columns(table):
            searched = self._folder(table)
            table, unplaced = joined(table, searched, Pattern(self.pattern))
            strays = stray_cases(unplaced, searched)
        if not (columns := recording_columns(table)):
            raise InputError(
                f"{path.name} has no column of recordings; it has {some(headers.values(), 20)}."
                " Name it, as in --dataset columns.audio=HEADER."
            )
        from_names = [column for column in table.columns if column not in (*own, "audio")]
        rows: list[Case] = []
        for row, subject, task in zip(
            table.rows, one_spelling(table.rows, "subject"), one_spelling(table.rows, "task"), strict=True
        ):
            paths = [cell for column in columns if not self.pattern and (cell := written_path(row, column))]
            name = f"{path}, {row.line}, {len(rows)}"
            rows.append(
                TableRow(
                    name,
                    subject or (name if self.one_file_per_subject else ""),
                    recordings=recordings_in(row, columns, folder, task),
                    origin=row.where,
                    cells=cells[row.line] | {column: row.cells[column] for column in from_names},
                    files={locate(cell, folder): cell for cell in paths},
                    visit=(str(path), *_visit(table, row)),
                )
            )
        return rows + strays

    def _tables_in(self, folder: Path) -> list[Path]:
        tables = super()._tables_in(folder)
        return [each for each in tables if LAST_COLUMNS[-1] not in self._read(each, strict=False).columns]


def _visit(table: Table, row: Row) -> tuple[str, ...]:
    if "task" in table.columns and (case := row.text("case")):
        return (case,)
    if "task" in table.columns and (subject := row.text("subject")):
        return identity(subject), identity(row.text("visit") or "")
    return "", "", str(row.line)
