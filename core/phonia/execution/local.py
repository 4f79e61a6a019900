"""This machine's cores."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Generic

from phonia.execution.executor import Executor, Item, Result
from phonia.execution.workers import Worker

MOST_THREADS = 16
BYTES_A_JOB = 2.5e9
"""A machine runs no more jobs at once than its memory has room for."""
ALONE_FOR_S = 0.5
"""Work that is over by then would be over before another process was ready."""


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Local(Executor):
    """Short tasks go to threads. Long jobs go to this process and, once they are ready, to others."""

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = jobs

    @property
    def width(self) -> int:
        import psutil
        import torch

        if self._jobs or torch.cuda.is_available():
            return self._jobs or 1
        return max(
            min(torch.get_num_threads(), cores(), int(psutil.virtual_memory().total // BYTES_A_JOB)), 1
        )

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        from threadpoolctl import threadpool_limits

        pool = ThreadPoolExecutor(min(self._jobs or MOST_THREADS, cores(), MOST_THREADS))
        try:
            # Small files gain more from a thread each than from a library's own, which spin as they wait.
            with _torch_threads(1), threadpool_limits(1, "blas"):
                yield from pool.map(work, items)
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            Worker.stop_busy()  # the threads may be waiting for them
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def ask(self, question: Callable[[], Result]) -> Result:
        return question()

    def run(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        finished: Callable[[Item, Result], None],
        *,
        done: int = 0,
    ) -> None:
        import scipy.linalg  # noqa: F401 - it has a BLAS of its own, and a limit reaches only what is loaded
        import torch
        from threadpoolctl import threadpool_limits

        # Jobs side by side keep cores busier than one job's threads do, and do not stall when one is taken.
        width = max(min(self.width, done + len(items)), 1)
        threads = max(min(torch.get_num_threads(), cores()) // width, 1)
        with _torch_threads(threads), threadpool_limits(threads, "blas"):
            _Crew(work, items, finished).work_through(min(width, len(items)) - 1, threads)


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    if not (torch := sys.modules.get("torch")):
        yield
        return
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Crew(Generic[Item, Result]):
    """This process and some workers, on one queue. What a worker cannot do, this process does."""

    def __init__(
        self, work: Callable[[Item], Result], items: Sequence[Item], finished: Callable[[Item, Result], None]
    ) -> None:
        self.work, self.finished, self.waiting = work, finished, deque(items)
        self.changed, self.over = threading.Condition(), threading.Event()
        self.busy = 0
        self.errors: list[BaseException] = []

    def work_through(self, helpers: int, threads: int) -> None:
        packed = _packed(self.work) if helpers > 0 else None
        workers = [Worker(threads) for _ in range(helpers if packed else 0)]
        feeders = [threading.Thread(target=self._feed, args=(each, packed), daemon=True) for each in workers]
        try:
            for feeder in feeders:
                feeder.start()
            while taken := self._next_for_me():
                result = self.work(taken[0])
                with self.changed:
                    self.finished(taken[0], result)
        finally:
            with self.changed:  # no worker is given anything after this
                self.over.set()
            for worker in workers:
                worker.stop()

    def _next_for_me(self) -> list[Item]:
        with self.changed:
            # The timeout lets Windows notice Ctrl-C.
            while not self.changed.wait_for(lambda: self.errors or self.waiting or not self.busy, 0.5):
                pass
            if self.errors:
                raise self.errors[0]
            return [self.waiting.popleft()] if self.waiting else []

    def _feed(self, worker: Worker, packed: bytes) -> None:
        self.over.wait(ALONE_FOR_S)
        with self.changed:
            if self.over.is_set() or not self.waiting:
                return
            ready = worker.submit(_unpack, packed)
        while not ready.exception():
            with self.changed:
                if self.over.is_set() or self.errors or not self.waiting:
                    return
                item, self.busy = self.waiting.popleft(), self.busy + 1
                ready = future = worker.submit(_work_on, item)
            lost = worker.lost(future)
            with self.changed:
                try:
                    if lost:  # killed, perhaps for want of memory
                        self.waiting.append(item)
                    elif not self.over.is_set():
                        self.finished(item, future.result())
                except BaseException as failure:
                    self.errors.append(failure)
                self.busy -= 1
                self.changed.notify_all()


def _packed(work: object) -> bytes | None:
    """None if a plugin holds something that cannot leave this process."""
    import cloudpickle

    with suppress(Exception):
        return bytes(cloudpickle.dumps(work))
    return None


_work: Callable[[Any], Any]


def _unpack(packed: bytes) -> None:
    import cloudpickle

    global _work
    _work = cloudpickle.loads(packed)


def _work_on(item: Any) -> Any:
    return _work(item)
