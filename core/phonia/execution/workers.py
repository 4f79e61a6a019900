"""Worker processes, which never outlive the process that started them."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from typing import Any, ClassVar, TypeVar

from phonia.progress import Progress

Result = TypeVar("Result")
_WATCH_EVERY_S = 0.2


class Worker:
    """One process, which takes one call at a time."""

    _busy: ClassVar[set["Worker"]] = set()

    def __init__(self, threads: int, idle_s: float | None = None) -> None:
        # Unlike multiprocessing, loky does not run the user's script again, and can send a notebook's class.
        from loky import ProcessPoolExecutor

        limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(threads))
        limits["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # or it restarts a worker that has grown by 300 MB
        self._stopped, self._may_end = False, idle_s is not None
        self._pool = ProcessPoolExecutor(
            1, timeout=idle_s, env=limits, initializer=_serve, initargs=(os.getpid(),)
        )

    def submit(self, function: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        """The first call starts the process. If that has died since the last, the call is `lost`."""
        future: Future[Result] = Future()
        try:
            with _deaf_to_ctrl_c():
                if self._may_end:
                    # loky watches a process that replaces an idle one only from the next call on, so it
                    # would wait for ever if the first crashed.
                    self._pool.submit(int)
                future = self._pool.submit(function, *arguments)
        except BrokenExecutor as error:
            future.set_exception(error)
        self._busy.add(self)
        future.add_done_callback(lambda _: self._busy.discard(self))
        return future

    def lost(self, future: Future[Any]) -> bool:
        """Wait for a call, and say whether the process died or was stopped."""
        return isinstance(future.exception(), BrokenExecutor) or self._stopped

    def stop(self) -> None:
        """End it now, whatever it is doing."""
        if not self._stopped:
            self._stopped = True
            self._pool.shutdown(kill_workers=True)

    @classmethod
    def stop_busy(cls) -> None:
        """For Ctrl-C."""
        for worker in list(cls._busy):
            worker.stop()


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process inherits this, so Ctrl-C cannot make it print a traceback while it starts."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # loky would start it, and that unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    import psutil

    def end_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_WATCH_EVERY_S)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent answers it
    Progress.silent = True
    threading.Thread(target=end_with_parent, daemon=True).start()
