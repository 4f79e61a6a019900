"""One set of folds for variants that need not have the same cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from phonia import Progress
from phonia_plugins.sweeping.trials import Trial, blaming

if TYPE_CHECKING:
    import pandas as pd

Deal = Callable[..., "pd.DataFrame"]
"""`phonia.deal_folds`, with all but the overrides."""
_NOT_IN_FOLDS = {"seed", "fusion", "training"}


@dataclass(frozen=True, eq=False)
class SharedFolds:
    """The folds of the trials that are tested in one way."""

    table: pd.DataFrame
    """`case, subject, fold` of every case that any of them has."""
    alone: dict[Trial, pd.DataFrame]
    """The folds that each would have had by itself."""

    def of(self, trial: Trial) -> pd.DataFrame:
        """The `folds.csv` that a trial's run writes."""
        own = self.alone[trial]
        keys = _with_repeat("case", own)
        return own.assign(fold=own[keys].merge(self.table, "left", on=keys)["fold"].to_numpy())


def share_folds(trials: Sequence[Trial], deal: Deal, seed: int) -> list[SharedFolds]:
    """Only other data, or another `evaluation`, gives a trial other folds. Computes all the features."""
    dealt: dict[str, pd.DataFrame] = {}
    alike: dict[object, dict[Trial, pd.DataFrame]] = {}
    with Progress("Dealing folds", len(trials)) as progress:
        for done, trial in enumerate(trials, 1):
            spec = trial.spec
            if (key := spec.model_dump_json(exclude=_NOT_IN_FOLDS)) not in dealt:
                with blaming(trial.variant):
                    dealt[key] = deal(overrides=[*trial.overrides, f"seed={seed}"])
            has_test_split = "test" in set(dealt[key]["fold"])
            alike.setdefault((spec.data, spec.evaluation.model_dump_json(), has_test_split), {})[trial] = (
                dealt[key]
            )
            progress.update(done)
    return [SharedFolds(joined(list(alone.values())), alone) for alone in alike.values()]


def joined(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The longest table, and the cases that only the others have. Those go with their subject."""
    import pandas as pd

    table, *others = sorted(tables, key=len, reverse=True)
    for other in others:
        new = other[~other["case"].isin(table["case"])]
        if table["fold"].str.isdecimal().all():  # a named split, or sites, may have a subject on both sides
            keys = _with_repeat("subject", table)
            known = new[keys].merge(table.drop_duplicates(keys), "left", on=keys)["fold"].set_axis(new.index)
            new = new.assign(fold=known.where(known.notna(), new["fold"]))
        table = pd.concat([table, new], ignore_index=True) if len(new) else table
    return table


def _with_repeat(column: str, table: pd.DataFrame) -> list[str]:
    return [column, "repeat"] if "repeat" in table else [column]
