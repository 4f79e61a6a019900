"""What phonia has put in the cache folder, and how to remove it. The folder may hold a user's files too."""

import os
import re
import shutil
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from phonia.features.leases import POLL_S, Lease, Leases, status_now

BLOCK = 4096
"""Sizes are rounded up to this, as a disk does."""
TURN_S = 0.05
"""How long removal holds the gate before it lets others through."""


@dataclass(frozen=True)
class Form:
    """The names under which one kind of thing is stored."""

    kind: str
    parent: str
    name: str
    is_folder: bool = False
    stamp: str = ""
    """The file in a folder that shows it to be ours, and whose date is its last use."""


UNFINISHED = "unfinished files"
FORMS = (
    Form("features", "[0-9a-f]{2}", r"[0-9a-f]{38}\.safetensors"),
    Form("unpacked archives", "unpacked", "[0-9a-f]{24}", is_folder=True, stamp="sizes.json"),
    Form("hashes of pretrained weights", "pretrained", r"[0-9a-f]{64}\.json"),
    Form(UNFINISHED, "[0-9a-f]{2}|pretrained", r"[0-9a-f]{32}\.partial"),
    Form(UNFINISHED, "unpacked", r"([0-9a-f]{24}|[0-9a-f]{32})\.partial", is_folder=True),
)


@dataclass(frozen=True, slots=True)
class Stored:
    """A file, or a folder that stays or goes as a whole."""

    form: Form
    path: str
    size: int
    used_ns: int


def blocks(size: int) -> int:
    """How many blocks a file of this many bytes takes."""
    return -(-size // BLOCK)


def scan(folder: Path) -> list[Stored]:
    """All that is ours, in the order to remove it: unfinished files, then the least recently used."""
    found = []
    for parent in _listing(folder):
        forms = [(form, re.compile(form.name)) for form in FORMS if re.fullmatch(form.parent, parent.name)]
        for entry in _listing(parent) if forms else ():
            for form, name in forms:
                if name.fullmatch(entry.name):
                    with suppress(OSError):  # gone meanwhile, or a folder without our stamp
                        if not entry.is_symlink() and entry.is_dir() == form.is_folder:
                            dated = Path(entry, form.stamp) if form.stamp else entry
                            found.append(Stored(form, entry.path, _size(entry), dated.stat().st_mtime_ns))
    return sorted(found, key=lambda stored: (stored.form.kind != UNFINISHED, stored.used_ns))


def remove(leases: Leases, unwanted: Iterable[Stored]) -> tuple[int, Lease | None]:
    """Remove those that are in no one's use. Returns the bytes freed, and the oldest lease at the end."""
    left, freed, in_the_way = deque(unwanted), 0, None
    while left:
        set_aside: list[Path] = []
        with leases.removing() as oldest:
            until, in_the_way = time.monotonic() + TURN_S, oldest
            while left:
                stored = left.popleft()
                with suppress(OSError):  # Windows will not remove an open file
                    freed += stored.size * _remove(stored, oldest, set_aside)
                if time.monotonic() > until:
                    break
        for folder in set_aside:
            shutil.rmtree(folder, ignore_errors=True)
        if left:
            time.sleep(3 * POLL_S)  # the gate has no queue
    return freed, in_the_way


def _remove(stored: Stored, oldest: Lease | None, set_aside: list[Path]) -> bool:
    """Whether it is gone."""
    if oldest and oldest.covers(stored.used_ns):
        return False
    path = Path(stored.path)
    with suppress(FileNotFoundError):
        dated = path / stored.form.stamp
        used_ns = (dated.stat() if dated.is_dir() else status_now(dated)).st_mtime_ns
        if used_ns != stored.used_ns:  # used since the scan
            return False
        if not stored.form.is_folder:
            path.unlink()
        elif len(path.stem) == len(aside := uuid.uuid4().hex):  # set aside by a removal that was killed
            set_aside.append(path)
        else:
            with FileLock(path.with_suffix(".lock"), blocking=False):  # held while it is being unpacked
                set_aside.append(path.rename(path.with_name(f"{aside}.partial")))  # no reader sees half of it
    return True


def _size(entry: os.DirEntry[str]) -> int:
    if entry.is_dir(follow_symlinks=False):
        return sum(map(_size, _listing(entry)))
    return blocks(entry.stat(follow_symlinks=False).st_size) * BLOCK


def _listing(folder: os.PathLike[str]) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from entries
