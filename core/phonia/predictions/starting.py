"""A saved model as the starting point of training, and the cases that it has already met."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from phonia.batches.order import Indices
from phonia.cases.cohort import Cohort, read_cases
from phonia.components.networks import Head
from phonia.components.tasks import Task
from phonia.errors import InputError, some
from phonia.execution.local import Local
from phonia.features.extraction import Example
from phonia.features.surveying import unread_traces
from phonia.network.assembly import Network
from phonia.predictions.model import Model
from phonia.predictions.storage import load, model_folder
from phonia.spec.branches import Chain
from phonia.spec.schema import Spec
from phonia.tables.rows import fold, gist


class Start:
    """Gives its branches to a spec's branches of the same names, or its only one to the spec's only one."""

    def __init__(self, path: Path, spec: Spec) -> None:
        self.path, self.model = path, load(path)
        ours, theirs = list(spec.branches), list(self.model.spec.branches)
        self.whole = ours == theirs and spec.fusion == self.model.spec.fusion
        lone = len(ours) == len(theirs) == 1
        self.pairs = {ours[0]: theirs[0]} if lone else {name: name for name in ours if name in theirs}
        if not self.pairs:
            raise InputError(
                f"training.start: {path} has the branches {some(theirs)}, and the spec none of them."
            )
        for name, other in self.pairs.items():
            branch, saved = spec.branches[name], self.model.spec.branches[other]
            if _steps(branch.chain()) != _steps(saved.chain()) or branch.encoder.name != saved.encoder.name:
                raise InputError(
                    f"training.start: the branch '{name}' needs the input's options, the features and the"
                    f" encoder that '{other}' has in {model_folder(path) / 'spec.yaml'}."
                )
        self.states = {name: self.model.learnt.steps.get(other, {}) for name, other in self.pairs.items()}

    def give_weights(self, network: Network) -> tuple[Head, Task] | None:
        """Copy the weights. If the whole network fits it gets the head too, and this says which that is."""
        saved = self.model.network
        for name, other in self.pairs.items():
            try:
                network.by_name[name].load_state_dict(saved.by_name[other].state_dict())
            except RuntimeError:
                raise InputError(
                    f"training.start: the branch '{name}' has other layers than '{other}' has in {self.path}."
                    " Give it the features and encoder of that model's spec.yaml."
                ) from None
        if not self.whole:
            return None
        network.fusion.load_state_dict(saved.fusion.state_dict())
        network.use_head(self.model.spec.head, self.model.learnt.task)
        network.head.load_state_dict(saved.head.state_dict())
        return self.model.spec.head, self.model.learnt.task


def _steps(chain: Chain) -> list[object]:
    """What a branch computes, from whichever recording."""
    identities = [(node.step.name, node.step.cache_identity()) for node in chain.nodes]
    return [
        (
            name,
            {k: v for k, v in each.items() if k not in ("recording", "channel")}
            if isinstance(each, dict)
            else each,
        )
        for name, each in identities
    ]


def already_met(
    path: Path, model: Model, cohort: Cohort, examples: Sequence[Example], groups: Indices
) -> NDArray[np.bool_]:
    """The cases whose group has one of the model's subjects, or anywhere in the data one of its recordings.

    A model holds no names. They are known only while it lies in its run's folder, and compared only where
    both corpora have the same reader.
    """
    recordings, names = set(model.learnt.recordings), list[str]()
    if type(cohort.spec.dataset) is type(model.spec.dataset):
        with suppress(OSError, ValueError, KeyError):
            names = json.loads((model_folder(path).resolve().parent / "metrics.json").read_bytes())[
                "learnt_from"
            ]
    every = read_cases(cohort.spec)
    sensors = {trace.recording.sensor for example in examples for trace in example.traces}
    opened = unread_traces(every, [Example()] * len(every), Local(), sensors)
    names += [every[index].subject for index, trace in opened if trace.samples in recordings]
    subjects = {gist(fold(name)) for name in names}
    met = [
        gist(fold(case.subject)) in subjects or any(trace.samples in recordings for trace in example.traces)
        for case, example in zip(cohort.cases, examples, strict=True)
    ]
    return np.isin(groups, groups[met])
