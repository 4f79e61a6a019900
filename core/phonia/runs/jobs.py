"""Train and test one job of a plan. Its result depends on nothing but the prepared run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
import torch

from phonia.components.base import State
from phonia.components.results import Findings, Predictions
from phonia.folds.plan import Job
from phonia.folds.splitting import Indices
from phonia.network.training import Watcher
from phonia.predictions.fitting import Learner, Lesson, Progressed
from phonia.predictions.model import Learnt, Model
from phonia.predictions.storage import stored_weights
from phonia.runs.preparing import Material, Prepared
from phonia.runs.testing import Trial, probe, put_to_test

SHARED = "all"
"""The fold of a stage that is trained once for all folds."""
HISTORY = ["fold", "stage", "epoch", "training_loss", "validation_loss", "kept", "items", "seconds"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a job gives."""

    fold: str
    trials: list[Trial]
    """After each stage whose head has the run's task."""
    history: list[dict[str, Any]]
    extras: list[pd.DataFrame]
    held_out: Predictions | None = None
    """The cases inside the training part that the decision was fitted on."""
    training: Indices | None = None
    probes: Mapping[str, Findings] = field(default_factory=dict)
    weights: Sequence[bytes] = ()
    """After each shared stage, or those of the model that is saved."""
    learnt: Learnt | None = None
    """The rest of that model."""


StageWatcher = Callable[[int, int, float], None]
"""Told the stage, counted from 0, and then what a `Watcher` is."""


def shared_count(prepared: Prepared) -> int:
    """How many of the first stages owe nothing to any fold. Fitted steps and heads make each fold differ."""
    chains = (branch.chain() for branch in prepared.main.cohort.spec.branches.values())
    if any(node.step.nature == "fitted" for chain in chains for node in chain.nodes):
        return 0
    free = (split.is_free and m.cohort.spec.head.nature != "fitted" for m, split in prepared.stages)
    return len(list(takewhile(bool, free)))


def _lesson(prepared: Prepared, job: Job, index: int, *, shared: bool) -> Lesson:
    material, split = prepared.stages[index]
    cohort, (train, held) = material.cohort, split.sides(job)
    stage, seed = cohort.spec.training.rounds()[index], (*(job.seed[:1] if shared else job.seed), index + 1)
    if cohort.spec.head.nature == "fitted" and len(prepared.stages) == 1 and not split.is_free:
        # Its inner folds give the decision held-out scores, so the head can learn from every case.
        return Lesson(stage, cohort.spec, cohort.task, material.part(np.union1d(train, held)), None, seed)
    return Lesson(stage, cohort.spec, cohort.task, material.part(train), material.part(held), seed)


def run_shared(prepared: Prepared, device: torch.device, watch: StageWatcher) -> Outcome:
    """The stages that `shared_count` counts."""
    outcome, weights, spec = Outcome(SHARED, [], [], []), [], prepared.main.cohort.spec
    lessons = [
        _lesson(prepared, prepared.plan.jobs[0], i, shared=True) for i in range(shared_count(prepared))
    ]
    learner = Learner(spec, lessons[0].training, prepared.start, (spec.seed,), device)
    for index, lesson in enumerate(lessons):
        _record(outcome, index + 1, learner.learn(lesson, partial(watch, index)))
        weights.append(stored_weights(learner.network))
    return replace(outcome, weights=weights)


def run_job(
    prepared: Prepared, job: Job, shared: Sequence[bytes], device: torch.device, watch: StageWatcher
) -> Outcome:
    """The other stages, from the shared ones' weights."""
    main, outcome = prepared.main, Outcome(job.name, [], [], [])
    lessons = [_lesson(prepared, job, i, shared=i < len(shared)) for i in range(len(prepared.stages))]
    fitting = main.part(job.train) if lessons[0].held_out else lessons[0].training
    learner = Learner(main.cohort.spec, fitting, prepared.start, (*job.seed, 0), device)
    for index, lesson in enumerate(lessons):
        progressed = Progressed(())
        if index < len(shared):
            learner.recall(lesson, shared[index])
        else:
            watcher: Watcher = partial(watch, index)
            progressed = learner.learn(lesson, watcher)
            watcher(len(progressed.epochs), 1)
        _record(outcome, index + 1, progressed)
        if lesson.task == main.cohort.task:
            inner = None if lesson.held_out else progressed.inner
            model, scores, labels = learner.model(
                lesson.spec.head, lesson.task, inner or main.part(job.validation)
            )
            name = lesson.stage.name or f"Stage {index + 1}"
            outcome.trials.append(put_to_test(model, main, job.test, job.name, index + 1, name))
    probabilities, predicted = model.decide(scores)
    held_out = Predictions(main.cohort.task, labels, predicted, probabilities, scores)
    probes = probe(model, main, outcome.trials[-1])
    training = np.union1d(job.train, job.validation)
    outcome = replace(outcome, held_out=held_out, training=training, probes=probes)
    if job is not prepared.plan.jobs[-1]:
        return outcome
    learnt = replace(model.learnt, cautions=_fit_cautions(model, main, training))
    return replace(outcome, weights=[stored_weights(model.network)], learnt=learnt)


def _fit_cautions(model: Model, material: Material, indices: Indices) -> dict[str, State]:
    if not model.spec.cautions:
        return {}
    cases, examples = [material.cohort.cases[i] for i in indices], [material.examples[i] for i in indices]
    seen = model.seen(cases, examples, model.answer(examples))
    return {caution.name: caution.fit(seen) for caution in model.spec.cautions}


def _record(outcome: Outcome, stage: int, progressed: Progressed) -> None:
    place = {"fold": outcome.fold, "stage": stage}
    for epoch in progressed.epochs:
        outcome.history.append(place | {name: getattr(epoch, name) for name in HISTORY[2:]})
        if epoch.extras:
            outcome.extras.append(
                pd.DataFrame(place | {"epoch": epoch.epoch, "case": progressed.held_out} | epoch.extras)
            )
