"""Progress of long work, on standard error: a bar in a terminal, and a line now and then in a log."""

import time
from datetime import timedelta
from importlib.util import find_spec
from typing import Self

LOG_EVERY_S = 20


class Progress:
    """A context in which to call `update`. It leaves nothing on a terminal's screen."""

    silent = False
    """True in a worker process, whose work the one that started it shows."""

    def __init__(self, description: str, total: float, done: float = 0) -> None:
        """`done` is what an earlier try finished, which says nothing of the pace."""
        from rich import progress
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False)
        # In a notebook rich's bar needs ipywidgets.
        has_bars = bool(find_spec("ipywidgets")) if self._console.is_jupyter else self._console.is_terminal
        self._live = has_bars and not self.silent
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=self._console,
            transient=True,
            refresh_per_second=2,
        )
        self._description, self._total, self._before = description, total, done
        self._task = self._bar.add_task(description, total=total, left="")
        self._started = self._logged = time.monotonic()

    def __reduce__(self) -> tuple[type, tuple[str, float]]:
        """Work that reports its progress can still go to a worker."""
        return type(self), (self._description, self._total)

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bar.stop()

    def update(self, done: float, description: str | None = None) -> None:
        """Say how much of the total is done. The time left follows from the pace so far."""
        now, description = time.monotonic(), description or self._description
        made = done - self._before
        seconds = (now - self._started) * (self._total - done) / made if made > 0 else 0
        left = f"about {timedelta(seconds=round(seconds))} left"
        self._bar.update(self._task, completed=done, description=description, left=left)
        if not (self._live or self.silent) and now - self._logged >= LOG_EVERY_S:
            self._logged = now
            self._console.print(f"{description}: {done / self._total:.0%}, {left}", soft_wrap=True)
