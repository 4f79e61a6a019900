import numpy as np
import pytest
import soundfile
import soxr

import phonia
from cohorts import tiny, write_rows
from phonia import Case, Recording
from phonia.features import fingerprints
from phonia.features.conditions import conditions
from phonia.features.copies import find_copies
from phonia.features.extraction import Extractor
from phonia.features.fingerprints import fingerprint, matches
from phonia.features.surveying import unread_traces
from phonia_plugins.synthetic import Voice, synthesise
from sounds import write_container

RATE = 16000


def vowel(seed, seconds=1.5):
    return synthesise(Voice(jitter_percent=0.5, hnr_db=25), seconds, RATE, np.random.default_rng(seed)).audio


def test_a_copy_is_found_in_any_format_and_other_takes_of_the_vowel_are_not_copies(tmp_path):
    def at(rate):
        return 0.6 * soxr.resample(vowel(0), RATE, rate)

    for seed in range(6):
        soundfile.write(tmp_path / f"take{seed}.wav", vowel(seed), RATE)
    soundfile.write(tmp_path / "x.mp3", at(44100), 44100)
    soundfile.write(tmp_path / "x.ogg", at(48000), 48000, subtype="OPUS")
    soundfile.write(tmp_path / "x.wav", np.pad(-at(8000), (1234, 4000)), 8000, subtype="ULAW")
    write_container(tmp_path / "x.m4a", "mp4", "aac", 22050, at(22050))
    cases = [Case(p.name, p.name, recordings=(Recording(p),)) for p in sorted(tmp_path.iterdir())]
    chains = {name: branch.chain() for name, branch in phonia.load_spec(tiny()).branches.items()}
    assert find_copies(Extractor().examples(cases, chains)) == [[0, 6, 7, 8, 9]]


@pytest.mark.parametrize("shared", ["click", "hum", "heartbeat"])
def test_what_different_recordings_share_is_no_copy(shared):
    rng, time = np.random.default_rng(0), np.arange(2 * RATE) / RATE
    common = {
        "click": 300.0 * (time == 0.5),
        "hum": np.sin(2 * np.pi * 50 * time) + np.sin(2 * np.pi * 150 * time),
        "heartbeat": np.sin(2 * np.pi * 70 * time) * (time % 0.8 < 0.08),
    }[shared]
    assert not list(matches([fingerprint(common + rng.normal(0, 0.05, len(time)), RATE) for _ in range(10)]))


@pytest.mark.parametrize("seconds", [0.3, 0.5, 3])
@pytest.mark.parametrize(
    "voice",
    [Voice(f0_hz=90), Voice(f0_hz=130, hnr_db=25), Voice(f0_hz=90, jitter_percent=0.1, hnr_db=np.inf)],
    ids=["clean", "breathy", "jitter"],
)
def test_takes_of_a_steady_vowel_are_no_copies(voice, seconds):
    rng = np.random.default_rng(0)
    takes = [synthesise(voice, seconds, 8000, rng).audio for _ in range(round(45 / seconds))]
    assert not list(matches([fingerprint(take, 8000) for take in takes]))


def test_a_copy_is_found_among_takes_of_a_steady_vowel():
    rng = np.random.default_rng(0)
    takes = [synthesise(Voice(f0_hz=90), 0.5, 8000, rng).audio for _ in range(50)]
    takes.append(np.pad(-0.3 * takes[0], (777, 2000)))
    assert list(matches([fingerprint(take, 8000) for take in takes])) == [(0, 50)]


@pytest.mark.parametrize("noise", [0.03, 1e-4])
@pytest.mark.parametrize(("hz", "harmonics"), [(440, 1), (100, 10)])
def test_test_tones_that_differ_only_in_their_noise_are_no_copies(hz, harmonics, noise):
    rng, time = np.random.default_rng(0), np.arange(3200) / 8000
    tone = sum(0.3 / k * np.sin(2 * np.pi * hz * k * time) for k in range(1, harmonics + 1))
    assert not list(matches([fingerprint(tone + rng.normal(0, noise, len(time)), 8000) for _ in range(100)]))


def test_many_copies_are_linked_by_a_few_alignments_each(monkeypatch):
    aligned, is_copy = [], fingerprints.is_copy
    monkeypatch.setattr(fingerprints, "is_copy", lambda *two: aligned.append(two) or is_copy(*two))
    pairs = list(matches([fingerprint(vowel(0), RATE)] * 300))
    assert {later for _, later in pairs} == set(range(1, 300))
    assert len(aligned) < 3 * 300


def test_a_run_keeps_a_lossy_copy_in_its_fold_and_says_so(rows, tmp_path):
    for number in range(0, 12, 2):
        soundfile.write(tmp_path / rows[number]["audio"], vowel(number), RATE)
        soundfile.write(tmp_path / f"{number}.mp3", vowel(number), RATE)
        rows.append(
            rows[number] | {"subject": f"twin of {rows[number]['subject']}", "audio": f"{number}.mp3"}
        )
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    people = run.predictions["subject"].str.removeprefix("twin of ")
    assert (run.predictions["fold"].groupby(people).nunique() == 1).all()
    (note,) = run.metrics["notes"]
    assert note.startswith("The same recording under two subjects.")


def test_the_conditions_of_known_signals():
    sine = np.sin(2 * np.pi * 1001 * np.arange(2 * RATE) / RATE)
    expected = {"duration_s": 2, "rate_hz": RATE, "level_dbfs": -9.03, "clipped_share": 0}
    facts = conditions(0.5 * sine, RATE)
    assert {name: facts[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert conditions(0.1 * np.clip(2 * sine, -1, 1), RATE)["clipped_share"] == pytest.approx(2 / 3, abs=0.01)
    narrow = soxr.resample(np.random.default_rng(0).normal(size=8000), 8000, 44100)
    assert conditions(narrow, 44100)["bandwidth_hz"] == pytest.approx(4000, abs=200)


def test_a_copy_of_a_recording_that_no_branch_reads_links_its_cases(tmp_path):
    sounds = {"a0": vowel(0), "a1": vowel(1), "a2": vowel(2), "b0": vowel(3), "b1": vowel(4)}
    for name, samples in (sounds | {"b2": -0.5 * sounds["b0"][800:]}).items():
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
    cases = [
        Case(
            n, n, recordings=(Recording(tmp_path / f"a{n}.wav"), Recording(tmp_path / f"b{n}.wav", "speech"))
        )
        for n in "012"
    ]
    examples = Extractor().examples(cases, {"voice": phonia.load_spec(tiny()).branches["voice"].chain()})
    unread = unread_traces(cases, examples, phonia.executor_for())
    assert [(index, trace.recording.path.stem) for index, trace in unread] == [
        (0, "b0"),
        (1, "b1"),
        (2, "b2"),
    ]
    assert find_copies(examples, unread) == [[0, 2]]


def test_a_run_keeps_together_those_who_share_a_recording_that_it_does_not_read(rows, tmp_path):
    for number, row in enumerate(rows):  # each subject has a twin
        row["speech"] = f"speech{number}.wav"
        soundfile.write(tmp_path / row["speech"], vowel(number // 4, 0.5) / (1 + number % 4), RATE)
    run = phonia.run(tiny(), write_rows(tmp_path / "t.csv", rows), out=tmp_path / "run")
    assert (run.predictions["fold"].groupby(np.arange(len(rows)) // 4).nunique() == 1).all()
