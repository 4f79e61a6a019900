"""One stage of training: until the held-out loss stops falling, or for one cycle of the learning rate."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from phonia.batches.items import Batch, Items
from phonia.batches.order import Indices, in_order, oversampled, shuffled, suitable_size
from phonia.components.cases import Event
from phonia.components.tasks import Labels, Task
from phonia.components.tensors import Encoded, Targets
from phonia.errors import InputError
from phonia.memory import keep_freed_memory
from phonia.network.assembly import Network
from phonia.network.device import uses_bf16
from phonia.network.inference import Extras, gathered, recorded_extras
from phonia.spec.schema import Spec
from phonia.spec.training import Schedule

_OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.AdamW, fused=True),
    "sgd": partial(torch.optim.SGD, momentum=0.9),
}
WARM_UP = 0.15
"""The share of one cycle in which the rate rises."""


@dataclass(frozen=True, eq=False)
class Labelled:
    """Items, with what is to be learnt from each."""

    items: Items
    labels: Labels
    events: Sequence[Sequence[Event]]
    weights: NDArray[np.float64]
    """With a mean of 1."""
    balance: NDArray[np.float64]
    """The head's own share of the weights, which oversampling can take the place of."""
    unseen: Sequence[int]
    """As in `Targets`."""


@dataclass
class Epoch:
    """A row of `history.csv`."""

    epoch: int
    training_loss: float
    validation_loss: float
    kept: bool
    items: int
    seconds: float
    extras: Extras
    """The held-out items'."""


Watcher = Callable[[int, float], None]
"""Told the epoch under way, and roughly what share of the stage is done."""


class Trainer:
    """Trains one stage of a network in place."""

    def __init__(
        self, network: Network, spec: Spec, task: Task, stage: Schedule, training: Labelled, seed: int
    ) -> None:
        """`spec` has the stage's head."""
        self.network, self.head, self.stage, self.training = network, spec.head, stage, training
        self.worst_loss = spec.head.worst_loss(task)
        self.dropouts = {name: branch.dropout for name, branch in spec.branches.items() if branch.dropout}
        self.device = training.items.device
        self.bf16 = uses_bf16(spec.training.precision, self.device)
        size = spec.training.batch_size
        self.size = suitable_size(training.items.sizes, self.device.type) if size == "auto" else size
        self.rng = np.random.default_rng(seed)
        self.generator = torch.Generator(self.device).manual_seed(seed)
        self.cycles = stage.schedule == "one-cycle"
        self.learning = network.learning(stage.trainable)

    def train(self, validation: Labelled, watch: Watcher) -> list[Epoch]:
        """Each epoch's losses; none if no layer has anything to learn."""
        keep_freed_memory()
        chosen = {p: None for layer in self.learning for p in layer.parameters() if p.requires_grad}
        if not chosen:
            return []
        frozen = [p for p in self.network.parameters() if p.requires_grad and p not in chosen]
        for parameter in frozen:
            parameter.requires_grad_(False)
        optimiser = _OPTIMISERS[self.stage.optimiser](
            chosen, self.stage.learning_rate, weight_decay=self.stage.weight_decay
        )
        history: list[Epoch] = []
        for number in range(1, self.stage.epochs + 1):
            history.append(self._epoch(number, optimiser, validation))
            # Halfway through a cycle, a low loss is luck.
            best = min(history[-1:] if self.cycles else history, key=lambda epoch: epoch.validation_loss)
            if best is history[-1]:
                weights = {name: tensor.clone() for name, tensor in self.network.state_dict().items()}
            last = min(math.inf if self.cycles else best.epoch + self.stage.patience, self.stage.epochs)
            watch(number, number / last)
            if number == last:
                break
        best.kept = True
        self.network.load_state_dict(weights)
        for parameter in frozen:
            parameter.requires_grad_(True)
        return history

    def _epoch(self, number: int, optimiser: torch.optim.Optimizer, validation: Labelled) -> Epoch:
        started = time.perf_counter()
        items, weights = self.training.items, self.training.weights
        shown = np.arange(len(items))
        if self.head.oversamples:
            shown, weights = oversampled(self.training.balance, self.rng), weights / self.training.balance
        self.network.eval()  # a frozen layer keeps its normalisation statistics too
        for layer in self.learning:
            layer.train()
        total = torch.zeros((), device=self.device)
        batches = shuffled(items.sizes, shown, self.size, self.device.type, self.rng)
        for step, indices in enumerate(batches):
            if self.cycles:
                done = (number - 1 + (step + 0.5) / len(batches)) / self.stage.epochs
                optimiser.param_groups[0]["lr"] = self.stage.learning_rate * one_cycle(done)
            batch = items.batch(indices, [self._kept(index) for index in indices] if self.dropouts else ())
            losses, _ = self._losses(self.training, indices, batch, self.generator)
            loss = losses @ items.tensor(weights[indices])
            total += loss.detach()
            if loss.requires_grad:  # not if the batch lacks the only branch that learns
                torch.autograd.backward(loss / self.size)
                optimiser.step()
                optimiser.zero_grad()
        training_loss = total.item() / len(shown)
        seconds = time.perf_counter() - started
        held_out_loss, extras = self._held_out(validation)
        epoch = Epoch(number, training_loss, held_out_loss, False, len(shown), seconds, extras)
        if not math.isfinite(epoch.training_loss + epoch.validation_loss):
            raise InputError(
                f"The loss became NaN or infinite in epoch {number}. Lower training.learning_rate (it is"
                f" {self.stage.learning_rate:g}), and check the features for extreme values."
            )
        return epoch

    def _kept(self, index: int) -> list[str]:
        """The branches that an item is shown with this time: never none."""
        names = list(self.training.items.branches(index))
        kept = [name for name in names if self.rng.random() >= self.dropouts.get(name, 0)]
        return kept or [names[self.rng.integers(len(names))]]

    @torch.no_grad()
    def _held_out(self, validation: Labelled) -> tuple[float, Extras]:
        self.network.eval()
        items, total, extras = validation.items, torch.zeros((), device=self.device), []
        batches = in_order(items.sizes, self.size, self.device.type)
        for indices in batches:
            losses, encoded = self._losses(validation, indices, items.batch(indices), None)
            total += losses.clamp(max=self.worst_loss) @ items.tensor(validation.weights[indices])
            extras.append(recorded_extras(encoded))
        return total.item() / len(items), gathered(extras, batches)

    def _losses(
        self, data: Labelled, indices: Indices, batch: Batch, generator: torch.Generator | None
    ) -> tuple[Tensor, Encoded]:
        labels = data.items.tensor(data.labels[indices])
        targets = Targets(labels, [data.events[index] for index in indices], data.unseen)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            encoded = self.network(batch, generator)
            return self.head.loss(self.network.head, encoded, targets).float(), encoded


def one_cycle(done: float) -> float:
    """The share of the learning rate to use: up from 0 to 1 and down again, along half cosines."""
    turn = 1 - done / WARM_UP if done < WARM_UP else (done - WARM_UP) / (1 - WARM_UP)
    return (1 + math.cos(math.pi * turn)) / 2
