"""Small components of each kind and nature, written as a third party would."""

import numpy as np
import torch
from torch import nn

from phonia import (
    Augmenter,
    Encoded,
    Encoder,
    FeatureExtractor,
    Head,
    Padded,
    Signal,
    TorchFeature,
)


class Centre(FeatureExtractor):
    """Takes the training cases' mean away."""

    name = "less-mean"
    replaces_sources = True

    @property
    def nature(self):
        return "fitted"

    def output_shape(self, source):
        return source

    def fit(self, examples):
        return {"mean": float(np.mean([signal.values.mean() for (signal,) in examples]))}

    def extract(self, signal):
        return Signal(signal.values - self.state["mean"], signal.rate)


class _Averaging(nn.Module):
    def forward(self, batch):
        return Encoded(torch.stack([item.mean(-1) for item in batch.items()]) / 20)


class Mean(Encoder):
    """Each row's mean over time."""

    name = "mean"

    def build(self, shape):
        return _Averaging()


class _Scaling(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.gains = nn.Parameter(torch.ones(channels, 1))

    def forward(self, batch):
        return Padded(batch.values * self.gains, batch.lengths)


class Gains(TorchFeature):
    """A gain for each row, which is learnt."""

    name = "gains"
    reads = "frames"
    replaces_sources = True

    @property
    def nature(self):
        return "trainable"

    def output_shape(self, source):
        return source

    def build(self, source):
        return _Scaling(source.channels)


class Hiss(Augmenter):
    """Adds white noise to a waveform."""

    name = "hiss"
    acts_on = "waveform"

    def apply(self, batch, shape, generator):
        return Padded(
            batch.values + 0.01 * torch.randn(batch.values.shape, generator=generator), batch.lengths
        )


class _Distances(nn.Module):
    def __init__(self, classes, width):
        super().__init__()
        self.register_buffer("centres", torch.zeros(classes, width))

    def forward(self, encoded):
        return -(encoded.pooled[:, None] - self.centres).square().sum(2)


class NearestMean(Head):
    """The class whose mean embedding is nearest."""

    name = "nearest-mean"

    @property
    def nature(self):
        return "fitted"

    def build(self, shape, task):
        return _Distances(len(task.classes), shape.width)

    def fit(self, module, training):
        def centres(rows):
            return np.stack([training.values[rows & (training.labels == c)].mean(0) for c in (0, 1)])

        module.centres[:2] = torch.from_numpy(centres(True))
        left_out = np.stack([centres(training.folds != fold) for fold in training.folds])
        scores = np.full((len(left_out), len(module.centres)), -1e3)
        scores[:, :2] = -np.square(training.values[:, None] - left_out).sum(2)
        return scores
