"""A branch, and the graph of steps that leads from its inputs to its encoder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from phonia.components.base import OneOrMore, Options, State, key_error
from phonia.components.features import Augmenter, FeatureExtractor, TorchFeature
from phonia.components.inputs import Modality
from phonia.components.networks import Encoder
from phonia.components.registry import Use
from phonia.components.signals import FeatureShape
from phonia.errors import suggest


class Phase(IntEnum):
    """How often a step must be computed: as often as it, or anything before it, can change."""

    ONCE = 0
    PER_FOLD = 1
    PER_BATCH = 2


_PHASES = {"fixed": Phase.ONCE, "fitted": Phase.PER_FOLD}


@dataclass(frozen=True, eq=False)
class Node:
    """A step, with its place in the branch."""

    name: str
    step: Modality | FeatureExtractor
    sources: tuple["Node", ...]
    shape: FeatureShape
    phase: Phase

    @cached_property
    def roots(self) -> tuple["Node", ...]:
        """The inputs that it is computed from."""
        return tuple(dict.fromkeys(root for source in self.sources for root in source.roots)) or (self,)


@dataclass(frozen=True, eq=False)
class Chain:
    """A branch's steps, each after those that it reads."""

    nodes: tuple[Node, ...]
    outputs: tuple[Node, ...]
    """What the encoder gets, stacked along the channels."""
    shape: FeatureShape

    def waveforms(self) -> list[Node]:
        """The inputs that an augmenter of waveforms acts on."""
        return [node for node in self.nodes if not node.sources and node.shape.form == "waveform"]

    def during(self, phase: Phase) -> list[Node]:
        """The steps of one phase."""
        return [node for node in self.nodes if node.phase == phase]

    def kept_after(self, phase: Phase) -> list[Node]:
        """The steps up to a phase that a later step or the encoder reads."""
        read = {source for node in self.nodes if node.phase > phase for source in node.sources}
        return [node for node in self.nodes if node.phase <= phase and (node in read or node in self.outputs)]


class Pipeline(Options):
    """Inputs, and the features that are computed from them."""

    input: OneOrMore[Use[Modality]] = Field(min_length=1, description="The input, or a list of them.")
    features: OneOrMore[Use[FeatureExtractor]] = Field((), description="What to compute from the input.")

    @model_validator(mode="after")
    def _check_chain(self) -> Self:
        self.chain()
        return self

    def chain(self, states: Mapping[str, State] | None = None) -> Chain:
        """Link the steps, giving each fitted one its state, and check that their shapes fit."""
        graph = _Graph(states or {}, self._perturbs_waveforms())
        for index, modality in enumerate(self.input):
            with _blaming(f"input.{index}" if len(self.input) > 1 else "input", modality.name):
                graph.add(modality.alias or modality.name, modality, ())
        for index, feature in enumerate(self.features):
            with _blaming(f"features.{index}", feature.name):
                graph.add(feature.alias or feature.name, feature, graph.sources_of(feature))
        for feature in self._last_steps():
            with _blaming("encoder", feature.name):
                graph.add(feature.alias or feature.name, feature, (list(graph.nodes.values())[-1],))
        with _blaming("features", "the encoder's input"):
            return graph.finish()

    def _last_steps(self) -> tuple[FeatureExtractor, ...]:
        return ()

    def _perturbs_waveforms(self) -> bool:
        return False


class Branch(Pipeline):
    """One input's way to its encoder."""

    augment: OneOrMore[Use[Augmenter]] = Field((), description="Perturbations, in training only.")
    copies: OneOrMore[OneOrMore[Use[Augmenter]]] = Field(
        (), description="Each augmenter, or list of them, makes one more copy of a recording to train on."
    )
    encoder: Use[Encoder] = Field(description="The network that reads the features.")
    share: str | None = Field(None, description="Branches with the same name here have one set of weights.")
    dropout: float = Field(0, ge=0, lt=1, description="How often an item is trained on without this branch.")

    def _last_steps(self) -> tuple[FeatureExtractor, ...]:
        return self.encoder.first_steps()

    def _perturbs_waveforms(self) -> bool:
        return any(each.acts_on == "waveform" for each in self.augment)

    def chain(self, states: Mapping[str, State] | None = None) -> Chain:
        chain = super().chain(states)
        waveforms = [node.shape for node in chain.waveforms()]
        copying = [(f"copies.{index}", each) for index, copy in enumerate(self.copies) for each in copy]
        for key, augmenter in copying:
            if augmenter.acts_on != "waveform":
                raise key_error(
                    key, f"{augmenter.name}: acts on features, not on a recording. List it in `augment`"
                )
        for key, augmenter in [
            *((f"augment.{index}", each) for index, each in enumerate(self.augment)),
            *copying,
        ]:
            with _blaming(key, augmenter.name):
                if augmenter.acts_on == "waveform" and not waveforms:
                    raise ValueError("needs a waveform, and this branch has none")
                for shape in waveforms if augmenter.acts_on == "waveform" else [chain.shape]:
                    augmenter.check(shape)
        with _blaming("encoder", self.encoder.name):
            self.encoder.check(chain.shape)
        return chain


@contextmanager
def _blaming(key: str, name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise key_error(key, f"{name}: {error}") from None


class _Graph:
    def __init__(self, states: Mapping[str, State], perturbs_waveforms: bool) -> None:
        self.states, self.perturbs_waveforms = states, perturbs_waveforms
        self.nodes: dict[str, Node] = {}

    def sources_of(self, feature: FeatureExtractor) -> tuple[Node, ...]:
        names = feature.of or [node.name for node in self.nodes.values() if not node.sources]
        for name in names:
            if name not in self.nodes:
                raise ValueError(
                    f"`of` names '{name}', which is no earlier step. {suggest(name, self.nodes)}"
                )
        if len(names) != feature.sources:
            raise ValueError(f"reads {feature.sources} of the steps before it. Say which in `of`")
        return tuple(self.nodes[name] for name in names)

    def add(self, name: str, step: Modality | FeatureExtractor, sources: tuple[Node, ...]) -> Node:
        if name in self.nodes:
            raise ValueError(f"another step is already named '{name}'. Name this one with `as`")
        if name in self.states:
            step = step.given(self.states[name])
        shape = step.output_shape(*(source.shape for source in sources))
        if not isinstance(shape, FeatureShape):
            raise ValueError(f"its `output_shape` gives {shape!r}, not a FeatureShape")
        phase = max([_PHASES.get(step.nature, Phase.PER_BATCH), *map(self._earliest_after, sources)])
        if phase == Phase.PER_BATCH and (step.nature == "fitted" or not isinstance(step, TorchFeature)):
            raise ValueError("cannot run on batches, so it cannot follow an augmenter or a trainable step")
        self.nodes[name] = Node(name, step, sources, shape, phase)
        return self.nodes[name]

    def _earliest_after(self, node: Node) -> Phase:
        perturbed = self.perturbs_waveforms and not node.sources and node.shape.form == "waveform"
        return Phase.PER_BATCH if perturbed else node.phase

    def finish(self) -> Chain:
        used_up = {
            source
            for node in self.nodes.values()
            for source in node.sources
            if not source.sources
            or source.shape.form == "waveform"
            or (isinstance(node.step, FeatureExtractor) and node.step.replaces_sources)
        }
        outputs = []
        for node in [node for node in self.nodes.values() if node not in used_up]:
            after = node.step.follow_up()
            outputs.append(self.add(f"{node.name}/{after.name}", after, (node,)) if after else node)
        if len({(node.shape.form, node.shape.rate) for node in outputs}) > 1:
            found = "; ".join(f"{node.name} gives {_describe(node.shape)}" for node in outputs)
            raise ValueError(f"these cannot be stacked: {found}. Make them alike, or use two branches")
        first = outputs[0].shape
        shape = FeatureShape(first.form, sum(node.shape.channels for node in outputs), first.rate)
        return Chain(tuple(self.nodes.values()), tuple(outputs), shape)


def _describe(shape: FeatureShape) -> str:
    return shape.form + (f" at {shape.rate:g} a second" if shape.rate else "")
