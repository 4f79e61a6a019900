import numpy as np
import pytest

from phonia import Task
from phonia_plugins.decisions.screening import Screening

TASK = Task(("CAS", "DAS", "Normal", "Poor Quality"), "Normal")


def drawn(count=4000):
    rng = np.random.default_rng(0)
    truth = rng.dirichlet([0.2, 0.2, 1.2, 0.2], count).clip(1e-9)
    return truth, (truth.cumsum(1) < rng.random((count, 1))).sum(1).clip(max=3)


def test_it_undoes_overconfidence_and_weighs_the_disorders_together():
    truth, labels = drawn()
    state = Screening().fit(2 * np.log(truth), labels, TASK)
    assert state["slope"] == pytest.approx(0.5, abs=0.03)
    assert state["weights"] == pytest.approx([3, 3, 1, 1], rel=0.1)
    cases = np.array([[0.26, 0.04, 0.6, 0.1], [0.15, 0.15, 0.6, 0.1], [0.1, 0.1, 0.3, 0.5]])
    probabilities, chosen = Screening().given(state).decide(2 * np.log(cases))
    assert probabilities == pytest.approx(cases, abs=0.02)
    assert chosen.tolist() == [0, 2, 3]


def test_without_a_healthy_class_it_gives_the_most_probable():
    truth, labels = drawn(200)
    state = Screening().fit(np.log(truth), labels, Task(TASK.classes))
    assert Screening().given(state).decide(np.log(truth))[1].tolist() == truth.argmax(1).tolist()
