"""Read a CSV file or a workbook as rows of text."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from phonia.errors import InputError
from phonia.tables import limits
from phonia.tables.delimited import read_delimited
from phonia.tables.grids import Grid
from phonia.tables.rows import Row, decimal_marks_in, fold, gist
from phonia.tables.workbooks import read_workbook

__all__ = ["Row", "Table", "read_table"]


@dataclass(frozen=True)
class Table:
    """A table's columns, by their folded headers, and its rows."""

    path: Path
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    headers: Mapping[str, str] = field(default_factory=dict, compare=False)
    """From `read_table`: how the file spells each column."""

    fold = staticmethod(fold)
    gist = staticmethod(gist)

    def renamed(self, headers: Mapping[str, str]) -> "Table":
        """The table with the columns that `headers` gives by new name. They displace any of that name."""
        if not headers:
            return self
        kept = {name: name for name in self.columns if name not in headers and name not in headers.values()}
        sources = dict(sorted({**kept, **headers}.items(), key=lambda pair: self.columns.index(pair[1])))
        shown = self.rows[0].decimal_marks if self.rows else {}
        marks = {new: shown[old] for new, old in sources.items() if old in shown}
        rows = (
            Row(row.line, {new: row.cells[old] for new, old in sources.items()}, row.source, marks)
            for row in self.rows
        )
        return Table(self.path, tuple(sources), tuple(rows))


def read_table(path: Path, expected: Collection[str] = (), *, sheet: str | None = None) -> Table:
    """Read a CSV, TSV or xlsx file, however it was saved. Raises `InputError`.

    The header is the row with the most `expected` names; the caller checks for those that it needs.
    Titles above it, empty rows and columns without a header are left out.
    """
    grid = _read_grid(path, expected, sheet)
    if not grid.lines:
        raise InputError(f"{grid.source} is empty.")
    (header_line, header), *body = grid.lines
    columns = {index: fold(name) for index, name in enumerate(header) if name}
    for name, count in Counter(columns.values()).items():
        if count > 1:
            raise InputError(
                f"{grid.source}, row {header_line}: {count} columns are named '{name}'. Rename one."
            )
    if len(columns) * len(body) > limits.MAX_CELLS:
        raise InputError(f"{grid.source} has more than the limit of {limits.MAX_CELLS:,} cells.")
    marks = _decimal_marks(grid, columns)
    rows = []
    for line, cells in body:
        if cells == header:  # two exports, one pasted below the other
            continue
        by_name = {name: cells[index] if index < len(cells) else "" for index, name in columns.items()}
        row = Row(line, by_name, grid.source, marks)
        if grid.separator and any(cells[len(header) :]):
            raise InputError(
                f"{row.where}: {len(cells)} cells, but the header (row {header_line}) has {len(header)}."
                f" Put double quotes around a cell that holds {grid.separator!r}."
            )
        if any(by_name.values()):
            rows.append(row)
    spelt = {name: " ".join(header[index].split()) for index, name in columns.items()}
    return Table(path, tuple(columns.values()), tuple(rows), spelt)


def _read_grid(path: Path, expected: Collection[str], sheet: str | None) -> Grid:
    try:
        if not path.is_file():
            raise InputError(f"{path} is {'not a file' if path.exists() else 'not there'}.")
        if path.stat().st_size > limits.MAX_FILE_MB * 1e6:
            raise InputError(f"{path.name} is larger than the limit of {limits.MAX_FILE_MB} MB for a table.")
        with path.open("rb") as file:
            zipped = file.read(4) == b"PK\x03\x04"
        return read_workbook(path, expected, sheet) if zipped else read_delimited(path, expected)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def _decimal_marks(grid: Grid, columns: dict[int, str]) -> dict[str, set[str]]:
    """The marks that each column's numbers show or, if they show none, that the table's do."""
    shown = {
        name: decimal_marks_in(cells[index] for _, cells in grid.lines if index < len(cells))
        for index, name in columns.items()
    }
    # Excel separates by semicolons where the comma is the decimal mark, and by commas where it is not.
    usual = "," if grid.separator == ";" else "."
    anywhere = {mark for marks in shown.values() for mark in marks}
    if len(anywhere) == 1 and grid.separator != ",":
        (usual,) = anywhere
    return {name: marks or {usual} for name, marks in shown.items()}
