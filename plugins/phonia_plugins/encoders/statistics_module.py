"""The torch module behind the encoder `statistics`."""

import torch
from torch import nn

from phonia import Encoded, Padded
from phonia_plugins.encoders.masked import mean_over_time

_LEAST_VARIANCE = 1e-12  # the root has no finite gradient at 0


class StatisticsModule(nn.Module):
    """From frames to their means and deviations, with the frames behind them."""

    def __init__(self, hop: float | None) -> None:
        super().__init__()
        self.hop = hop

    def forward(self, batch: Padded) -> Encoded:
        values = batch.values.float()
        mean = mean_over_time(values, batch.lengths)
        variance = mean_over_time((values - mean[..., None]).square(), batch.lengths)
        return Encoded(torch.cat([mean, variance.clamp(min=_LEAST_VARIANCE).sqrt()], 1), batch, self.hop)
