"""Who a run's cases are, in aggregate."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from phonia import Diagnoses, Numbers, Run

if TYPE_CHECKING:
    import pandas as pd


class Population(NamedTuple):
    """Sex and age count each subject once. None is unknown."""

    subjects: int
    cases: int
    female: int
    male: int
    with_age: int
    age_mean: float | None
    age_sd: float | None
    hours: float | None


def tested(run: Run) -> pd.DataFrame:
    """The scored cases, once each."""
    assert run.scored.cases is not None
    return _described(run).iloc[np.unique(run.scored.cases)]


def learnt_from(run: Run) -> pd.DataFrame:
    """The cases that the run's saved model was given."""
    return _described(run).iloc[run.training["test"]] if "test" in run.training else tested(run)


def cases_and_subjects(run: Run, rows: np.typing.NDArray[np.bool_]) -> tuple[int, int]:
    """How many of each some rows of `Run.scored` hold, however often they were tested."""
    cases = np.unique(np.asarray(run.scored.cases)[rows])
    return len(cases), int(run.cases["subject"].iloc[cases].nunique())


def left_out(run: Run) -> dict[str, str]:
    """By case, why it could not be used."""
    return {each["case"]: each["reason"] for each in run.metrics["left_out"]}


def by_class(run: Run, cases: pd.DataFrame) -> dict[str, Population]:
    """A case with several diagnoses is in each one's count. Numbers have no classes."""
    task = run.task
    if isinstance(task, Numbers):
        return {}
    if isinstance(task, Diagnoses):
        having = {name: cases[f"label_{name}"] == 1 for name in task.classes}
        if (none := sum(having.values(), cases["label"].isna().astype(int)) == 0).any():
            having[task.healthy or "none"] = none
    else:
        having = {name: cases["label"] == name for name in task.classes}
    return {name: population(cases[members]) for name, members in having.items()}


def population(cases: pd.DataFrame) -> Population:
    """Of some rows of `tested` or `learnt_from`."""
    subjects = cases.groupby("subject")
    sexes, ages = subjects["sex"].first(), subjects["age"].mean().dropna()
    return Population(
        len(sexes),
        len(cases),
        int((sexes == "female").sum()),
        int((sexes == "male").sum()),
        len(ages),
        float(ages.mean()) if len(ages) else None,
        float(ages.std()) if len(ages) > 1 else None,
        float(cases["seconds"].sum() / 3600) if cases["seconds"].notna().any() else None,
    )


def _described(run: Run) -> pd.DataFrame:
    import pandas as pd

    records = run.records.reindex(columns=["age", "sex"])
    return run.cases.assign(
        age=pd.to_numeric(records["age"], errors="coerce"),
        sex=records["sex"],
        seconds=run.conditions.reindex(columns=["recorded_s"])["recorded_s"],
    )
