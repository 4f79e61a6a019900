"""Run a trained network, in fp32, so that an item's result does not depend on its batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonia.batches.items import Items
from phonia.batches.order import Indices, in_order, suitable_size
from phonia.components.cases import Event
from phonia.components.tensors import Encoded
from phonia.memory import keep_freed_memory
from phonia.network.assembly import Network
from phonia.network.device import full_precision

Extras = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Inferred:
    """A row an item."""

    embeddings: NDArray[np.float32]
    scores: NDArray[np.float64]
    """Empty unless the head was asked."""
    extras: Extras
    events: Sequence[Sequence[Event]]
    """What the head found, in seconds from the start of the item's example."""
    branches: Extras = field(default_factory=dict)
    """Each encoder's vector, and NaN for an item without the branch. Empty unless the head was asked."""

    def only(self, kept: NDArray[np.bool_]) -> "Inferred":
        """Some of the items."""
        extras, branches = ({n: v[kept] for n, v in each.items()} for each in (self.extras, self.branches))
        events = list(compress(self.events, kept))
        return Inferred(self.embeddings[kept], self.scores[kept], extras, events, branches)


def infer(network: Network, items: Items, *, with_head: bool = True) -> Inferred:
    """All that the network makes of the items."""
    keep_freed_memory()
    network.eval()
    device = items.device.type
    batches = in_order(items.sizes, suitable_size(items.sizes, device), device)
    embeddings, scores, extras = [], [], []
    events: list[list[Event]] = [[] for _ in range(len(items))]
    having: dict[str, list[int]] = {name: [] for name in network.examples if with_head}
    vectors: dict[str, list[Tensor]] = {name: [] for name in having}
    with full_precision():
        for indices in batches:
            batch = items.batch(indices)
            by_branch = network.encode(batch)
            encoded = network.fuse(batch, by_branch)
            for name in having.keys() & by_branch.keys():
                having[name] += [index for index in indices if name in items.branches(index)]
                vectors[name].append(by_branch[name].pooled)
            embeddings.append(encoded.pooled)
            scores.append(network.head(encoded) if with_head else encoded.pooled[:, :0])
            extras.append(recorded_extras(encoded))
            found = network.find_events(encoded) if with_head else []
            for index, own in zip(indices, found, strict=with_head):
                events[index] = items.placed(index, own)
    branches = {}
    for name, rows in having.items():  # after the loop, since a copy to the CPU waits for the GPU
        branches[name] = np.full((len(items), network.examples[name].pooled.shape[1]), np.nan, np.float32)
        if rows:
            branches[name][rows] = torch.cat(vectors[name]).float().cpu().numpy()
    return Inferred(
        _in_place(embeddings, batches),
        _in_place(scores, batches).astype(np.float64),
        gathered(extras, batches),
        events,
        branches,
    )


def recorded_extras(encoded: Encoded) -> dict[str, Tensor]:
    """The extras that a run records: those of one number an item."""
    return {name: values for name, values in encoded.extras.items() if values.ndim == 1}


def gathered(extras: Sequence[Mapping[str, Tensor]], batches: Sequence[Indices]) -> Extras:
    """The batches' extras, in the items' order."""
    return {name: _in_place([each[name] for each in extras], batches) for name in extras[0]}


def _in_place(parts: Sequence[Tensor], batches: Sequence[Indices]) -> NDArray[Any]:
    return np.asarray(torch.cat(list(parts)).float().cpu().numpy()[np.argsort(np.concatenate(batches))])
