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
    """Flags a case whose embedding is further from the training cases' mean than nearly all of theirs.

    The distance is the root mean square of its z-scores. The limit is 15% above the 99th percentile of the
    training cases' distances, each measured with its own subject left out.
    """

    name = "outlying-embedding"

    def fit(self, training: Seen) -> State:
        names, subjects = np.unique([case.subject for case in training.cases], return_inverse=True)
        values = training.embeddings.astype(np.float64)
        if len(names) < FEWEST_SUBJECTS or not np.ptp(values, axis=0).any():
            return {}
        mean = values.mean(0)
        centred = values - mean
        squares, distances = np.square(centred).sum(0), []
        for own in np.split(centred[np.argsort(subjects)], np.cumsum(np.bincount(subjects))[:-1]):
            others = len(values) - len(own)
            shift = -own.sum(0) / others
            distances.append(_distance(own - shift, (squares - np.square(own).sum(0)) / others - shift**2))
        limit = MARGIN * np.quantile(np.concatenate(distances), QUANTILE)
        return {"mean": mean.tolist(), "variance": (squares / len(values)).tolist(), "limit": float(limit)}

    def flags(self, new: Seen) -> list[list[str]]:
        if not self.state:
            return [[] for _ in new.cases]
        distances = _distance(new.embeddings - np.array(self.state["mean"]), np.array(self.state["variance"]))
        return [
            [f"its embedding is an outlier, at {ratio:.1f} times the limit"] if ratio > 1 else []
            for ratio in distances / self.state["limit"]
        ]


def _distance(offsets: Values, variance: Values) -> Values:
    least = max(LEAST_SPREAD**2 * variance.mean(), 1e-20)
    return np.asarray(np.sqrt((np.square(offsets) / np.maximum(variance, least)).mean(1)))
