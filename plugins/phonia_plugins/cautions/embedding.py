"""A case that lies far from the training cases, as the network sees it."""

import numpy as np
from numpy.typing import NDArray

from phonia import Caution, Seen, State

FEWEST_SUBJECTS = 10
"""Fewer give no limit worth having, and their mean would say too much about each."""
QUANTILE, MARGIN = 0.99, 1.15
LEAST_SPREAD = 0.1
"""Of the usual spread, so that a unit which hardly ever fires does not decide alone."""

Values = NDArray[np.float64]


class OutlyingEmbedding(Caution):
    """Flags a branch's embedding that is further from the training cases' mean than nearly all of theirs.

    The distance is the root mean square of its z-scores. The limit is 15% above the 99th percentile of the
    training cases' distances, each measured with its own subject left out.
    """

    name = "outlying-embedding"

    def fit(self, training: Seen) -> State:
        subjects, state = np.array([case.subject for case in training.cases]), {}
        for branch, values in training.embeddings.items():
            having = ~np.isnan(values).any(1)
            if len(set(subjects[having])) >= FEWEST_SUBJECTS and np.ptp(values[having], axis=0).any():
                state[branch] = _described(values[having].astype(np.float64), subjects[having])
        return state

    def flags(self, new: Seen) -> list[list[str]]:
        flags: list[list[str]] = [[] for _ in new.cases]
        for branch, usual in (self.state or {}).items():
            offsets = new.embeddings[branch] - np.array(usual["mean"])
            ratios = _distance(offsets, np.array(usual["variance"])) / usual["limit"]
            whose = f"the {branch} branch's" if len(new.embeddings) > 1 else "its"
            for row in np.flatnonzero(ratios > 1):
                flags[row].append(f"{whose} embedding is an outlier, at {ratios[row]:.1f} times the limit")
        return flags


def _described(values: Values, subjects: NDArray[np.str_]) -> State:
    mean, sizes = values.mean(0), np.unique(subjects, return_counts=True)[1]
    centred = values[np.argsort(subjects, kind="stable")] - mean
    squares, distances = np.square(centred).sum(0), []
    for own in np.split(centred, np.cumsum(sizes)[:-1]):
        others = len(values) - len(own)
        shift = -own.sum(0) / others
        distances.append(_distance(own - shift, (squares - np.square(own).sum(0)) / others - shift**2))
    limit = MARGIN * np.quantile(np.concatenate(distances), QUANTILE)
    return {"mean": mean.tolist(), "variance": (squares / len(values)).tolist(), "limit": float(limit)}


def _distance(offsets: Values, variance: Values) -> Values:
    least = max(LEAST_SPREAD**2 * variance.mean(), 1e-20)
    return np.asarray(np.sqrt((np.square(offsets) / np.maximum(variance, least)).mean(1)))
