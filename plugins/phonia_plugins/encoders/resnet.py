"""An ImageNet ResNet that reads a spectrum as a picture."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import Field

from phonia import Encoder, FeatureShape

if TYPE_CHECKING:
    from torch import nn


class ResNet(Encoder):
    """The first three stages of ResNet-18 (He et al. 2016), an LSTM, and attention and max pooling.

    It reads a spectrum in dB, and takes away each item's mean, so the level does not matter. It gives a frame
    for every 16 that it reads. Its layers are `stem`, `layer1` to `layer3`, `project`, `recurrent` and
    `attention`.
    """

    name = "resnet"
    file_options = ("weights",)

    weights: str = Field(
        "timm/resnet18.a1_in1k",
        min_length=1,
        description="A ResNet-18 on the Hugging Face hub, or a folder with its model.safetensors; or `none`.",
    )
    blocks: int = Field(2, ge=1, le=2, description="How many of each stage's two blocks to use.")

    def check(self, shape: FeatureShape) -> None:
        shape.require("frames")

    def build(self, shape: FeatureShape) -> nn.Module:
        from phonia_plugins.encoders.resnet_module import ResNetModule

        module = ResNetModule(shape, self.blocks)
        if self.weights != "none":
            module.start_from(self.weights)
        return module

    def stored_in(self, folder: Path) -> Self:
        return self.model_copy(update={"weights": "none"})  # the model's own take their place
