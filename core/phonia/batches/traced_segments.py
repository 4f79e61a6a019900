"""One case's segments in a traced graph, where their number is not known."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from phonia.batches.segments import extent
from phonia.components.features import Segmenter

Values = Mapping[str, Mapping[str, Tensor]]
"""By branch and step."""
_BUILT_IN: dict[str, Any] = {"max": max, "min": min}
"""torch.export replaces these, and the tracer of its loops then takes `max` of two sizes for `min`."""


@dataclass(frozen=True)
class TracedSegments:
    """What `cut` and `piece` give for arrays."""

    values: Values
    extents: Values
    """(segments, 2): the first value and their number, for the steps that are cut."""
    count: Tensor

    @classmethod
    def of(
        cls,
        values: Values,
        rates: Mapping[str, Mapping[str, float | None]],
        present: Mapping[str, Tensor],
        segmenter: Segmenter,
    ) -> "TracedSegments":
        """A branch that is not present has no say in their number."""
        extents: dict[str, dict[str, Tensor]] = {branch: {} for branch in values}
        count = torch.tensor(1)
        for branch, steps in values.items():
            timed = {
                name: (torch.tensor(rate, dtype=torch.float64), _number(steps[name].shape[-1]))
                for name, rate in rates[branch].items()
                if rate
            }
            if timed:
                spans = segmenter.spans(torch.stack([whole / rate for rate, whole in timed.values()]).min())
                extents[branch] = {
                    name: torch.stack(extent(spans.T, *each), 1) for name, each in timed.items()
                }
                count = count.maximum(_number(spans.shape[0]) * present[branch])
        return cls(values, extents, count)

    def item(self, number: Tensor) -> Values:
        """One segment of every branch."""
        pieces = {branch: dict(steps) for branch, steps in self.values.items()}
        for branch, steps in self.extents.items():
            for name, extents in steps.items():
                first, count = extents.index_select(0, number[None] % extents.shape[0])[0].unbind()
                length, whole = count.item(), pieces[branch][name]
                torch._check(length >= 1)  # type: ignore[no-untyped-call]
                pieces[branch][name] = whole.index_select(
                    -1, (first + torch.arange(length)) % whole.shape[-1]
                )
        return pieces

    def scores(self, first: Tensor, score: Callable[[Values], Tensor]) -> Tensor:
        """A row a segment, given the first one's."""

        def turn(number: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
            return number + 1, rows.index_copy(0, number[None], score(self.item(number)))

        count: Any = self.count.item()
        torch._check(count >= 1)  # type: ignore[no-untyped-call]
        start = (torch.tensor(1), first.repeat(count, 1))
        with patch.multiple("builtins", **_BUILT_IN):
            rows: Tensor = torch.while_loop(  # type: ignore[no-untyped-call]
                lambda number, _: number < self.count, turn, start
            )[1]
        return rows


def _number(size: int) -> Tensor:
    return torch.scalar_tensor(size, dtype=torch.int64)
