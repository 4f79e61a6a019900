"""The torch module behind `concat`."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from phonia import Encoded


class SideBySide(nn.Module):
    """Joins the pooled vectors. If only one branch has frames, it keeps them."""

    def forward(self, encoded: Mapping[str, Encoded], present: Tensor) -> Encoded:
        branches = list(encoded.values())
        if len(branches) == 1:
            return branches[0]
        pooled = torch.cat([branch.pooled for branch in branches], 1)
        framed = [branch for branch in branches if branch.frames is not None]
        return Encoded(pooled, framed[0].frames, framed[0].hop) if len(framed) == 1 else Encoded(pooled)
