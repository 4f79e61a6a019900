"""Who was tested, and how many were not."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from phonia import Analysis, Block, Grid, Run, Section
from phonia_plugins.analyses.population import Population, by_class, learnt_from, left_out, population, tested
from phonia_plugins.heads.ratings import EVERY_FORM

if TYPE_CHECKING:
    import pandas as pd

MOST_REASONS = 15
_HEADER = ["Class", "Subjects", "Cases", "Female", "Male", "Age, mean (SD)", "Hours"]


class Cohort(Analysis):
    """Each class's subjects, cases, sex, age and hours, and the count of exclusions by reason."""

    name = "cohort"
    tasks = EVERY_FORM

    def section(self, run: Run) -> Section:
        parts = {"scored": tested(run)}
        if "test" in run.training:
            parts["trained on"] = learnt_from(run)
        blocks: list[Block] = []
        for verb, cases in parts.items():
            blocks += _table(run, cases, verb)
        values = {verb.replace(" ", "_"): population(cases)._asdict() for verb, cases in parts.items()}
        return Section("Cohort", [*blocks, *_exclusions(run)], values)


def exclusions(run: Run) -> Counter[str]:
    """By reason, the cases that the spec does not ask for and those that could not be used."""
    return Counter(run.metrics["excluded"]) + Counter(left_out(run).values())


def _table(run: Run, cases: pd.DataFrame, verb: str) -> list[Block]:
    classes, everyone = by_class(run, cases), population(cases)
    sentences = [f"The cases that were {verb}. Sex and age count each subject once."]
    if sum(each.subjects for each in classes.values()) > everyone.subjects:
        sentences.append("Some subjects are in more than one class.")
    for fact, known in (("Sex", everyone.female + everyone.male), ("Age", everyone.with_age)):
        if known < everyone.subjects:
            sentences.append(f"{fact} is unknown for {everyone.subjects - known:,} of {everyone.subjects:,}.")
    rows = [_row(name, each) for name, each in [*classes.items(), ("All", everyone)]]
    return [" ".join(sentences), Grid(_HEADER, rows)]


def _row(name: str, who: Population) -> list[str | int | float | None]:
    sexes = (who.female, who.male) if who.female + who.male else (None, None)
    age = None if who.age_mean is None else f"{who.age_mean:.1f}"
    spread = "" if who.age_sd is None else f" ({who.age_sd:.1f})"
    return [name, who.subjects, who.cases, *sexes, age and age + spread, who.hours]


def _exclusions(run: Run) -> list[Block]:
    counts = exclusions(run).most_common()
    if not counts:
        return ["No case was excluded."]
    rest = [("Other reasons", sum(count for _, count in counts[MOST_REASONS:]))]
    return [
        Grid(["Reason for exclusion", "Cases"], counts[:MOST_REASONS] + rest * (len(counts) > MOST_REASONS))
    ]
