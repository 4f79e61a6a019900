"""An exported model decides by the same code, on tensors."""

import numpy as np
import pytest
import torch

from phonia import Task
from phonia_plugins.decisions import COMPONENTS
from phonia_plugins.decisions.calibrated import Calibrated


@pytest.mark.parametrize(
    "decision", [*(kind() for kind in COMPONENTS), Calibrated(sensitivity=0.9)], ids=repr
)
def test_tensors_are_decided_as_arrays_are(decision):
    rng, task = np.random.default_rng(0), decision.tasks[0](("a", "b", "c"), "a")
    classes = rng.choice(3, 90, p=[0.7, 0.2, 0.1])
    scores = np.eye(3)[classes] + rng.normal(size=(90, 3))
    fitted = decision.given(decision.fit(scores, classes if type(task) is Task else np.eye(3)[classes], task))
    assert decision.exportable
    for found, wanted in zip(fitted.decide(torch.from_numpy(scores)), fitted.decide(scores), strict=True):
        np.testing.assert_allclose(found.numpy(), wanted, atol=1e-6)
