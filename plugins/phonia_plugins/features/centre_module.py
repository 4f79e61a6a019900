"""The torch module behind `centre`."""

from torch import nn

from phonia import Padded
from phonia_plugins.encoders.masked import mean_over_time


class Centred(nn.Module):
    """The padding has no part in the means."""

    def forward(self, batch: Padded) -> Padded:
        return Padded(batch.values - mean_over_time(batch.values, batch.lengths)[..., None], batch.lengths)
