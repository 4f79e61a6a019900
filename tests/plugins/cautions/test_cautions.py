import json

import numpy as np
import pytest
import soundfile
import soxr

import phonia
from cohorts import RATE, probabilities, tiny, write_rows, write_tone
from phonia import Case, Seen
from phonia_plugins.cautions.embedding import OutlyingEmbedding
from phonia_plugins.cautions.records import UnusualRecord
from phonia_plugins.modalities.record import Record


@pytest.fixture(scope="module")
def model(finished):
    return phonia.load(finished.folder)


def flags(model, *files):
    return model.predict_fully(files).cautions


def test_recordings_like_the_training_ones_are_not_flagged(model, tones, tmp_path):
    assert set(model.predict(tones)["reason"]) == {""}
    new = [write_tone(tmp_path / f"{hz}.wav", hz, seed=9000 + hz) for hz in (411, 425, 1320, 1333)]
    assert flags(model, *new) == [[]] * 4


def test_a_higher_rate_than_the_model_hears_is_not_flagged(model, tmp_path):
    samples, _ = soundfile.read(write_tone(tmp_path / "a.wav", 420, seed=5000))
    soundfile.write(tmp_path / "b.wav", soxr.resample(samples, RATE, 44_100), 44_100)
    assert not any("bandwidth" in flag for flag in flags(model, tmp_path / "b.wav")[0])


@pytest.mark.parametrize(("stored_at", "khz"), [(4000, 2.0), (RATE, 1.9)])
def test_a_narrower_band_is_flagged_at_whatever_rate_it_is_stored(model, tmp_path, stored_at, khz):
    samples, _ = soundfile.read(write_tone(tmp_path / "a.wav", 420, rate=4000))
    soundfile.write(tmp_path / "b.wav", soxr.resample(samples, 4000, stored_at), stored_at)
    row = model.predict(tmp_path / "b.wav").iloc[0]
    assert row["predicted"] in model.classes
    assert row["reason"].startswith(
        f"unlike the training data: the recording has a bandwidth of {khz} kHz (in training 4.0 kHz or more)"
    )


def test_length_clipping_and_another_sound_are_flagged_and_change_no_probability(model, finished, tmp_path):
    samples, _ = soundfile.read(write_tone(tmp_path / "long.wav", 420, seconds=3))
    soundfile.write(tmp_path / "clipped.wav", np.clip(4 * samples[:3200], -1, 1), RATE)
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 3200), RATE)
    clipped, long, noise = flags(model, tmp_path)
    assert long[0].startswith("the recording lasts 3 s (in training 0.3 to")
    assert clipped[0].startswith("the recording is clipped in 57%")
    assert [flag.partition(",")[0] for flag in noise] == ["its embedding is an outlier"]
    plain = phonia.load(finished.folder)
    plain.spec = plain.spec.model_copy(update={"cautions": ()})
    assert set(plain.predict(tmp_path)["reason"]) == {""}
    np.testing.assert_array_equal(*(probabilities(each.predict(tmp_path)) for each in (model, plain)))


def test_age_is_flagged_though_the_model_does_not_read_it_and_nobodys_age_is_kept(rows, tmp_path, cli):
    aged = [row | {"age": 21.3 + 3.1 * int(row["subject"][-2:]), "sex": "F"} for row in rows]
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", aged), out=tmp_path / "run")
    state = json.loads((run.folder / "model" / "model.json").read_text())["cautions"]["unusual-record"]
    assert state["age"] == {"range": [20, 75]}
    new = [
        aged[0] | {"case": "child", "age": 9},
        aged[1] | {"case": "man", "sex": "M"},
        aged[2] | {"age": ""},
    ]
    table = write_rows(tmp_path / "new.csv", [{"case": "unknown"} | row for row in new])
    assert flags(phonia.load(run.folder), table) == [
        ["age is 9 (in training 20 to 75)"],
        ["sex 'male' was rare or absent"],
        [],
    ]
    said = cli("predict", run.folder, table, "--out", tmp_path / "out.csv")
    assert "2 of 3 cases are unlike the training data" in said.err
    assert "age is 9" in (tmp_path / "out.csv").read_text(encoding="utf-8-sig")


def seen(records=(), embeddings=None, visits=1):
    records = records or [{}] * len(embeddings)
    cases = [Case(str(n), str(n // visits), record=record) for n, record in enumerate(records)]
    return Seen([Record(fields=("Smoker", "job", "vhi"))], cases, [], {"voice": embeddings})


def test_a_category_that_could_name_someone_is_not_kept_and_spellings_meet():
    records = [
        {"Smoker": ("yes", "no")[n % 2], "job": "teacher" if n else "astronaut", "vhi": float(n)}
        for n in range(12)
    ]
    state = UnusualRecord().fit(seen(records))
    assert "astronaut" not in json.dumps(state)
    new = [
        {"smoker": "Y", "Job": "TEACHER", "vhi": "3,5"},
        {"Smoker": "pipe", "job": "astronaut", "vhi": 80.0},
    ]
    assert UnusualRecord().given(state).flags(seen(new)) == [
        [],
        [
            "Smoker 'pipe' was rare or absent",
            "job 'astronaut' was rare or absent",
            "vhi is 80 (in training 0 to 11)",
        ],
    ]


def test_the_embeddings_limit_is_that_of_distances_with_each_subject_left_out():
    rng = np.random.default_rng(0)
    values = (np.repeat(rng.normal(5, 1, (30, 6)), 3, 0) + rng.normal(0, 0.1, (90, 6))).astype(np.float32)
    distances = []
    for own in np.split(np.arange(90), 30):
        others = np.delete(values, own, 0)
        distances += list(np.sqrt((((values[own] - others.mean(0)) / others.std(0)) ** 2).mean(1)))
    state = OutlyingEmbedding().fit(seen(embeddings=values, visits=3))
    assert state["voice"]["limit"] == pytest.approx(1.15 * np.quantile(distances, 0.99), rel=1e-4)


def test_new_subjects_are_seldom_outliers_and_shifted_ones_always():
    rng = np.random.default_rng(0)
    caution = OutlyingEmbedding().given(OutlyingEmbedding().fit(seen(embeddings=rng.normal(size=(100, 32)))))
    assert np.mean([bool(f) for f in caution.flags(seen(embeddings=rng.normal(size=(2000, 32))))]) < 0.01
    assert all(caution.flags(seen(embeddings=rng.normal(2, size=(200, 32)))))
    assert OutlyingEmbedding().fit(seen(embeddings=rng.normal(size=(27, 32)), visits=3)) == {}


def test_the_outlying_branch_is_named_and_an_absent_one_is_no_outlier(rows, tmp_path):
    both = [
        row | {"egg": str(write_tone(tmp_path / f"egg{n}.wav", 150 + n, seed=n))}
        for n, row in enumerate(rows)
    ]
    spec = tiny(head="logistic")
    plain = {"features": ["log-mel"], "encoder": "statistics"}
    spec["branches"] = {n: plain | {"input": {"use": n, "rate": RATE}} for n in ("audio", "egg")}
    model = phonia.load(phonia.run(spec, write_rows(tmp_path / "t.csv", both), out=tmp_path / "run").folder)
    odd = str(write_tone(tmp_path / "odd.wav", 2500))
    new = [both[0] | {"egg": ""}, both[1] | {"egg": odd}, both[2] | {"egg": "", "audio": odd}]
    found = flags(model, write_rows(tmp_path / "new.csv", new))
    assert [[flag.split()[1] for flag in own] for own in found] == [[], ["egg"], ["audio"]]
