"""The torch modules behind `recurrent`."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn

from phonia import Encoded, FeatureShape, Padded
from phonia_plugins.encoders.masked import mean_over_time

CELLS = {"gru": nn.GRU, "lstm": nn.LSTM}


class Layer(nn.Module):
    """One layer on (items, time, channels).

    Each item is reversed within its own length, so that padding comes last in both directions. torch's packed
    sequences would do the same, but they miss oneDNN's kernel.
    """

    def __init__(self, cell: str, inputs: int, hidden: int, bidirectional: bool) -> None:
        super().__init__()
        self.forwards = CELLS[cell](inputs, hidden, batch_first=True)
        self.backwards = CELLS[cell](inputs, hidden, batch_first=True) if bidirectional else None

    def forward(self, values: Tensor, lengths: Tensor | None) -> Tensor:
        onward: Tensor = self.forwards(values)[0]
        if self.backwards is None:
            return onward
        return torch.cat([onward, _reversed(self.backwards(_reversed(values, lengths))[0], lengths)], -1)


class RecurrentModule(nn.Module):
    """`Padded` frames to their `Encoded`."""

    def __init__(self, shape: FeatureShape, cell: str, hidden: int, layers: int, bidirectional: bool) -> None:
        super().__init__()
        inputs = shape.channels
        for number in range(1, layers + 1):
            self.add_module(f"layer{number}", Layer(cell, inputs, hidden, bidirectional))
            inputs = hidden * (2 if bidirectional else 1)
        self.is_lstm = cell == "lstm"
        self.hop = None if shape.rate is None else 1 / shape.rate

    def forward(self, batch: Padded) -> Encoded:
        mask, lengths = batch.mask(), batch.lengths
        values = batch.values.mT if mask is None else batch.values.mT.where(mask[..., None], 0)
        # Only oneDNN's LSTM gains from bf16. A GRU on a CPU is slower in it.
        gains = self.is_lstm and values.is_cpu
        with nullcontext() if gains else torch.autocast(values.device.type, enabled=False):
            for layer in self.children():
                values = layer(values, lengths)
        return Encoded(mean_over_time(values.mT, lengths), Padded(values.mT, lengths), self.hop)


def _reversed(values: Tensor, lengths: Tensor | None) -> Tensor:
    if lengths is None:
        return values.flip(1)
    time = values.shape[1]
    steps = (lengths[:, None] - 1 - torch.arange(time, device=values.device)) % time
    return values.gather(1, steps[..., None].expand_as(values))
