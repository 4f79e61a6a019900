"""A model as one torch module, from waveforms to its answer, so that it can be traced and exported."""

import copy
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from phonia.components.base import Component
from phonia.components.features import TorchFeature
from phonia.components.inputs import Modality
from phonia.components.signals import Signal
from phonia.components.tensors import Encoded, Padded
from phonia.errors import InputError, Unusable, some
from phonia.features.extraction import Example, compute
from phonia.network.branch import stacked
from phonia.predictions.model import Model
from phonia.spec.branches import Node, Phase

Result = tuple[Tensor, ...]


class WholeModel(nn.Module):
    """Runs a model's own components on one case, on the CPU, by a way that the case's values do not change.

    It takes a waveform, (samples,), for each of `rates`. It gives the probabilities, if the task has any, and
    the label, as in a row of `Predictions`. A case that the model would refuse gets NaN and an unknown label.
    """

    def __init__(self, model: Model) -> None:
        """Raises `InputError` for what is known not to work on tensors."""
        super().__init__()
        if obstacles := list(dict.fromkeys(_obstacles(model))):
            raise InputError(f"This model cannot be exported, because of {some(obstacles)}.")
        self.model, self.chains, spec = model, model.network.chains, model.spec
        self.rates = {branch: round(chain.nodes[0].shape.rate or 0) for branch, chain in self.chains.items()}
        """Samples a second, by branch."""
        self.components: list[Component] = []
        """In the order in which they run."""
        self.network = copy.deepcopy(model.network, {id(self.chains): self.chains}).cpu()
        self._module_of: dict[Node, nn.Module] = {}
        for branch, chain in self.chains.items():
            self.components += [*(node.step for node in chain.nodes), spec.branches[branch].encoder]
            trained = self.network.by_name[branch].features
            self._module_of |= zip(chain.during(Phase.PER_BATCH), trained, strict=True)
            for node in chain.nodes:
                if isinstance(node.step, TorchFeature) and node not in self._module_of:
                    self._module_of[node] = node.step.build(*(source.shape for source in node.sources))
        self.components += [spec.fusion, spec.head, spec.decision]
        self.features = nn.ModuleList(self._module_of.values())
        self.eval().requires_grad_(False)

    def up_to(self, last: int) -> Self:
        """A module that gives the result of the component in that place, to find one that is at fault."""
        part = copy.copy(self)
        part.components = self.components[: last + 1]
        return part

    def forward(self, *waveforms: Tensor) -> Result:
        """Raises `InputError` with the name of a component that fails, and its error as the cause."""
        results = self._results(waveforms)
        for component in self.components:
            try:
                result = next(results)
            except Exception as error:
                raise InputError(
                    f"This model cannot be exported, because of the {component.kind} '{component.name}'"
                ) from error
        return result

    def _results(self, waveforms: Result) -> Iterator[Result]:
        """Each component's, in turn."""
        encoded, present, learnt = {}, [], self.model.learnt
        for branch, samples in zip(self.chains, waveforms, strict=True):
            features, usable = yield from self._features(branch, samples)
            own = self.network.by_name[branch].encoder(features)
            yield (own.pooled,)
            encoded[branch] = _or_absent(own, usable)
            present.append(usable)
        fused = self.network.fusion(encoded, torch.stack(present)[None])
        yield (fused.pooled,)
        scores = self.network.head(fused)
        yield (scores,)
        usable = torch.stack(present).any() & ~scores.isnan().any() & scores.max().isfinite()
        decided: Any = self.model.spec.decision.given(learnt.decision).decide(scores.double())
        label = decided[1][0].where(usable, learnt.task.unknown(1).flat[0].item())
        yield (decided[0][0].where(usable, torch.nan), label) if learnt.task.probability_columns else (label,)

    def _features(self, branch: str, samples: Tensor) -> Generator[Result, None, tuple[Padded, Tensor]]:
        """Returns what the encoder reads, and whether the model would use it."""
        values: dict[Node, Any] = {}
        faults: list[Any] = []
        for node in self.chains[branch].nodes:
            step, given = node.step, [Signal(values[source], source.shape.rate) for source in node.sources]
            if isinstance(step, Modality):
                given = [Signal(samples[None], node.shape.rate)]  # type: ignore[arg-type]
                made: Any = step.prepare(*given).values
            elif node in self._module_of:
                made = self._module_of[node](*(Padded(values[s][None]) for s in node.sources)).values[0]
            else:
                made = step.extract(*given).values
            values[node] = made.float()
            if node.phase != Phase.PER_BATCH:  # a network refuses nothing
                faults += step.refusals(*given).values()
                faults += [~values[node].isfinite().all()] if node.shape.form != "vector" else []
            yield (values[node],)
        features = stacked([Padded(values[node][None]) for node in self.chains[branch].outputs])
        return features, ~torch.stack([_as_tensor(fault) for fault in faults]).any()

    def expected(self, *waveforms: NDArray[np.float32]) -> tuple[Any, ...]:
        """The same answer, by the way that `Model.predict` takes."""
        model, task = self.model, self.model.learnt.task
        signals = {
            name: self._computed(name, each) for name, each in zip(self.chains, waveforms, strict=True)
        }
        answers = model.answer([Example({branch: steps for branch, steps in signals.items() if steps})])
        probabilities, labels = np.full((1, len(task.probability_columns)), np.nan), task.unknown(1)
        if len(answers.owners):
            probabilities, labels = model.decide(model.pool(answers.items.scores, answers.owners))
        return (probabilities[0], labels[0]) if task.probability_columns else (labels[0],)

    def _computed(self, branch: str, samples: NDArray[np.float32]) -> dict[str, Signal]:
        first, *others = self.chains[branch].nodes
        assert isinstance(first.step, Modality)
        loaded = Signal(samples[None], self.rates[branch])
        if any(first.step.refusals(loaded).values()):
            return {}
        try:
            signals = {first.name: first.step.prepare(loaded)}
            for node in (node for node in others if node.phase != Phase.PER_BATCH):
                sources = [signals[source.name] for source in node.sources]
                signals[node.name] = compute(replace(node, step=node.step.in_fp32()), sources)
        except Unusable:
            return {}
        return signals


def _obstacles(model: Model) -> Iterator[str]:
    spec = model.spec
    for branch, chain in model.network.chains.items():
        first = chain.nodes[0]
        if first.step.exportable and not first.shape.rate:
            yield f"the {first.step.kind} '{first.step.name}', which has no fixed rate"
        if len(spec.branches[branch].input) > 1:
            yield f"the branch '{branch}', which has several inputs"
        for node in chain.nodes:
            follows_up = any(
                source.step.follow_up() and not source.step.exportable for source in node.sources
            )
            if not node.step.exportable and not follows_up:  # no spec names such a step
                yield f"the {node.step.kind} '{node.step.name}'"
    if spec.segments:
        yield f"the segmenter '{spec.segments.name}'"
    elif spec.pooling != "mean":
        yield f"the pooling '{spec.pooling}'"
    if not spec.decision.exportable:
        yield f"the decision '{spec.decision.name}'"


def _as_tensor(holds: Any) -> Tensor:
    """A condition on a length is no tensor."""
    return holds if isinstance(holds, Tensor) else torch.scalar_tensor(holds, dtype=torch.bool)


def _or_absent(encoded: Encoded, usable: Tensor) -> Encoded:
    """Zeros, as a fusion gets for a branch that a case lacks."""
    frames = encoded.frames and Padded(encoded.frames.values.where(usable, 0))
    extras = {name: values.where(usable, 0) for name, values in encoded.extras.items()}
    return Encoded(encoded.pooled.where(usable, 0), frames, encoded.hop, extras)
