"""What `predict --events` writes: a table, and beside it a folder of Audacity label files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from phonia import InputError, Table, write_table, writing
from phonia_plugins.commands.outputs import require_replaceable

if TYPE_CHECKING:
    from phonia import Predicted

LONGEST_NAME = 60
_DEVICE = re.compile(r"(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))", re.IGNORECASE)  # Windows keeps these names


def labels_folder(table: Path) -> Path:
    """Where the label files go."""
    return table.with_name(f"{table.stem}-labels")


def require_room(table: Path) -> None:
    """Label files are never replaced, since they are made to be corrected."""
    require_replaceable(table, ("case", "start", "end"), ("probability",), option="--events")
    folder = labels_folder(table)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is there already. Delete it, or give --events another name.")


def write_events(predicted: Predicted, table: Path) -> None:
    """A case that could be used has a label file, which is empty if nothing was found."""
    write_table(predicted.events, table)
    lines: dict[str, list[str]] = defaultdict(list)
    for case, start, end, label, _ in predicted.events.itertuples(index=False):
        lines[case].append(f"{start:.6f}\t{end:.6f}\t{' '.join(label.split())}\n")
    folder = labels_folder(table)
    with writing(folder):
        folder.mkdir(exist_ok=True)
        for case, name in _file_names(predicted.table.dropna(subset="predicted")["case"]).items():
            (folder / name).write_text("".join(lines[case]), encoding="utf-8")


def _file_names(cases: Iterable[str]) -> dict[str, str]:
    names, taken = {}, set[str]()
    for case in cases:
        stem = name = re.sub(r"[^\w.@+ -]", "_", case)[:LONGEST_NAME].lstrip(". ")
        number = 1
        while not name or _DEVICE.match(name) or Table.fold(name) in taken:
            number += 1
            name = f"{number}_{stem}"
        taken.add(Table.fold(name))
        names[case] = f"{name}.txt"
    return names
