"""The columns of a table that name recordings, and the files that their cells point to."""

import os
import unicodedata
from itertools import islice
from pathlib import Path

from phonia import InputError, Recording, Row, Sensors, Table
from phonia_plugins.datasets.cells import stretch
from phonia_plugins.datasets.listing import folders_under
from phonia_plugins.datasets.sensors import SOUND, names_a_recording

_ALWAYS_RECORDINGS = ("audio", "egg")
_NEVER_RECORDINGS = ("subject", "label", "case", "task")
_PATHS_TRIED, _FOLDERS_TRIED = 50, 1000


class Columns(dict[str, str]):
    """The name of each column's recordings, with the sensors that tell their files apart."""

    def __init__(self) -> None:
        self.sensors = Sensors()


def recording_columns(table: Table) -> Columns:
    """`audio`, and every column in which most of the filled cells are the names of recordings."""
    columns, taken = Columns(), set()
    for column in sorted(table.columns, key=lambda name: name != "audio"):
        if column in _NEVER_RECORDINGS or (column == "events" and has_label_tracks(table)):
            continue
        filled = [cell.strip('"') for row in table.rows if (cell := row.text(column)) and cell != "-"]
        paths = [cell for cell in filled if names_a_recording(cell, columns.sensors)]
        if column in _ALWAYS_RECORDINGS or 2 * len(paths) >= max(len(filled), 1):
            name, sensor = held = columns.sensors.name_and_sensor(column, paths[0] if paths else "")
            if held in taken:
                raise InputError(
                    f"{table.path.name}: two columns hold the {sensor} of '{name}'. Rename '{column}'."
                )
            taken.add(held)
            columns[column] = name
    return columns


def has_label_tracks(table: Table) -> bool:
    """Whether there is an `events` column of files, and not, say, of counts."""
    return any(row.cells.get("events", "").strip('"').lower().endswith(".txt") for row in table.rows)


def recordings_in(row: Row, columns: Columns, folder: Path, task: str | None = None) -> tuple[Recording, ...]:
    """A row's recordings. Its `start` and `end` apply to each, and its `task` names them."""
    start, end = stretch(row)
    recordings = []
    for column in columns:
        if written := written_path(row, column):
            name, sensor = columns.sensors.name_and_sensor(column, written)
            if task and (name == SOUND or len(set(columns.values())) == 1):
                name, of_task = columns.sensors.name_and_sensor(Table.fold(task), written)
                sensor = sensor if of_task == SOUND else of_task
            elif task:
                name = f"{Table.fold(task)}_{name}"
            recordings.append(Recording(locate(written, folder), name, sensor, start, end))
    return tuple(recordings)


def written_path(row: Row, column: str) -> str | None:
    """The path in a cell, if it has one."""
    written = (row.text(column) or "").strip('"')  # Explorer's "Copy as path" adds the quotes
    if "\0" in written:
        raise row.error(column, "is not a path.")
    return None if written in ("", "-") else written


def likelier_folder(table: Table, used: Path) -> str | None:
    """The one folder, in the table's own, from which more of its paths lead to files than from `used`."""
    columns, home = recording_columns(table), table.path.absolute().parent
    written = [path for row in table.rows for column in columns if (path := written_path(row, column))]
    sample = written[:: len(written) // _PATHS_TRIED + 1]

    def found(folder: Path) -> int:
        return sum(os.path.exists(locate(path, folder)) for path in sample)  # noqa: PTH110

    if (now := found(used)) == len(sample):
        return None
    counts = {folder: found(folder) for folder in islice(folders_under(home, 2), _FOLDERS_TRIED)}
    most = max(counts.values())
    best, *tied = (folder for folder, count in counts.items() if count == most)
    return best.relative_to(home).as_posix() if most > now and not tied else None


def locate(written: str, folder: Path) -> Path:
    """The file that a path leads to from `folder`, on whichever system it was written."""
    written = written.replace("\\", "/")
    if not written.isascii():
        # macOS and the others store accents differently, and a table can come from either.
        forms = (written, unicodedata.normalize("NFC", written), unicodedata.normalize("NFD", written))
        written = next((form for form in forms if os.path.exists(folder / form)), written)  # noqa: PTH110
    return folder / written
