"""The decision for numbers and ratings."""

import numpy as np
from numpy.typing import NDArray

from phonia import Decision, Labels, Numbers
from phonia_plugins.heads.ratings import Ratings


class AsScored(Decision):
    """The number or level that the head gives."""

    name = "as-scored"
    tasks = (Numbers, Ratings)
    exportable = True

    def decide(self, scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], Labels]:
        if not isinstance(scores, np.ndarray):  # an exported model writes no text
            return scores[:, :0], scores
        # By way of the shortest text, so that the network's level 0.1 is not written as 0.10000000149.
        return scores[:, :0], scores.astype(np.float32).astype(str).astype(np.float64)
