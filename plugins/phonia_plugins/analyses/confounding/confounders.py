"""The result among people of like age and sex."""

from typing import Any

import numpy as np
from pydantic import Field

from phonia import Analysis, Grid, OneOrMore, Run, Section, some, suggest
from phonia_plugins.analyses.confounding.comparison import comparison
from phonia_plugins.analyses.confounding.fields import column, traits
from phonia_plugins.analyses.confounding.matching import Matched
from phonia_plugins.analyses.confounding.subgroups import FEWEST_FOR_INTERVAL, age_bands, by_value, scores_by
from phonia_plugins.analyses.confounding.verdicts import beyond_traits, likeness
from phonia_plugins.analyses.naming import counted, listed
from phonia_plugins.analyses.score_intervals import INTERVAL, as_values


class Confounders(Analysis):
    """AUC over pairs of cases matched on age and sex, and the scores by sex, age band and other fields."""

    name = "confounders"

    by: OneOrMore[str] = Field(
        (), description="More record fields or recording conditions to give scores by."
    )

    def section(self, run: Run) -> Section | None:
        matched, known = comparison(run).matched, traits(run)
        blocks: list[str | Grid] = [" ".join(beyond_traits(run))]
        values: dict[str, Any] = {"beyond": matched.beyond if matched else None, "by": {}}
        if matched:
            values["matched_auc"] = _values(matched) | {"matched_on": list(known.columns)}
        if matched and matched.model.value is not None:
            blocks += _matched(run, matched, list(known.columns))

        wanted = {trait: known[trait] for trait in reversed(known.columns)}
        for name in self.by:
            if (found := column(run, name)) is not None:
                wanted.setdefault(str(found.name), found)
            else:
                fields = [str(each) for table in (run.records, run.conditions) for each in table]
                blocks.append(f"There are no scores by '{name}', which no case has. {suggest(name, fields)}")
        if wanted:
            blocks.append(
                "The scores within groups follow, with 95% intervals where each class has"
                f" {FEWEST_FOR_INTERVAL} subjects. A group with one class has no UAR or AUC."
            )
        for name, field in wanted.items():
            cut = age_bands if name == "age" and name in known else by_value
            groups = cut(field.iloc[np.asarray(run.scored.cases)])
            grid, values["by"][name] = scores_by(run, name.capitalize(), groups)
            blocks.append(grid)
        return Section("Confounders", blocks, values)


def _values(matched: Matched) -> dict[str, Any]:
    estimates = {name: getattr(matched, name) for name in ("model", "baseline", "difference", "weighted")}
    return as_values(estimates) | {name: getattr(matched, name) for name in ("pairs", "cases", "unknown")}


def _matched(run: Run, matched: Matched, known: list[str]) -> list[str | Grid]:
    rows = {
        "The model": matched.model,
        f"{listed(known).capitalize()} alone": matched.baseline,
        "Difference, paired": matched.difference,
    }
    sides = "a case of one class above one of another"
    if run.task.healthy in run.task.classes:
        sides = "a case with a disorder above a healthy one"
    elif len(run.task.classes) > 2:
        sides = "a case of each class in turn above one of another"
    notes = [
        f"Matched AUC is how often the model ranks {sides} {likeness(known)}.",
        f"The pairs hold {matched.cases:,} of the {run.metrics['cases']:,} cases. A pair has two subjects.",
    ]
    if matched.unknown:
        notes.append(f"The {' or '.join(known)} of {counted(matched.unknown, 'case')} is unknown.")
    if matched.skipped:
        notes.append(f"These classes have too few pairs to count: {some(matched.skipped)}.")
    if "age" in known:
        rows["The model, with age gaps weighted away"] = matched.weighted
        notes.append(
            "Matching leaves some age, so the difference's interval must lie above 0, and the last row's"
            " above 0.5."
        )
    grid = Grid(["", "Matched AUC", INTERVAL], [[n, each.value, each.interval()] for n, each in rows.items()])
    return [grid, " ".join(notes)]
