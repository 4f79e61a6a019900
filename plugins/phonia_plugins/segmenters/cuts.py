"""Segments at even steps, and at random."""

from typing import Any

import numpy as np
from pydantic import Field

from phonia import Segmenter, array_namespace

_SLACK = 0.05  # of a segment: a shorter remainder is not worth one of its own


class FixedCuts(Segmenter):
    """Segments of one length. The last is moved back to end with the recording, if over 5% is left.

    A recording shorter than a segment is one item, as it is.
    """

    name = "fixed"
    exportable = True

    seconds: float = Field(3, ge=0.02, description="A segment's length.")
    overlap: float = Field(0, ge=0, le=0.9, description="The share of a segment that the next one repeats.")
    repeat_to: float = Field(0, ge=0, le=600, description="Repeat a shorter recording up to these seconds.")

    def cuts(self, seconds: float) -> list[tuple[float, float]]:
        return [(start, end) for start, end in self.spans(np.array(seconds, np.float64)).tolist()]

    def spans(self, seconds: Any) -> Any:
        xp = array_namespace(seconds)
        # As arrays, since an exporter rounds plain numbers to float32.
        length, step, least, slack = xp.asarray(
            [self.seconds, self.seconds * (1 - self.overlap), self.repeat_to, _SLACK * self.seconds],
            dtype=xp.float64,
        )
        last = xp.maximum(seconds, least) - length
        even = xp.ceil((last.clip(min=0) + 1e-9) / step)
        moved = last - (even - 1) * step > slack
        count = xp.astype(even + moved, xp.int64).item()
        numbers = xp.ones(count, dtype=xp.float64).cumsum(0) - 1  # `arange` would branch on the count
        starts = xp.where(numbers < even, numbers * step, last)
        return xp.stack([starts, starts + length + last.clip(max=0)], axis=1)


class RandomCuts(Segmenter):
    """Segments of a share of the recording, each starting anywhere that it fits (Miliaresi 2025, 2.4.2).

    The places depend on the recording's length alone, so its prediction is always the same. The augmenter
    `random-segment` draws new ones in every epoch.
    """

    name = "random"

    count: int = Field(5, ge=1, le=1000, description="Segments from each recording.")
    share: float = Field(2 / 3, gt=0, le=1, description="A segment's share of the recording's length.")

    def cuts(self, seconds: float) -> list[tuple[float, float]]:
        starts = np.random.default_rng(round(1000 * seconds)).uniform(
            0, (1 - self.share) * seconds, self.count
        )
        return [(start, start + self.share * seconds) for start in starts.tolist()]
