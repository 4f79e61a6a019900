"""The hidden states of a pretrained speech model, as a feature."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from phonia import FeatureShape, Nature, Signal, TorchFeature
from phonia_plugins.pretrained.architectures import (
    RATE,
    Architecture,
    Wav2Vec2Architecture,
    WhisperArchitecture,
)
from phonia_plugins.pretrained.checkpoint import Checkpoint, read_architecture
from phonia_plugins.pretrained.files import is_local
from phonia_plugins.pretrained.options import PretrainedOptions, Wav2Vec2Options, WhisperOptions

if TYPE_CHECKING:
    from torch import nn


class Pretrained(PretrainedOptions, TorchFeature):
    """From a 16 kHz waveform to the frames of some of a model's layers."""

    family: ClassVar[type[Architecture]]

    @property
    def nature(self) -> Nature:
        return "trainable" if self.trainable else "fixed"

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        source.require("waveform")
        if (source.channels, source.rate) != (1, RATE):
            raise ValueError(f"needs one channel at 16 kHz. Give its input `rate: {RATE}`")
        known = None if is_local(self.model) else self.family.well_known.get(self.model)
        width, layers, hop = known or read_architecture(self.family, self.model).outline
        if max(self.layer) > layers:
            raise ValueError(f"'{self.model}' has no layer {max(self.layer)}. Choose from 0 to {layers}")
        return FeatureShape("frames", width * len(self.layer), RATE / hop)

    def build(self, *sources: FeatureShape) -> nn.Module:
        from phonia_plugins.pretrained.hidden_states import HiddenStates

        module = HiddenStates(self._checkpoint(), self.layer)
        return module if self.trainable else module.freeze()

    def extract(self, *sources: Signal, device: str = "cpu") -> Signal:
        from phonia_plugins.pretrained.hidden_states import embed

        (signal,), checkpoint = sources, self._checkpoint()
        frames = embed(checkpoint, self.layer, signal.values, device, device == "cpu" and self._uses_bf16())
        return Signal(frames, RATE / checkpoint.architecture.outline.hop)

    def cache_identity(self) -> object:
        weights = self._checkpoint().identity(max(self.layer))
        return {
            "weights": weights,
            "layer": self.layer,
            "trainable": self.trainable,
            "bf16": self._uses_bf16(),
        }

    def in_fp32(self) -> Self:
        return self.model_copy(update={"precision": "fp32"})

    def stored_in(self, folder: Path) -> Self:
        return self.model_copy(
            update={"model": self._checkpoint().copy_into(folder, max(self.layer)).as_posix()}
        )

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint.open(self.family, self.model)

    def _uses_bf16(self) -> bool:
        import torch

        return self.precision == "auto" and not self.trainable and torch.cpu._is_avx512_bf16_supported()


class Whisper(WhisperOptions, Pretrained):
    """Hidden states of Whisper's encoder (Radford et al. 2022), at 50 frames a second.

    A recording is not padded to 30 s, and a longer one goes in windows. When it is trainable, its layers are
    `stem`, `layer1`, `layer2`, ... and, after the model's last, `norm`.
    """

    name = "whisper"
    family = WhisperArchitecture


class Wav2Vec2(Wav2Vec2Options, Pretrained):
    """Hidden states of wav2vec 2.0 (Baevski et al. 2020), at 50 frames a second.

    A recording over 30 s goes in windows. When it is trainable, its layers are `stem`, `layer1` and so on.
    """

    name = "wav2vec2"
    family = Wav2Vec2Architecture
