import html
import re
from dataclasses import replace

import numpy as np
import pytest

from confounded import cohort, run_of
from phonia import Diagnoses, Numbers, Task
from phonia.testing import outcomes
from phonia_plugins.analyses.baselines import baselines
from phonia_plugins.analyses.bootstrap import Estimate
from phonia_plugins.analyses.confounding.comparison import Baseline, Comparison
from phonia_plugins.analyses.confounding.verdicts import against_baselines
from phonia_plugins.analyses.summary import Summary


def said(run):
    return " ".join(Summary().section(run).values["sentences"])


def test_a_true_signal_is_stated_without_worries():
    run = cohort("shallow", 0, noise=1, signal=3)
    assert "300 cases of 300 subjects" in said(run)
    assert "beats the majority class and age and sex alone" in said(run)
    assert "The result goes beyond age and sex" in said(run)
    assert Summary().section(run).values["worries"] == []


def test_a_model_that_reads_age_exactly_is_not_said_to_go_beyond_it():
    run = cohort("steep", 0)
    assert Summary().section(run).values["beats"] == {"majority": True, "age_and_sex": False}
    assert "is not shown to go beyond age and sex" in said(run)
    assert "weighted away" in said(run)
    assert Summary().section(run).values["beyond_age_and_sex"] is False


def test_every_worry_is_said_and_the_card_names_nobody():
    labels = (np.arange(60) % 5 == np.arange(60) // 12).astype(int)
    spec = {"branches": {"history": {"input": [{"use": "record", "fields": ["Age", "smoker"]}]}}}
    task, conditions = Task(("healthy", "<b>ill"), "healthy"), {"duration_s": 1.0 + labels}
    run = run_of(labels, np.eye(2)[labels], {"age": 40.0}, task, conditions, spec=spec)
    left_out = [{"case": f"case{n}", "reason": "silent"} for n in range(60, 70)]
    problems = [{"check": "duplicates", "problem": "case3 is a copy.", "cases": ["case3"]}]
    run = replace(run, metrics=run.metrics | {"left_out": left_out, "problems": problems})
    for words in (
        "(duration) give much of the class away",
        "itself reads age,",
        f"({labels.sum()} for '<b>ill')",
        "10 other cases could not be used",
        "1 problem (duplicates)",
    ):
        assert words in said(run)
    card = Summary().card(run)
    assert " ".join(html.unescape(card).split()).endswith(said(run))
    assert not any(word in card for word in ("case3", "case60", "person", "<b>"))


def test_one_tested_class_is_compared_with_nothing():
    run = run_of(np.zeros(10, int), np.tile([0.8, 0.2], (10, 1)), {"age": 40.0, "sex": "male"})
    assert "Too few subjects of different classes" in said(run)
    assert "cannot be tested" in said(run)
    assert f"No case was tested for '{run.task.classes[1]}'" in said(run)
    assert "0 for" not in said(run).replace("10 for", "")


@pytest.mark.parametrize(("ill", "beaten"), [(3, False), (4, False), (5, True)])
def test_a_perfect_score_on_a_handful_beats_nothing(ill, beaten):
    labels = (np.arange(12) < ill).astype(int)
    run = run_of(labels, np.eye(2)[labels], {"age": 40.0})
    assert Summary().section(run).values["beats"]["majority"] is beaten
    assert ("Too few subjects of different classes" in said(run)) is not beaten


def test_counts_over_repeats_are_called_so():
    run = run_of(np.arange(20) % 2, np.tile([0.8, 0.2], (20, 1)), {"age": 40.0}, repeats=3)
    assert "than guessing would, over the 3 repeats (0 of 30" in said(run)


@pytest.mark.parametrize("form", [Numbers, Diagnoses])
def test_other_forms_are_set_against_one_answer_for_all(form, tmp_path):
    run = next(outcomes.runs(tmp_path, [form]))

    def with_predicted(predicted):
        return replace(run, stages=[replace(run.stages[-1], cases=replace(run.scored, predicted=predicted))])

    assert "The model beats giving every case" in said(with_predicted(np.nan_to_num(run.scored.labels)))
    assert "does worse than giving" in said(
        with_predicted(1 - run.scored.labels if form is Diagnoses else run.scored.predicted + 1e3)
    )
    for guess in baselines(run).values():
        assert "The model beats" not in said(with_predicted(guess.predicted))


@pytest.mark.parametrize(
    ("uar", "auc", "ahead", "verdict"),
    [
        ((-0.2, 0.05), (-0.288, -0.031), (), "does worse in AUC than age and sex alone"),
        ((-0.2, -0.05), (-0.2, 0.03), (), "does worse in UAR than age and sex alone"),
        ((-0.2, -0.05), (-0.2, -0.03), (), "does worse than age and sex alone"),
        ((0.1, 0.2), (-0.2, -0.03), ("uar",), r"ahead of age and sex alone .* in UAR, but does worse in AUC"),
        ((-0.2, 0.05), (-0.2, 0.03), (), "does not clearly beat age and sex alone"),
    ],
)
def test_a_model_that_is_clearly_behind_is_said_to_be_worse(uar, auc, ahead, verdict):
    lead = {"uar": Estimate(np.mean(uar), *uar), "auc": Estimate(np.mean(auc), *auc)}
    rival = Baseline("age and sex", ("age", "sex"), {"auc": Estimate(0.9)}, lead, ahead)
    (sentence,) = against_baselines(Comparison(None, {}, {"age_and_sex": rival}, None, judged=True))
    assert re.search(verdict, sentence)
