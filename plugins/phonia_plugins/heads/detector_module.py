"""The torch module behind `detector`. Frame k stands for the time from k to k + 1 hops."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from phonia import Encoded, Event, Padded, Table, Targets

THRESHOLD = 0.5
"""An event lasts while the kinds' probabilities add up to this."""


class DetectorModule(nn.Module):
    """Gives the classes' scores. Its `frames` layer has an output for no event, and one for each kind."""

    def __init__(self, classes: nn.Module, width: int, kinds: Sequence[str], healthy: int) -> None:
        super().__init__()
        self.classes, self.frames = classes, nn.Linear(width, 1 + len(kinds))
        self.kinds, self.healthy = kinds, healthy
        self.rows = {Table.fold(kind): row for row, kind in enumerate(kinds, 1)}

    def forward(self, encoded: Encoded) -> Tensor:
        scores: Tensor = self.classes(encoded)
        return scores

    def frame_loss(self, encoded: Encoded, targets: Targets) -> Tensor:
        """Each item's mean cross-entropy over its frames."""
        scores, hop = self._scores(encoded)
        shares = np.stack([self.shares(events, scores.values.shape[-1], hop) for events in targets.events])
        marked = targets.labels.new_tensor([bool(events) for events in targets.events]).bool()
        losses = cross_entropy(scores.values, torch.from_numpy(shares).to(marked.device), reduction="none")
        mask = scores.mask()
        means = losses.mean(1) if mask is None else losses.where(mask, 0).sum(1) / mask.sum(1)
        return means * (marked | (targets.labels == self.healthy))

    def shares(self, events: Sequence[Event], frames: int, hop: float) -> NDArray[np.float32]:
        """(1 + kinds, frames): how much of each frame has no event, and each kind."""
        shares, starts = np.zeros((1 + len(self.kinds), frames), np.float32), np.arange(frames)
        for event in events:
            if row := self.rows.get(Table.fold(event.label)):
                shares[row] += (event.end / hop - starts).clip(0, 1) - (event.start / hop - starts).clip(0, 1)
        shares /= np.maximum(shares.sum(0), 1)
        shares[0] = np.maximum(1 - shares.sum(0), 0)
        return shares

    def events(self, encoded: Encoded) -> list[list[Event]]:
        """Each item's events."""
        scores, hop = self._scores(encoded)
        return [events_in(item.softmax(0).cpu().numpy()[1:], self.kinds, hop) for item in scores.items()]

    def _scores(self, encoded: Encoded) -> tuple[Padded, float]:
        assert encoded.frames is not None
        scores = self.frames(encoded.frames.values.mT).mT.float()
        return Padded(scores, encoded.frames.lengths), encoded.hop or 1


def events_in(probabilities: NDArray[np.float32], kinds: Sequence[str], hop: float) -> list[Event]:
    """From (kinds, frames). The ends lie where a line between the frames' centres meets the threshold."""
    excess = probabilities.sum(0, dtype=np.float64) - THRESHOLD
    # A mirrored neighbour puts the end of an event that reaches the edge at the edge itself.
    excess = np.r_[-abs(excess[0]), excess, -abs(excess[-1])]
    turns = np.flatnonzero(np.diff(excess > 0))
    times = hop * (turns - 0.5 + excess[turns] / (excess[turns] - excess[turns + 1]))
    events = []
    for (first, last), (start, end) in zip(turns.reshape(-1, 2), times.reshape(-1, 2).tolist(), strict=True):
        means = probabilities[:, first:last].mean(1)
        events.append(Event(start, end, kinds[means.argmax()], min(float(means.sum()), 1)))
    return events
