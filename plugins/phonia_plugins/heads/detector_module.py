"""The torch module behind `detector`. Frame k stands for the time from k to k + 1 hops."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from phonia import Encoded, Event, Padded, Table, Targets, Task
from phonia_plugins.encoders.masked import mean_over_time

THRESHOLD = 0.5
"""An event lasts while the kinds' probabilities add up to this."""
SHORTEST = 1.25
"""In hops. What is briefer is a flicker of one frame."""
TOP_FRAMES = (2, 8)
"""A short event shows in the best few frames, and a long or repeated one in more."""
FLOOR = 0.003
"""Of a pooled probability, before its logarithm."""
GAIN = 10
"""Lets the small layer from events to classes keep up with the encoder, at the same learning rate."""


class DetectorModule(nn.Module):
    """Its `frames` layer has an output for nothing marked, one for each kind, and one for other marks.

    The classes' scores come from those alone. On a few hundred patients, the wide pooled vector overfits.
    """

    def __init__(self, width: int, kinds: Sequence[str], task: Task, beside: nn.Module | None) -> None:
        """`beside` adds scores from the pooled vector, for branches without frames."""
        super().__init__()
        self.frames, self.beside = nn.Linear(width, len(kinds) + 2), beside
        self.classes = nn.Linear((len(TOP_FRAMES) + 1) * (len(kinds) + 3), len(task.classes))
        for parameter in self.classes.parameters():
            nn.init.normal_(parameter, std=1e-3)
        self.kinds, self.healthy = kinds, task.classes.index(task.healthy) if task.healthy else -1
        self.rows = {Table.fold(kind): row for row, kind in enumerate(kinds, 1)}

    def forward(self, encoded: Encoded) -> Tensor:
        scores, _ = self._scores(encoded)
        shares, mask = scores.values.softmax(1), scores.mask()
        shares = torch.cat([shares, 1 - shares[:, :1]], 1)
        lengths = torch.ones_like(shares[:, :1]).sum(2) if mask is None else mask.sum(1, keepdim=True)
        shares = pad(shares if mask is None else shares.where(mask[:, None], 0), (0, max(TOP_FRAMES)))
        best = shares.topk(max(TOP_FRAMES)).values
        means = [best[..., :count].sum(2) / lengths.clamp(max=count) for count in TOP_FRAMES]
        pooled = (
            torch.cat([*means, shares.sum(2) / lengths], 1) + FLOOR
        ).log() / 2 + 1.5  # about -1.5 to 1.5
        with torch.autocast(pooled.device.type, enabled=False):
            classes: Tensor = GAIN * self.classes(pooled)
        return classes if self.beside is None else classes + self.beside(encoded)

    def frame_loss(self, encoded: Encoded, targets: Targets) -> Tensor:
        """Each item's mean cross-entropy over its frames."""
        scores, hop = self._scores(encoded)
        shares = np.stack([self.shares(events, scores.values.shape[-1], hop) for events in targets.events])
        wanted, marked = (
            torch.from_numpy(each).to(targets.labels.device, non_blocking=True)  # a GPU need not wait
            for each in (shares, np.array([bool(events) for events in targets.events]))
        )
        losses = cross_entropy(scores.values, wanted, reduction="none")
        means = mean_over_time(losses[:, None], scores.lengths)[:, 0]
        return means * (marked | (targets.labels == self.healthy))

    def shares(self, events: Sequence[Event], frames: int, hop: float) -> NDArray[np.float32]:
        """(2 + kinds, frames): how much of each frame belongs to each output."""
        shares, starts = np.zeros((2 + len(self.kinds), frames), np.float32), np.arange(frames)
        for event in events:
            row = self.rows.get(Table.fold(event.label), -1)
            shares[row] += (event.end / hop - starts).clip(0, 1) - (event.start / hop - starts).clip(0, 1)
        shares[-1] = shares[-1].clip(max=1 - shares[:-1].sum(0)).clip(0)  # a wheeze inside a marked breath
        shares /= np.maximum(shares.sum(0), 1)
        shares[0] = np.maximum(1 - shares.sum(0), 0)
        return shares

    def events(self, encoded: Encoded) -> list[list[Event]]:
        """Each item's events."""
        scores, hop = self._scores(encoded)
        return [events_in(item.softmax(0).cpu().numpy()[1:-1], self.kinds, hop) for item in scores.items()]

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
    return [event for event in events if event.end - event.start >= SHORTEST * hop]
