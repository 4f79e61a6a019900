"""How a dataset describes its contents. A subject has cases (visits); a case has labels and recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Split = Literal["train", "test", "pretrain"]
Value = str | float


@dataclass(frozen=True, slots=True)
class Recording:
    """One sensor's signal in a file, or in a stretch of it."""

    path: Path
    name: str = "audio"
    """What was recorded, such as `a_n` or `cough`. A voice and its EGG share a name."""
    sensor: str = "audio"
    start: float | None = None
    """Seconds into the file."""
    end: float | None = None
    channel: int | None = None
    """Counted from 1."""
    companions: tuple[Path, ...] = ()
    """Other files that decoding reads, such as the samples behind a header."""


@dataclass(frozen=True, slots=True)
class Event:
    """A labelled stretch of a case's recording, such as a wheeze, in seconds from the recording's start."""

    start: float
    end: float
    label: str
    probability: float = 1.0
    """Below 1 for an event that a model found."""


@dataclass(frozen=True, slots=True)
class Case:
    """The unit that gets one prediction."""

    id: str
    subject: str
    labels: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    """By target name; the first is the default. A tuple is several diagnoses. An unknown one is left out."""
    recordings: tuple[Recording, ...] = ()
    record: Mapping[str, Value] = field(default_factory=dict)
    """Record fields. `age` is in years and `sex` is `female` or `male`. An unknown value is left out."""
    events: tuple[Event, ...] = ()
    split: Split | None = None
    origin: str = ""
    """Where the case is described, for messages: "visits.csv, row 12"."""
    fault: str = ""
    """Why the case must not be used, where the corpus is known to be wrong about it."""
