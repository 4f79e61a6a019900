"""A branch's `copies`."""

import shutil

import numpy as np
import pytest

import phonia
from cohorts import probabilities, tiny, tone_rows, write_rows, write_tone
from parts import Mean, NearestMean
from phonia import Augmenter, Case, InputError, Padded, Recording
from phonia.features.extraction import Extractor
from phonia.network.training import Trainer
from phonia_plugins.augmenters.coloured_noise import ColouredNoise
from phonia_plugins.decisions.argmax import Argmax

NOISY = "branches.voice.copies=[{use: coloured-noise, snr_db: [0, 5]}]"
FITTED = ["branches.voice.encoder=mean", "head=nearest-mean"]


class Ruin(Augmenter):
    """Leaves nothing usable of a waveform of even length."""

    name = "ruin"
    acts_on = "waveform"

    def apply(self, batch, shape, generator):
        return Padded(batch.values * (0.5 if batch.values.shape[-1] % 2 else np.nan))


@pytest.fixture(autouse=True)
def _parts(tmp_path, monkeypatch, install):
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path / "cache"))
    install(Mean, NearestMean, Ruin)


@pytest.fixture
def rows(tmp_path):
    """The last 4 of 16 subjects are only tested."""
    made = tone_rows(tmp_path, subjects=16, visits=1)
    return [row | {"split": "test" if number >= 12 else "train"} for number, row in enumerate(made)]


def run(tmp_path, rows, name, *overrides):
    return phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / name, overrides=overrides)


def spy(monkeypatch, owner, method):
    """The arguments of each call."""
    calls, original = [], getattr(owner, method)
    monkeypatch.setattr(owner, method, lambda *given: calls.append(given) or original(*given))
    return calls


def waveforms(files, copies):
    """For each file, the original and then its copies."""
    spec = tiny(branches={"voice": {"input": "audio", "encoder": "mean", "copies": copies}})
    branches, cases = (
        phonia.load_spec(spec).branches,
        [Case(f.stem, "", recordings=(Recording(f),)) for f in files],
    )
    made = [
        Extractor().examples(cases, {"voice": branches["voice"].chain()}),
        *Extractor().copies(cases, branches),
    ]
    return np.array(
        [[e.signals["voice"]["audio"].values[0] for e in each] for each in zip(*made, strict=True)]
    )


def test_a_copy_follows_the_content_and_its_place_in_the_list(tmp_path):
    one, other = (write_tone(tmp_path / f"{seed}.wav", 400, seed=seed) for seed in (0, 1))
    noise = {"use": "coloured-noise", "snr_db": [20, 20], "colours": ["white"]}
    made = waveforms([one, other, shutil.copy(one, tmp_path / "renamed.wav")], [noise, noise, [noise, noise]])
    added = made[:, 1:] - made[:, :1]
    np.testing.assert_allclose(added.var(2) / made[:, :1].var(2), [[0.01, 0.01, 0.02]] * 3, rtol=0.06)
    np.testing.assert_array_equal(added[0], added[2])
    assert np.abs(np.corrcoef([added[0, 0], added[0, 1], added[1, 0]]) - np.eye(3)).max() < 0.1


def test_copies_are_made_once_and_only_of_cases_that_are_learnt_from(tmp_path, rows, monkeypatch):
    calls = spy(monkeypatch, ColouredNoise, "apply")
    first, second = (run(tmp_path, rows, name, NOISY) for name in "ab")
    predicted = phonia.load(first.folder).predict([tmp_path / row["audio"] for row in rows[12:]])
    new = write_rows(tmp_path / "new.csv", rows[12:])
    phonia.evaluate(first.folder, new, out=tmp_path / "evaluated")
    assert len(calls) == 12
    np.testing.assert_array_equal(probabilities(first.predictions), probabilities(second.predictions))
    np.testing.assert_allclose(probabilities(predicted), probabilities(first.predictions), atol=1e-5, rtol=0)
    run(tmp_path, rows, "other options", NOISY, "branches.voice.copies.0.snr_db=[1, 5]")
    assert len(calls) == 24


def test_a_network_trains_on_copies_and_stops_by_originals(tmp_path, rows, monkeypatch):
    calls = spy(monkeypatch, Trainer, "train")
    run(tmp_path, rows, "plain")
    run(tmp_path, rows, "copied", NOISY)
    plain, copied = ((len(trainer.training.items), len(held_out.items)) for trainer, held_out, _ in calls)
    assert copied == (2 * plain[0], plain[1])


def test_a_copy_shares_its_cases_inner_fold_and_never_reaches_the_decision(tmp_path, rows, monkeypatch):
    fits, decisions = spy(monkeypatch, NearestMean, "fit"), spy(monkeypatch, Argmax, "fit")
    run(tmp_path, rows, "plain", *FITTED)
    run(tmp_path, rows, "copied", *FITTED, NOISY)
    (*_, plain), (head, module, copied) = fits
    np.testing.assert_array_equal(copied.values[:12], plain.values)
    assert np.abs(copied.values[12:] - plain.values).max(1).min() > 0.1
    for field in ("folds", "labels", "weights"):
        np.testing.assert_allclose(getattr(copied, field), np.tile(getattr(plain, field), 2))
    scores = head.fit(module, copied)[:12]
    np.testing.assert_allclose(np.diff(decisions[1][1]), np.diff(scores), atol=1e-5)


def test_the_original_stands_in_for_a_copy_that_cannot_be_used(tmp_path, rows, monkeypatch):
    for number, row in enumerate(rows):
        write_tone(tmp_path / row["audio"], 400 + 900 * (number % 2), (3000 + number // 6) / 8000, number)
    fits = spy(monkeypatch, NearestMean, "fit")
    run(tmp_path, rows, "run", *FITTED, "branches.voice.copies=ruin")
    originals, copies = np.split(fits[0][2].values, 2)
    assert list((originals == copies).all(1)) == [True] * 6 + [False] * 6


def test_a_test_folds_copies_teach_nothing(tmp_path):
    rows = tone_rows(tmp_path, subjects=18, visits=1)
    before = run(tmp_path, rows, "before", *FITTED, NOISY).predictions
    changed, *kept = np.flatnonzero(before["fold"] == "2")
    write_tone(tmp_path / rows[changed]["audio"], 3000, seed=99)
    rows[kept[0]]["label"] = rows[kept[1]]["label"] = "ill"
    after = run(tmp_path, rows, "after", *FITTED, NOISY, f"evaluation.folds={tmp_path / 'before/folds.csv'}")
    np.testing.assert_array_equal(probabilities(after.predictions)[kept], probabilities(before)[kept])


@pytest.mark.parametrize(
    ("branch", "message"),
    [
        ({"copies": ["coloured-noise", "spec-augment"]}, r"copies\.1: spec-augment: acts on features"),
        ({"input": "record", "features": [], "copies": "coloured-noise"}, r"copies\.0: .*needs a waveform"),
    ],
)
def test_only_waveforms_are_copied(branch, message):
    with pytest.raises(InputError, match=message):
        phonia.load_spec(tiny(branches={"voice": tiny()["branches"]["voice"] | branch}))
