"""The cache's size without a scan: its size at the last one, and what has been added since."""

import json
import time
from contextlib import suppress
from pathlib import Path

from phonia.features.inventory import BLOCK, blocks
from phonia.features.leases import BOOKS, Lease

TRUSTED_S = 24 * 3600
"""Appends from two machines can overwrite each other, and a user may delete files."""
_ADDED = "added"  # a byte for each block, so that its length is the sum


def note_added(folder: Path, size: int) -> None:
    """Count bytes that were written to the cache in `folder`. Any process may call it, and it never fails."""
    with suppress(OSError), (folder / BOOKS / _ADDED).open("ab", buffering=0) as file:
        file.write(bytes(blocks(size)))


class Tally:
    """The count for one cache folder."""

    def __init__(self, folder: Path) -> None:
        self._added, self._scanned = folder / BOOKS / _ADDED, folder / BOOKS / "scanned.json"

    def calls_for_scan(self, bound: int, headroom: float, oldest: Lease | None) -> bool:
        """Whether the size is unknown, or over the bound with a prospect of removing something."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            last, added = json.loads(self._scanned.read_bytes()), self._added.stat().st_size * BLOCK
            if abs(time.time() - last["time"]) < TRUSTED_S:
                is_stuck = last["stuck_behind"] == _name(oldest) and added <= headroom
                return bool(last["size"] + added > bound) and not is_stuck
        return True

    def forget(self) -> None:
        """Make the next user scan."""
        self._scanned.unlink(missing_ok=True)

    def restart(self) -> None:
        """Call before a scan. What is added during it may count twice, but is not missed."""
        self.forget()
        self._added.write_bytes(b"")

    def record(self, size: int, bound: int, oldest: Lease | None) -> None:
        """Note the size that a trim left and, if that is too much, the lease that was in its way."""
        last = {"size": size, "time": time.time(), "stuck_behind": _name(oldest) if size > bound else None}
        self._scanned.write_text(json.dumps(last), encoding="utf-8")


def _name(lease: Lease | None) -> str:
    return lease.path.name if lease else ""
