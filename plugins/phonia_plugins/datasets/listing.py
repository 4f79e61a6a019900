"""What a folder holds, without the files that systems and Excel leave about."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

_LEFT_BY_SYSTEMS = (".", "~$", "__MACOSX")


def folders_in(folder: Path) -> list[Path]:
    """In order of name. Empty if the folder is not there."""
    return [folder / entry.name for entry in _entries(folder) if entry.is_dir()]


def files_in(folder: Path, suffixes: Collection[str] = ("",)) -> list[Path]:
    """Those with one of the endings, in any letter case, in order of name."""
    endings = tuple(suffixes)
    return [folder / e.name for e in _entries(folder) if e.name.lower().endswith(endings) and not e.is_dir()]


def files_under(folder: Path, suffixes: Collection[str], depth: int) -> Iterator[Path]:
    """Also those up to `depth` folders down."""
    yield from files_in(folder, suffixes)
    for inner in folders_in(folder) if depth else ():
        yield from files_under(inner, suffixes, depth - 1)


def folders_under(folder: Path, depth: int) -> Iterator[Path]:
    """The folder itself, and those up to `depth` folders down."""
    yield folder
    with suppress(OSError):
        for inner in folders_in(folder) if depth else ():
            yield from folders_under(inner, depth - 1)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as found:
            return sorted((e for e in found if not e.name.startswith(_LEFT_BY_SYSTEMS)), key=lambda e: e.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
