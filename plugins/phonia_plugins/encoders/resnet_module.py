"""The torch module behind `resnet`. Its parts have the names that timm and torchvision give them."""

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from phonia import Encoded, FeatureShape, InputError, Padded
from phonia_plugins.augmenters import levels
from phonia_plugins.encoders.layouts import LENGTH_STEP
from phonia_plugins.encoders.masked import MaskedBatchNorm, max_over_time, within
from phonia_plugins.encoders.recurrent_module import Layer
from phonia_plugins.pretrained.files import find

WIDTH, STRIDE, DROPOUT = 256, 16, 0.1
DB_SCALE = 10
"""Brings a spectrum to about the spread of ImageNet's pixels."""


def _signal(image: Tensor, lengths: Tensor | None) -> Tensor | None:
    return None if lengths is None else within(lengths, image.shape[-1])


def _activated(image: Tensor, signal: Tensor | None) -> Tensor:
    """ReLU, and zeros past each item's end, as the next convolution would pad it alone."""
    return (image if signal is None else image * signal[:, None, None]).relu_()


def _shortened(lengths: Tensor | None, stride: int) -> Tensor | None:
    return None if lengths is None else (lengths + stride - 1) // stride


class Stem(nn.Module):
    """Shrinks an image four times."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(1, 64, 7, 2, 3, bias=False), MaskedBatchNorm(64)

    def forward(self, image: Tensor, lengths: Tensor | None) -> Tensor:
        image = self.conv1(image).contiguous(memory_format=torch.channels_last)
        signal = _signal(image, _shortened(lengths, 2))
        image = functional.max_pool2d(_activated(self.bn1(image, signal), signal), 3, 2, 1)
        signal = _signal(image, _shortened(lengths, 4))
        return image if signal is None else image * signal[:, None, None]


class Block(nn.Module):
    """Two convolutions beside a shortcut. One that doubles the channels halves the image."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.stride = outputs // inputs
        self.conv1, self.bn1 = (
            nn.Conv2d(inputs, outputs, 3, self.stride, 1, bias=False),
            MaskedBatchNorm(outputs),
        )
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), MaskedBatchNorm(outputs)
        shortcut = [nn.Conv2d(inputs, outputs, 1, 2, bias=False), MaskedBatchNorm(outputs)]
        self.downsample = nn.ModuleList(shortcut if self.stride > 1 else [])

    def forward(self, image: Tensor, lengths: Tensor | None) -> Tensor:
        """`lengths` are the result's."""
        inner = self.conv1(image)
        signal = _signal(inner, lengths)
        inner = self.bn2(self.conv2(_activated(self.bn1(inner, signal), signal)), signal)
        if self.downsample:
            image = self.downsample[1](self.downsample[0](image), signal)
        return _activated(inner + image, signal)


class ResNetModule(nn.Module):
    """`Padded` frames in dB to their `Encoded`."""

    def __init__(self, shape: FeatureShape, blocks: int) -> None:
        super().__init__()
        self.stem = Stem()
        self.layer1, self.layer2, self.layer3 = (
            nn.ModuleList(Block(outputs if number else inputs, outputs) for number in range(blocks))
            for inputs, outputs in ((64, 64), (64, 128), (128, WIDTH))
        )
        self.project = nn.Linear(WIDTH * -(-shape.channels // STRIDE), WIDTH)
        self.recurrent = Layer("lstm", WIDTH, WIDTH // 2, bidirectional=True)
        self.attention = nn.Linear(WIDTH, 1)
        self.hop = None if shape.rate is None else STRIDE / shape.rate
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def start_from(self, model: str) -> None:
        """Take an ImageNet model's weights, with its three colours as one."""
        path = find(model, "model.safetensors", ["timm/resnet18.a1_in1k"])
        try:
            saved = load_file(path or "")
            saved["conv1.weight"] = saved["conv1.weight"].sum(1, keepdim=True)
            wanted = [name for name in self.state_dict() if name.startswith(("stem.", "layer"))]
            self.load_state_dict({name: saved[name.removeprefix("stem.")] for name in wanted}, strict=False)
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise InputError(
                f"'{model}' has no model.safetensors with the weights of a ResNet-18."
            ) from error

    def forward(self, batch: Padded) -> Encoded:
        image = self.stem(self._centred(batch)[:, None], batch.lengths)
        lengths = _shortened(batch.lengths, 4)
        for block in (*self.layer1, *self.layer2, *self.layer3):
            lengths = _shortened(lengths, block.stride)
            image = block(image, lengths)
        values = self.project(image.permute(0, 3, 2, 1).flatten(2)).relu()
        values = functional.dropout(values, DROPOUT, self.training)
        values = functional.dropout(values + self.recurrent(values, lengths), DROPOUT, self.training)
        frames, merits = values.mT, self.attention(values)
        if lengths is not None:
            merits = merits.where(within(lengths, frames.shape[-1])[..., None], -torch.inf)
        pooled = torch.cat([(merits.softmax(1) * values).sum(1), max_over_time(frames, lengths)], 1)
        return Encoded(pooled, Padded(frames, lengths), self.hop)

    def _centred(self, batch: Padded) -> Tensor:
        values, mask = (batch.values - levels.mean(batch)) / DB_SCALE, batch.mask()
        if mask is None:
            return values
        return functional.pad(values.where(mask[:, None], 0), (0, -mask.shape[-1] % LENGTH_STEP))
