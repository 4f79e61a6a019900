"""The one interface through which features, folds and trials are computed."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(ABC):
    """Calls a function on each of some items. Both may be copied to another process, and the results back."""

    @property
    @abstractmethod
    def width(self) -> int:
        """About how many long jobs it runs at once."""

    @abstractmethod
    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """The results, in order, of many short tasks, which may run in threads."""

    @abstractmethod
    def run(
        self,
        work: Callable[[Item], Result],
        items: Sequence[Item],
        finished: Callable[[Item, Result], None],
        *,
        done: int = 0,
    ) -> None:
        """Long jobs, each with a process to itself while it runs. The first error stops the rest.

        `finished` is called in this process as each ends, for one at a time. `done` counts the jobs that an
        earlier try finished, so that the others get as many threads, and so the same results, as they did.
        """

    def ask(self, question: Callable[[], Result]) -> Result:
        """A function's result where the jobs will run."""
        (answer,) = self.map(lambda _: question(), [None])
        return answer

    def close(self) -> None:  # noqa: B027 - most hold nothing
        """Give up any work under way."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
