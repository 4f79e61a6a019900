"""Compute, for every case, the part of each branch that never changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from phonia.components.cases import Case, Recording
from phonia.components.features import FeatureExtractor, TorchFeature
from phonia.components.inputs import Modality, Source
from phonia.components.signals import Signal
from phonia.errors import Unusable
from phonia.execution.executor import Executor
from phonia.execution.local import Local
from phonia.features.cache import Cache, NoCache
from phonia.features.declared import as_declared
from phonia.features.degrading import Degradation
from phonia.features.isolation import extract_apart
from phonia.features.keys import FileKeys, digest, step_key
from phonia.features.mapped import left_in
from phonia.features.reading import Reader, Trace
from phonia.features.upkeep import using_cache
from phonia.progress import Progress
from phonia.spec.branches import Branch, Chain, Node, Phase, Pipeline


@dataclass(frozen=True, eq=False)
class Example:
    """What could be made of one case."""

    signals: dict[str, dict[str, Signal]] = field(default_factory=dict)
    """By branch and step. Empty if the case must not be given a diagnosis."""
    reason: str = ""
    """Why it must not or, for a case that has signals, which of its inputs could not be used."""
    traces: tuple[Trace, ...] = ()
    faults: Mapping[str, str] = field(default_factory=dict)
    """By branch, why an input that is there could not be used."""
    unread: tuple[str, ...] = ()
    """Hashes of the samples of the case's other recordings, where a run has opened them."""


@dataclass(frozen=True)
class Extractor:
    """Computes examples, or takes them from the cache."""

    device: str = "cpu"
    executor: Executor = field(default_factory=Local)
    mapped: bool = False
    """Leave all but vectors in the cache. They can be read while the caller is `using_cache`."""
    traced: bool = True
    """Give each example its `traces`."""

    def examples(
        self, cases: Sequence[Case], chains: Mapping[str, Chain], degraded: Mapping[Node, Degradation] = {}
    ) -> list[Example]:
        """One for each case."""
        task, examples = self._task(chains, degraded, Cache()), []
        if any(isinstance(node.step, TorchFeature) for node in task.keys):
            import torch  # noqa: F401 - so that the executor can share out its threads
        with Progress("Making training copies" if degraded else "Reading recordings", len(cases)) as progress:
            for example in self.executor.map(task, cases):
                examples.append(example)
                progress.update(len(examples))
        return examples

    def uncached(self, case: Case, chains: Mapping[str, Chain]) -> Example:
        """One, in the calling thread."""
        return replace(self, mapped=False)._task(chains, {}, NoCache())(case)

    def copies(self, cases: Sequence[Case], branches: Mapping[str, Branch]) -> list[list[Example]]:
        """For each place in the branches' `copies`, an example a case, of the branches that fill it."""
        copies = []
        for number in range(max(len(branch.copies) for branch in branches.values())):
            chains = {name: branch.chain() for name, branch in branches.items() if branch.copies[number:]}
            degraded = {
                node: Degradation(branches[name].copies[number], number)
                for name, chain in chains.items()
                for node in chain.waveforms()
            }
            copies.append(self.examples(cases, chains, degraded))
        return copies

    def _task(
        self, chains: Mapping[str, Chain], degraded: Mapping[Node, Degradation], cache: Cache
    ) -> "_Task":
        nodes = [node for chain in chains.values() for node in chain.during(Phase.ONCE)]
        keys = {n: digest(step_key(n.step), isinstance(n.step, TorchFeature) and self.device) for n in nodes}
        keys |= {node: digest(keys[node], how.key) for node, how in degraded.items()}
        return _Task(chains, keys, degraded, self.device, self.mapped, self.traced, cache, FileKeys())


@using_cache()
def compute_features(
    cases: Sequence[Case], pipelines: Mapping[str, Pipeline], *, traces: bool = False
) -> list[Example]:
    """Each case's features by pipeline and step, as a run computes them, before any fitted step.

    With `traces`, also each recording's facts and fingerprint, which take about as long as a log-mel.
    """
    chains = {name: pipeline.chain() for name, pipeline in pipelines.items()}
    return Extractor(traced=traces).examples(cases, chains)


def compute_example(case: Case, pipelines: Mapping[str, Pipeline], *, traces: bool = False) -> Example:
    """The same for one case, in the calling thread, with nothing written to the cache."""
    return Extractor(traced=traces).uncached(case, {name: each.chain() for name, each in pipelines.items()})


@dataclass(frozen=True, eq=False)
class _Task:
    """What the work on every case has in common."""

    chains: Mapping[str, Chain]
    keys: Mapping[Node, str]
    degraded: Mapping[Node, Degradation]
    device: str
    mapped: bool
    traced: bool
    cache: Cache
    files: FileKeys

    def __call__(self, case: Case) -> Example:
        return _Extraction(case, self).example(self.chains)


class _Extraction:
    """The work on one case."""

    def __init__(self, case: Case, task: _Task) -> None:
        self.case, self.task, self.reader = case, task, Reader(task.cache, task.files)
        self.sources: dict[Node, Source] = {}
        self.computed: dict[str, Signal] = {}
        self.faults: dict[str, str] = {}
        self.traces: list[Trace] = []
        self.heard_a_recording = False
        self.lost_a_recording = False

    def example(self, chains: Mapping[str, Chain]) -> Example:
        if self.case.fault:
            return Example(reason=self.case.fault)
        inputs = {n: n.step for chain in chains.values() for n in chain.nodes if isinstance(n.step, Modality)}
        self.sources = {n: s for n, m in inputs.items() if (s := m.select(self.case)) is not None}
        signals = {name: made for name, chain in chains.items() if (made := self.branch(name, chain))}
        reason = "; ".join(f"{name}: {why}" if len(chains) > 1 else why for name, why in self.faults.items())
        # A record alone must not stand in for recordings that were made and turned out unusable.
        if not signals or (self.lost_a_recording and not self.heard_a_recording):
            lacked = ((m, getattr(m, "recording", None)) for n, m in inputs.items() if n not in self.sources)
            absent = (m.name if name in (None, "audio") else str(name) for m, name in lacked)
            return Example(reason=reason or f"no {' or '.join(dict.fromkeys(absent))}", faults=self.faults)
        return Example(signals, reason, tuple(dict.fromkeys(self.traces)), self.faults)

    def branch(self, name: str, chain: Chain) -> dict[str, Signal]:
        """The branch's signals, or none. A vector that cannot be had is unknown, if another one can."""
        made, traces, heard = {}, [], False
        kept = chain.kept_after(Phase.ONCE)
        for node in (n for n in kept if all(root in self.sources for root in n.roots)):
            recorded = [root for root in node.roots if isinstance(self.sources[root], Recording)]
            try:
                traced = [self.trace(root) for root in recorded if self.task.traced]
                made[node.name] = self.kept(node)
                traces += traced
                heard |= bool(recorded)
            except Unusable as error:
                self.faults.setdefault(name, str(error))
                self.lost_a_recording |= bool(recorded)
        lacking = [node for node in kept if node.name not in made]
        if not made or not all(node.shape.form == "vector" and node.step.follow_up() for node in lacking):
            return {}
        self.traces += traces
        self.heard_a_recording |= heard
        return made | {n.name: Signal(np.full(n.shape.channels, np.nan, np.float32)) for n in lacking}

    def trace(self, node: Node) -> Trace:
        source = self.sources[node]
        assert isinstance(node.step, Modality)
        assert isinstance(source, Recording)
        return self.reader.trace(node.step, source)

    def key(self, node: Node) -> str:
        if isinstance(node.step, Modality):
            return digest(self.task.keys[node], self.reader.key(node.step, self.sources[node]))
        return digest(self.task.keys[node], [self.key(source) for source in node.sources])

    def kept(self, node: Node) -> Signal:
        """A signal that a later phase reads, through the cache."""
        key, cache = self.key(node), self.task.cache
        mapped = self.task.mapped and node.shape.form != "vector"
        if isinstance(node.step, Modality) and not mapped:  # as quick to decode again as to read
            return self.signal(node)
        if entry := cache.get(key):
            values, about = entry
            made = Signal(values, about["rate"], tuple(about["names"]), about["unit"], about["notes"])
            self.computed[key] = made
        else:
            made = self.signal(node)
            about = {"rate": made.rate, "names": made.names, "unit": made.unit, "notes": dict(made.notes)}
            cache.put(key, made.values, about)
        return left_in(cache.path(key), made) if mapped else made

    def signal(self, node: Node) -> Signal:
        key = self.key(node)
        if key in self.computed:
            return self.computed[key]
        if isinstance(node.step, Modality):
            made = node.step.prepare(self.reader.load(node.step, self.sources[node]))
            as_declared(made, node.step, node.shape)
            if how := self.task.degraded.get(node):
                made = how.apply(made, self.trace(node).samples)
        else:
            made = compute(node, [self.signal(source) for source in node.sources], self.task.device)
        self.computed[key] = made
        return made


def compute(node: Node, sources: Sequence[Signal], device: str = "cpu") -> Signal:
    """One feature of one case. Raises `Unusable`."""
    step = node.step
    assert isinstance(step, FeatureExtractor)
    if isinstance(step, TorchFeature):
        made = step.extract(*sources, device=device)
    else:
        limit = step.time_limit(*sources)
        made = step.extract(*sources) if limit is None else extract_apart(step, sources, limit)
    if isinstance(made, Signal) and not np.size(made.values):
        raise Unusable(f"too short for {step.name}")
    as_declared(made, step, node.shape)
    # In a vector, NaN is a missing value.
    if node.shape.form != "vector" and not np.isfinite(made.values).all():
        raise Unusable(f"{step.name} gave values that are not finite")
    return replace(made, values=np.ascontiguousarray(made.values, np.float32))
