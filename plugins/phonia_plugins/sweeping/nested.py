"""The winners' test predictions, put together and scored."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from phonia import InputError
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.analyses.score_intervals import metric_intervals
from phonia_plugins.comparing.pairing import groups
from phonia_plugins.comparing.reading import Finished, read_run
from phonia_plugins.sweeping.choosing import Choice, IncomparableError
from phonia_plugins.sweeping.trials import Trial

if TYPE_CHECKING:
    import pandas as pd

FIRST_COLUMNS, LAST_COLUMNS = ("case", "subject", "fold"), ("variant",)


@dataclass(frozen=True, eq=False)
class Nested:
    """How choosing a variant does on cases that had no part in the choice."""

    predictions: pd.DataFrame
    scores: dict[str, Estimate]


def nested(choice: Choice) -> Nested:
    """Raises `IncomparableError` unless every variant scored the same rows against the same labels."""
    import pandas as pd

    runs: dict[Trial, Finished] = {}
    rows = None
    for trial in choice.finished:
        try:
            run = read_run(trial.variant.name, trial.folder)
        except InputError as error:  # the table is still worth having
            raise IncomparableError(str(error).removesuffix(".")) from None
        own = run.rows.reset_index(drop=True)
        if rows is not None and not own.equals(rows):
            raise IncomparableError("the variants differ in their scored cases, or in those cases' labels")
        rows = own
        if trial in choice.winners.values():
            runs[trial] = run
    assert rows is not None
    winners = [choice.winners[fold] for fold in rows["fold"]]
    places = [np.flatnonzero([winner is trial for winner in winners]) for trial in runs]
    first, *rest = (run.predictions[own] for run, own in zip(runs.values(), places, strict=True))
    joined = first.joined(*rest)[np.argsort(np.concatenate(places))]
    task = joined.task
    columns = {
        **{name: rows[name] for name in FIRST_COLUMNS},
        **task.columns("label", joined.labels),
        **task.columns("predicted", joined.predicted),
        **dict(zip(task.probability_columns, joined.probabilities.T, strict=True)),
        "variant": [winner.variant.name for winner in winners],
    }
    drawn_together = groups(list(runs.values()))[: len(rows)]
    return Nested(pd.DataFrame(columns), metric_intervals(joined, choice.metrics, drawn_together))
