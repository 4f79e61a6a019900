"""A corpus's cases, with the task that the spec asks of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonia.cases.events import as_events
from phonia.cases.gathering import read_corpus
from phonia.cases.labelling import HEALTHY_NAMES, as_numbers, for_numbers, judge, spelt_out, targets_of
from phonia.cases.matching import renamed
from phonia.cases.rare import with_rare_as_one
from phonia.cases.selection import identity, unmet
from phonia.cases.settling import require_files, require_read, settled
from phonia.cases.suiting import suited
from phonia.components.cases import Case
from phonia.components.tasks import Diagnoses, Labels, Numbers, Task, Written
from phonia.errors import InputError, suggest
from phonia.spec.schema import Evaluation, Spec

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Cohort:
    """What a run works on."""

    spec: Spec
    """With all that the data decides filled in."""
    task: Task
    cases: Sequence[Case]
    labels: Labels
    reasons: Mapping[int, str] = field(default_factory=dict)
    """Why each unlabelled case has no class."""
    excluded: Mapping[str, int] = field(default_factory=dict)
    """How many of the data's cases the spec does not ask for, by reason. They are not in `cases`."""

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        """Which cases have a label."""
        return self.task.known(self.labels)

    @cached_property
    def scorable(self) -> NDArray[np.bool_]:
        """Which of them are not kept for pretraining."""
        return np.asarray(self.known & [case.split != "pretrain" for case in self.cases], bool)

    def strata(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        """These cases' places in `strata_names`, or `UNLABELLED`. The other cases' labels have no say."""
        known = self.known[rows]
        strata = np.full(len(known), UNLABELLED)
        if known.any():
            strata[known] = self.task.strata(self.labels[rows][known])[0]
        return strata

    @property
    def strata_names(self) -> Sequence[str]:
        """The kinds of case that splits share out evenly: usually the classes."""
        return self.task.strata(self.labels[self.known])[1]

    def only(self, kept: NDArray[np.bool_]) -> "Cohort":
        """Some of the cases."""
        return Cohort(self.spec, self.task, list(compress(self.cases, kept)), self.labels[kept])


@dataclass(frozen=True, eq=False)
class Labelled:
    """Cases and their classes, which need not be enough for a run. The other fields are a `Cohort`'s."""

    spec: Spec
    cases: Sequence[Case]
    labels: Mapping[str, Written]
    """By case id."""
    reasons: Mapping[int, str]
    excluded: Mapping[str, int]

    def kinds(self) -> dict[str, str]:
        """By case id, the group to count and compare it in: its labels, or for numbers its third."""
        if not (self.labels and issubclass(self.spec.head.predicts, Numbers)):
            return {case: "; ".join(labels) for case, labels in self.labels.items()}
        task = Numbers(self.spec.targets())
        strata, names = task.strata(task.encode(list(self.labels.values())))
        return {case: names[stratum] for case, stratum in zip(self.labels, strata, strict=True)}


def read_cases(spec: Spec) -> list[Case]:
    """All the cases of the spec's data."""
    if spec.data is None or spec.dataset is None:
        raise InputError("There is no data. Give a corpus or a table with --data, or as `data` in the spec.")
    return read_corpus(spec.data, spec.dataset)


def label_cases(spec: Spec, cases: list[Case]) -> Labelled:
    """The cases that the spec asks for, with their labels, however few."""
    if numeric := issubclass(spec.head.predicts, Numbers):
        spec = for_numbers(spec)
    cases = renamed(cases, spec.recordings, required=True)
    excluded = Counter[str]()
    if spec.events and any(case.events for case in cases):
        excluded.update("the recording has no marked event" for case in cases if not case.events)
    cases = _with_splits(spec, as_events(cases) if spec.events else cases)
    targets = targets_of(spec, cases) if spec.target or any(case.labels for case in cases) else []
    kept, labels, reasons = list[Case](), {}, {}
    for case, failed, verdict in zip(
        cases, unmet(spec.where, cases, "where"), judge(spec, targets, cases), strict=True
    ):
        if failed or verdict.unwanted:
            excluded[f"`where.{failed}` is not met" if failed else verdict.reason] += 1
            continue
        if verdict.labels and not case.fault:
            labels[case.id] = as_numbers(verdict.labels, targets, case) if numeric else verdict.labels
        else:
            reasons[len(kept)] = case.fault or verdict.reason
        # The answer must not be among the inputs.
        kept.append(replace(case, record={k: v for k, v in case.record.items() if k not in targets}))
    if not kept:
        raise InputError(f"{spec.data}: no case is left: {'; '.join(excluded)}.")
    target = targets[0] if len(targets) == 1 else tuple(targets) or None
    chosen = {"target": target, "classes": spelt_out(spec, targets, cases)}
    return Labelled(spec.model_copy(update=chosen), kept, labels, reasons, dict(excluded))


def load_cohort(spec: Spec) -> Cohort:
    """Read the spec's data. Refuses what can be seen to be wrong without opening a recording."""
    found = _with_learnable_labels(spec, read_cases(spec))
    cases = found.cases
    if not found.spec.target:
        targets_of(spec, cases)  # says what is lacking
    written = [found.labels.get(case.id, ()) for case in cases]
    task = task_of(
        found.spec, [w for case, w in zip(cases, written, strict=True) if case.split != "pretrain"]
    )
    spec = settled(suited(found.spec, task).model_copy(update={"healthy": task.healthy}), cases)
    sources = {name.casefold() for stage in spec.training.stages for name in stage.recordings.values()}
    require_read([name for name in spec.recordings if name.casefold() not in sources], spec.modalities())
    require_files(spec, [case for case in cases if case.id in found.labels])
    return Cohort(spec, task, cases, task.encode(written), found.reasons, found.excluded)


def _with_learnable_labels(spec: Spec, cases: list[Case]) -> Labelled:
    """Unless `classes` says otherwise, the diagnoses with fewer subjects than folds become one."""
    found = label_cases(spec, cases)
    if spec.classes or not issubclass(spec.head.predicts, Diagnoses):
        return found
    healthy = _healthy(spec.healthy, sorted({label for each in found.labels.values() for label in each}))
    folds = spec.evaluation.folds if isinstance(spec.evaluation.folds, int) else Evaluation().folds
    classes = with_rare_as_one(found.cases, found.labels, healthy, int(str(folds)))
    return label_cases(spec.model_copy(update={"classes": classes}), cases) if classes else found


def task_of(spec: Spec, written: Sequence[Written]) -> Task:
    """The task that the spec's head makes of these labels."""
    healthy = _healthy(spec.healthy, sorted({label for labels in written for label in labels}))
    try:
        return spec.head.predicts.of(spec.targets(), written, healthy)
    except ValueError as error:
        raise InputError(f"{spec.data}: '{', '.join(spec.targets())}' {error}.") from None


def _with_splits(spec: Spec, cases: list[Case]) -> list[Case]:
    test = spec.evaluation.test
    if test == "given":
        return cases
    tested = [False] * len(cases)
    if test != "none":
        tested = [failed is None for failed in unmet(test, cases, "evaluation.test")]
        if all(tested) or not any(tested):
            raise InputError(f"evaluation.test: {'every' if any(tested) else 'no'} case meets it.")
    return [
        case if case.split == "pretrain" else replace(case, split="test" if is_tested else None)
        for case, is_tested in zip(cases, tested, strict=True)
    ]


def _healthy(named: str | None, classes: Sequence[str]) -> str | None:
    found = [name for name in classes if identity(name) in ({identity(named)} if named else HEALTHY_NAMES)]
    if named and not found:
        raise InputError(f"healthy: there is no class '{named}'. {suggest(named, classes)}")
    return found[0] if len(found) == 1 else None
