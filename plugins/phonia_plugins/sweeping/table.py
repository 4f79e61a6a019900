"""A sweep's results, as its runs' folders hold them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from phonia_plugins.sweeping.folder import METRICS, is_finished
from phonia_plugins.sweeping.trials import Trial

if TYPE_CHECKING:
    import pandas as pd

FIRST_COLUMNS, LAST_COLUMNS = ("variant",), ("folder", "reason")
COUNTS = ("cases", "subjects")
UNFINISHED = "not finished"
CAUTION = (
    "Picking the best row flatters it: it won on the cases that score it."
    " Report the nested score or all the rows, or test your choice on other subjects."
)


def results(trials: Sequence[Trial], faults: Mapping[Trial, str]) -> pd.DataFrame:
    """A row for each trial: its name, settings, counts and scores, or the reason that it has none."""
    import pandas as pd

    rows = []
    for trial in trials:
        row = {"variant": trial.variant.name, **trial.variant.settings, "folder": trial.folder.name}
        if is_finished(trial.folder):
            metrics = json.loads((trial.folder / METRICS).read_text(encoding="utf-8"))
            rows.append(row | {name: metrics[name] for name in COUNTS} | metrics["scores"] | {"reason": ""})
        else:
            rows.append(row | {"reason": faults.get(trial, UNFINISHED)})
    keys = dict.fromkeys(key for trial in trials for key in trial.variant.settings)
    scores = dict.fromkeys(metric.name for trial in trials for metric in trial.spec.metrics)
    table = pd.DataFrame(rows, columns=[*FIRST_COLUMNS, *keys, *COUNTS, *scores, *LAST_COLUMNS])
    table = table.fillna(dict.fromkeys(keys, ""))
    table = table.astype(dict.fromkeys(COUNTS, "Int64") | dict.fromkeys(scores, "float64"))
    table.attrs["caution"] = CAUTION
    return table
