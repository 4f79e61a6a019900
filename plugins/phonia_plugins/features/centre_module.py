"""The torch module behind `centre`."""

from torch import nn

from phonia import Padded


class Centred(nn.Module):
    """The padding has no part in the means."""

    def forward(self, batch: Padded) -> Padded:
        values, mask = batch.values, batch.mask()
        if mask is None:
            return Padded(values - values.mean(2, keepdim=True))
        sums = values.where(mask[:, None], 0).sum(2, keepdim=True)
        return Padded(values - sums / mask.sum(1)[:, None, None], batch.lengths)
