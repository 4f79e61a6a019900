import numpy as np
import pytest

from phonia import Signal, Unusable
from phonia_plugins.features.centre import Centre

ROWS = np.array([[-60, -50, -70], [1, 1, 4]], np.float32)


def test_each_row_loses_its_own_mean():
    centred = Centre().extract(Signal(np.tile(ROWS, 4), 100))
    assert (centred.values.tolist(), centred.rate) == ([[0, 10, -10] * 4, [-1, -1, 2] * 4], 100)


def test_a_few_frames_are_refused():
    with pytest.raises(Unusable, match="too short"):
        Centre().extract(Signal(ROWS, 100))
