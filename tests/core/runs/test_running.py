import errno
import json
import shutil

import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

import phonia
from cohorts import tiny, write_rows
from phonia import InputError
from phonia.runs import folder


def test_a_runs_folder_follows_the_contract(finished):
    names = "folds.csv history.csv metrics.json model predictions.csv report.html spec.yaml"
    assert sorted(path.name for path in finished.folder.iterdir()) == names.split()
    table = pd.read_csv(finished.folder / "predictions.csv")
    assert " ".join(table) == "case subject fold label predicted p_healthy p_ill reason"
    pd.testing.assert_frame_equal(
        pd.read_csv(finished.folder / "folds.csv"), table[["case", "subject", "fold"]]
    )
    metrics = json.loads((finished.folder / "metrics.json").read_text())
    assert metrics["scores"]["uar"] == balanced_accuracy_score(table["label"], table["predicted"]) > 0.9
    assert (metrics["cases"], metrics["subjects"], list(metrics["folds"])) == (36, 18, ["1", "2", "3"])


@pytest.mark.parametrize(
    ("change", "overrides", "message"),
    [
        ({"audio": "wav/gone.wav"}, [], r"A file is not there:\n  t.csv, row 5: .*gone.wav"),
        ({"label": "helthy"}, [], r"The class 'helthy' has 1 subject \(patient01\)"),
        ({}, ["target=lable"], "target: the data has no 'lable'. Did you mean 'label'"),
        ({}, ["healthy=helthy"], "healthy: there is no class 'helthy'. Did you mean 'healthy'"),
        ({}, ["branches.voice.input.recording=cough"], "branches.voice.input: .* no audio recording 'cough'"),
        ({"site": "A"}, ["target=site"], r"'site' has 1 class \(A\)"),
    ],
)
def test_bad_data_is_refused_before_anything_is_written(rows, tmp_path, change, overrides, message):
    rows[3] |= change
    with pytest.raises(InputError, match=message):
        phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run", overrides=overrides)
    assert not (tmp_path / "run").exists()


def test_cases_without_a_label_or_kept_for_pretraining_are_listed_and_not_scored(rows, tmp_path):
    rows[0]["label"], rows[2]["split"], rows[4]["audio"] = "", "pretrain", ""
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    assert [case["reason"] for case in run.metrics["left_out"]] == [
        "no label",
        "kept for pretraining",
        "no audio",
    ]
    assert run.metrics["cases"] == 33


def test_a_record_field_can_be_the_target(rows, tmp_path):
    for number, row in enumerate(rows):
        row["Grade"] = number // 2 % 3
    run = phonia.run(tiny(target="GRADE"), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    assert (run.task.classes, run.task.healthy) == (("0", "1", "2"), None)
    assert run.metrics["scores"]["sensitivity"] is None


@pytest.mark.parametrize("name", ["spec.yaml", "report.html", "unfinished"])
def test_a_users_own_file_is_not_replaced(tones, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"already holds {name}"):
        phonia.run(tiny(), tones, out=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("left", ["phonia.lock", folder.JOBS])  # on Windows, Ctrl-C leaves no lock's file
def test_a_run_killed_while_its_files_move_out_is_completed(left, finished, tones, tmp_path):
    workspace = shutil.copytree(finished.folder, tmp_path / "unfinished")
    (workspace / left).touch()
    (workspace / "spec.yaml").rename(tmp_path / "spec.yaml")
    with pytest.raises(InputError, match="holds a finished run"):
        phonia.run(tiny(), tones, out=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(folder.CONTENTS) - {"extras.csv", "events.csv"}


def test_users_text_stays_text_in_the_tables_and_the_report(rows, tmp_path):
    labels = {"healthy": "=1+1 $\\oops$", "ill": "<script>alert('声')</script>"}
    for row in rows:
        row |= {"label": labels[row["label"]], "subject": "@" + row["subject"]}
    spec = tiny()
    del spec["analyses"]
    run = phonia.run(spec, write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    first = (run.folder / "predictions.csv").read_text(encoding="utf-8-sig").splitlines()[1]
    assert first.startswith("patient00-0,'@patient00,")
    assert ",'=1+1 $\\oops$," in first
    page = run.report.read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(&#39;声&#39;)" in page
    assert "<script" not in page
    assert page.count('<img src="data:image/svg+xml') >= 2


def test_an_analysis_that_fails_does_not_lose_the_run(tones, tmp_path, install):
    class Broken(phonia.Analysis):
        name = "broken"

        def section(self, run):
            raise KeyError("gone")

        probe = card = section

    install(Broken)
    with pytest.warns(UserWarning, match="'broken' failed: KeyError"):
        run = phonia.run(tiny(analyses=["broken", "confusion"]), tones, out=tmp_path / "run")
    assert (run.folder / "metrics.json").is_file()
    assert "This analysis failed" in run.report.read_text()
    assert "Confusion matrix" in run.report.read_text()


def test_a_disk_without_room_for_the_lock_gets_a_message(tones, tmp_path, monkeypatch):
    class NoRoom(folder.FileLock):
        def acquire(self):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(folder, "FileLock", NoRoom)
    with pytest.raises(InputError, match="cannot be written: No space left"):
        phonia.run(tiny(), tones, out=tmp_path)
