"""The cases that each stage of training may learn from. The folds decide which of them it does."""

from dataclasses import replace
from typing import Any

import numpy as np

from phonia.cases.cohort import Cohort, label_cases, read_cases, task_of
from phonia.cases.matching import matched_to, renamed
from phonia.cases.selection import unmet
from phonia.cases.settling import require_files, require_read
from phonia.errors import InputError
from phonia.spec.loading import dataset_for
from phonia.spec.schema import Spec
from phonia.spec.training import Stage

_OF_THE_DATA = (
    "target",
    "events",
    "where",
    "classes",
    "drop",
    "several",
    "healthy",
    "recordings",
    "evaluation",
)


def stage_cohorts(main: Cohort) -> list[Cohort]:
    """A cohort for each stage, with the stage's head and segments in its spec."""
    cohorts = []
    for number, stage in enumerate(main.spec.training.rounds()):
        try:
            cohorts.append(_cohort(main, stage))
        except InputError as error:
            raise InputError(f"training.stages.{number}: {error}") from None
    if cohorts[-1].task != main.task:
        raise InputError("training.stages: the last stage must learn the spec's own classes.")
    return cohorts


def _cohort(main: Cohort, stage: Stage) -> Cohort:
    head = stage.head or main.spec.head
    spec = main.spec.model_copy(update={"head": head, "segments": stage.segments or main.spec.segments})
    require_read(stage.recordings, spec.modalities())
    if not stage.data:  # the spec may have given the data's recording another name
        ours = {theirs.casefold(): name for name, theirs in spec.recordings.items()}
        held = {recording.name.casefold() for case in main.cases for recording in case.recordings}
        names = {
            k: v if v.casefold() in held else ours.get(v.casefold(), v) for k, v in stage.recordings.items()
        }
        stage = stage.model_copy(update={"recordings": names})
    if type(main.task) is not head.predicts and head.learns_from(None, main.task):  # it needs no labels
        task = head.predicts(("usual", "unusual"), "usual")
        main = Cohort(spec, task, list(main.cases), task.unknown(len(main.cases)))
    if stage.data or stage.target or stage.classes:
        cohort = _read_anew(spec, stage, main)
    elif type(main.task) is not head.predicts:
        raise InputError(f"the head {head.name} predicts another kind of label. Give the stage a `target`.")
    elif stage.where or stage.recordings or stage.split:
        cases = renamed(main.cases, stage.recordings, required=True)
        wanted = np.array([failed is None for failed in unmet(stage.where, cases, "where")])
        cohort = Cohort(spec, main.task, cases, main.labels).only(wanted & _in_split(main, stage))
    else:
        return replace(main, spec=spec)
    require_files(spec, cohort.cases)
    return cohort


def _in_split(cohort: Cohort, stage: Stage) -> list[bool]:
    splits = [case.split for case in cohort.cases]
    if stage.split in splits and stage.split:
        return [split == stage.split for split in splits]
    return [split != "test" and (split != "pretrain" or bool(stage.data)) for split in splits]


def _read_anew(spec: Spec, stage: Stage, main: Cohort) -> Cohort:
    changes: dict[str, Any] = {"target": stage.target or spec.target, "classes": stage.classes, "drop": ()}
    changes |= {"healthy": None, "where": spec.where | stage.where}
    if stage.data:
        if not stage.data.exists():
            raise InputError(f"the data is not there: {stage.data}")
        changes = {key: Spec.model_fields[key].get_default(call_default_factory=True) for key in _OF_THE_DATA}
        changes |= {key: getattr(stage, key) for key in ("data", "target", "classes", "where")}
        changes["dataset"] = stage.dataset or dataset_for(stage.data)()
    spec = spec.model_copy(update=changes)
    found = label_cases(spec, read_cases(spec))
    cases = matched_to(spec.modalities(), renamed(found.cases, stage.recordings, required=True))
    cohort = Cohort(spec, main.task, cases, main.task.unknown(len(cases)))
    cohort = cohort.only(np.array(_in_split(cohort, stage)) & [not case.fault for case in cases])
    named = [found.labels.get(case.id, ()) for case in cohort.cases]
    if spec.head.learns_from(None, main.task) and len(set(named) - {()}) < 2:
        return cohort
    task = task_of(found.spec, named)
    if replace(task, healthy=main.task.healthy) == main.task:
        task = main.task
    return replace(cohort, task=task, labels=task.encode(named))
