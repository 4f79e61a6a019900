"""Cut a case's signals into items."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonia.components.arrays import array_namespace
from phonia.components.features import Segmenter
from phonia.components.signals import Signal

Signals = Mapping[str, Mapping[str, Signal]]
"""By branch and step."""
Span = tuple[float, float]


def cut(signals: Signals, segmenter: Segmenter | None) -> list[dict[str, Span]]:
    """Each item's span in the branches that are cut. A branch with fewer cuts than another starts again."""
    cuts = {}
    for branch, steps in signals.items():
        if segmenter and (seconds := [s.values.shape[-1] / s.rate for s in steps.values() if s.rate]):
            cuts[branch] = segmenter.cuts(min(seconds))
    return [
        {branch: each[number % len(each)] for branch, each in cuts.items()}
        for number in range(max(map(len, cuts.values()), default=1))
    ]


def piece(signal: Signal, span: Span | None) -> NDArray[np.float32]:
    """The values in a span. A vector goes whole into each item."""
    values = signal.values
    if not (signal.rate and span):
        return values
    first, count = extent(np.array(span, np.float64), signal.rate, values.shape[-1])
    if first + count <= values.shape[-1]:
        return values[..., first : first + count]
    return values.take(np.arange(first, first + count), -1, mode="wrap")


def extent(span: Any, rate: Any, whole: Any) -> tuple[Any, Any]:
    """A span's first value and their number, in a signal of `whole` values that repeats past its end."""
    xp = array_namespace(span)
    first, count = (xp.astype(xp.round(time * rate), xp.int64) for time in (span[0], span[1] - span[0]))
    count = count + (count < 1)
    over = first + count == whole + 1  # by no more than rounding
    return first - 1 * (over & (first > 0)), count - 1 * (over & (first == 0))
