"""The nested score and the best model, on synthetic records whose fields are noise, but for `sign`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import balanced_accuracy_score

import phonia
from cohorts import write_rows
from phonia import InputError, Metric
from phonia_plugins.sweeping import best_model

FIELD = "branches.history.input.fields"
SPEC = {
    "branches": {"history": {"input": {"use": "record", "fields": ["x0"]}, "encoder": {"use": "plain"}}},
    "head": {"use": "logistic", "c": [1]},
    "decision": {"use": "argmax"},
    "evaluation": {"folds": 2},
    "metrics": ["uar", "brier"],
    "analyses": [],
}


def records(count=40, seed=0):
    rng = np.random.default_rng(seed)
    return [
        {"case": f"c{n}", "subject": f"s{n}", "label": ["healthy", "ill"][n % 2], "site": "ab"[n // 2 % 2]}
        | {"sign": n % 2 + rng.normal(0, 0.1), "level": n % 2 - 0.5, "fold": n // 2 % 2 + 1}
        | {f"x{field}": rng.normal() for field in range(12)}
        for n in range(count)
    ]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def sweep(tmp_path, out):
    def sweep(*fields, rows=None, out=out, spec=SPEC, grid=None, **options):
        data = write_rows(tmp_path / "table.csv", rows or records())
        grid = ({FIELD: [[field] for field in fields]} if fields else {}) | (grid or {})
        return phonia.sweep(spec, data, out=out, grid=grid, **options)

    return sweep


def best(table):
    return table["variant"].tolist().index(table.attrs["nested"]["best"]["variant"])


def weights(folder):
    return (folder / "model/weights.safetensors").read_bytes()


def test_a_folds_own_labels_change_neither_its_winner_nor_its_predictions(sweep, tmp_path):
    folds = write_rows(tmp_path / "folds.csv", [{"case": r["case"], "fold": r["fold"]} for r in records()])
    # In fold 1 the labels now follow x1, which would win there if they had any say.
    changed = [
        row | {"label": "ill" if row["x1"] > 0 else "healthy"} if row["fold"] == 1 else row
        for row in records()
    ]
    found = []
    for name, rows in {"before": records(), "after": changed}.items():
        sweep("x1", "sign", rows=rows, out=tmp_path / name, overrides={"evaluation.folds": folds})
        found.append(pd.read_csv(tmp_path / name / "sweep-predictions.csv").drop(columns="label"))
    pd.testing.assert_frame_equal(*(each.query("fold == 1") for each in found))
    assert [set(each.query("fold == 2")["variant"]) for each in found] == [
        {f'{FIELD}=["sign"]'},
        {f'{FIELD}=["x1"]'},
    ]


def test_on_noise_the_best_row_is_flattered_and_the_nested_score_is_not(sweep, tmp_path):
    fields = [f"x{n}" for n in range(12)]
    tables = [sweep(*fields, rows=records(seed=seed), out=tmp_path / str(seed)) for seed in range(3)]
    # One cohort's nested score has a standard deviation of 0.08, so the mean of three has 0.05.
    nested = np.mean([table.attrs["nested"]["scores"]["uar"]["value"] for table in tables])
    assert 0.4 < nested < 0.6 < np.mean([table["uar"].max() for table in tables])


def test_each_fold_has_the_predictions_of_the_variant_that_won_on_its_held_out_cases(sweep, out):
    table = sweep("x0", "x1", "x2", "x3", rows=records(seed=1))
    summary = table.attrs["nested"]
    score = summary["scores"]["uar"]
    assert len({winner["variant"] for winner in summary["winners"].values()}) == 2
    assert score["low"] < score["value"] < score["high"]
    joined = pd.read_csv(out / "sweep-predictions.csv")
    assert score["value"] == pytest.approx(balanced_accuracy_score(joined["label"], joined["predicted"]))
    held = {
        name: json.loads((out / name / "metrics.json").read_text())["held_out"] for name in table["folder"]
    }
    for job, winner in (summary["winners"] | {"final": summary["best"]}).items():
        assert held[winner["folder"]][job]["uar"] == max(each[job]["uar"] for each in held.values())
        own = pd.read_csv(out / winner["folder"] / "predictions.csv")
        assert own["p_ill"][own["fold"].astype(str) == job].equals(
            joined["p_ill"][joined["fold"].astype(str) == job]
        )
    assert weights(out) == weights(out / summary["best"]["folder"])
    assert json.loads((out / "metrics.json").read_text())["sweep"] == summary


@pytest.mark.parametrize(
    ("overrides", "folds", "rows"),
    [
        ({"evaluation.repeats": 2}, ["1", "2", "3", "4"], 80),
        ({"evaluation.leave_out": "site"}, ["site=a", "site=b"], 40),
        ({"evaluation.test": {"site": "a"}}, ["test"], 20),
    ],
)
def test_every_protocol_finds_the_variant_with_the_lowest_error(sweep, out, overrides, folds, rows):
    for _ in range(2):  # the second time continues
        table = sweep("x0", "sign", aim="brier", overrides=overrides)
    summary = table.attrs["nested"]
    assert (list(summary["winners"]), best(table)) == (folds, 1)
    assert summary["scores"]["brier"]["value"] == pytest.approx(table["brier"][1])
    assert len(pd.read_csv(out / "sweep-predictions.csv")) == rows


@pytest.mark.parametrize(
    ("changes", "aim"),
    [
        ({"head": {"use": "regressor", "hidden": []}, "target": "level"}, "mae"),
        ({"head": {"use": "multi-label", "hidden": []}}, "macro-auc"),
    ],
)
def test_numbers_and_diagnoses_are_nested_too(sweep, changes, aim):
    training = {"epochs": 12, "learning_rate": 0.1, "precision": "fp32"}
    spec = SPEC | changes | {"training": training, "metrics": ["uar", aim]}
    table = sweep("x0", "sign", spec=spec, rows=records(160))  # noise could win on fewer held-out cases
    assert (table.attrs["nested"]["aim"], best(table)) == (aim, 1)
    assert table.attrs["nested"]["scores"][aim]["value"] == pytest.approx(table[aim][1])


def test_the_next_metric_breaks_a_tie_and_other_seeds_are_noted(sweep):
    table = sweep("sign", grid={"head.c": [[0.01], [10]], "seed": [0, 1]})
    assert set(table["uar"]) == {1}
    assert table["head.c"][best(table)] == "[10]"
    assert "hold out different subjects" in table.attrs["nested"]["notes"][0]


def test_the_errors_are_the_metrics_that_are_better_lower():
    metrics = [entry.component for entry in phonia.registry().entries if issubclass(entry.component, Metric)]
    assert {each.name for each in metrics if each.lower_is_better} == {"brier", "mae", "rmse", "hamming-loss"}


def test_an_aim_that_no_run_would_score_is_refused_before_training(sweep, out):
    with pytest.raises(InputError, match=r"--aim auc is not among .*uar, brier"):
        sweep("x0", aim="auc")
    assert not out.exists()


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ("target=site", "target"),
        ("where.subject.not=[s0]", "cases"),
        ("evaluation.folds=3", "cases or folds"),
        ("classes={well: [healthy], ill: [ill]}", "classes"),
    ],
)
def test_variants_that_do_other_work_have_no_winner(sweep, out, change, what):
    sweep(spec=SPEC | {"comparisons": {"a": {"first": []}}})
    assert (out / "model").exists()
    summary = sweep(spec=SPEC | {"comparisons": {"a": {"first": [], "other": [change]}}}).attrs["nested"]
    assert summary["notes"] == [
        f"There is no nested score and no best model, since the variants differ in their {what}."
    ]
    assert not (out / "model").exists()
    assert not (out / "sweep-predictions.csv").exists()


def test_the_best_model_is_replaced_and_knows_its_subjects(sweep, out, tmp_path):
    spec = SPEC | {"analyses": ["model-card"]}
    sweep("x0", spec=spec)
    table = sweep("x0", "sign", spec=spec)
    assert weights(out) == weights(out / table["folder"][1]) != weights(out / table["folder"][0])
    assert "Nested uar: 1.000" in (out / "model/README.md").read_text()
    assert not any(b'"s17"' in file.read_bytes() for file in (out / "model").iterdir())
    more = write_rows(tmp_path / "more.csv", records(50, seed=1))
    run = phonia.evaluate(out / "model", more, out=tmp_path / "tested", overrides={"analyses": []})
    assert (run.metrics["trained_on"]["cases"], run.metrics["cases"]) == (40, 10)
    assert phonia.compare(out, metrics="uar")["score"].tolist() == table["uar"].tolist()


def test_a_model_that_someone_changed_is_left_alone(sweep, out):
    first = sweep("x0")
    (out / "model/notes.txt").write_text("mine")
    table = sweep("x0", "sign")
    assert weights(out) == weights(out / first["folder"][0])
    assert table.attrs["nested"]["model"] == f"{table['folder'][1]}/model"
    assert len(json.loads((out / "metrics.json").read_text())["learnt_from"]) == 40


def test_a_stop_at_any_step_of_the_swap_leaves_a_whole_model(sweep, out, tmp_path, monkeypatch):
    sweep("x0")
    states, rename, replace = [], Path.rename, Path.replace

    def spying(move):
        def spy(path, target):
            if path.parent == out and path.name.startswith((".model", ".metrics", "model")):
                states.append(shutil.copytree(out, tmp_path / f"state{len(states)}"))
            return move(path, target)

        return spy

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", spying(rename))
        patch.setattr(Path, "replace", spying(replace))
        old, new = (weights(out / name) for name in sweep("x0", "sign")["folder"])
    left = []
    for state in states:
        shutil.rmtree(out)
        shutil.copytree(state, out)
        best_model.tidy(state)
        left.append(weights(state))
        assert len(json.loads((state / "metrics.json").read_text())["learnt_from"]) == 40
        assert sweep("x0", "sign").attrs["nested"]["model"] == "model"
        assert weights(out) == new
        assert not list(out.glob(".*"))
    assert left == [old, old, new, new]


def test_a_variant_may_be_named_model(sweep, out):
    table = sweep(spec=SPEC | {"comparisons": {"a": {"model": []}}})
    assert table.attrs["nested"]["model"] == "model" != table["folder"][0]
    assert weights(out) == weights(out / table["folder"][0])


def test_the_command_searches_at_random_and_its_model_predicts(cli, out, tmp_path):
    (spec := tmp_path / "spec.yaml").write_text(yaml.safe_dump(SPEC))
    data = write_rows(tmp_path / "table.csv", records())
    search = (
        "sweep",
        spec,
        "--data",
        data,
        "--out",
        out,
        "--grid",
        "head.c.0=log(0.01, 10)",
        "--aim",
        "brier",
    )
    cli(*search, "--random", 1)
    shown = cli(*search, "--random", 2, "--grid", "seed=[0]")
    assert shown.status == 2  # another grid makes other variants
    shown = cli(*search, "--random", 2)
    assert shown.out.startswith("Nested brier: 0.")
    assert "Variant 1 of" not in shown.err
    assert cli("predict", out / "model", data).status == 0
