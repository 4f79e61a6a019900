"""How a batch is laid out for unpadded convolutions."""

from dataclasses import dataclass

import torch
from torch import Tensor

from phonia import Padded

LENGTH_STEP = 32
"""Padded batches grow to a multiple of this, since oneDNN and cuDNN prepare kernels for each new shape."""
PACKED_SHARE = 0.9
"""A batch is packed if that leaves less than this share of its frames."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A batch in lanes: either a lane for each item, or several items end to end in each."""

    values: Tensor
    """(lanes, channels, time)"""
    remaining: Tensor | None = None
    """(lanes, time): the frames from each one to its item's end, so positive only where there is signal."""
    places: Tensor | None = None
    """(items, 2): each item's lane and first frame, if they share lanes."""

    def by_item(self, frames: Tensor, stride: int, count: int) -> Tensor:
        """A network's output for the lanes, as (items, channels, count)."""
        if self.places is None:
            return frames[..., :count]
        (lanes, starts), time = self.places.T[..., None], frames.shape[-1]
        steps = lanes * time + (starts // stride + torch.arange(count)).clamp(max=time - 1)
        return frames.mT.flatten(0, 1).index_select(0, steps.flatten()).view(*steps.shape, -1).mT


def in_lanes(batch: Padded, least: int) -> Layout:
    """A lane for each item, which is `filled` to `least` frames."""
    batch = filled(batch, least)
    if batch.lengths is None:
        return Layout(batch.values)
    steps = torch.arange(batch.values.shape[-1], device=batch.values.device)
    return Layout(batch.values, batch.lengths[:, None] - steps)


def packed(batch: Padded, least: int, stride: int) -> Layout:
    """Fewer lanes, if that saves work. Items begin at multiples of `stride`, so each is pooled as if alone.

    On a GPU the items keep their lanes, since reading their lengths would stall it.
    """
    if batch.lengths is None or not batch.values.is_cpu:
        return in_lanes(batch, least)
    lengths = batch.lengths.clamp(min=least)
    places, ends = _arranged((lengths + -lengths % stride).tolist())
    time = max(ends) + -max(ends) % max(
        LENGTH_STEP, 2 ** max(ends).bit_length() // 32
    )  # 16 shapes a doubling
    if len(ends) * time >= PACKED_SHARE * len(lengths) * batch.values.shape[-1]:
        return in_lanes(batch, least)
    values = batch.values.new_zeros(len(ends), batch.values.shape[1], time)
    remaining = lengths.new_zeros(len(ends), time)
    for item, length, (lane, start) in zip(batch.items(), lengths.tolist(), places, strict=True):
        values[lane, :, start : start + length] = filled(Padded(item[None]), least).values[0]
        remaining[lane, start : start + length] = torch.arange(length, 0, -1)
    return Layout(values, remaining, torch.tensor(places))


def _arranged(lengths: list[int]) -> tuple[list[tuple[int, int]], list[int]]:
    """Each item's lane and start, and each lane's end. The longest item left joins the emptiest lane."""
    # Lanes of about twice the longest item fill evenly, and their rows still fit the cache.
    ends = [0] * max(sum(lengths) // (2 * max(lengths)), 1)
    places = [(0, 0)] * len(lengths)
    for item in sorted(range(len(lengths)), key=lambda item: -lengths[item]):
        lane = ends.index(min(ends))
        places[item] = (lane, ends[lane])
        ends[lane] += lengths[item]
    return places, ends


def filled(batch: Padded, least: int) -> Padded:
    """The batch with each item repeated up to `least` frames, if it has fewer."""
    values, lengths = batch.values, batch.lengths
    time = max(values.shape[-1], least)
    if lengths is not None:
        values = _repeat(values, lengths[:, None, None], time + -time % LENGTH_STEP)
        return Padded(values, lengths.clamp(min=least))
    if not torch.compiler.is_exporting() and values.shape[-1] == time:
        return batch
    return Padded(_repeat(values, values.shape[-1], time))


def _repeat(values: Tensor, lengths: Tensor | int, time: int) -> Tensor:
    """Repeat each item up to `time` frames. That also replaces its padding, whose values might overflow."""
    steps = torch.arange(time, device=values.device) % lengths
    return values.gather(2, steps.expand(*values.shape[:2], time))
