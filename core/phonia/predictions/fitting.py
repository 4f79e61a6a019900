"""Fit one model, stage by stage. It gets only the training side of a split, so the other cannot leak in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import torch
from safetensors.torch import load

from phonia.batches.items import Items
from phonia.batches.order import Indices
from phonia.components.cases import Case
from phonia.components.networks import Head
from phonia.components.tasks import Labels, Scores, Task
from phonia.components.tensors import Embedded
from phonia.errors import InputError
from phonia.features.extraction import Example
from phonia.features.fitting import apply_steps, fit_steps
from phonia.folds.splitting import deal
from phonia.network.assembly import Network
from phonia.network.inference import infer
from phonia.network.training import Epoch, Labelled, Trainer, Watcher
from phonia.predictions.model import Learnt, Model
from phonia.predictions.pooling import pooled
from phonia.predictions.starting import Start
from phonia.predictions.weighting import matching_weights
from phonia.spec.schema import Spec
from phonia.spec.training import Stage

INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Part:
    """One side of a split."""

    cases: Sequence[Case]
    examples: Sequence[Example]
    labels: Labels
    strata: Indices
    groups: Indices
    copies: Sequence[Sequence[Example]] = ()
    """For each of the branches' `copies`, an example a case. Only training reads them."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """A stage, and what it learns from."""

    stage: Stage
    spec: Spec
    """With the stage's head and segments."""
    task: Task
    training: Part
    held_out: Part | None
    """Decides when to stop. A fitted head that is the only stage needs none."""
    seed: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Progressed:
    """What came of a lesson."""

    epochs: Sequence[Epoch]
    held_out: Sequence[str] = ()
    """The cases that the rows of each epoch's extras belong to."""
    inner: tuple[Scores, Labels] | None = None
    """A fitted head's scores for its training cases, each from a fit that left it out."""


class Learner:
    """A network that takes one lesson after another."""

    def __init__(
        self, spec: Spec, fitting: Part, start: Start | None, seed: tuple[int, ...], device: torch.device
    ) -> None:
        """The fitted steps learn from `fitting`."""
        self.spec, self.device = spec, device
        self.states = fit_steps(spec.branches, fitting.examples) | (start.states if start else {})
        chains = {name: branch.chain(self.states[name]) for name, branch in spec.branches.items()}
        with self._seeded(seed):
            self.network = Network(spec, chains)
        self.headed: tuple[Head, Task] | None = start.give_weights(self.network) if start else None
        self.network.to(device)
        self.recordings = set(start.model.learnt.recordings if start else ())
        self.trained = start is not None

    def learn(self, lesson: Lesson, watch: Watcher) -> Progressed:
        """Train or fit, in place."""
        head = lesson.spec.head
        with self._seeded(lesson.seed) as seed:
            self._begin(lesson)
            training, rows, originals = self._labelled(lesson, lesson.training, lesson.training.copies)
            if head.nature == "fitted":
                return Progressed((), inner=self._fit(lesson, training, rows, originals, seed))
            assert lesson.held_out is not None
            held_out, rows, _ = self._labelled(lesson, lesson.held_out)
            self.network.use_augmenters(lesson.stage.augment)
            trainer = Trainer(self.network, lesson.spec, lesson.task, lesson.stage, training, seed)
            epochs = trainer.train(replace(held_out, unseen=training.unseen), watch)
        self.trained = True
        for epoch in epochs:
            epoch.extras = {name: pooled(values, rows) for name, values in epoch.extras.items()}
        return Progressed(epochs, [lesson.held_out.cases[row].id for row in np.unique(rows)])

    def recall(self, lesson: Lesson, weights: bytes) -> None:
        """Take the `stored_weights` that another learner had after this lesson."""
        with self._seeded(lesson.seed):
            self._begin(lesson)
        self.network.load_state_dict(load(weights))
        self.trained = True

    def model(
        self, head: Head, task: Task, held_out: Part | tuple[Scores, Labels]
    ) -> tuple[Model, Scores, Labels]:
        """The model as it now stands, and the held-out scores and labels that its decision was fitted on."""
        spec = self.spec.with_head(head, task)
        model = Model(spec, Learnt(task, self.states, {}, ()), self.network, self.device)
        if isinstance(held_out, Part):
            self._remember(held_out)
            answers = model.answer(held_out.examples)
            held_out = (
                model.pool(answers.items.scores, answers.owners),
                held_out.labels[np.unique(answers.owners)],
            )
        decision = spec.decision.fit(*held_out, task)
        model.learnt = Learnt(task, self.states, decision, tuple(sorted(self.recordings)))
        return model, *held_out

    def _begin(self, lesson: Lesson) -> None:
        head = lesson.spec.head
        for part in filter(None, (lesson.training, lesson.held_out)):
            self._remember(part)
        if self.headed != (head, lesson.task):
            self.network.use_head(head, lesson.task, lesson.training.labels)
            self.network.to(self.device)
            self.headed = head, lesson.task

    def _remember(self, part: Part) -> None:
        self.recordings.update(trace.samples for example in part.examples for trace in example.traces)
        self.recordings.update(samples for example in part.examples for samples in example.unread)

    def _fit(
        self, lesson: Lesson, data: Labelled, rows: Indices, originals: Indices, seed: int
    ) -> tuple[Scores, Labels]:
        if not self.trained and any(p.requires_grad for p in self.network.branches.parameters()):
            raise InputError(
                f"The head {lesson.spec.head.name} does not train the encoder, whose weights would stay"
                " random. Put a stage with another head before it, or use an encoder without weights."
            )
        part, values = lesson.training, infer(self.network, data.items, with_head=False).embeddings
        count = min(INNER_FOLDS, len(set(part.groups)))
        folds = deal(part.strata, part.groups, count, np.random.default_rng(seed))[rows]
        scores = lesson.spec.head.fit(
            self.network.head, Embedded(lesson.task, values, data.labels, data.weights, folds)
        )
        self.network.to(self.device)
        scores = pooled(
            scores[originals], rows[originals], lambda each: lesson.task.pool(each, self.spec.pooling)
        )
        return scores, part.labels[np.unique(rows)]

    def _labelled(
        self, lesson: Lesson, part: Part, copies: Sequence[Sequence[Example]] = ()
    ) -> tuple[Labelled, Indices, Indices]:
        """The part's items, each one's case, and which of them are no copies."""
        ready = [apply_steps(self.network.chains, example) for example in part.examples]
        usable = np.flatnonzero([bool(example.signals) for example in ready])
        if not len(usable):
            raise InputError(f"No case is left to learn from. {part.cases[0].id}: {ready[0].reason}.")
        examples = [ready[row] for row in usable]
        examples += [self._copied(ready[row], copy[row]) for copy in copies for row in usable.tolist()]
        items = Items(examples, self.network.shapes, lesson.spec.segments, self.device)
        rows = usable[items.owners % len(usable)]
        events = [items.within(index, part.cases[row].events) for index, row in enumerate(rows)]
        labels = part.labels[rows]
        matching = matching_weights(part.cases, part.strata, self.spec.training.match)
        balance = lesson.spec.head.item_weights(labels)
        weights = balance * matching[rows]
        return (
            Labelled(
                items,
                labels,
                events,
                weights / weights.mean(),
                balance / balance.mean(),
                lesson.task.unseen(labels),
            ),
            rows,
            np.flatnonzero(items.owners < len(usable)),
        )

    def _copied(self, ready: Example, copy: Example) -> Example:
        """The original stands in for what a copy lacks, so that every case keeps its share of the weight."""
        made = apply_steps(self.network.chains, copy).signals
        return replace(ready, signals={name: made.get(name, own) for name, own in ready.signals.items()})

    @contextmanager
    def _seeded(self, seed: tuple[int, ...]) -> Iterator[int]:
        """The caller's own seed is left alone."""
        number = int(np.random.SeedSequence(seed).generate_state(1)[0])
        with torch.random.fork_rng([self.device] if self.device.type == "cuda" else []):
            torch.manual_seed(number)
            yield number
