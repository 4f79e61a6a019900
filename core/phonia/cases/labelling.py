"""From the labels that the data has to the classes that the spec asks for."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from phonia.cases.selection import field_named, identity, require_values, text_of, values_of
from phonia.components.cases import Case
from phonia.components.tasks import Diagnoses, Numbers, Written
from phonia.errors import InputError, some
from phonia.spec.schema import EVERY_OTHER, Spec
from phonia.tables.rows import fold

HEALTHY_NAMES = {"healthy", "normal", "control", "controls", "healthy control", "hc", "negative", "gesund"}


@dataclass(frozen=True, slots=True)
class Verdict:
    """A case's labels, or why it has none."""

    labels: Written = ()
    reason: str = ""
    unwanted: bool = False
    """The spec leaves it out on purpose, so it is counted and not listed."""


def advice_on(topic: str, spec: Spec) -> list[str]:
    """The sentence, if any, in which the dataset names an option of its own that would mend a fault."""
    said = spec.dataset.advice(spec.data) if spec.data and spec.dataset else {}
    return [said[topic]] if topic in said else []


def targets_of(spec: Spec, cases: Sequence[Case]) -> list[str]:
    """The labels or record fields to predict."""
    wanted = spec.targets() or [name for case in cases for name in case.labels][:1]
    if len(wanted) > 1 and not issubclass(spec.head.predicts, Numbers):
        raise InputError(f"target: the head {spec.head.name} predicts one target, not several.")
    if not wanted:
        fields = dict.fromkeys(name for case in cases for name in case.record)
        others = f", or set `target` to one of: {some(fields, 20)}" if fields else ""
        fault = (
            f"{spec.data}: no case has a label. Add a `label` column, or name yours, as in"
            f' "dataset.columns.label=HEADER"{others}.'
        )
        raise InputError(" ".join([fault, *advice_on("label", spec)]))
    return [field_named(name, cases, "target") for name in wanted]


def judge(spec: Spec, targets: Sequence[str], cases: Sequence[Case]) -> list[Verdict]:
    """Each case's verdict. Of several targets, it needs to have only one."""
    held = {text_of(v) for case in cases for target in targets for v in values_of(case, target)}
    require_values(spec.drop, held, "drop")
    for name, labels in spec.classes.items():
        require_values((each for each in labels if each != EVERY_OTHER), held, f"classes.{name}")
    if len(targets) < 2:
        return _judge(spec, "".join(targets), cases)
    return [
        Verdict(tuple("".join(v.labels) for v in row)) if any(v.labels for v in row) else row[0]
        for row in zip(*(_judge(spec, target, cases) for target in targets), strict=True)
    ]


def _judge(spec: Spec, target: str, cases: Sequence[Case]) -> list[Verdict]:
    written = [tuple(map(text_of, values_of(case, target))) for case in cases]
    spelt = spellings([label for labels in written for label in labels])
    grouped: dict[str, str] = {}
    for name, labels in spec.classes.items():
        for label in labels:
            if (other := grouped.setdefault(identity(label), name)) != name:
                raise InputError(f"classes: '{label}' is in both {other} and {name}.")
    dropped, order = set(map(identity, spec.drop)), list(spec.classes)

    def verdict(labels: tuple[str, ...]) -> Verdict:
        if not labels:
            return Verdict(reason="no label")
        if dropped.intersection(map(identity, labels)):
            return Verdict(reason="`drop` names the label", unwanted=True)
        found = [
            grouped.get(identity(label), grouped.get(EVERY_OTHER)) if grouped else spelt[fold(label)]
            for label in labels
        ]
        classes = [name for name in found if name]
        if not classes:
            return Verdict(reason="`classes` does not name the label", unwanted=True)
        if issubclass(spec.head.predicts, Diagnoses):
            return Verdict(tuple(dict.fromkeys(classes)))
        if len(set(found)) > 1 and spec.several == "leave-out":
            return Verdict(reason="several diagnoses")
        return Verdict((min(classes, key=order.index) if order else classes[0],))

    verdicts = {labels: verdict(labels) for labels in set(written)}
    return [verdicts[labels] for labels in written]


def for_numbers(spec: Spec) -> Spec:
    """The spec without a recipe's classes. Only `classes` that turn words into numbers suit such a head."""
    numeric = any(map(_is_number, spec.classes))
    return spec.model_copy(update={"healthy": None, "classes": spec.classes if numeric else {}})


def as_numbers(labels: Written, targets: Sequence[str], case: Case) -> Written:
    """The labels as `float` reads them."""
    for target, text in zip(targets, labels, strict=True):
        if text and not _is_number(text):
            raise InputError(
                f"{case.origin or case.id}: '{target}' must be a number, and is '{text}'. Leave such values"
                " out with drop=[LABEL, ...], or give each a number with classes.NUMBER=[LABEL, ...]."
            )
    return tuple(text and identity(text) for text in labels)


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(identity(text)))
    except ValueError:
        return False


def spelt_out(spec: Spec, targets: Sequence[str], cases: Sequence[Case]) -> dict[str, tuple[str, ...]]:
    """`classes`, with the labels that "*" stands for here. In another corpus it would stand for others."""
    if not any(EVERY_OTHER in labels for labels in spec.classes.values()):
        return spec.classes
    named = {identity(label) for labels in (spec.drop, *spec.classes.values()) for label in labels}
    held = {text_of(value) for case in cases for target in targets for value in values_of(case, target)}
    others = sorted(label for label in held if identity(label) not in named)
    return {
        name: tuple(each for label in labels for each in (others if label == EVERY_OTHER else [label]))
        for name, labels in spec.classes.items()
    }


def spellings(labels: Sequence[str]) -> dict[str, str]:
    """Labels that differ only in case or spaces are one class, spelt as it most often is."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in Counter(labels).items():
        seen[fold(label)][label] += count
    return {key: counts.most_common(1)[0][0] for key, counts in seen.items()}
