import shutil

import numpy as np
import pytest

import phonia
from cohorts import PITCHES, probabilities, tiny, write_rows, write_tone
from phonia import InputError


@pytest.fixture
def new(tmp_path):
    return [
        {
            "subject": f"new{n}",
            "label": label,
            "audio": write_tone(tmp_path / f"n{n}.wav", PITCHES[label], seed=6000 + n),
        }
        for n, label in enumerate([*PITCHES] * 3)
    ]


def test_subjects_and_recordings_that_the_model_met_are_scored_apart(finished, tones, new, tmp_path, cli):
    new[0]["subject"] = "Patient00"
    new[1]["audio"] = shutil.copy(tones.parent / "wav" / "patient01-0.wav", tmp_path / "copy.wav")
    new[3]["subject"] = new[1]["subject"]
    new[2]["label"] = "ill"
    table = write_rows(tmp_path / "t.csv", new)
    run = phonia.evaluate(finished.folder / "model", table, out=tmp_path / "out")
    assert run.predictions["fold"].tolist() == [
        "trained-on",
        "trained-on",
        "test",
        "trained-on",
        "test",
        "test",
    ]
    assert run.metrics["scores"]["accuracy"] == pytest.approx(2 / 3)
    assert run.metrics["trained_on"]["scores"]["accuracy"] == 1
    np.testing.assert_allclose(
        probabilities(run.predictions), probabilities(phonia.load(finished.folder).predict(table)), atol=1e-5
    )
    shown = cli("evaluate", finished.folder, "--data", tones, "--out", tmp_path / "own")
    assert shown.status == 0
    assert "On 36 cases that the model has learnt from" in shown.out
    assert "No new case could be scored" in (tmp_path / "own" / "report.html").read_text()


def test_labels_and_recordings_are_mapped(finished, new, tmp_path):
    names = {"healthy": "Control", "ill": "polyp"}
    rows = [
        {"subject": r["subject"], "label": names[r["label"]], "cough": r["audio"], "speech": new[0]["audio"]}
        for r in new
    ]
    table = write_rows(tmp_path / "t.csv", rows)

    def evaluate(*overrides):
        return phonia.evaluate(finished.folder, table, out=tmp_path / "out", overrides=overrides)

    with pytest.raises(InputError, match="has the classes healthy, ill, and the data polyp"):
        evaluate("recordings.audio=cough")
    with pytest.raises(InputError, match="reads the recordings audio"):
        evaluate("classes={healthy: control, ill: polyp}")
    with pytest.raises(InputError, match="head: a saved model cannot be changed"):
        evaluate("head.hidden=[3]")
    assert (
        evaluate("recordings.audio=cough", "classes={healthy: control, ill: polyp}").metrics["scores"]["uar"]
        == 1
    )


def test_a_model_alone_knows_its_subjects_by_any_of_their_recordings(rows, tmp_path):
    for number, row in enumerate(rows):
        row["site"] = "ab"[number % 2]
        row["vowel"] = write_tone(tmp_path / f"v{number}.wav", PITCHES[row["label"]], seed=7000 + number)
    table = write_rows(tmp_path / "t.csv", rows)
    run = phonia.run(tiny(where={"site": "a"}), table, out=tmp_path / "run", overrides=["training.epochs=1"])
    model = shutil.copytree(run.folder / "model", tmp_path / "alone")
    vowels = write_rows(tmp_path / "v.csv", [row | {"audio": row["vowel"], "vowel": ""} for row in rows])
    for number, (data, overrides) in enumerate([(table, "where.site=b"), (vowels, ())]):
        assert set(
            phonia.evaluate(model, data, out=tmp_path / f"{number}", overrides=overrides).predictions["fold"]
        ) == {"trained-on"}
    with pytest.raises(InputError, match=r"recordings\.adio: no branch reads it"):
        phonia.evaluate(model, table, out=tmp_path / "no", overrides=["recordings.adio=vowel"])


def test_the_saved_grouping_covers_only_the_labels_that_it_met(rows, new, tmp_path):
    for number, row in enumerate(rows):
        row["label"] = (
            "unclear" if number < 2 else {"ill": ("polyp", "cyst")[number % 2]}.get(row["label"], "healthy")
        )
    spec = tiny(classes={"healthy": "healthy", "ill": "*"}, drop="unclear", dataset={"label_separator": ";"})
    run = phonia.run(
        spec, write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run", overrides=["training.epochs=1"]
    )
    for row, label in zip(
        new, ["Control", "polyp;cyst", "unclear", "Cyst", "healthy", "no pathology"], strict=True
    ):
        row["label"] = label
    with pytest.raises(InputError, match="and the data no pathology"):
        phonia.evaluate(run.folder, write_rows(tmp_path / "new.csv", new), out=tmp_path / "out")
    scored = phonia.evaluate(run.folder, write_rows(tmp_path / "new.csv", new[:-1]), out=tmp_path / "out")
    assert scored.predictions["label"].tolist() == ["healthy", "ill", "ill", "healthy"]


def test_the_metrics_of_the_models_run_follow_the_usual_ones(finished, new, tmp_path):
    run = shutil.copytree(finished.folder, tmp_path / "run")
    table, usual = write_rows(tmp_path / "t.csv", new), list(finished.metrics["scores"])

    def scored(listed, *overrides):
        (run / "spec.yaml").write_text(f"metrics: {listed}")
        out = tmp_path / f"out{len(list(tmp_path.glob('out*')))}"
        found = phonia.evaluate(run / "model", table, out=out, overrides=["analyses=[]", *overrides])
        return list(found.metrics["scores"])

    assert scored("[{use: sprsound-score}, {use: uar}]") == [*usual, "sprsound-score"]
    assert scored("[{use: sprsound-score}]", "metrics=[auc]") == ["auc"]
    assert scored("[{use: of-a-missing-plugin}]") == usual
