"""A spec's branches, fusion and head as one module."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor, nn

from phonia.batches.items import Batch
from phonia.components.features import Augmenter
from phonia.components.networks import Head
from phonia.components.tasks import Labels, Task
from phonia.components.tensors import Encoded, EncodedShape, Padded
from phonia.errors import InputError, suggest
from phonia.network.branch import BranchNetwork
from phonia.spec.branches import Chain
from phonia.spec.schema import Spec


class Network(nn.Module):
    """From a `Batch` to the `Encoded` that `head` reads. It has no head until `use_head` gives it one."""

    head: nn.Module

    def __init__(self, spec: Spec, chains: Mapping[str, Chain]) -> None:
        super().__init__()
        self.chains = chains
        self.shapes = {name: chain.shape for name, chain in chains.items()}
        self.by_name: dict[str, BranchNetwork] = {}
        self.sharing = spec.sharing()
        for names in self.sharing:
            self.by_name |= dict.fromkeys(names, BranchNetwork(spec.branches[names[0]], chains[names[0]]))
        # A list, since a ModuleDict refuses names such as `type` and `train`.
        self.branches = nn.ModuleList(self.by_name[names[0]] for names in self.sharing).eval()
        with torch.no_grad():
            self.examples = {name: self.by_name[name](self.by_name[name].example()) for name in chains}
            self.fusion = spec.fusion.build({n: EncodedShape.of(e) for n, e in self.examples.items()}).eval()
            fused = self.fusion(self.examples, torch.ones(1, len(self.examples), dtype=torch.bool))
        self.shape = replace(EncodedShape.of(fused), features=self.shapes)

    def use_head(self, head: Head, task: Task, labels: Labels | None = None) -> None:
        """Put a new head in place of any other, prepared for the labels that it will be trained on."""
        try:
            self.head = head.build(self.shape, task)
            self.find_events = partial(head.find_events, self.head)
            if labels is not None:
                head.prepare(self.head, labels)
        except ValueError as error:
            raise InputError(f"head: {head.name}: {error}.") from None

    def use_augmenters(self, augmenters: Sequence[Augmenter] | None) -> None:
        """Give each branch those that it can take, or else its own."""
        for branch in self.by_name.values():
            branch.augmenters = (
                branch.own_augmenters if augmenters is None else tuple(filter(branch.takes, augmenters))
            )
        for augmenter in augmenters or ():
            if not any(augmenter in branch.augmenters for branch in self.by_name.values()):
                raise InputError(
                    f"training.stages: no branch can take {augmenter.name}. One that acts on waveforms needs"
                    " a branch whose own `augment` does too, or whose encoder reads them."
                )

    def forward(self, batch: Batch, generator: torch.Generator | None = None) -> Encoded:
        return self.fuse(batch, self.encode(batch, generator))

    def encode(self, batch: Batch, generator: torch.Generator | None = None) -> dict[str, Encoded]:
        """By branch. Only the items that have a branch go through it."""
        encoded: dict[str, Encoded] = {}
        for names in self.sharing:
            if given := {name: batch.inputs[name] for name in names if name in batch.inputs}:
                encoded |= self.by_name[names[0]].together(given, generator)
        return encoded

    def fuse(self, batch: Batch, branches: Mapping[str, Encoded]) -> Encoded:
        """Join what the encoders made of a batch. A branch that is not given is absent."""
        encoded = dict(branches)
        like = next(iter(encoded.values())).pooled if encoded else torch.zeros(0, device=batch.device)
        present = like.new_ones((batch.size, len(self.chains)), dtype=torch.bool)
        for column, name in enumerate(self.chains):
            if name not in encoded:
                present[:, column] = False
                encoded[name] = _spread(self.examples[name], None, batch.size, like)
            elif (rows := batch.rows.get(name)) is not None:
                present[:, column] = present.new_zeros(batch.size).index_fill(0, rows, True)
                encoded[name] = _spread(encoded[name], rows, batch.size, encoded[name].pooled)
        fused: Encoded = self.fusion({name: encoded[name] for name in self.chains}, present)
        return replace(fused, features=_CleanFeatures(self, batch))

    def layers(self) -> dict[str, nn.Module]:
        """The parts that a stage can name."""
        named: dict[str, nn.Module] = {"head": self.head, "fusion": self.fusion}
        for name, branch in self.by_name.items():
            named |= {name: branch} | {f"{name}.{layer}": part for layer, part in branch.layers().items()}
        return named

    def learning(self, names: Sequence[str]) -> list[nn.Module]:
        """The named layers, or all."""
        layers = self.layers()
        for name in names:
            if name not in layers:
                raise InputError(f"training: there is no layer '{name}' to train. {suggest(name, layers)}")
        if names and not any(p.requires_grad for name in names for p in layers[name].parameters()):
            raise InputError(f"training: {' and '.join(names)} has no weights to train.")
        return [layers[name] for name in names] or [self]


class _CleanFeatures(Mapping[str, Padded]):
    """Each branch's features without augmentation, computed only for a head that asks."""

    def __init__(self, network: Network, batch: Batch) -> None:
        self._network, self._inputs = network, batch.inputs

    def __getitem__(self, name: str) -> Padded:
        return self._network.by_name[name].extract(self._inputs[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._inputs)

    def __len__(self) -> int:
        return len(self._inputs)


def _spread(encoded: Encoded, rows: Tensor | None, size: int, like: Tensor) -> Encoded:
    """Put each item in its row of a batch, with zeros in the others."""

    def spread(values: Tensor, dtype: torch.dtype) -> Tensor:
        zeros = like.new_zeros((size, *values.shape[1:]), dtype=dtype)
        return zeros if rows is None else zeros.index_copy(0, rows, values.to(dtype))

    frames = encoded.frames
    if frames is not None:
        lengths = None if frames.lengths is None else spread(frames.lengths, torch.int64).clamp(min=1)
        frames = Padded(spread(frames.values, like.dtype), lengths)
    extras = {name: spread(values, values.dtype) for name, values in encoded.extras.items()}
    return Encoded(spread(encoded.pooled, like.dtype), frames, encoded.hop, extras)
