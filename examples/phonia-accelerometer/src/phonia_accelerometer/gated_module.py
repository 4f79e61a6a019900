"""The torch module behind `gated`. It has a file of its own, so that only building it imports torch."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from phonia import Encoded


class GatedMean(nn.Module):
    def __init__(self, widths: Sequence[int], width: int) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(each, width) for each in widths)
        self.gate = nn.Linear(width, 1)

    def forward(self, encoded: Mapping[str, Encoded], present: Tensor) -> Encoded:
        pairs = zip(self.projections, encoded.values(), strict=True)
        values = torch.stack([project(branch.pooled).tanh() for project, branch in pairs], dim=1)
        weights = self.gate(values)[..., 0].masked_fill(~present, -torch.inf).softmax(dim=1)
        extras = {f"gate_{name}": weights[:, column] for column, name in enumerate(encoded)}
        return Encoded((weights[..., None] * values).sum(dim=1), extras=extras)
