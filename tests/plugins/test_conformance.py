import numpy as np
import pytest

import phonia
from phonia.testing import checks

SMALLER = {"forest": {"trees": 10}, "resnet": {"weights": "none"}, "detector": {"events": ["ill", "d"]}}
COMPONENTS = [
    each(**SMALLER[each.name]) if each.name in SMALLER else each
    for each in phonia.registry().all(phonia.Component)
]
SAMPLES = {"array": lambda folder: np.save(folder / "a.npy", np.arange(8))}
CHECKS = [check for each in COMPONENTS for check in checks(each, data=SAMPLES.get(each.name))]


@pytest.mark.parametrize("check", CHECKS, ids=str)
def test_conforms(check):
    check()


def test_every_plugin_is_loaded():
    assert phonia.registry().problems == []
    assert phonia.registry().entries
