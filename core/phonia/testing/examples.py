"""Made-up inputs. Items are numbered, and a number gives the same values in any batch."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch

from phonia import Diagnoses, Encoded, EncodedShape, FeatureShape, Labels, Numbers, Padded, Signal, Task

SHAPES = (
    FeatureShape("waveform", 1, 16_000),
    FeatureShape("waveform", 1, 44_100),
    FeatureShape("frames", 24, 40),
    FeatureShape("vector", 6),
)
TASKS = (
    Task(("healthy", "ill"), healthy="healthy"),
    Task(("hoarse", "normal", "tremulous"), healthy="normal"),
    Task(("a", "b", "c", "d")),
    Numbers(("vhi",)),
    Numbers(("grade", "roughness")),
    Diagnoses(("cyst", "polyp", "reflux"), healthy="healthy"),
)
SECONDS = (3.0, 1.73, 3.0, 0.24, 0.0)
EVERY = (0, 1, 2, 3, 4)
LONG = (0, 1, 2)
UNPADDED = (0, 2)
SHORTEST = 4
"""The item of one sample or frame."""
JUNK = 50.0
MORE_SHAPES = "Give `checks` one that it reads, in `shapes`."

_more_shapes = ContextVar[Sequence[FeatureShape]]("more_shapes", default=())


def shapes() -> tuple[FeatureShape, ...]:
    """What to offer a feature, an augmenter or an encoder."""
    return (*SHAPES, *_more_shapes.get())


@contextmanager
def offering(more: Sequence[FeatureShape]) -> Iterator[None]:
    """Add to `shapes` for a block."""
    token = _more_shapes.set(more)
    try:
        yield
    finally:
        _more_shapes.reset(token)


def tasks(forms: Sequence[type[Task]]) -> list[Task]:
    """The examples of these forms."""
    return [form(task.classes, task.healthy) for form in forms for task in TASKS if type(task) is _base(form)]


def _base(form: type[Task]) -> type[Task]:
    return next(base for base in (Numbers, Diagnoses, Task) if issubclass(form, base))


def labels(task: Task, count: int, present: Iterable[int] | None = None) -> Labels:
    """Labels of all the classes, or only of those `present`. Numbers are ratings from 0 to 3."""
    columns = list(range(len(task.classes)) if present is None else present)
    if type(task) is Task:
        return np.resize(columns, count)
    made = np.full((count, len(task.classes)), np.nan if isinstance(task, Numbers) else 0)
    made[:, columns] = np.add.outer(np.arange(count), columns) % 4
    return made if isinstance(task, Numbers) else (made > 1).astype(np.float64)


def signal(shape: FeatureShape, number: int, source: int = 0) -> Signal:
    """A noisy, wavering vowel for a waveform, and noise for frames or a vector."""
    rng = np.random.default_rng([number, source])
    if shape.form == "vector":
        return Signal(rng.standard_normal(shape.channels, np.float32))
    rate = shape.rate or 16_000  # a waveform that keeps each file's own
    times = np.arange(max(1, round(SECONDS[number] * rate))) / rate
    values = rng.standard_normal((shape.channels, len(times)))
    if shape.form == "waveform":
        cycles = rng.uniform(110, 220) * times + 0.05 * np.sin(2 * np.pi * 5 * times)
        values = 0.005 * values + sum(0.2 / k * np.sin(2 * np.pi * k * cycles) for k in range(1, 9))
    return Signal(values.astype(np.float32), rate)


def padded(shape: FeatureShape, numbers: Sequence[int], junk: float = 0, source: int = 0) -> Padded:
    """A batch, padded with noise of the size `junk`."""
    batch = Padded.of([torch.from_numpy(signal(shape, number, source).values) for number in numbers])
    if (mask := batch.mask()) is None:
        return batch
    noise = junk * torch.randn(batch.values.shape, generator=torch.Generator().manual_seed(0))
    return Padded(batch.values.where(mask[:, None], noise), batch.lengths)


def encoded(shape: EncodedShape, numbers: Sequence[int], junk: float = 0, source: int = 0) -> Encoded:
    """What an encoder might give."""
    pooled = padded(FeatureShape("vector", shape.width), numbers, source=source).values
    features = {name: padded(each, numbers, junk) for name, each in shape.features.items()}
    if shape.frame_width is None:
        return Encoded(pooled, features=features)
    frames = padded(FeatureShape("frames", shape.frame_width, 10), numbers, junk, source)
    return Encoded(pooled, frames, 0.1, features=features)
