"""Another corpus's cases, with the classes and recordings of a saved model."""

from dataclasses import replace

from phonia.cases.cohort import Cohort, label_cases, read_cases
from phonia.cases.labelling import HEALTHY_NAMES
from phonia.cases.matching import matched_to, renamed
from phonia.cases.selection import field_named, identity, text_of, values_of
from phonia.cases.settling import require_files, require_read
from phonia.cases.suiting import suited
from phonia.components.cases import Case
from phonia.components.tasks import Numbers, Task
from phonia.errors import InputError, some
from phonia.spec.schema import Spec
from phonia.tables.rows import fold

OF_THE_CORPUS = (
    "dataset",
    "target",
    "classes",
    "drop",
    "several",
    "where",
    "events",
    "recordings",
    "metrics",
    "analyses",
)
"""The keys of a spec that say nothing of a model's weights."""


def cohort_for(task: Task, saved: Spec, spec: Spec) -> Cohort:
    """Where `spec` is silent, the saved spec's target, classes and recordings serve as far as they fit."""
    require_read(spec.recordings, spec.modalities())
    cases = renamed(read_cases(spec), {} if spec.recordings else saved.recordings, required=False)
    fields = {fold(name) for case in cases for name in (*case.labels, *case.record)}
    if spec.target is None and all(fold(name) in fields for name in saved.targets()):
        spec = spec.model_copy(update={"target": saved.target})
    if isinstance(task, Numbers):
        found = label_cases(_with_numbers(task, saved, spec, cases), cases)
    else:
        found = label_cases(_with_classes(task, saved, spec, cases), cases)
    written = [found.labels.get(case.id, ()) for case in found.cases]
    cases = [replace(case, split=None) for case in matched_to(spec.modalities(), list(found.cases))]
    cohort = Cohort(
        suited(found.spec, task), task, cases, task.encode(written), found.reasons, found.excluded
    )
    if not cohort.known.any():
        raise InputError(f"{spec.data}: no case has a label.")
    require_files(spec, cohort.only(cohort.known).cases)
    return cohort


def _with_numbers(task: Task, saved: Spec, spec: Spec, cases: list[Case]) -> Spec:
    names = spec.targets()
    if len(names) != len(task.classes):
        raise InputError(
            f"target: the model predicts {some(task.classes, 20)}. Name the data's column for each."
        )
    if {*map(fold, names)} == {*map(fold, task.classes)}:
        spec = spec.model_copy(update={"target": task.classes})
    fields = [field_named(name, cases, "target") for name in names]
    held = {identity(value) for case in cases for name in fields for value in values_of(case, name)}

    def met(labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(label for label in labels if identity(label) in held)

    words = {number: met(labels) for number, labels in saved.classes.items() if met(labels)}
    return spec.model_copy(update={"drop": spec.drop or met(saved.drop), "classes": spec.classes or words})


def _with_classes(task: Task, saved: Spec, spec: Spec, cases: list[Case]) -> Spec:
    """The spec, with each of the data's labels under the model's class for it."""
    meant = dict.fromkeys(HEALTHY_NAMES if task.healthy else (), task.healthy or "")
    meant |= {identity(label): name for name, labels in saved.classes.items() for label in labels}
    meant |= {identity(name): name for name in task.classes}
    groups, drop = spec.classes, spec.drop
    if not groups:
        found = label_cases(spec, cases)
        held = {text_of(v) for case in found.cases for v in values_of(case, "".join(found.spec.targets()))}
        held |= {label for labels in found.labels.values() for label in labels}
        drop += tuple(label for label in held if identity(label) in map(identity, saved.drop))
        groups = {label: (label,) for label in sorted(held - set(drop))}
    if strange := [name for name in groups if identity(name) not in meant]:
        raise InputError(
            f"{spec.data}: the model has the classes {some(task.classes, 20)}, and the data"
            f" {some(strange, 20)}. Map labels with classes.CLASS=[LABEL, ...] for each class, or leave them"
            " out with drop=[LABEL, ...]."
        )
    classes = dict.fromkeys(saved.classes, tuple[str, ...]())
    for name, labels in groups.items():
        classes[meant[identity(name)]] = classes.get(meant[identity(name)], ()) + labels
    return spec.model_copy(update={"classes": classes, "drop": drop})
