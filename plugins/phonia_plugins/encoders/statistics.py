"""The encoder that only pools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from phonia import Encoder, FeatureShape

if TYPE_CHECKING:
    from torch import nn


class StatisticsEncoder(Encoder):
    """Each row's mean over time, and then each row's standard deviation. It has no weights.

    Unlike the feature `statistics`, it runs on each batch, so it can follow segments, augmenters and
    trainable features. Its result is not standardised.
    """

    name = "statistics"

    def check(self, shape: FeatureShape) -> None:
        shape.require("frames")

    def build(self, shape: FeatureShape) -> nn.Module:
        from phonia_plugins.encoders.statistics_module import StatisticsModule

        return StatisticsModule(None if shape.rate is None else 1 / shape.rate)
