"""The torch modules behind `cnn`."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from phonia import Encoded, FeatureShape, Padded
from phonia_plugins.encoders.pooling import convolve_relu_pool

SLACK = 1 / 32
"""The share of a window that may be cut off. Framing often makes a segment a frame or two too long."""


class Block(nn.Module):
    """Same-padded convolution, ReLU, max pooling and dropout."""

    def __init__(
        self, inputs: int, filters: int, height: int, window: tuple[int, int], dropout: float
    ) -> None:
        super().__init__()
        self.window, self.margins = window, (1, 1, height // 2, height // 2)
        self.conv = nn.Conv2d(inputs, filters, (height, 3))
        self.dropout = nn.Dropout(dropout)

    def forward(self, image: Tensor) -> Tensor:
        image = functional.pad(image, self.margins)
        pooled: Tensor = self.dropout(convolve_relu_pool(image, self.conv, self.window))
        return pooled


class CnnModule(nn.Module):
    """`Padded` frames or waveforms to an `Encoded` without frames."""

    def __init__(
        self, shape: FeatureShape, channels: Sequence[int], frames: int, width: int | None, dropout: float
    ) -> None:
        super().__init__()
        self.frames = frames
        height, pooled_rows = (1, 1) if shape.form == "waveform" else (3, 2)
        inputs, rows, time = 1, shape.channels, frames
        for number, filters in enumerate(channels, 1):
            window = (min(rows, pooled_rows), min(time, 2))
            self.add_module(f"conv{number}", Block(inputs, filters, height, window, dropout))
            inputs, rows, time = filters, rows // window[0], time // window[1]
        if width:
            self.embed = nn.Sequential(nn.Flatten(), nn.Linear(inputs * rows * time, width), nn.ReLU())

    def forward(self, batch: Padded) -> Encoded:
        alike = [batch.values] if batch.lengths is None else [item[None] for item in batch.items()]
        windows = [_windows(items, self.frames) for items in alike]
        image = torch.cat([each.flatten(0, 1) for each in windows])[..., None].permute(0, 3, 1, 2)
        for layer in self.children():
            image = layer(image)
        pooled = image.flatten(1)
        if batch.lengths is None:
            return Encoded(torch.unflatten(pooled, 0, windows[0].shape[:2]).mean(1))
        if len(pooled) > len(windows):
            pooled = torch.stack(
                [own.mean(0) for own in pooled.split_with_sizes([w.shape[1] for w in windows])]
            )
        return Encoded(pooled)


def _windows(items: Tensor, frames: int) -> Tensor:
    """(items, windows, rows, frames): the fewest that cover the items, evenly spread from start to end."""
    excess, lacking = max(items.shape[-1] - frames, 0), max(frames - items.shape[-1], 0)
    steps = (excess + frames - 1) // frames * min(excess // (int(SLACK * frames) + 1), 1)
    if not torch.compiler.is_exporting() and not steps:
        return (functional.pad(items, (0, lacking)) if lacking else items)[:, None, :, :frames]
    starts = excess * torch.arange(steps + 1, device=items.device) // max(steps, 1)
    places = starts[:, None] + torch.arange(frames, device=items.device)
    return functional.pad(items, (0, lacking))[..., places].transpose(1, 2)
