"""A fusion that weighs the branches anew for each item."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from phonia import EncodedShape, Fusion

if TYPE_CHECKING:
    from torch import nn


class Gated(Fusion):
    """A weighted mean of the branches that an item has. Each branch's own embedding sets its weight."""

    name = "gated"
    width: int = Field(16, ge=1, description="The width to which each branch is projected.")

    def build(self, branches: Mapping[str, EncodedShape]) -> "nn.Module":
        from phonia_accelerometer.gated_module import GatedMean

        return GatedMean([shape.width for shape in branches.values()], self.width)
