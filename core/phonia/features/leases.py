"""Who is using the cache, and since when. Whatever was touched since then is theirs.

A lease is a locked file, which the system unlocks if its process is killed. Leases begin and end, and entries
are removed, only behind one lock, the gate. Every time compared is the file system's, not a machine's.
"""

import logging
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

BOOKS = "phonia-upkeep"
"""The subfolder for leases, locks and the tally."""
POLL_S = 0.002
PATIENCE_S = 10
COARSEST_STAMP_NS = 2 * 10**9  # FAT's
_REMOVING = "removing"  # a file that is empty unless entries are being removed
_LEASE = re.compile(r"\d{20}-[0-9a-f]{32}\.lease")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lease:
    """One use of the cache. Its start is in its name, since trying a lock can change a file's date."""

    path: Path

    @property
    def start_ns(self) -> int:
        """When it began."""
        return int(self.path.name[:20])

    def covers(self, used_ns: int) -> bool:
        """Whether what was last touched at this time may be in its use."""
        return used_ns >= self.start_ns - COARSEST_STAMP_NS


class Leases:
    """The leases on a cache folder. The methods raise `OSError` if it cannot be written."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.books = folder, folder / BOOKS
        self.found_dead = False

    @contextmanager
    def gate(self) -> Iterator[None]:
        """While this is held, no other process removes an entry, or begins or ends a lease."""
        if not self.books.is_dir():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold patient data
            self.books.mkdir(exist_ok=True)
        lock = FileLock(self.books / "gate.lock")
        try:
            lock.acquire(PATIENCE_S, poll_interval=POLL_S)
        except Timeout:
            _log.warning("Waiting for a process, perhaps a suspended one, that holds %s.", lock.lock_file)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def begin(self) -> tuple[Lease, FileLock]:
        """A new lease, and the lock that keeps it alive."""
        with self.gate():
            clock = self.books / _REMOVING
            clock.touch()
            lease = Lease(self.books / f"{clock.stat().st_mtime_ns:020}-{uuid.uuid4().hex}.lease")
            lock = FileLock(lease.path, blocking=False, thread_local=False)
            lock.acquire()
        return lease, lock

    def end(self, lease: Lease, lock: FileLock) -> Lease | None:
        """Give up a lease. Returns the oldest that is left."""
        try:
            with self.gate():
                lock.release()
                lease.path.unlink(missing_ok=True)
                return self.oldest()
        finally:
            lock.release()

    def oldest(self) -> Lease | None:
        """The oldest live lease. Dead ones before it are removed. The caller holds the gate."""
        for path in sorted(path for path in self.books.iterdir() if _LEASE.fullmatch(path.name)):
            try:
                with FileLock(path, blocking=False):
                    self.found_dead = True
            except OSError:  # held, or not ours to try
                return Lease(path)
            path.unlink(missing_ok=True)
        return None

    @contextmanager
    def removing(self) -> Iterator[Lease | None]:
        """Hold the gate, and make `note_used` wait for it. Gives the oldest live lease."""
        with self.gate():
            flag = self.books / _REMOVING
            flag.touch()
            os.truncate(flag, 1)  # takes no block, so a full disk can still be cleared
            try:
                yield self.oldest()
            finally:
                os.truncate(flag, 0)


def note_used(folder: Path, file: Path) -> None:
    """Call before opening a file of the cache `folder`. If it opens, it stays while in `using_cache`."""
    with suppress(OSError):
        os.utime(file)
        # A removal that begins after this look sees the new date. One under way may have seen the old.
        flag = folder / BOOKS / _REMOVING
        if status_now(flag).st_size:
            with Leases(folder).gate():
                os.truncate(flag, 0)  # a killed process leaves it set


def status_now(file: Path) -> os.stat_result:
    """Opening a file makes an NFS client ask the server, where `stat` may give what it remembers."""
    with file.open("rb", buffering=0) as opened:
        return os.fstat(opened.fileno())
