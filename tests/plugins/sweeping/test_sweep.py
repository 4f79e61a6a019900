import json
from unittest.mock import Mock

import pandas as pd
import pytest
import yaml
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

import phonia
from cohorts import tiny, write_rows, write_tone
from parts import Centre
from phonia import InputError
from phonia_plugins.sweeping.folds import joined
from phonia_plugins.sweeping.trials import folder_name
from phonia_plugins.sweeping.variants import as_arguments, variants_of

QUICK = {"training.epochs": 1, "evaluation.folds": 2}


@pytest.fixture
def sweep(tones, tmp_path):
    def sweep(grid=(), variants=None, data=tones, **overrides):
        spec = tiny(comparisons={"mine": variants} if variants else {})
        return phonia.sweep(spec, data, out=tmp_path / "out", grid=grid, overrides=QUICK | overrides)

    return sweep


@pytest.fixture
def trained(monkeypatch):
    """The folders of the runs that were started."""
    started, run = [], phonia.run

    def spy(spec, *, out, **rest):
        started.append(out.name)
        return run(spec, out=out, **rest)

    monkeypatch.setattr(phonia, "run", spy)
    return started


def folds_of(table, tmp_path):
    files = (tmp_path / "out" / name / "folds.csv" for name in table["folder"])
    return [pd.read_csv(file, index_col="case", dtype=str)["fold"].to_dict() for file in files]


def test_seeds_share_the_folds_of_a_plain_run(sweep, tones, tmp_path):
    table = sweep({"seed": [5, 6]})
    plain = phonia.deal_folds(tiny(), tones, overrides=QUICK).set_index("case")["fold"].to_dict()
    assert folds_of(table, tmp_path) == [plain, plain]
    assert list(table["seed"]) == ["5", "6"]
    assert list(table["cases"]) == [36, 36]
    runs = [tmp_path / "out" / name for name in table["folder"]]
    assert len({(run / "predictions.csv").read_text() for run in runs}) == 2
    assert list(table["auc"]) == [json.loads((r / "metrics.json").read_text())["scores"]["auc"] for r in runs]


def test_variants_that_differ_only_in_training_are_dealt_once(sweep, monkeypatch):
    monkeypatch.setattr(phonia, "deal_folds", Mock(wraps=phonia.deal_folds))
    monkeypatch.setattr(phonia, "run", Mock())
    sweep({"training.learning_rate": [0.1, 0.2]})
    assert phonia.deal_folds.call_count == 1


def test_variants_with_other_cases_agree_on_those_that_they_share(sweep, tmp_path):
    def without(*numbers):
        return [f"where.subject.not={[f'patient{n:02}' for n in numbers]}"]

    table = sweep(variants={"Fewer/Cases": without(0, 1, 2, 3, 4), "other": without(16, 17)})
    fewer, other = folds_of(table, tmp_path)
    assert list(table["cases"]) == [26, 32]
    assert [fewer[case] == other[case] for case in fewer if case in other] == 22 * [True]


def test_further_cases_go_with_their_subject_in_each_repeat():
    def table(*rows):
        return pd.DataFrame(rows, columns=["case", "subject", "fold", "repeat"])

    most = table(
        *[(case, case[0], fold, r) for r, fold in ((1, "1"), (2, "3")) for case in ("a1", "a2", "b1")]
    )
    other = table(("a3", "a", "2", 1), ("c1", "c", "2", 1), ("a3", "a", "4", 2), ("c1", "c", "4", 2))
    assert joined([other, most])["fold"][6:].tolist() == ["1", "2", "3", "4"]


def test_a_named_test_split_stays_and_another_evaluation_gets_its_own_folds(sweep, rows, tmp_path):
    rows = [row | {"split": "test" if index < 8 else "train"} for index, row in enumerate(rows)]
    table = sweep(["evaluation.test=[given, none]"], data=write_rows(tmp_path / "split.csv", rows))
    assert list(table["cases"]) == [8, 36]
    assert [set(each.values()) for each in folds_of(table, tmp_path)] == [{"train", "test"}, {"1", "2"}]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        (["training.epochs=[1, many]"], "Variant 'training.epochs=many'.*training.epochs"),
        (["evaluation.folds=[2, 50]"], "Variant 'evaluation.folds=50'.*has 9 subjects"),
        (["seed=1,2"], "write a key and a list"),
        (["seed=[1, 1]"], "values that differ"),
        (["seed=[1]", "seed=[2]"], "give the key once"),
        ({"seed": 3}, "needs a list"),
        ({"seed": range(30), "training.epochs": range(30)}, "900 variants, and a sweep may have 500"),
        ((), "Say what to vary"),
    ],
)
def test_a_fault_is_found_before_anything_is_written(sweep, tmp_path, grid, message):
    with pytest.raises(InputError, match=message):
        sweep(grid)
    assert not (tmp_path / "out").exists()


def test_a_class_that_the_shared_folds_cannot_serve_is_found_before_training(sweep, tones, trained):
    folds = phonia.deal_folds(tiny(), tones, overrides=QUICK)
    second = folds["subject"][folds["fold"] == "2"].unique()
    ill = [subject for subject in second if int(subject[-2:]) % 2]
    with pytest.raises(InputError, match=r"Variant 'few'.*no subject of the class 'ill'"):
        sweep(variants={"all": [], "few": [f"where.subject.not={ill}"]})
    assert not trained


def test_it_continues_and_refuses_another_sweeps_folder(sweep, trained, rows, tmp_path):
    data = write_rows(tmp_path / "table.csv", rows)
    first = sweep({"seed": [1]}, data=data)
    both = sweep({"seed": [1, 2]}, data=data)
    assert trained == ["seed=1", "seed=2"]
    pd.testing.assert_frame_equal(both[:1], first)

    kept = {file: file.read_bytes() for file in (tmp_path / "out").glob("*.csv")}
    with pytest.raises(InputError, match=r"differs in training\.epochs"):
        sweep({"seed": [1, 2, 3]}, data=data, **{"training.epochs": 2})
    with pytest.raises(InputError, match="seed=2, which is not in this sweep"):
        sweep({"seed": [1, 3]}, data=data)
    with pytest.raises(InputError, match="other cases or other folds"):
        sweep({"seed": [1, 2, 3]}, data=data, seed=7)
    with pytest.raises(InputError, match="other cases or other folds"):
        sweep({"seed": [1, 2, 3]}, data=write_rows(data, rows[2:]))
    with FileLock(tmp_path / "out/sweep.lock"), pytest.raises(InputError, match="Another sweep"):
        sweep({"seed": [1, 2, 3]}, data=data)
    assert len(trained) == 2
    assert kept == {file: file.read_bytes() for file in kept}


def test_it_does_not_continue_on_edited_data(sweep, trained, rows, tmp_path):
    rows = [row | {"age": 40} for row in rows]
    data, recording = write_rows(tmp_path / "table.csv", rows), tmp_path / rows[0]["audio"]
    other = write_rows(tmp_path / "other.csv", rows[:12])
    stages = {"training.stages": [{"data": str(other)}, {}]}
    sweep({"seed": [1]}, data=data, **stages)

    edits = {
        recording: lambda: write_tone(recording, 700),
        data: lambda: write_rows(data, [rows[0] | {"age": 41}, *rows[1:]]),
        other: lambda: write_rows(other, [rows[0] | {"label": "ill"}, *rows[1:12]]),
    }
    for file, edit in edits.items():
        before = file.read_bytes()
        edit()
        with pytest.raises(InputError, match="seed=1 was run before a recording, label or record"):
            sweep({"seed": [1, 2]}, data=data, **stages)
        file.write_bytes(before)
    assert list(sweep({"seed": [1]}, data=data, **stages)["cases"]) == [36]  # only the content counts
    assert trained == ["seed=1"]


def test_it_replaces_neither_a_run_nor_a_users_file(sweep, finished, tones, tmp_path):
    with pytest.raises(InputError, match="holds a finished run"):
        phonia.sweep(tiny(), tones, out=finished.folder, grid={"seed": [1]})
    (tmp_path / "out").mkdir()
    (tmp_path / "out/sweep.csv").write_text("my,notes\n1,2\n")
    with pytest.raises(InputError, match="not an earlier output"):
        sweep({"seed": [1]})


def test_the_command_goes_on_after_a_variant_that_fails(cli, tones, tmp_path):
    variants = {"wild": ["training.optimiser=sgd", "training.learning_rate=1e30"], "calm": []}
    (spec := tmp_path / "spec.yaml").write_text(
        yaml.safe_dump(tiny(comparisons={"a": variants}), sort_keys=False)
    )
    shown = cli("sweep", spec, "--data", tones, "--out", tmp_path / "out", *as_arguments(QUICK))
    assert shown.status == 2
    assert "Variant 'wild' failed" in shown.err
    assert "flatters" in shown.out
    assert "took no part in any choice: wild" in shown.out
    assert "Best model (calm)" in shown.out
    table = pd.read_csv(tmp_path / "out/sweep.csv", index_col="variant")
    assert table["uar"].notna().to_dict() == {"wild": False, "calm": True}
    assert table["training.optimiser"]["wild"] == "sgd"


def test_a_comparison_is_crossed_with_a_grid_whose_values_keep_their_text():
    spec = phonia.load_spec(tiny(comparisons={"a": {"x": ["seed=1"], "y": []}, "b": {}}))
    variants = variants_of(spec, "a", ["drop=[no, [007, 'a,b']]"])
    assert [variant.name for variant in variants][::2] == ["x,drop=no", "y,drop=no"]
    specs = [phonia.load_spec(tiny(), variant.changes) for variant in variants]
    assert [(each.seed, each.drop) for each in specs[:3]] == [(1, ("no",)), (1, ("007", "a,b")), (0, ("no",))]


@pytest.mark.parametrize("value", ["no", "null", "007", "it's", "[a]", r"C:\new\a.csv", "é #1"])
def test_a_python_value_survives_as_an_argument(value):
    spec = phonia.load_spec(tiny(), as_arguments({"healthy": value, "drop": [value]}))
    assert (spec.healthy, spec.drop) == (value, (value,))


@given(
    st.lists(st.text() | st.sampled_from(["a", "A", "a.", "..", "con", "nul.txt", "sweep.csv"]), unique=True)
)
def test_folder_names_are_safe_and_differ_on_any_system(names):
    folders = [folder_name(name) for name in names]
    assert len({folder.casefold() for folder in folders}) == len(names)
    for folder in folders:
        assert folder.isascii()
        assert 0 < len(folder) <= 70
        assert not set(folder) & set('/\\:*?"<>| ')
        assert not folder.endswith(".")
        assert folder.split(".")[0] not in ("", "con", "nul", "sweep")


def test_variants_stay_with_the_script_that_registered_their_components(
    tones, tmp_path, install, monkeypatch
):
    install(Centre)
    given, run = [], phonia.run

    def spy(spec, *, jobs, **rest):
        given.append(jobs)
        return run(spec, jobs=1, **rest)

    monkeypatch.setattr(phonia, "run", spy)
    overrides = QUICK | {"branches.voice.features": ["log-mel", {"use": "less-mean", "of": "log-mel"}]}
    table = phonia.sweep(tiny(), tones, out=tmp_path, grid={"seed": range(4)}, overrides=overrides, jobs=2)
    assert (given, set(table["reason"])) == ([2] * 4, {""})  # the folds get the two jobs
