"""Examples as tensors, and batches of them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonia.batches.segments import cut, piece
from phonia.components.cases import Event
from phonia.components.features import Segmenter
from phonia.components.signals import FeatureShape
from phonia.components.tensors import Padded
from phonia.features.extraction import Example

RESIDENT_SHARE = 0.25
"""Items stay on a GPU if they take less than this share of its free memory."""
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Batch:
    """What a network reads."""

    inputs: Mapping[str, Mapping[str, Padded]]
    """By branch and step, for the items that have the branch. A branch that none has is left out."""
    rows: Mapping[str, Tensor]
    """Which items those are, for a branch that some lack."""
    size: int
    device: torch.device


class Items:
    """Some usable examples, whole or in segments, ready to be batched on a device."""

    def __init__(
        self,
        examples: Sequence[Example],
        shapes: Mapping[str, FeatureShape],
        segmenter: Segmenter | None,
        device: torch.device,
    ) -> None:
        """`shapes` are what each branch's encoder reads."""
        self.device, self._examples = device, examples
        cuts = [cut(example.signals, segmenter) for example in examples]
        self.owners = np.repeat(np.arange(len(examples)), [len(each) for each in cuts])
        """Each item's example."""
        self._cuts = [spans for each in cuts for spans in each]
        self.spans = [next(iter(spans.values()), (0, math.inf)) for spans in self._cuts]
        """Where each item lies in its example's first recording, in seconds."""
        self._resident: list[dict[str, dict[str, Tensor]]] = []
        self.sizes = np.zeros(len(self), np.int64)
        """About how many values each item's encoders read."""
        held = 0
        for index, owner in enumerate(self.owners.tolist()):
            for branch, steps in examples[owner].signals.items():
                pieces = [piece(signal, self._cuts[index].get(branch)) for signal in steps.values()]
                self.sizes[index] += _size(pieces[0], next(iter(steps.values())).rate, shapes[branch])
                held += sum(each.nbytes for each in pieces)
        if device.type == "cuda" and held < RESIDENT_SHARE * torch.cuda.mem_get_info()[0]:
            self._resident = [
                {b: {n: t.to(device) for n, t in self._tensors(i, b).items()} for b in self.branches(i)}
                for i in range(len(self))
            ]

    def __len__(self) -> int:
        return len(self.owners)

    def branches(self, index: int) -> Collection[str]:
        """Those that an item has."""
        return self._examples[int(self.owners[index])].signals.keys()

    def placed(self, index: int, events: Sequence[Event]) -> list[Event]:
        """An item's events in its example's time. Frames, and segments, can pass the recording's end."""
        first, last = self.spans[index][0], self._seconds(index) if events else 0
        return [
            replace(event, start=first + event.start, end=min(first + event.end, last))
            for event in events
            if first + event.start < last
        ]

    def within(self, index: int, events: Sequence[Event]) -> list[Event]:
        """An example's events in an item's time. Where the item repeats the recording, they repeat too."""
        (start, end), shifts = self.spans[index], [0.0]
        if events and end < math.inf and (whole := self._seconds(index)):
            shifts = [turn * whole for turn in range(math.ceil(end / whole - _ROUNDING))]
        return [
            Event(max(e.start + shift, start) - start, min(e.end + shift, end) - start, e.label)
            for shift in shifts
            for e in events
            if e.start + shift < end and e.end + shift > start
        ]

    def batch(self, indices: NDArray[np.int64], kept: Sequence[Collection[str]] = ()) -> Batch:
        """Pad these items together, with all their branches or with those that `kept` gives for each."""
        present = kept or [self.branches(index) for index in indices]
        inputs, rows = {}, {}
        for branch in dict.fromkeys(name for names in present for name in names):
            having = [row for row, names in enumerate(present) if branch in names]
            items = [self._tensors(indices[row], branch) for row in having]
            inputs[branch] = {
                step: self._moved(Padded.of([item[step] for item in items])) for step in items[0]
            }
            if len(having) < len(indices):
                rows[branch] = self.tensor(np.array(having))
        return Batch(inputs, rows, len(indices), self.device)

    def tensor(self, values: NDArray[np.generic]) -> Tensor:
        """An array on the items' device, in single precision if it holds floats."""
        values = values.astype(np.float32) if values.dtype == np.float64 else values
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def _seconds(self, index: int) -> float:
        """The length of the first recording of an item's example."""
        timed = (s for steps in self._examples[self.owners[index]].signals.values() for s in steps.values())
        return float(next((s.values.shape[-1] / s.rate for s in timed if s.rate), 0))

    def _tensors(self, index: int, branch: str) -> dict[str, Tensor]:
        """By step. Unless they are on a GPU, they are read anew, since they may be mapped from the cache."""
        if self._resident:
            return self._resident[index][branch]
        steps, span = self._examples[self.owners[index]].signals[branch], self._cuts[index].get(branch)
        return {step: torch.from_numpy(piece(signal, span)).float() for step, signal in steps.items()}

    def _moved(self, batch: Padded) -> Padded:
        lengths = None if batch.lengths is None else batch.lengths.to(self.device, non_blocking=True)
        return Padded(batch.values.to(self.device, non_blocking=True), lengths)


def _size(values: NDArray[np.float32], rate: float | None, shape: FeatureShape) -> int:
    if not rate:
        return shape.channels
    return int(shape.channels * max(round(values.shape[-1] * (shape.rate or rate) / rate), 1))
