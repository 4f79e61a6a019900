"""Examples as tensors, and batches of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonia.batches.segments import cut
from phonia.components.cases import Event
from phonia.components.features import Segmenter
from phonia.components.signals import FeatureShape, Signal
from phonia.components.tensors import Padded
from phonia.features.extraction import Example

RESIDENT_SHARE = 0.25
"""Items stay on a GPU if they take less than this share of its free memory."""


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
        pieces = [cut(example.signals, segmenter) for example in examples]
        self.owners = np.repeat(np.arange(len(examples)), [len(each) for each in pieces])
        """Each item's example."""
        self.spans = [span for each in pieces for span, _ in each]
        """Where each item lies in its example's first recording, in seconds."""
        items = [signals for each in pieces for _, signals in each]
        self.sizes = np.array([sum(_size(s, shapes[b]) for b, s in item.items()) for item in items], np.int64)
        """About how many values each item's encoders read."""
        held = sum(s.values.nbytes for item in items for steps in item.values() for s in steps.values())
        fits = device.type == "cuda" and held < RESIDENT_SHARE * torch.cuda.mem_get_info()[0]
        home = device if fits else torch.device("cpu")
        self._tensors = [
            {
                branch: {
                    step: torch.from_numpy(s.values).to(home, torch.float32) for step, s in steps.items()
                }
                for branch, steps in item.items()
            }
            for item in items
        ]

    def __len__(self) -> int:
        return len(self._tensors)

    def branches(self, index: int) -> Collection[str]:
        """Those that an item has."""
        return self._tensors[index].keys()

    def placed(self, index: int, events: Sequence[Event]) -> list[Event]:
        """An item's events in its example's time. Frames, and segments, can pass the recording's end."""
        first, example = self.spans[index][0], self._examples[self.owners[index]]
        timed = (s for steps in example.signals.values() for s in steps.values())
        last = next((s.values.shape[-1] / s.rate for s in timed if s.rate), 0) if events else 0
        return [
            replace(event, start=first + event.start, end=min(first + event.end, last))
            for event in events
            if first + event.start < last
        ]

    def batch(self, indices: NDArray[np.int64], kept: Sequence[Collection[str]] = ()) -> Batch:
        """Pad these items together, with all their branches or with those that `kept` gives for each."""
        items = [self._tensors[index] for index in indices.tolist()]
        present = kept or items
        inputs, rows = {}, {}
        for branch in dict.fromkeys(name for names in present for name in names):
            having = [row for row, names in enumerate(present) if branch in names]
            inputs[branch] = {
                step: self._moved(Padded.of([items[row][branch][step] for row in having]))
                for step in items[having[0]][branch]
            }
            if len(having) < len(items):
                rows[branch] = self.tensor(np.array(having))
        return Batch(inputs, rows, len(items), self.device)

    def tensor(self, values: NDArray[np.generic]) -> Tensor:
        """An array on the items' device, in single precision if it holds floats."""
        values = values.astype(np.float32) if values.dtype == np.float64 else values
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def _moved(self, batch: Padded) -> Padded:
        lengths = None if batch.lengths is None else batch.lengths.to(self.device, non_blocking=True)
        return Padded(batch.values.to(self.device, non_blocking=True), lengths)


def _size(signals: Mapping[str, Signal], shape: FeatureShape) -> int:
    first = next(iter(signals.values()))
    if not first.rate:
        return shape.channels
    return int(
        shape.channels * max(round(first.values.shape[-1] * (shape.rate or first.rate) / first.rate), 1)
    )
