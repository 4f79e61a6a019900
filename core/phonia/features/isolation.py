"""Extract a feature in another process, for code that holds the GIL, or may hang or crash."""

import atexit
import faulthandler
import os
import time
from collections.abc import Sequence
from pathlib import Path
from queue import Empty, LifoQueue

from phonia.components.features import FeatureExtractor
from phonia.components.signals import Signal
from phonia.errors import Unusable
from phonia.execution.workers import Worker
from phonia.memory import keep_freed_memory

IDLE_S = 20
"""A worker ends after this long without work."""

_idle: LifoQueue[Worker] = LifoQueue()


def extract_apart(feature: FeatureExtractor, sources: Sequence[Signal], limit_s: float) -> Signal:
    """Each calling thread gets a worker of its own, so one that dies costs only its own case."""
    try:
        worker = _idle.get_nowait()
    except Empty:
        worker = Worker(1, IDLE_S)
    started = time.monotonic()
    future = worker.submit(_extract_within, feature, sources, limit_s)
    if worker.lost(future):
        worker.stop()
        late = time.monotonic() - started >= limit_s
        raise Unusable(f"{feature.name} {f'took over {limit_s:.0f} s' if late else 'crashed'}")
    _idle.put(worker)
    return future.result()


@atexit.register
def _dismiss_workers() -> None:
    while not _idle.empty():
        _idle.get().stop()


def _extract_within(feature: FeatureExtractor, sources: Sequence[Signal], limit_s: float) -> Signal:
    keep_freed_memory()
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(limit_s, exit=True, file=nowhere)  # its watchdog needs no GIL
        try:
            return feature.extract(*sources)
        finally:
            faulthandler.cancel_dump_traceback_later()
