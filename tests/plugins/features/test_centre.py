import numpy as np

from phonia import Signal
from phonia_plugins.features.centre import Centre


def test_each_row_loses_its_own_mean():
    centred = Centre().extract(Signal(np.array([[-60, -50, -70], [1, 1, 4]], np.float32), 100))
    assert (centred.values.tolist(), centred.rate) == ([[0, 10, -10], [-1, -1, 2]], 100)
