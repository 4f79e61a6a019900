"""A sheet of patients joined to a folder of recordings by the files' names."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from phonia import Case, InputError, Row, Sensors, Table, some
from phonia_plugins.datasets.naming import identity
from phonia_plugins.datasets.patterns import MISFIT, Pattern, recordings_under
from phonia_plugins.datasets.sensors import SOUND

Strays = dict[Path, str]
"""The recordings that cannot be placed, and why."""


def takes_among(files: list[Path], pattern: Pattern | None = None) -> list[dict[str, Path]]:
    """The files that go together. Where there is sound, others count alone only by the pattern's ending."""
    takes, written = Sensors().together(files), pattern.written.lower() if pattern else ""
    if not any(SOUND in take for take in takes):
        return takes
    return [t for t in takes if SOUND in t or any(written.endswith(f.suffix.lower()) for f in t.values())]


class Placing:
    """Gives a folder's recordings their cells in a table, and keeps those that get no row."""

    def __init__(self, files: list[Path], pattern: Pattern | None) -> None:
        self.takes = takes_among(files, pattern)
        self.columns: dict[str, None] = {}
        """The columns that `cells` has filled, in order."""
        self._placed: set[str] = set()
        self._refused: list[tuple[dict[str, Path], str]] = []

    def cells(self, take: dict[str, Path]) -> dict[str, str]:
        """The first file is `audio`, whatever made it, and any other is in a column named as its sensor."""
        cells = dict(zip(["audio", *list(take)[1:]], map(str, take.values()), strict=True))
        self.columns |= dict.fromkeys(cells)
        self._placed |= take.keys()
        return cells

    def refuse(self, take: dict[str, Path], reason: str) -> None:
        """Note why these files get no row."""
        self._refused.append((take, reason))

    def strays(self) -> Strays:
        """The refused files, but for those of a sensor that no row has: they are not part of the data."""
        return {
            next(iter(take.values())): reason for take, reason in self._refused if self._placed & take.keys()
        }


def joined(table: Table, folder: Path, pattern: Pattern) -> tuple[Table, Strays]:
    """The table with a row for each file. A row that has no file stays, without a recording."""
    keys = [field for field in pattern.fields if field in table.columns]
    if not {"subject", "case"}.intersection(keys):
        raise InputError(
            f"dataset.pattern needs {{subject}}, by which to find a file's row in {table.path.name}."
        )
    rows: dict[tuple[str, ...], Row] = {}
    for row in table.rows:
        if (first := rows.setdefault(_key(row.cells, keys), row)) is not row:
            raise row.error(
                keys[0],
                f"is also in row {first.line}, and the files' names do not say which row is theirs. Give"
                " the table a `visit` column and the pattern a {visit}, or delete one row.",
            )
    known = {identity(row.cells.get("subject", "")) for row in table.rows}
    files = sorted(recordings_under(folder))
    found: dict[tuple[str, ...], list[dict[str, str]]] = {key: [] for key in rows}
    placing = Placing(files, pattern)
    for take in placing.takes:
        if (fields := pattern.read_any(take.values(), known)) is None:
            placing.refuse(take, MISFIT)
        elif (key := _key(fields, keys)) in found:
            found[key].append(fields | placing.cells(take))
        else:
            placing.refuse(take, f"no row in {table.path.name}")
    if not placing.columns:
        held = f"It holds {some(file.name for file in files)}" if files else "Set `dataset.folder`"
        raise InputError(
            f"No recording under {folder} fits '{pattern.written}' and has a row in {table.path.name}"
            f" ({keys[0]} {some((row.cells[keys[0]] for row in table.rows), 3)}). {held}."
        )
    columns = tuple(dict.fromkeys([*table.columns, *pattern.fields, *placing.columns]))
    blank = dict.fromkeys(columns, "")
    each_file = (
        replace(row, cells={**blank, **cells, **row.cells})
        for key, row in rows.items()
        for cells in found[key] or [{}]
    )
    return Table(table.path, columns, tuple(each_file)), placing.strays()


def _key(cells: Mapping[str, str], keys: list[str]) -> tuple[str, ...]:
    return tuple(identity(cells[key]) for key in keys)


def stray_cases(strays: Strays, folder: Path) -> list[Case]:
    """A case for each, so that the run lists it with its reason."""
    # They get no recording: its name would pass for one of the data's tasks.
    names = {file: file.relative_to(folder).as_posix() for file in strays}
    return [Case(name, name, origin=name, fault=strays[file]) for file, name in names.items()]
