from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import phonia
from cohorts import tiny, write_rows, write_tone
from phonia_plugins.analyses.attention import AttentionWeights

EXTRAS = [
    # Held out, in two stages. Case y lacks the cough, which must not count as a weight of 0.
    ("1", 1, 1, "x", 0.6, 0.5),
    ("1", 1, 1, "y", 0.0, 0.3),
    ("1", 2, 1, "x", 0.2, 0.9),
    ("1", 2, 1, "y", 0.0, 0.7),
    # Tested after each stage.
    ("1", 1, None, "p", 0.1, 0.9),
    ("1", 2, None, "p", 0.9, 0.1),
    ("1", 2, None, "q", 0.7, 0.5),
    ("1", 2, None, "r", 0.0, 0.3),
]


@pytest.fixture
def section(finished):
    run = replace(
        finished,
        cases=pd.DataFrame({"case": ["p", "q", "r"], "label": ["ill", "healthy", "healthy"]}),
        history=pd.DataFrame({"fold": "1", "stage": [1, 2], "epoch": 1, "kept": True}),
        extras=pd.DataFrame(EXTRAS, columns=[*finished.extras, "attention_cough", "attention_vowel"]),
    )
    return AttentionWeights().section(run)


def test_a_run_without_attention_has_no_section(finished):
    assert AttentionWeights().section(finished) is None


def test_the_table_has_the_last_stages_test_cases_that_have_the_branch(section):
    grid = section.blocks[1]
    assert grid.header == ["Branch", "Test cases", "Weight", "In healthy", "In ill", "Folds led"]
    assert [row[0] for row in grid.rows] == ["cough", "vowel"]
    np.testing.assert_allclose([row[1:] for row in grid.rows], [[2, 0.8, 0.7, 0.9, 1], [3, 0.3, 0.4, 0.1, 0]])


def test_the_pictures_have_each_epochs_mean_and_leader(section):
    (course,), (leaders,) = (block.figure.axes for block in section.blocks[2:])
    np.testing.assert_allclose([line.get_ydata() for line in course.lines[-2:]], [[0.6, 0.2], [0.4, 0.8]])
    starts = [[path.vertices[:, 0].min() for path in bars.get_paths()] for bars in leaders.collections]
    assert starts == [[0.5], [1.5]]


def test_runs_and_evaluations_report_it_by_default(tones, rows, tmp_path):
    assert "attention" in [each.name for each in phonia.load_spec("demo").analyses]
    alone = ["analyses=[attention]"]  # the whole report takes seconds
    spec = tiny(fusion={"use": "attention"}, evaluation={"folds": 2})
    run = phonia.run(spec, tones, out=tmp_path / "run", overrides=alone)
    for number, row in enumerate(rows):
        row["subject"] += "-new"
        write_tone(tmp_path / row["audio"], 700, seed=9000 + number)
    new = write_rows(tmp_path / "new.csv", rows)
    other = phonia.evaluate(run.folder, new, out=tmp_path / "other", overrides=alone)
    assert all("Folds led" in each.report.read_text(encoding="utf-8") for each in (run, other))
