"""All that comes before training: features, groups and the jobs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress, pairwise
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from phonia.cases.cohort import Cohort
from phonia.cases.sensors import SOUND
from phonia.cases.stages import stage_cohorts
from phonia.errors import InputError, some
from phonia.features.copies import find_copies
from phonia.features.extraction import Example, Extractor
from phonia.features.surveying import find_problems, survey_examples, unread_traces
from phonia.folds.groups import group_cases
from phonia.folds.plan import Plan, plan_jobs
from phonia.folds.splitting import Indices
from phonia.folds.stages import StageSplit
from phonia.predictions.fitting import Part
from phonia.predictions.model import table_of
from phonia.predictions.starting import Start, already_met

MET = "the model that training starts from has learnt from its subject"


@dataclass(frozen=True, eq=False)
class Material:
    """A cohort with its features."""

    cohort: Cohort
    examples: Sequence[Example]
    groups: Indices
    copies: Sequence[Mapping[int, Example]] = ()
    """For each of the branches' `copies`, by the index of each case that a job learns from."""

    def with_copies(self, indices: Indices, extractor: Extractor) -> "Material":
        """With the copies of these cases."""
        made = extractor.copies([self.cohort.cases[i] for i in indices], self.cohort.spec.branches)
        return replace(self, copies=[dict(zip(indices.tolist(), each, strict=True)) for each in made])

    def part(self, indices: Indices) -> Part:
        """Some of the cases."""
        cases, examples = [self.cohort.cases[i] for i in indices], [self.examples[i] for i in indices]
        copies = [[each[i] for i in indices] for each in self.copies]
        return Part(
            cases,
            examples,
            self.cohort.labels[indices],
            self.cohort.strata(indices),
            self.groups[indices],
            copies,
        )

    def case_table(self, folds: Sequence[str]) -> pd.DataFrame:
        """`case, subject, fold, label`."""
        cohort = self.cohort
        names = {
            "case": [c.id for c in cohort.cases],
            "subject": [c.subject for c in cohort.cases],
            "fold": folds,
        }
        return table_of(names | cohort.task.columns("label", cohort.labels))

    def conditions(self) -> pd.DataFrame:
        """As in `Run.conditions`."""
        sensors = (t.recording.sensor for e in self.examples for t in e.traces if "duration_s" in t.facts)
        main = min(dict.fromkeys(sensors), key=lambda sensor: sensor != SOUND, default=None)
        rows = []
        for example in self.examples:
            facts = defaultdict(list)
            for trace in example.traces:
                sensor = trace.recording.sensor
                for name, value in trace.facts.items():
                    facts[name if sensor == main else f"{sensor}_{name}"].append(value)
            # Sensors that share a name recorded at the same time.
            timed = (trace for trace in reversed(example.traces) if "duration_s" in trace.facts)
            if lengths := {trace.recording.name: trace.facts["duration_s"] for trace in timed}:
                facts["recorded_s"] = [sum(lengths.values())]
            present = {f"has_{name}": float(name in example.signals) for name in self.cohort.spec.branches}
            rows.append({name: fmean(values) for name, values in facts.items()} | present)
        return pd.DataFrame(rows)

    def remarks(self) -> dict[str, Any]:
        """The `problems` that the checks find, and `notes` on them and on inputs that were lost."""
        cohort = self.cohort
        names, strata = cohort.strata_names, cohort.strata(cohort.known)
        classes = {c.id: names[s] for c, s in zip(compress(cohort.cases, cohort.known), strata, strict=True)}
        problems: list[dict[str, Any]] = [
            {"check": name, "problem": p.message, "cases": list(dict.fromkeys(f.case.id for f in p.findings))}
            for name, p in find_problems(survey_examples(cohort.cases, classes, self.examples))
            if not p.harmless
        ]
        notes = [f"{each['problem']} Cases: {some(each['cases'])}." for each in problems] + [
            f"{case.id} was used without some of its inputs ({example.reason})."
            for case, example in zip(cohort.cases, self.examples, strict=True)
            if example.signals and example.reason
        ]
        return {"notes": notes, "problems": problems}


@dataclass(frozen=True, eq=False)
class Prepared:
    """A run that is ready to train."""

    main: Material
    plan: Plan
    stages: Sequence[tuple[Material, StageSplit]]
    start: Start | None
    notes: list[str]

    def learnt_from(self) -> list[str]:
        """The subjects that the saved model meets, in any stage."""
        job = self.plan.jobs[-1]
        parts = [
            (self.main, (job.train, job.validation)),
            *((m, split.sides(job)) for m, split in self.stages),
        ]
        return sorted(
            {material.cohort.cases[i].subject for material, sides in parts for side in sides for i in side}
        )


def prepare(cohort: Cohort, extractor: Extractor) -> Prepared:
    """Groups span the run's cases and every stage's, so that no stage can bring a test subject back."""
    spec, stages = cohort.spec, stage_cohorts(cohort)
    start = Start(spec.training.start, spec) if spec.training.start else None
    others = [each for each in stages if each.cases is not cohort.cases]
    main, *rest = materials(cohort, others, extractor)
    unusable = {index: example.reason for index, example in enumerate(main.examples) if not example.signals}
    if start:
        met = already_met(start.path, start.model, cohort, main.examples, main.groups)
        if met[cohort.known].all():
            raise InputError(
                f"training.start: {start.path} has learnt from every subject, so none can test it."
            )
        unusable |= dict.fromkeys(np.flatnonzero(met).tolist(), MET)
    plan = plan_jobs(cohort, main.groups, unusable)
    prepared, notes = [], []
    for number, stage in enumerate(stages, 1):
        own = stage.cases is cohort.cases
        material = Material(stage, main.examples, main.groups) if own else rest[others.index(stage)]
        wanted = _learnable(stage)
        if own:
            wanted[list(plan.left_out)] = False
        elif lost := [
            c.id for c, e, w in zip(stage.cases, material.examples, wanted, strict=True) if w and e.faults
        ]:
            notes.append(f"Stage {number} could not use a recording of: {some(lost)}.")
        cases = np.flatnonzero(wanted & [bool(example.signals) for example in material.examples])
        split = StageSplit(f"Stage {number}", cases, material.groups[cases], stage, main.groups, plan.jobs)
        met_in_training = np.unique(np.concatenate([side for job in plan.jobs for side in split.sides(job)]))
        prepared.append((material.with_copies(met_in_training, extractor), split))
    return Prepared(main, plan, prepared, start, notes)


def materials(cohort: Cohort, stages: Sequence[Cohort], extractor: Extractor) -> list[Material]:
    """The cohort's material, and then the stages'."""
    cohorts = [cohort, *stages]
    wanted = [cohort.scorable, *map(_learnable, stages)]
    examples = [_examples(each, mask, extractor) for each, mask in zip(cohorts, wanted, strict=True)]
    cases, flat = [c for each in cohorts for c in each.cases], [e for each in examples for e in each]
    unread = unread_traces(cases, flat, extractor.executor)
    groups = group_cases(cases, find_copies(flat, unread))
    for index, trace in unread:
        flat[index] = replace(flat[index], unread=(*flat[index].unread, trace.samples))
    bounds = pairwise(accumulate((len(each.cases) for each in cohorts), initial=0))
    return [Material(each, flat[a:b], groups[a:b]) for each, (a, b) in zip(cohorts, bounds, strict=True)]


def _learnable(cohort: Cohort) -> np.typing.NDArray[np.bool_]:
    labels, head = cohort.task.columns("label", cohort.labels)["label"], cohort.spec.head
    return np.array(
        [
            head.learns_from(str(label) if known else None, cohort.task)
            for label, known in zip(labels, cohort.known, strict=True)
        ],
        bool,
    )


def _examples(cohort: Cohort, wanted: np.typing.NDArray[np.bool_], extractor: Extractor) -> list[Example]:
    chains = {name: branch.chain() for name, branch in cohort.spec.branches.items()}
    indices = np.flatnonzero(wanted).tolist()
    made = dict(zip(indices, extractor.examples([cohort.cases[i] for i in indices], chains), strict=True))
    if made and not any(example.signals for example in made.values()):
        raise InputError(f"No case can be used. {cohort.cases[indices[0]].id}: {made[indices[0]].reason}.")
    return [made.get(index) or Example() for index in range(len(cohort.cases))]
