"""Interfaces from scores to evidence: `Decision`, `Metric` and `Analysis`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from phonia.components.base import Component, State
from phonia.components.results import Findings, Predictions, Run
from phonia.components.tasks import Labels, Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ForTasks(Component):
    """A component that a run uses only for the forms of task that it suits."""

    tasks: ClassVar[tuple[type[Task], ...]] = (Task,)

    def suits(self, task: Task) -> bool:
        """Whether the task is of exactly one of its forms."""
        return type(task) in self.tasks


class Decision(ForTasks):
    """Turns scores into probabilities and a class. It is fitted, and saved with the model."""

    kind = "decision"
    exportable: ClassVar[bool] = False
    """True if `decide` also works on a tensor. See `array_namespace`."""

    def fit(self, scores: NDArray[np.float64], labels: Labels, task: Task) -> State:
        """Learn from cases that were held out inside the training part. A class may be absent."""
        return {}

    @abstractmethod
    def decide(self, scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], Labels]:
        """The probabilities, as in `Predictions`, and the labels. Each row is decided alone."""


class Metric(ForTasks):
    """Turns predictions into a number."""

    kind = "metric"
    lower_is_better: ClassVar[bool] = False
    """True of an error. A sweep ranks its variants by it."""

    @abstractmethod
    def score(self, predictions: Predictions) -> float | None:
        """The score, or None where it is undefined for these predictions."""


@dataclass(frozen=True, slots=True)
class Grid:
    """A table on a page. Floats are shown to three decimals, and None as a dash."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]


@dataclass(frozen=True, slots=True)
class Picture:
    """A matplotlib figure on a page."""

    figure: Figure
    caption: str


@dataclass(frozen=True, slots=True)
class Preformatted:
    """Text on a page that keeps its lines and spaces, such as YAML."""

    text: str


Block = str | Grid | Picture | Preformatted


@dataclass(frozen=True, slots=True)
class Section:
    """A part of a page. A string is a paragraph. All text is shown as text, never read as HTML."""

    title: str
    blocks: Sequence[Block]
    values: Mapping[str, Any] = field(default_factory=dict)
    """Its figures, for `analyses` in `metrics.json`. JSON must hold them, so None stands for NaN."""


@dataclass(frozen=True, slots=True, eq=False)
class Probe:
    """A fold's model, while it is still there, and the usable cases that test it."""

    model: Any
    """A `phonia.Model`."""
    examples: Sequence[Any]
    """A `phonia.Example` for each row of `predictions`."""
    predictions: Predictions
    share: float = 1.0
    """About what share of the run's tests this fold has, by which to divide a budget."""


class Analysis(ForTasks):
    """Turns a finished run into a section of the report."""

    kind = "analysis"

    @abstractmethod
    def section(self, run: Run) -> Section | None:
        """The section, or None where there is nothing to say about this run."""

    def probe(self, fold: Probe) -> Findings:
        """Ask a fold's model what its predictions do not tell. The answers go to `Run.probes`."""
        return {}

    def card(self, run: Run) -> str | None:
        """Markdown for the saved model's README.md, which may be shared: no names, paths or single cases."""
        return None
