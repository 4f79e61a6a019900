"""Keep the cache within its bound, without taking anything from under those who are using it."""

import logging
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from phonia.errors import InputError
from phonia.features.inventory import FORMS, UNFINISHED, Stored, remove, scan
from phonia.features.leases import Lease, Leases
from phonia.features.tally import Tally
from phonia.folders import cache_folder

DEFAULT_GB = 20
HEADROOM = 0.1
"""The share of the bound that a trim frees, so that the next is some way off."""
_log = logging.getLogger(__name__)
_warned: set[tuple[Path, int]] = set()


@dataclass(frozen=True)
class CacheContents:
    """What the cache holds. Sizes are in bytes, with each file rounded up to 4 KiB."""

    folder: Path
    bound: int
    counts: dict[str, int]
    sizes: dict[str, int]
    """By kind, as `counts` is."""
    in_use: int
    """The size of what has been read or written since the oldest work that is still running began."""


@contextmanager
def using_cache() -> Iterator[None]:
    """Nothing that is read from the cache or written to it in this block is removed before the block ends.

    Then the cache is trimmed to its bound. Blocks may nest and overlap, in any thread or process.
    """
    bound, leases = _bound(), Leases(cache_folder())
    held, interrupted = None, False
    with suppress(OSError):  # whoever writes an entry reports a cache that cannot be written
        held = leases.begin()
    try:
        yield
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        if held:
            with suppress(OSError):
                oldest = leases.end(*held)
                tally = Tally(leases.folder)
                if leases.found_dead:  # it may have left files that no one counted
                    tally.forget()
                if not interrupted and tally.calls_for_scan(bound, bound * HEADROOM, oldest):
                    _trim(leases, tally, bound, held[0])


def cache_contents() -> CacheContents:
    """Where the cache is, what it holds, and its bound."""
    bound, leases, oldest = _bound(), Leases(cache_folder()), None
    found = scan(leases.folder)
    if found:
        with suppress(OSError), leases.gate():
            oldest = leases.oldest()
            if leases.found_dead:
                Tally(leases.folder).forget()
    sizes = {form.kind: [each.size for each in found if each.form.kind == form.kind] for form in FORMS}
    return CacheContents(
        leases.folder,
        bound,
        {kind: len(each) for kind, each in sizes.items()},
        {kind: sum(each) for kind, each in sizes.items()},
        sum(each.size for each in found if oldest and oldest.covers(each.used_ns)),
    )


def clear_cache() -> int:
    """Remove all that phonia put in the cache, except what running work uses. Returns the bytes freed."""
    leases = Leases(cache_folder())
    try:
        freed, _ = remove(leases, scan(leases.folder))
        if freed:
            Tally(leases.folder).forget()
    except OSError as error:
        raise InputError(f"The cache in {leases.folder} cannot be cleared: {error.strerror}.") from error
    return freed


def _bound() -> int:
    given = os.environ.get("PHONIA_CACHE_GB") or DEFAULT_GB
    with suppress(ValueError):
        if 0 < (bound := float(given) * 1e9) < math.inf:
            return round(bound)
    raise InputError(f"PHONIA_CACHE_GB must be a number of gigabytes above 0, such as 20, not {given!r}.")


def _trim(leases: Leases, tally: Tally, bound: int, ended: Lease) -> None:
    """Raises `OSError` if another process is at it."""
    with FileLock(leases.books / "trim.lock", blocking=False):
        tally.restart()
        found = scan(leases.folder)
        own = sum(s.size for s in found if s.used_ns >= ended.start_ns and s.form.kind != UNFINISHED)
        if own > bound and (leases.folder, bound) not in _warned:
            _warned.add((leases.folder, bound))
            _log.warning(
                "Warning: this work used %.3g GB of the cache, whose bound is %g GB. What does not fit will"
                " be computed again next time, unless you raise PHONIA_CACHE_GB.",
                own / 1e9,
                bound / 1e9,
            )
        # Headroom is not worth any of the features of a run that fits.
        target = max(bound * (1 - HEADROOM), own if own <= bound else 0)
        freed, oldest = remove(leases, _surplus(found, bound, target))
        tally.record(sum(each.size for each in found) - freed, bound, oldest)


def _surplus(found: Sequence[Stored], bound: int, target: float) -> list[Stored]:
    surplus = [each for each in found if each.form.kind == UNFINISHED]
    finished = found[len(surplus) :]
    size = sum(each.size for each in finished)
    if size <= bound:
        return surplus
    for each in finished:
        if size <= target:
            break
        surplus.append(each)
        size -= each.size
    return surplus
