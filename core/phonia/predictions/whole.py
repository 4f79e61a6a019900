"""A model as one torch module, from waveforms to its answer, so that it can be traced and exported."""

import copy
from collections.abc import Generator, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from phonia.batches.traced_segments import TracedSegments, Values
from phonia.components.base import Component
from phonia.components.features import Segmenter, TorchFeature
from phonia.components.inputs import Modality
from phonia.components.signals import Signal
from phonia.components.tensors import Encoded, Padded
from phonia.errors import InputError, Unusable, some
from phonia.features.extraction import Example, compute
from phonia.network.branch import stacked
from phonia.predictions.model import Model
from phonia.predictions.obstacles import obstacles
from phonia.spec.branches import Chain, Node, Phase

Result = tuple[Tensor, ...]


class WholeModel(nn.Module):
    """Runs a model's own components on one case, on the CPU, by a way that the case's values do not change.

    It takes a waveform, (samples,), for each of `rates`. It gives the probabilities, if the task has any, and
    the label, as in a row of `Predictions`. A case that the model would refuse gets NaN and an unknown label.
    """

    def __init__(self, model: Model) -> None:
        """Raises `InputError` for what is known not to work on tensors."""
        super().__init__()
        if found := list(dict.fromkeys(obstacles(model))):
            raise InputError(f"This model cannot be exported, because of {some(found)}.")
        self.model, self.chains, spec = model, model.network.chains, model.spec
        self.rates = {branch: round(chain.nodes[0].shape.rate or 0) for branch, chain in self.chains.items()}
        """Samples a second, by branch."""
        self.network = copy.deepcopy(model.network, {id(self.chains): self.chains}).cpu()
        early = [node for chain in self.chains.values() for node in _before_network(chain)]
        self._module_of = {
            node: node.step.build(*(source.shape for source in node.sources))
            for node in early
            if isinstance(node.step, TorchFeature)
        }
        parts: list[Component] = []
        for branch, chain in self.chains.items():
            parts += [*(node.step for node in chain.during(Phase.PER_BATCH)), spec.branches[branch].encoder]
        parts += [spec.fusion, spec.head]
        parts = [spec.segments, *parts, spec.segments] if spec.segments else parts
        self.components = [*(node.step for node in early), *parts, spec.decision]
        """In the order in which they run."""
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
        spec, learnt = self.model.spec, self.model.learnt
        values, present = {}, {}
        for branch, samples in zip(self.chains, waveforms, strict=True):
            values[branch], present[branch] = yield from self._features(branch, samples)
        if spec.segments:
            scores = yield from self._segment_scores(values, present, spec.segments)
        else:
            scores = yield from self._scores(values, present)
        usable = (
            torch.stack([*present.values()]).any() & ~scores.isnan().any() & scores.amax(1).isfinite().all()
        )
        pooled: Any = scores.double()
        if spec.segments or spec.pooling != "mean":
            pooled = learnt.task.pool(pooled, spec.pooling)[None]
        decided: Any = spec.decision.given(learnt.decision).decide(pooled)
        label = decided[1][0].where(usable, learnt.task.unknown(1).flat[0].item())
        yield (decided[0][0].where(usable, torch.nan), label) if learnt.task.probability_columns else (label,)

    def _features(
        self, branch: str, samples: Tensor
    ) -> Generator[Result, None, tuple[dict[str, Tensor], Tensor]]:
        """Returns what the branch's network reads, and whether the model would use it."""
        values: dict[str, Any] = {}
        faults: list[Any] = []
        for node in _before_network(self.chains[branch]):
            step, given = (
                node.step,
                [Signal(values[source.name], source.shape.rate) for source in node.sources],
            )
            if isinstance(step, Modality):
                given = [Signal(samples[None], node.shape.rate)]  # type: ignore[arg-type]
                made: Any = step.prepare(*given).values
            elif node in self._module_of:
                made = self._module_of[node](*(Padded(values[s.name][None]) for s in node.sources)).values[0]
            else:
                made = step.extract(*given).values
            values[node.name] = made = made.float()
            faults += step.refusals(*given).values()
            faults += [~made.isfinite().all()] if node.shape.form != "vector" else []
            yield (made,)
        kept = {node.name: values[node.name] for node in self.network.by_name[branch].given}
        return kept, ~torch.stack([_as_tensor(fault) for fault in faults]).any()

    def _scores(self, values: Values, present: Mapping[str, Tensor]) -> Generator[Result, None, Tensor]:
        """Returns one item's, as a row."""
        encoded = {}
        for branch, steps in values.items():
            own, signals = self.network.by_name[branch], {name: Padded(v[None]) for name, v in steps.items()}
            for node, module in zip(own.live, own.features, strict=True):
                signals[node.name] = module(*(signals[source.name] for source in node.sources))
                yield (signals[node.name].values,)
            made = own.encoder(stacked([signals[node.name] for node in own.chain.outputs]))
            yield (made.pooled,)
            encoded[branch] = _or_absent(made, present[branch])
        fused = self.network.fusion(encoded, torch.stack([*present.values()])[None])
        yield (fused.pooled,)
        scores: Tensor = self.network.head(fused)
        yield (scores,)
        return scores

    def _segment_scores(
        self, values: Values, present: Mapping[str, Tensor], segmenter: Segmenter
    ) -> Generator[Result, None, Tensor]:
        """The first segment stays out of the loop, in which no component's result could be seen."""
        rates = {b: {node.name: node.shape.rate for node in self.network.by_name[b].given} for b in values}
        segments = TracedSegments.of(values, rates, present, segmenter)
        yield (segments.count,)
        first = yield from self._scores(segments.item(torch.tensor(0)), present)
        scores = segments.scores(first, lambda item: list(self._scores(item, present))[-1][0])
        yield (scores,)
        return scores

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
        first, *others = _before_network(self.chains[branch])
        assert isinstance(first.step, Modality)
        loaded = Signal(samples[None], self.rates[branch])
        if any(first.step.refusals(loaded).values()):
            return {}
        try:
            signals = {first.name: first.step.prepare(loaded)}
            for node in others:
                sources = [signals[source.name] for source in node.sources]
                signals[node.name] = compute(replace(node, step=node.step.in_fp32()), sources)
        except Unusable:
            return {}
        return signals


def _before_network(chain: Chain) -> list[Node]:
    return [node for node in chain.nodes if node.phase != Phase.PER_BATCH]


def _as_tensor(holds: Any) -> Tensor:
    """A condition on a length is no tensor."""
    return holds if isinstance(holds, Tensor) else torch.scalar_tensor(holds, dtype=torch.bool)


def _or_absent(encoded: Encoded, usable: Tensor) -> Encoded:
    """Zeros, as a fusion gets for a branch that a case lacks."""
    frames = encoded.frames and Padded(encoded.frames.values.where(usable, 0))
    extras = {name: values.where(usable, 0) for name, values in encoded.extras.items()}
    return Encoded(encoded.pooled.where(usable, 0), frames, encoded.hop, extras)
