"""The part of a branch that runs on every batch: augmenters, trainable features and the encoder."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import torch
from torch import nn

from phonia.components.features import Augmenter, TorchFeature
from phonia.components.signals import FeatureShape
from phonia.components.tensors import Encoded, Padded
from phonia.spec.branches import Branch, Chain, Phase

_EXAMPLE_FRAMES, _EXAMPLE_SAMPLES = 64, 16_000


class BranchNetwork(nn.Module):
    """From the signals that were computed beforehand to an `Encoded`."""

    def __init__(self, branch: Branch, chain: Chain) -> None:
        super().__init__()
        self.chain = chain
        self.augmenters = self.own_augmenters = branch.augment
        self.given, self.live = chain.kept_after(Phase.PER_FOLD), chain.during(Phase.PER_BATCH)
        self.features = nn.ModuleList(
            node.step.build(*(source.shape for source in node.sources))
            for node in self.live
            if isinstance(node.step, TorchFeature)
        )
        self.encoder = branch.encoder.build(chain.shape)

    def forward(self, inputs: Mapping[str, Padded], generator: torch.Generator | None = None) -> Encoded:
        """Augmenters act only when there is a generator."""
        encoded: Encoded = self.encoder(self.extract(inputs, generator))
        return encoded

    def together(
        self, inputs: Mapping[str, Mapping[str, Padded]], generator: torch.Generator | None
    ) -> dict[str, Encoded]:
        """Several branches' items as one batch, so that they are normalised as they will be in prediction."""
        if len(inputs) == 1:
            return {name: self(steps, generator) for name, steps in inputs.items()}
        joined = {n.name: [x for steps in inputs.values() for x in steps[n.name].items()] for n in self.given}
        encoded = self({name: Padded.of(items) for name, items in joined.items()}, generator)
        ends = list(accumulate(len(steps[self.given[0].name].values) for steps in inputs.values()))
        return {
            n: _rows(encoded, slice(a, b)) for n, (a, b) in zip(inputs, pairwise([0, *ends]), strict=True)
        }

    def extract(self, inputs: Mapping[str, Padded], generator: torch.Generator | None = None) -> Padded:
        """What the encoder reads. Always in fp32: a log-mel in bf16 turns to NaN."""
        signals = dict(inputs)
        with torch.autocast(next(iter(inputs.values())).values.device.type, enabled=False):
            for node in self.given:
                if not node.sources and node.shape.form == "waveform":
                    signals[node.name] = self._perturbed(
                        signals[node.name], node.shape, "waveform", generator
                    )
            for node, module in zip(self.live, self.features, strict=True):
                signals[node.name] = module(*(signals[source.name] for source in node.sources))
            joined = stacked([signals[node.name] for node in self.chain.outputs])
            return self._perturbed(joined, self.chain.shape, "features", generator)

    def takes(self, augmenter: Augmenter) -> bool:
        """Whether it has something on every batch that the augmenter can perturb."""
        waveforms = [node.shape for node in self.given if not node.sources and node.shape.form == "waveform"]
        shapes = waveforms if augmenter.acts_on == "waveform" else [self.chain.shape]
        try:
            for shape in shapes:
                augmenter.check(shape)
        except ValueError:
            return False
        return bool(shapes)

    def example(self) -> dict[str, Padded]:
        """Inputs of the right shapes, by which to measure the output."""
        times = {"vector": (), "frames": (_EXAMPLE_FRAMES,), "waveform": (_EXAMPLE_SAMPLES,)}
        return {n.name: Padded(torch.zeros(1, n.shape.channels, *times[n.shape.form])) for n in self.given}

    def layers(self) -> dict[str, nn.Module]:
        """The parts that a stage can name."""
        features = {node.name: module for node, module in zip(self.live, self.features, strict=True)}
        features |= {
            f"{name}.{n}": part for name, module in features.items() for n, part in module.named_children()
        }
        return features | dict(self.encoder.named_children())

    def _perturbed(
        self, batch: Padded, shape: FeatureShape, acts_on: str, generator: torch.Generator | None
    ) -> Padded:
        for augmenter in self.augmenters:
            if generator is not None and augmenter.acts_on == acts_on:
                batch = augmenter.apply(batch, shape, generator)
        return batch


def _rows(encoded: Encoded, rows: slice) -> Encoded:
    frames = encoded.frames
    if frames is not None:
        frames = Padded(frames.values[rows], None if frames.lengths is None else frames.lengths[rows])
    return Encoded(encoded.pooled[rows], frames, encoded.hop, {n: v[rows] for n, v in encoded.extras.items()})


def stacked(parts: Sequence[Padded]) -> Padded:
    """Join along the channels. Features framed in different ways can differ by a frame at the end."""
    if len(parts) == 1:
        return parts[0]
    if parts[0].values.ndim == 2:
        return Padded(torch.cat([part.values for part in parts], 1))
    time = min(part.values.shape[-1] for part in parts)
    lengths = [part.lengths for part in parts if part.lengths is not None]
    shortest = torch.stack(lengths).amin(0).clamp(max=time) if lengths else None
    return Padded(torch.cat([part.values[..., :time] for part in parts], 1), shortest)
