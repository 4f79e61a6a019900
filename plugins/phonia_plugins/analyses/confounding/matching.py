"""Whether a model goes beyond age and sex."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from phonia import Predictions
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.analyses.confounding.draws import Counts, interval, mean
from phonia_plugins.analyses.confounding.pairs import Pairs
from phonia_plugins.metrics.screening import Sensitivity

if TYPE_CHECKING:
    import pandas as pd

FEWEST_PAIRS = 30
FEWEST_SUBJECTS = 10
"""On each side of the pairs. A bootstrap of fewer gives intervals that are far too narrow."""
_UNDEFINED = Estimate(None)

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Matched:
    """Matched AUCs. They are undefined where there are too few pairs."""

    pairs: int
    cases: int
    """Those in any pair."""
    subjects: int
    """On the side of the pairs that has fewer."""
    unknown: int
    """The cases that lack a trait, and so are in no pair."""
    skipped: tuple[str, ...]
    """The classes that have too few pairs, where others have enough."""
    model: Estimate = _UNDEFINED
    baseline: Estimate = _UNDEFINED
    difference: Estimate = _UNDEFINED
    weighted: Estimate = _UNDEFINED
    """The model's, with the cases weighted so that both sides have the same ages.

    Any function of age and sex then scores about 0.5. A model that reads age exactly would beat a baseline
    that is fitted with some noise, by a narrow paired interval, and this is what stops that claim.
    """

    @property
    def beyond(self) -> bool | None:
        """Whether the model goes beyond the traits. None if that cannot be tested."""
        if self.difference.low is None or self.weighted.low is None:
            return None
        return self.difference.low > 0 and self.weighted.low > 0.5


def match(
    model: Predictions,
    baseline: Predictions,
    traits: pd.DataFrame,
    subjects: NDArray[np.int64],
    counts: Counts,
) -> Matched:
    """`traits` and `subjects` have a row for each of the predictions'."""
    import pandas as pd

    known = traits.notna().all(axis=1).to_numpy()
    ages = traits["age"].to_numpy(np.float64) if "age" in traits else np.zeros(len(model))
    sexes = traits["sex"].factorize()[0] if "sex" in traits else np.zeros(len(model), np.int64)
    repeats = pd.Series(model.cases).groupby(np.asarray(model.cases)).cumcount().to_numpy()
    strata, once = repeats * (sexes.max() + 1) + sexes, repeats == 0

    tested, drawn, skipped, every = [], [], [], []
    for index, sign, positive, negative in _contrasts(model):
        pairs = Pairs(positive & known, negative & known, ages, strata, subjects)
        partners = pairs.partners() * once
        fewest = min(len(np.unique(subjects[side & (partners > 0)])) for side in (positive, negative))
        every.append((partners[positive].sum(), partners > 0, fewest))
        if every[-1][0] < FEWEST_PAIRS or fewest < FEWEST_SUBJECTS:
            skipped.append(model.task.classes[index])
            continue
        scores = [sign * each.probabilities[:, index] for each in (model, baseline)]
        drawn.append(pairs.aucs(scores, counts) + pairs.aucs(scores[:1], counts, pairs.balance()))
        tested.append(every[-1])

    numbers, paired, sides = zip(*(tested or every), strict=True)
    sizes = int(sum(numbers)), int(np.any(paired, 0).sum()), max(sides), int((once & ~known).sum())
    if not drawn:
        return Matched(*sizes, ())
    own, rival, weighted = (mean(list(each)) for each in zip(*drawn, strict=True))
    return Matched(*sizes, tuple(skipped), *map(interval, (own, rival, own - rival, weighted)))


def _contrasts(model: Predictions) -> Iterator[tuple[int, int, Mask, Mask]]:
    """The class whose probability ranks the cases, the sign that puts positives first, and the two sides."""
    task, labels = model.task, model.labels
    if task.healthy in task.classes:
        healthy = task.classes.index(task.healthy)
        yield healthy, -1, Sensitivity().disorders(task)[labels], labels == healthy
        return
    for index in [1] if len(task.classes) == 2 else np.unique(labels).tolist():
        yield index, 1, labels == index, labels != index
