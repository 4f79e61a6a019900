"""`phonia.check`: what a corpus holds, and what is wrong with it."""

import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from phonia.cases.cohort import label_cases, read_cases
from phonia.cases.settling import settled_inputs, with_every_recording
from phonia.components.cases import Case
from phonia.components.checks import Problem, Survey
from phonia.components.evidence import Grid
from phonia.features.surveying import find_problems, survey_files
from phonia.features.upkeep import using_cache
from phonia.spec.branches import Branch
from phonia.spec.loading import load_content
from phonia.spec.merging import Overrides
from phonia.spec.messages import validated
from phonia.spec.schema import Spec

NO_CLASS, ALL = "(no class)", "All"
_SPEC_SUFFIXES = (".yaml", ".yml")


class _DataSpec(Spec):
    """A spec that need not say how to learn."""

    branches: dict[str, Branch] = Field({})


@dataclass(frozen=True, slots=True, eq=False)
class Checked:
    """What `check` found."""

    spec: Spec
    """With its dataset and target filled in."""
    survey: Survey
    problems: Sequence[tuple[str, Problem]]
    """Each with the name of the check that found it."""
    excluded: dict[str, int]
    """How many cases the spec does not ask for, by reason."""

    @property
    def contents(self) -> Grid:
        """Subjects, cases, hours, sex and age, with a row a class. Sex and age count each subject once."""
        groups, seconds = defaultdict(list), defaultdict[str, dict[str, float]](dict)
        for case in self.survey.cases:
            groups[self.survey.classes.get(case.id, NO_CLASS)].append(case)
        for reading in self.survey.readings:  # sensors that share a name recorded at the same time
            if "duration_s" in reading.facts:
                seconds[reading.case.id].setdefault(reading.recording.name, reading.facts["duration_s"])
        named = [*sorted(groups.items(), key=lambda g: (g[0] == NO_CLASS, g[0])), (ALL, self.survey.cases)]
        rows: list[list[str | int | float | None]] = [
            [
                name,
                len({case.subject for case in cases}),
                len(cases),
                sum(sum(seconds[case.id].values()) for case in cases) / 3600,
                *(len({c.subject for c in cases if c.record.get("sex") == s}) for s in ("female", "male")),
                _ages(cases),
            ]
            for name, cases in named
        ]
        return Grid(["Class", "Subjects", "Cases", "Hours", "Female", "Male", "Age: median (range)"], rows)


@using_cache()
def check(path: str | os.PathLike[str], *, overrides: Overrides = ()) -> Checked:
    """Open every recording of a corpus, and run every installed check. Raises `InputError`.

    Args:
        path: A corpus, a table, or a YAML spec with `data`. A spec's branches choose the recordings.
        overrides: Keys of a spec: `["target=sex"]`, or `{"dataset.sheet": "2024"}`.
    """
    if Path(path).suffix.lower() in _SPEC_SUFFIXES:
        content = load_content(path, overrides)
    else:
        content = load_content({}, overrides, data=path)
    spec = validated(content, os.fspath(path), _DataSpec)
    labelled = label_cases(spec, read_cases(spec))
    inputs = [
        modality
        for each in settled_inputs(with_every_recording(spec, labelled.cases), labelled.cases).values()
        for modality in each
    ]
    survey = survey_files(labelled.cases, labelled.kinds(), inputs)
    return Checked(labelled.spec, survey, find_problems(survey), dict(labelled.excluded))


def _ages(cases: Sequence[Case]) -> str | None:
    by_subject = defaultdict(list)
    for case in cases:
        if isinstance(age := case.record.get("age"), int | float):
            by_subject[case.subject].append(age)
    if not by_subject:
        return None
    median = statistics.median(map(statistics.median, by_subject.values()))
    return (
        f"{median:.3g} ({min(map(min, by_subject.values())):.3g} to {max(map(max, by_subject.values())):.3g})"
    )
