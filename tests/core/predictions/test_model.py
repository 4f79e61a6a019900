import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import phonia
from cohorts import probabilities, tiny, write_rows, write_tone
from phonia import InputError

SAVED = Path(__file__).with_name("saved")


@pytest.fixture(scope="module")
def model(finished):
    return phonia.load(finished.folder / "model")


def test_files_folders_patterns_and_tables_give_the_same_rows(model, tmp_path):
    files = [
        write_tone(tmp_path / name, hz)
        for name, hz in {"a/x.wav": 410, "b/x.WAV": 1310, "b/y.flac": 420}.items()
    ]
    (tmp_path / "b" / "notes.txt").write_text("no recording")
    expected = model.predict(files)
    assert " ".join(expected) == "case predicted p_healthy p_ill reason"
    assert expected[["case", "predicted"]].to_numpy().tolist() == [
        ["a/x", "healthy"],
        ["b/x", "ill"],
        ["y", "healthy"],
    ]
    pd.testing.assert_frame_equal(model.predict(tmp_path), expected)
    pd.testing.assert_frame_equal(model.predict([tmp_path / "a" / "*.wav", str(tmp_path / "b")]), expected)
    for column in ("audio", "file"):
        table = write_rows(tmp_path / "new.csv", [{column: file} for file in files])
        pd.testing.assert_frame_equal(model.predict(table), expected)


def test_one_case_is_predicted_alike_from_many_threads_and_leaves_no_cache(
    model, tones, tmp_path, monkeypatch
):
    cases, expected = phonia.gather_cases(tones), model.predict(tones)
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path))
    with ThreadPoolExecutor(4) as pool:
        table = pd.concat([each.table for each in pool.map(model.predict_case, cases)], ignore_index=True)
    pd.testing.assert_frame_equal(table, expected, atol=1e-5)
    assert not list(tmp_path.iterdir())


def test_a_clip_shorter_than_the_receptive_field_gets_a_class(model, tmp_path):
    table = model.predict(write_tone(tmp_path / "a.wav", 400, seconds=0.002))
    assert table["predicted"][0] in model.classes
    assert probabilities(table).sum() == pytest.approx(1)


def test_a_model_of_one_recording_takes_a_bare_file_but_not_another_recording(rows, tmp_path):
    named = [{"subject": row["subject"], "label": row["label"], "vowel": row["audio"]} for row in rows]
    model = phonia.load(
        phonia.run(tiny(), write_rows(tmp_path / "t.csv", named), out=tmp_path / "run").folder
    )
    assert model.predict(tmp_path / rows[0]["audio"])["reason"][0] == ""
    with pytest.raises(InputError, match="reads the recordings vowel"):
        model.predict(write_rows(tmp_path / "new.csv", [{"speech": rows[0]["audio"]}]))


def test_what_holds_nothing_to_predict_is_named(model, tmp_path):
    with pytest.raises(InputError, match="holds no recordings"):
        model.predict(tmp_path)
    with pytest.raises(InputError, match=r"gone\.csv is not there"):
        model.predict(tmp_path / "gone.csv")


def test_a_model_names_no_patient_and_no_path(finished, tones):
    files = sorted((finished.folder / "model").iterdir())
    assert [file.name for file in files] == ["README.md", "model.json", "spec.yaml", "weights.safetensors"]
    for private in ("patient0", "patient1", tones.name, tones.parent.name, finished.folder.name):
        assert not any(private.encode() in file.read_bytes() for file in files)
    assert len(json.loads(files[1].read_text())["recordings"]) == 36


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("model.json", b'"format": 2', b'"format": 99', "saved by a later phonia"),
        ("model.json", b'"classes"', b"classes", "model.json is damaged"),
        (
            "model.json",
            b'"fcn"',
            b'"theirs"',
            "the encoder 'theirs' of the package phonia, which is not installed",
        ),
        ("spec.yaml", b"- 8", b"- 9", "does not belong to the spec"),
        ("weights.safetensors", b"shape", b"", "weights.safetensors is damaged"),
    ],
)
def test_a_model_that_cannot_be_opened_says_why(finished, tmp_path, name, old, new, message):
    file = shutil.copytree(finished.folder / "model", tmp_path / "model") / name
    file.write_bytes(file.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=message):
        phonia.load(file.parent)


@pytest.mark.parametrize("run", sorted(SAVED.iterdir()), ids=lambda path: path.name)
def test_a_run_saved_in_each_format_still_opens_and_predicts_the_same(run, tones):
    """Each was made from `tones`, with a named test split. Never change one: add one for a new format."""
    stored = pd.read_csv(run / "predictions.csv")
    table = phonia.load(run).predict(tones).set_index("case").loc[stored["case"]]
    np.testing.assert_allclose(probabilities(table), probabilities(stored), atol=1e-3)
    assert phonia.load_spec(run / "spec.yaml", data=tones).decision.name == "priors"


def test_a_model_flags_what_it_knew_to_flag_when_it_was_saved(tmp_path):
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 24_000), 8000)
    table = write_rows(tmp_path / "t.csv", [{"audio": "noise.wav", "age": 5}])
    assert phonia.load(SAVED / "format-1").predict_fully(table).cautions == [[]]
    (flags,) = phonia.load(SAVED / "format-2").predict_fully(table).cautions
    assert [" ".join(flag.split()[:3]) for flag in flags] == [
        "the recording lasts",
        "age is 5",
        "its embedding is",
    ]


def test_no_recording_is_lost_or_misnamed_beside_a_table(model, tmp_path):
    for folder in ("one", "two"):
        for name in ("a", "b"):
            write_tone(tmp_path / folder / f"{name}.wav", 400)
        write_rows(tmp_path / folder / "t.csv", [{"subject": "x", "audio": "a.wav"}])
    assert model.predict(tmp_path / "one")["case"].tolist() == ["a", "b"]
    tables = [tmp_path / folder / "t.csv" for folder in ("one", "two")]
    assert model.predict(tables)["case"].tolist() == ["one/a", "two/a"]


def test_a_folders_files_that_are_named_after_the_models_recordings_are_one_case(rows, tmp_path):
    both = [
        {"subject": a["subject"], "label": a["label"], "vowel": a["audio"], "speech": b["audio"]}
        for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]
    spec = tiny()
    spec["branches"]["voice"]["input"]["recording"] = "*"
    model = phonia.load(phonia.run(spec, write_rows(tmp_path / "t.csv", both), out=tmp_path / "run").folder)
    new = [
        {"case": case}
        | {n: write_tone(tmp_path / "new" / case / f"{n.title()}.wav", hz) for n, hz in own.items()}
        for case, own in {"a/v.1": {"vowel": 410, "speech": 1300}, "b/v.1": {"vowel": 1310}}.items()
    ]
    expected = model.predict(write_rows(tmp_path / "new.csv", new))
    pd.testing.assert_frame_equal(model.predict(tmp_path / "new"), expected)
    write_tone(tmp_path / "new/a/v.1/cough.wav", 400)
    found = model.predict(tmp_path / "new/a/v.1").set_index("case")
    np.testing.assert_allclose(probabilities(found.loc[["v.1"]]), probabilities(expected[:1]), atol=1e-5)
    assert found["reason"]["cough"] == "no speech or vowel"
