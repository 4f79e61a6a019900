"""The torch module behind the encoder `statistics`."""

import torch
from torch import Tensor, nn

from phonia import Encoded, Padded

_LEAST_VARIANCE = 1e-12  # the root has no finite gradient at 0


class StatisticsModule(nn.Module):
    """From frames to their means and deviations, with the frames behind them."""

    def __init__(self, hop: float | None) -> None:
        super().__init__()
        self.hop = hop

    def forward(self, batch: Padded) -> Encoded:
        values, mask = batch.values.float(), batch.mask()
        mean = _mean(values, mask)
        variance = _mean((values - mean[..., None]).square(), mask)
        return Encoded(torch.cat([mean, variance.clamp(min=_LEAST_VARIANCE).sqrt()], 1), batch, self.hop)


def _mean(values: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return values.mean(2)
    return values.where(mask[:, None], 0).sum(2) / mask.sum(1, keepdim=True)
