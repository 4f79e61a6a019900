"""The decision that learns nothing."""

import numpy as np
from numpy.typing import NDArray

from phonia import Decision
from phonia_plugins.decisions.softmax import softmax


class Argmax(Decision):
    """The class with the highest score. After training with balanced classes, that aims at the best UAR."""

    name = "argmax"
    exportable = True

    def decide(self, scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        return softmax(scores), scores.argmax(1)
