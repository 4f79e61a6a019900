"""The six rules that no setting can break."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import soundfile
import yaml

import phonia
from cohorts import RATE, probabilities, tiny, write_rows, write_tone
from parts import Centre, Mean
from phonia import FeatureExtractor, FeatureShape, InputError, Signal
from phonia.features.cache import Cache
from phonia.features.extraction import Extractor
from phonia.features.keys import code_key

LEARNS_IN_EVERY_WAY = [
    "branches.voice.features=[{use: log-mel, bands: 16}, {use: less-mean, of: log-mel}]",
    "branches.voice.augment=[spec-augment]",
    "head.balance=oversample",
    "decision={use: calibrated, aim: accuracy}",
    "training.epochs=6",
    "training.patience=2",
]


def test_1_subjects_and_copies_are_on_one_side_of_every_split(rows, tmp_path, splits):
    for number in range(0, 24, 2):  # the same recording under another name, subject and format
        row, copy = rows[number], f"copy{number}.{'wav' if number % 4 else 'flac'}"
        soundfile.write(tmp_path / copy, *soundfile.read(tmp_path / row["audio"], dtype="int16"))
        rows.append({"subject": f"twin of {row['subject']}", "label": row["label"], "audio": copy})
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    assert len(splits) == 4
    for sides in splits:
        people = [{case.subject.removeprefix("twin of ") for case in side} for side in sides]
        assert sum(map(len, people)) == len(set().union(*people)) == 18
        assert all(people[1:])
    assert [(each["check"], len(each["cases"])) for each in run.metrics["problems"]] == [("duplicates", 24)]


def test_1_a_named_splits_overlap_is_left_out_of_the_score(rows, tmp_path, splits):
    for number, row in enumerate(rows):
        row["split"] = "test" if number >= 27 else "train"  # patient13 has a visit on each side
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    ((tested, *_),) = splits
    assert {case.subject for case in tested} == {f"patient{number}" for number in range(14, 18)}
    assert set(run.predictions["fold"]) == {"test"}
    assert run.metrics["cases"] == 8
    assert run.metrics["left_out"] == [
        {"case": "patient13-1", "reason": "its subject, or a copy of its recording, is also in training"}
    ]


def test_1_given_folds_cannot_split_a_subject(rows, tmp_path):
    folds = [{"case": row["audio"][4:-4], "fold": number % 2} for number, row in enumerate(rows)]
    overrides = {"evaluation.folds": write_rows(tmp_path / "folds.csv", folds)}
    with pytest.raises(InputError, match="patient00-0 is in fold 0 and patient00-1 in fold 1"):
        phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run", overrides=overrides)


def test_2_nothing_learns_from_a_test_fold(rows, tmp_path, install):
    install(Centre)

    def run(name, *overrides):
        table = write_rows(tmp_path / "t.csv", rows)
        return phonia.run(tiny(), table, out=tmp_path / name, overrides=[*LEARNS_IN_EVERY_WAY, *overrides])

    before = run("before").predictions
    in_fold = np.flatnonzero(before["fold"] == "2")
    for index in in_fold:
        rows[index]["label"] = "ill"
    write_tone(tmp_path / rows[in_fold[0]]["audio"], 3000, seed=9999)
    after = run("after", f"evaluation.folds={tmp_path / 'before' / 'folds.csv'}").predictions
    assert list(after["fold"]) == list(before["fold"])
    np.testing.assert_array_equal(probabilities(after)[in_fold[1:]], probabilities(before)[in_fold[1:]])
    others = before["fold"] != "2"
    assert np.abs(probabilities(after[others]) - probabilities(before[others])).max() > 1e-3


def test_3_a_prediction_is_the_same_alone_in_any_batch_and_after_saving(rows, tmp_path, install):
    install(Centre)
    for number, row in enumerate(rows):
        row["split"] = "test" if number >= 24 else "train"
    write_tone(tmp_path / rows[-1]["audio"], 900, seconds=3)
    write_tone(tmp_path / rows[-2]["audio"], 900, seconds=0.01)
    overrides = [*LEARNS_IN_EVERY_WAY, "training.precision=auto", "branches.voice.encoder.channels=[8, 8, 8]"]
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run", overrides=overrides)
    model = phonia.load(shutil.move(tmp_path / "run" / "model", tmp_path / "elsewhere"))
    files = [tmp_path / row["audio"] for row in rows]
    alone = pd.concat([model.predict(file) for file in files[24:]])
    in_company = model.predict(files[::-1])[11::-1]
    for table in (alone, in_company):
        np.testing.assert_allclose(probabilities(table), probabilities(run.predictions), atol=1e-5, rtol=0)
        assert list(table["predicted"]) == list(run.predictions["predicted"])


def spoil(files):
    soundfile.write(files[0], np.zeros(RATE), RATE)
    files[1].write_bytes(b"")
    files[2].write_text("not a recording, whatever its name says")
    soundfile.write(files[3], np.zeros(0), RATE)
    return ["silent", "empty", "not audio", "empty"]


def test_4_unusable_recordings_are_listed_and_not_trained_on(rows, tmp_path, splits):
    reasons = spoil([tmp_path / rows[index]["audio"] for index in (0, 3, 4, 5)])
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    table = pd.read_csv(tmp_path / "run" / "predictions.csv")
    refused = table[table["predicted"].isna()]
    assert (len(table), list(refused.index), list(refused["reason"])) == (36, [0, 3, 4, 5], reasons)
    assert np.isnan(probabilities(refused)).all()
    assert [case["reason"] for case in run.metrics["left_out"]] == reasons
    assert not {case.id for sides in splits for side in sides for case in side} & set(refused["case"])


def test_4_unusable_recordings_get_a_reason_and_no_class(finished, tmp_path):
    files = [tmp_path / f"{name}.wav" for name in "abcde"]
    reasons = [*spoil(files), "missing file"]
    table = phonia.load(finished.folder).predict([*files, write_tone(tmp_path / "f.wav", 1300)])
    assert list(table["reason"]) == [*reasons, ""]
    assert list(table["predicted"]) == [None] * 5 + ["ill"]
    assert np.isnan(probabilities(table)[:5]).all()


def test_5_the_cache_follows_content_even_if_size_and_date_stay(finished, tmp_path):
    model, file = phonia.load(finished.folder), write_tone(tmp_path / "a.wav", 400)
    status = file.stat()
    assert model.predict(file)["predicted"][0] == "healthy"
    os.utime(write_tone(file, 1300), ns=(status.st_atime_ns, status.st_mtime_ns))
    assert file.stat().st_size == status.st_size
    assert model.predict(file)["predicted"][0] == "ill"


def test_5_the_cache_follows_options_and_versions(tones, install):
    calls = []

    class Level(FeatureExtractor):
        name = "level"
        factor: float = 1

        def output_shape(self, source):
            return FeatureShape("frames", 1, 1)

        def extract(self, signal):
            calls.append(self.factor)
            return Signal(np.abs(signal.values).max(keepdims=True) * self.factor * self.version, 1)

    def level(*overrides):
        spec = phonia.load_spec(tiny(), ["branches.voice.features=[level]", *overrides], data=tones)
        (example,) = Extractor().examples(
            spec.dataset.cases(tones)[:1], {"voice": spec.branches["voice"].chain()}
        )
        return example.signals["voice"]["level"].values.item()

    install(Level)
    assert (level(), level(), len(calls)) == (1, 1, 1)
    assert level("branches.voice.features.0.factor=2") == 2
    assert level("branches.voice.input.normalise=false") < 0.6
    Level.version = 3
    code_key.cache_clear()  # as in a new process
    assert level() == 3


def test_5_writers_do_not_collide(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path))
    Cache().put("abcd", np.zeros(100_000, np.float32), {"value": 0})

    def write_and_read(value):
        Cache().put("abcd", np.full(100_000, value, np.float32), {"value": value})
        values, about = Cache().get("abcd")
        return bool((values == about["value"]).all())

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(write_and_read, range(200)))
    assert len([file for file in tmp_path.rglob("*") if file.is_file()]) == 1


def test_6_a_finished_run_is_never_overwritten(finished, tones):
    before = {file: file.read_bytes() for file in finished.folder.rglob("*") if file.is_file()}
    with pytest.raises(InputError, match="holds a finished run"):
        phonia.run(tiny(), tones, out=finished.folder)
    assert {file: file.read_bytes() for file in finished.folder.rglob("*") if file.is_file()} == before


def test_6_a_killed_run_leaves_nothing_that_looks_finished(tones, tmp_path):
    (tmp_path / "spec.yaml").write_text(yaml.safe_dump(tiny()))
    out, marker = tmp_path / "run", tmp_path / "reached"
    hang_at_the_report = (
        "import pathlib, sys, time, phonia, phonia.runs.results as results;"
        "results.write_page = lambda *_, **__: (pathlib.Path(sys.argv[4]).touch(), time.sleep(100));"
        "phonia.run(sys.argv[1], sys.argv[2], out=sys.argv[3])"
    )
    with subprocess.Popen(
        [sys.executable, "-c", hang_at_the_report, tmp_path / "spec.yaml", tones, out, marker]
    ) as process:
        try:
            while not marker.exists():
                assert process.poll() is None
                time.sleep(0.05)
            with pytest.raises(InputError, match="Another run is working"):
                phonia.run(tiny(), tones, out=out)
        finally:
            process.kill()
    assert [path.name for path in out.iterdir()] == ["unfinished"]
    with pytest.raises(InputError, match="not a model"):
        phonia.load(out)
    assert phonia.run(tiny(), tones, out=out).metrics["cases"] == 36
    assert not (out / "unfinished").exists()


def test_labels_shuffled_across_easily_told_speakers_score_at_chance(tmp_path, install):
    install(Mean)
    rng = np.random.default_rng(0)
    labels = rng.permutation(["healthy", "ill"] * 12)
    rows = []
    for speaker, label in enumerate(labels):
        for visit in range(8):
            file = write_tone(
                tmp_path / f"{speaker}-{visit}.wav", 300 + 140 * speaker, 0.2, 8 * speaker + visit
            )
            rows.append({"subject": speaker, "label": label, "audio": file.name})

    def uar(name):
        overrides = ["branches.voice.features=[{use: log-mel, bands: 48}]", "branches.voice.encoder.use=mean"]
        table = write_rows(tmp_path / f"{name}.csv", rows)
        spec = tiny(head={"hidden": [64], "dropout": 0})
        run = phonia.run(spec, table, out=tmp_path / name, overrides=[*overrides, "training.epochs=25"])
        return run.metrics["scores"]["uar"]

    assert uar("honest") < 0.7
    for row in rows:  # what a split by recording would report
        row["subject"] = row["audio"]
    assert uar("leaky") > 0.9
