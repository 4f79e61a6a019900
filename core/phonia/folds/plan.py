"""Which cases each job of a run trains on, stops by and tests."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonia.cases.cohort import Cohort
from phonia.errors import InputError, some
from phonia.folds.protocols import Folds, dealt_folds, given_folds
from phonia.folds.splitting import Indices, hold_out

Mask = NDArray[np.bool_]
FINAL = "final"
OVERLAP = "its subject, or a copy of its recording, is also in training"


@dataclass(frozen=True, eq=False)
class Job:
    """One model to train. Jobs do not depend on each other."""

    name: str
    """The fold's name, `test`, or `final` for the model that learns from every fold."""
    seed: tuple[int, int]
    train: Indices
    validation: Indices
    test: Indices


@dataclass(frozen=True, eq=False)
class Plan:
    """A run's jobs. The last one's model is saved."""

    folds: Folds
    left_out: dict[int, str]
    """The cases that no job uses, with the reasons."""
    jobs: list[Job]


def check_sizes(cohort: Cohort, groups: Indices, unusable: Mapping[int, str]) -> None:
    """Refuse a class with too few subjects for the folds."""
    usable = _usable(cohort, unusable)
    given = given_folds(cohort)
    if given is None:
        folds, least = int(str(cohort.spec.evaluation.folds)), cohort.spec.evaluation.least_subjects
        needs = "the spec needs" if least else f"{folds} folds need"
        _require_subjects(cohort, groups, usable, least or folds, needs, bool(unusable))
        if (count := len(set(groups[usable]))) < folds:
            raise InputError(f"{folds} folds need as many subjects, and there are {count}. Use fewer folds.")
    else:
        learns = usable & (given[0] != "test")
        needs = "training needs" if "test" not in given else "training, without the test split, needs"
        _require_subjects(cohort, groups, learns, 2, needs, bool(unusable))


def plan_jobs(cohort: Cohort, groups: Indices, unusable: Mapping[int, str]) -> Plan:
    """Split the usable cases so that no group is on both sides of any split."""
    check_sizes(cohort, groups, unusable)
    usable = _usable(cohort, unusable)
    left_out = {index: unusable.get(index, "") for index in np.flatnonzero(~usable).tolist()}
    left_out |= cohort.reasons
    left_out |= {i: "kept for pretraining" for i in left_out if cohort.cases[i].split == "pretrain"}
    folds = given_folds(cohort)
    if folds is None:
        folds = dealt_folds(cohort, groups, usable)
    if "test" in folds:
        learns, tested = usable & (folds[0] == "train"), usable & (folds[0] == "test")
        overlap = tested & np.isin(groups, groups[learns])
        left_out |= dict.fromkeys(np.flatnonzero(overlap).tolist(), OVERLAP)
        if not (tested & ~overlap).any():
            raise InputError("No test case can be scored: each is unusable, or its subject is in training.")
        return Plan(folds, left_out, [_job("test", 0, cohort, groups, learns, tested & ~overlap)])
    field = cohort.spec.evaluation.leave_out
    left_out |= dict.fromkeys(np.flatnonzero(usable & (folds[0] == "")).tolist(), f"no {field}")
    usable &= folds[0] != ""
    jobs: list[Job] = []
    for repeat in folds:
        if not field:
            _require_whole_groups(cohort, groups, repeat, usable)
        for name in sorted(
            set(repeat[usable].tolist()), key=lambda name: (name.isdecimal() and len(name), name)
        ):
            tested = usable & (repeat == name)
            learns = usable & ~np.isin(groups, groups[tested])  # a subject may have been seen at two sites
            jobs.append(_job(name, 1 + (len(jobs) if field else int(name)), cohort, groups, learns, tested))
    final = _job(FINAL, 0, cohort, groups, usable, np.zeros_like(usable))
    return Plan(folds, left_out, [*jobs, final])


def _usable(cohort: Cohort, unusable: Mapping[int, str]) -> Mask:
    usable = cohort.scorable.copy()
    usable[list(unusable)] = False
    return usable


def _job(name: str, number: int, cohort: Cohort, groups: Indices, learns: Mask, tested: Mask) -> Job:
    seed = (cohort.spec.seed, number)
    training = np.flatnonzero(learns)
    if len(set(groups[training])) < 2:
        raise InputError(f"Fold {name} leaves fewer than two subjects to train on. Use more folds.")
    held = hold_out(cohort.strata(training), groups[training], np.random.default_rng(seed))
    if unseen := cohort.task.unseen(cohort.labels[training[~held]]):
        raise InputError(
            f"Fold {name} leaves no subject of the class '{cohort.task.classes[min(unseen)]}' to train on,"
            " once some are held out to stop training. Use more folds, or leave the class out."
        )
    return Job(name, seed, training[~held], training[held], np.flatnonzero(tested))


def _require_subjects(
    cohort: Cohort, groups: Indices, usable: Mask, least: int, who_needs: str, after_reading: bool
) -> None:
    for name, having in zip(cohort.task.classes, cohort.task.membership(cohort.labels).T, strict=True):
        members = np.flatnonzero(usable & having).tolist()
        if (count := len(set(groups[members]))) >= least:
            continue
        key = "least_subjects" if cohort.spec.evaluation.least_subjects else "folds"
        subjects = dict.fromkeys(cohort.cases[index].subject for index in members)
        raise InputError(
            f"The class '{name}' has {count} {'subject' if count == 1 else 'subjects'}"
            + (f" ({some(subjects)})" if subjects else "")
            + (", counting as one those who share a copy of a recording" if count < len(subjects) else "")
            + (" with usable recordings" if after_reading else "")
            + f", and {who_needs} {least} in each class. "
            + (f"Set evaluation.{key}={count}, or leave" if count >= 2 else "Check its spelling, or leave")
            + " the class out."
        )


def _require_whole_groups(cohort: Cohort, groups: Indices, folds: NDArray[np.object_], usable: Mask) -> None:
    first: dict[int, int] = {}
    for index in np.flatnonzero(usable).tolist():
        other = first.setdefault(groups[index], index)
        if folds[other] != folds[index]:
            raise InputError(
                f"{cohort.spec.evaluation.folds}: {cohort.cases[other].id} is in fold {folds[other]} and"
                f" {cohort.cases[index].id} in fold {folds[index]}, but they share a subject or a recording."
            )
