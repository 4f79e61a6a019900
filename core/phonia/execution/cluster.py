"""The workers of a Dask cluster. They share a file system with this process, which writes the results."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, as_completed
from distributed.client import FutureCancelledError

from phonia.errors import InputError
from phonia.execution.executor import Executor, Item, Result
from phonia.execution.local import Local
from phonia.progress import Progress

CONNECT_WITHIN_S = 10
ITEMS_A_TASK = 16

# A job seeds torch's one generator, so a worker with several threads must still take jobs in turn.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class _Site:
    """What a worker must have in common with this process."""

    phonia: str
    here: Path
    cache: Path
    needs: Sequence[Path]

    @contextmanager
    def entered(self) -> Iterator[None]:
        if (found := version("phonia")) != self.phonia:
            raise InputError(
                f"A worker has phonia {found}, and this machine {self.phonia}. Install one version."
            )
        for path in (self.here, self.cache, *self.needs):
            if not path.exists():
                raise InputError(f"A worker cannot see {path}. It must be on a file system that they share.")
        with _one_at_a_time:
            os.chdir(self.here)
            os.environ["PHONIA_CACHE"], Progress.silent = str(self.cache), True
            yield


class Cluster(Executor):
    """Dask gives the tasks of a worker that dies to another."""

    def __init__(self, address: str, cache: Path, needs: Sequence[Path]) -> None:
        self._address, self._site = address, _Site(version("phonia"), Path.cwd(), cache, needs)
        with suppress(OSError):  # its first user reports a cache that cannot be written
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._client: Any = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"--scheduler: no Dask scheduler answers at '{address}'.") from error
        if not self._client.nthreads():
            print(f"The scheduler at {address} has no workers yet. Waiting for one.", file=sys.stderr)

    @property
    def width(self) -> int:
        return max(len(self._client.nthreads()), 1)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        chunks = [items[first : first + ITEMS_A_TASK] for first in range(0, len(items), ITEMS_A_TASK)]
        with self._submitted(_work_on_each, work, chunks) as futures:
            for future in futures:
                yield from future.result()

    def run(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        finished: Callable[[Item, Result], None],
        *,
        done: int = 0,
    ) -> None:
        with self._submitted(_work_on, work, items) as futures:
            places = {future.key: place for place, future in enumerate(futures)}
            for future in as_completed(futures, loop=self._client.loop):
                finished(items[places[future.key]], future.result())
                future.release()  # or Dask would compute it again if its worker died

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _submitted(self, function: Any, work: object, items: Sequence[object]) -> Iterator[list[Any]]:
        """The work goes as a task's result, since what Dask scatters is lost with its worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            packed = self._client.submit(bytes, cloudpickle.dumps(work), pure=False)
        each = [cloudpickle.dumps(item) for item in items]  # or Dask would search them for tasks
        try:
            yield self._client.map(function, each, site=self._site, packed=packed, pure=False)
        except KilledWorker as error:
            raise InputError(
                "One task ended several workers in turn. Their logs say why; they may need more memory."
            ) from error
        except FutureCancelledError as error:
            raise InputError(
                f"The scheduler at {self._address} is gone. The same command continues from here."
            ) from error


_last: tuple[bytes, Any] = (b"", None)


def _unpacked(packed: bytes) -> Any:
    global _last
    if _last[0] != packed:
        try:
            _last = packed, cloudpickle.loads(packed)
        except ImportError as error:
            raise InputError(f"A worker lacks the module {error.name}. Install it there too.") from None
    return _last[1]


def _work_on(item: bytes, site: _Site, packed: bytes) -> Any:
    with site.entered():
        return _unpacked(packed)(cloudpickle.loads(item))


def _work_on_each(items: bytes, site: _Site, packed: bytes) -> list[Any]:
    with site.entered():
        return list(Local(1).map(_unpacked(packed), cloudpickle.loads(items)))
