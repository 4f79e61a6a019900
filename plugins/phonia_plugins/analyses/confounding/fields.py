"""What is known of each case beside its sound."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from phonia import Run
from phonia_plugins.modalities.record_fields import field_key

if TYPE_CHECKING:
    import pandas as pd

TRAITS = ("age", "sex")
ADULT = 18
_FACTS = {"duration_s": "duration", "level_dbfs": "level", "rate_hz": "rate", "bandwidth_hz": "bandwidth"}
_PRESENT = "has_"


def column(run: Run, name: str) -> pd.Series[Any] | None:
    """A record field or a condition, however its name is spelt. None if no case has it."""
    for table in (run.records, run.conditions):
        for found in table:
            if field_key(str(found)) == field_key(name) and table[found].notna().any():
                return table[found]
    return None


def traits(run: Run) -> pd.DataFrame:
    """`age` and `sex`, or those of them that a scored case has. The target is never among them."""
    import pandas as pd

    known = run.records.reindex(index=run.cases.index, columns=list(TRAITS))
    known["age"] = pd.to_numeric(known["age"], errors="coerce")
    return known[[trait for trait in TRAITS if known[trait].iloc[np.asarray(run.scored.cases)].notna().any()]]


def recording_conditions(run: Run) -> pd.DataFrame:
    """Those that differ between cases, named for a reader. A sensor's own facts may be of the voice."""
    import pandas as pd

    found = {word: column(run, name) for name, word in _FACTS.items()}
    for name, word in _FACTS.items():
        for other in run.conditions.filter(regex=f"._{name}$"):
            own = run.conditions[other]
            if (own.notna() & (own != run.conditions.get(name))).any():  # sensors may share a duration
                found[f"{str(other).removesuffix(name)[:-1]} {word}"] = own
    found |= {
        f"presence of {name.removeprefix(_PRESENT)}": run.conditions[name]
        for name in run.conditions.columns
        if name.startswith(_PRESENT)
    }
    found |= {name: column(run, name) for name in ("device", "site")}
    usable = run.conditions.filter(regex=f"^{_PRESENT}").any(axis=1)
    varied = {n: c for n, c in found.items() if c is not None and c[usable].nunique(dropna=False) > 1}
    return pd.DataFrame(varied, index=run.cases.index)


def traits_read(run: Run) -> list[str]:
    """Those of age and sex that are inputs of the model."""
    inputs = [branch["input"] for branch in run.spec.get("branches", {}).values()]
    every = [each for given in inputs for each in (given if isinstance(given, list) else [given])]
    read = {field_key(name) for each in every if each["use"] == "record" for name in each["fields"] or TRAITS}
    return [trait for trait in TRAITS if trait in read and trait in run.records]


def why_missing(run: Run, trait: str) -> str:
    """A clause on a trait that `traits` lacks."""
    target = run.spec.get("target")
    is_target = isinstance(target, str) and field_key(target) == trait
    return f"{trait} is the target" if is_target else f"no {trait} is known"
