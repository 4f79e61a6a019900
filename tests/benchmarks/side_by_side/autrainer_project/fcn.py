"""What an autrainer user writes to train the network of `sprsound-fcn`, and a clock."""

import time

import torch
from autrainer.core.callbacks import CallbackMixin
from autrainer.models import AbstractModel
from torch import nn


class Fcn(AbstractModel):
    """`optimised` computes the same with two of phonia's tricks: pooling before ReLU, and channels-last."""

    def __init__(self, output_dim, optimised, transfer=None):
        super().__init__(output_dim, transfer)
        self.optimised = optimised
        layers = []
        for inputs, filters in [(1, 64), (64, 64), (64, 32)]:
            middle = [nn.MaxPool2d(2), nn.ReLU()] if optimised else [nn.ReLU(), nn.MaxPool2d(2)]
            layers += [nn.Conv2d(inputs, filters, 3), *middle, nn.BatchNorm2d(filters)]
        self.encoder = nn.Sequential(*layers, nn.Conv2d(32, 32, 1), nn.AdaptiveMaxPool2d(1), nn.Flatten())
        self.head = nn.Sequential(nn.Linear(32, 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, output_dim))
        if optimised:
            self.encoder.to(memory_format=torch.channels_last)

    def embeddings(self, features):
        return self.encoder(features)

    def forward(self, features):
        return self.head(self.embeddings(features))


class EpochClock(CallbackMixin):
    """Prints the time of each epoch's steps, which autrainer saves only as a mean."""

    def cb_on_iteration_begin(self, trainer, iteration):
        self.started = time.perf_counter()

    def cb_on_dev_begin(self, trainer, iteration):
        print(f"epoch: {len(trainer.data.df_train)} recordings in {time.perf_counter() - self.started} s")
