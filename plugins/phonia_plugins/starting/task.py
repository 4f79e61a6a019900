"""The lines of a starter spec that say what to predict."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from phonia import Case, InputError, Spec, Table, some, suggest
from phonia_plugins.analyses.naming import counted
from phonia_plugins.checks.misspellings import misspelt
from phonia_plugins.starting.quoting import inline

MOST_LINES = 10
MOST_LEVELS = 10
"""A target with more different numbers than this is a quantity."""


@dataclass
class _Tally:
    spellings: Counter[str] = field(default_factory=Counter)
    subjects: set[str] = field(default_factory=set)
    learnt_from: set[str] = field(default_factory=set)
    """The subjects outside a test split."""

    @property
    def label(self) -> str:
        return self.spellings.most_common(1)[0][0]

    @property
    def counts(self) -> str:
        return f"{counted(len(self.subjects), 'subject')}, {counted(self.spellings.total(), 'case')}"


def scored_cases(cases: Sequence[Case], base: Spec) -> list[Case]:
    """Those whose labels a run of the recipe would count."""
    kept = [case for case in cases if not case.fault and case.split != "pretrain"]
    if base.events and any(case.events for case in kept):
        return [replace(c, labels={"event": event.label, **c.labels}) for c in kept for event in c.events]
    return kept


def target_in(cases: Sequence[Case], wanted: Sequence[str], advice: Callable[[], Sequence[str]]) -> str:
    """The data's spelling of the one that is wanted, or else its first label. `advice` reads the table."""
    labels = [name for case in cases for name in case.labels]
    known = {Table.fold(name): name for name in (*labels, *(name for c in cases for name in c.record))}
    if len(wanted) > 1:
        raise InputError("target: start with one, and list the others in the spec.")
    if not (name := next(iter(wanted or labels), None)):
        others = f", or add target=FIELD, one of: {some(known.values(), 20)}" if known else ""
        fault = f'No case has a label. Name its column, as in "dataset.columns.label=HEADER"{others}.'
        raise InputError("\n".join([fault, *advice()]))
    if Table.fold(name) not in known:
        raise InputError(f"target: the data has no '{name}'. {suggest(name, known.values())}")
    return known[Table.fold(name)]


def is_quantity(cases: Sequence[Case], target: str) -> bool:
    """Whether it is a score to estimate, and not classes."""
    labels = {label for case in cases for label in _labels(case, target)}
    try:
        return len(labels) > MOST_LEVELS and all(math.isfinite(float(x.replace(",", "."))) for x in labels)
    except ValueError:
        return False


def target_line(cases: Sequence[Case], target: str) -> str:
    """With the data's other targets."""
    others = dict.fromkeys(inline(name) for case in cases for name in case.labels if name != target)
    return f"target: {inline(target)}" + (f"  # or {some(others)}" if others else "")


def class_lines(cases: Sequence[Case], target: str, base: Spec) -> list[str]:
    """The classes that a run can learn and, in plain sight, those that have too few subjects."""
    tallies, mixed = _tallies(cases, target)
    sizes = sorted((len(each.learnt_from) for each in tallies), reverse=True)
    if len(sizes) < 2 or sizes[1] < 2:
        held = some((f"{inline(each.label)} ({each.counts})" for each in tallies), 10) or "none"
        raise InputError(f"A model needs two classes with two subjects to learn from. '{target}' has {held}.")
    evaluation, least = _folds(sizes, base, any(case.split == "test" for case in cases))
    kept = [each for each in tallies if len(each.learnt_from) >= least]
    rare = [each for each in tallies if len(each.learnt_from) < least]
    if len(kept) <= MOST_LINES:
        lines = ["classes:  # to join labels, write {CLASS: [LABEL, ...], ...}"]
        lines += [f"  - {inline(each.label)}  # {each.counts}" for each in kept]
    else:
        lines = [f"# Subjects: {_subjects(kept)}", f"classes: {inline([each.label for each in kept])}"]
    if rare:  # no `drop`, which would still leave out a label that the user then joins to a class
        lines.append(f"# Left out, with under {least} subjects to learn from: {_subjects(rare)}")
    lines += _misspelt_lines(tallies, kept)
    if mixed:
        lines.append(f"several: leave-out  # {counted(mixed, 'case')} with several diagnoses; or first")
    return lines + evaluation


def _misspelt_lines(tallies: Sequence[_Tally], kept: Sequence[_Tally]) -> list[str]:
    if not (slips := misspelt({each.label: len(each.subjects) for each in tallies})):
        return []
    joined = {each.label: [each.label] for each in kept if each.label not in slips}
    for label, meant in slips.items():
        joined.setdefault(meant, [meant]).append(label)
    pairs = some(f"{inline(label)} may be {inline(meant)}" for label, meant in slips.items())
    return [
        f"# {pairs}, misspelt. If so, mend the data, or put this in the place of `classes`:",
        f"# classes: {inline(joined)}",
    ]


def _folds(sizes: Sequence[int], base: Spec, has_test_split: bool) -> tuple[list[str], int]:
    """The line, and the fewest subjects that a class needs: fewer if the recipe's would leave one class."""
    if has_test_split:
        return ["evaluation: {test: given}  # the data's own test split; or none, to cross-validate"], 2
    folds = int(str(base.evaluation.folds))
    usual = base.evaluation.least_subjects or folds
    least = min(usual, sizes[1])
    keys = {"folds": min(folds, sum(size for size in sizes if size >= least))}
    if least == usual:
        return [f"evaluation: {inline(keys)}"], least
    keys["least_subjects"] = least
    return [f"evaluation: {inline(keys)}  # with so few subjects, the scores will say little"], least


def _tallies(cases: Sequence[Case], target: str) -> tuple[list[_Tally], int]:
    """The commonest first, and how many cases have several labels, which count for none."""
    tallies, mixed = defaultdict[str, _Tally](_Tally), 0
    for case in cases:
        labels = _labels(case, target)
        mixed += len(labels) > 1
        for label in labels:
            tally, subject = tallies[Table.fold(label)], Table.gist(Table.fold(case.subject))
            tally.spellings[label] += len(labels) == 1
            if len(labels) == 1:
                tally.subjects.add(subject)
                tally.learnt_from.update(() if case.split == "test" else [subject])
    return sorted(tallies.values(), key=lambda each: (-len(each.subjects), each.label)), mixed


def _labels(case: Case, target: str) -> tuple[str, ...]:
    value = case.labels.get(target, case.record.get(target, ""))
    if isinstance(value, tuple):
        return value
    text = " ".join(value.split()) if isinstance(value, str) else f"{value:.15g}"
    return (text,) if text else ()


def _subjects(tallies: Sequence[_Tally]) -> str:
    return some((f"{inline(each.label)} ({len(each.learnt_from):,})" for each in tallies), 12)
