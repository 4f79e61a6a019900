import subprocess
import sys

import numpy as np
import pytest
import soundfile

import phonia
from cohorts import RATE, tiny, write_rows, write_tone
from phonia import Case, DataCheck, Finding, Problem, Reading, Recording, Survey
from phonia_plugins.checks.records import Spellings
from phonia_plugins.checks.shortcuts import Shortcuts
from phonia_plugins.modalities import audio
from phonia_plugins.synthetic import Voice, synthesise


@pytest.fixture
def found(tmp_path):
    def found(rows, *overrides):
        checked = phonia.check(write_rows(tmp_path / "t.csv", rows), overrides=overrides)
        return [(name, sorted(f.case.id for f in problem.findings)) for name, problem in checked.problems]

    return found


def voice(seed):
    return synthesise(Voice(110 + 20 * seed, jitter_percent=0.5), 1, RATE, np.random.default_rng(seed))


def test_a_clean_table_is_counted_by_subjects_and_has_no_problem(rows, tmp_path):
    for number, row in enumerate(rows):  # each is a year older at the second visit
        row |= {"age": 20 + number // 2 + number % 2, "sex": "F" if number < 12 else "M"}
    checked = phonia.check(write_rows(tmp_path / "t.csv", rows))
    hours = sum(soundfile.info(tmp_path / row["audio"]).duration for row in rows) / 3600
    assert checked.problems == []
    assert checked.contents.rows[0][:3] == ["healthy", 9, 18]
    assert checked.contents.rows[-1] == ["All", 18, 36, pytest.approx(hours), 6, 12, "29 (20 to 38)"]


def test_each_faulty_file_is_named(rows, tmp_path, found):
    files = [tmp_path / row["audio"] for row in rows]
    files[0].unlink()
    soundfile.write(files[1], np.zeros(RATE), RATE)
    files[2].write_text("not a sound")
    soundfile.write(files[3], 0.3 * np.clip(5 * voice(0).audio, -1, 1), RATE)
    write_tone(files[4], 400, seconds=0.1)
    assert found(rows) == [
        ("missing", ["patient00-0"]),
        ("unreadable", ["patient00-1"]),
        ("unreadable", ["patient01-0"]),
        ("clipped", ["patient01-1"]),
        ("short", ["patient02-0"]),
    ]


def test_copies_are_sorted_by_the_harm_that_they_do(rows, tmp_path):
    for seed, (one, other) in enumerate([(0, 2), (4, 8), (12, 13)]):
        soundfile.write(tmp_path / rows[one]["audio"], voice(seed).audio, RATE)
        soundfile.write(tmp_path / rows[other]["audio"], np.pad(voice(seed).audio / 2, 100), RATE)
    problems = [problem for _, problem in phonia.check(write_rows(tmp_path / "t.csv", rows)).problems]
    assert [([f.case.id[7:] for f in p.findings], p.harmless) for p in problems] == [
        (["00-0", "01-0"], False),
        (["02-0", "04-0"], False),
        (["06-0", "06-1"], True),
    ]
    assert "two classes" in problems[0].message


def test_overlapping_stretches_are_duplicates_only_under_two_subjects(tmp_path, found):
    write_tone(tmp_path / "a.wav", 400, seconds=3)
    rows = [
        {"case": n, "subject": "p", "label": n, "audio": "a.wav", "start": n, "end": 2 + n} for n in (0, 1)
    ]
    assert found(rows) == []
    rows[1]["subject"] = "q"
    assert found(rows) == [("duplicates", ["0", "1"])]


def test_conflicting_records(rows, found):
    for row, sex, age in zip(rows, "FMFFMM", (30, 30, 30, 62, 44, 40), strict=False):
        row |= {"sex": sex, "age": age}
    assert found(rows) == [("conflicts", [f"patient0{n}-0", f"patient0{n}-1"]) for n in (0, 1)]


@pytest.mark.parametrize("word", ["sample rate", "duration", "loudness"])
def test_a_condition_that_gives_the_class_away(rows, tmp_path, word):
    for file in (tmp_path / row["audio"] for row in rows if row["label"] == "ill"):
        samples, _ = soundfile.read(file)
        changed = {
            "sample rate": (samples.repeat(2), 2 * RATE),
            "duration": (np.tile(samples, 3), RATE),
            "loudness": (samples / 4, RATE),
        }
        soundfile.write(file, *changed[word])
    ((name, problem),) = phonia.check(write_rows(tmp_path / "t.csv", rows)).problems
    assert (name, len(problem.findings)) == ("shortcuts", 18)
    assert problem.message.startswith(f"The {word} ")


@pytest.mark.parametrize("subjects", [4, 10, 24])
def test_chance_seldom_gives_a_class_away_however_many_recordings_a_subject_has(subjects):
    rng, alarms = np.random.default_rng(0), 0
    cases = [Case(str(n), str(n % subjects)) for n in range(5 * subjects)]
    classes = {case.id: "ab"[int(case.subject) % 2] for case in cases}
    for _ in range(300):
        facts = [{f: rng.random() for f in ("rate_hz", "duration_s", "level_dbfs")} for _ in range(subjects)]
        readings = [Reading(case, Recording(case.id), facts[int(case.subject)]) for case in cases]
        alarms += bool(Shortcuts().problems(Survey(cases, classes, readings, [])))
    assert alarms <= 5


def test_dead_and_swapped_eggs(tmp_path, found):
    rng, time = np.random.default_rng(0), np.arange(RATE) / RATE
    dead = {"flat": 0 * time, "hiss": rng.normal(0, 0.01, RATE), "hum": 0.2 * np.sin(2 * np.pi * 60 * time)}
    rows = []
    for seed, name in enumerate(["good", "swapped", *dead]):
        sound, egg = voice(seed).audio, dead.get(name, voice(seed).egg + rng.normal(0, 0.002, RATE))
        row = {"subject": name, "label": seed % 2, "audio": f"{name}.wav", "egg": f"{name}-egg.wav"}
        for column, samples in zip(
            ("audio", "egg"), (egg, sound) if seed == 1 else (sound, egg), strict=True
        ):
            soundfile.write(tmp_path / row[column], samples, RATE)
        rows.append(row)
    assert found(rows) == [("swapped-egg", ["swapped"]), ("dead-egg", ["flat", "hiss", "hum"])]


def test_a_stereo_file_is_checked_with_or_without_a_choice_of_channels(tmp_path):
    rows = [{"subject": n, "label": n % 2, "audio": f"{n}.wav"} for n in range(3)]
    for n in range(3):
        both = [voice(n).audio, voice(n).egg + np.random.default_rng(n).normal(0, 0.002, RATE)]
        soundfile.write(tmp_path / f"{n}.wav", np.stack(both[::-1] if n == 2 else both, 1), RATE)
    checked = phonia.check(write_rows(tmp_path / "t.csv", rows))
    assert [(n, [f.case.id for f in p.findings]) for n, p in checked.problems] == [
        ("channels", ["0", "1"]),
        ("channels", ["2"]),
    ]
    (tmp_path / "spec.yaml").write_text(
        "data: t.csv\nbranches:\n"
        "  voice: {input: {use: audio, channel: 1}, features: log-mel, encoder: fcn}\n"
        "  folds: {input: {use: egg, channel: 2}, features: log-mel, encoder: fcn}\n"
    )
    chosen = phonia.check(tmp_path / "spec.yaml")
    assert [(n, [f.case.id for f in p.findings]) for n, p in chosen.problems] == [("swapped-egg", ["2"])]
    assert checked.contents.rows[-1][3] == chosen.contents.rows[-1][3] == pytest.approx(3 / 3600)


def test_one_class_or_none_is_reported_and_not_refused(rows, found):
    assert [(name, len(cases)) for name, cases in found(rows, "where.label=ill")] == [("classes", 1)]
    unlabelled = [{"subject": row["subject"], "audio": row["audio"]} for row in rows]
    assert [(name, len(cases)) for name, cases in found(unlabelled)] == [("classes", 36)]


def test_a_plugin_adds_a_check_to_runs_and_each_file_is_decoded_once(rows, tmp_path, install, monkeypatch):
    class Slow(DataCheck):
        name = "slow"

        def problems(self, survey):
            return [
                Problem("Slow.", [Finding(r.case) for r in survey.readings[:2] if r.facts["rate_hz"] < 9e3])
            ]

    install(Slow)
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path / "cache"))
    decoded, decode = [], audio.decode
    monkeypatch.setattr(audio, "decode", lambda recording: decoded.append(recording) or decode(recording))
    table = write_rows(tmp_path / "t.csv", rows)
    run = phonia.run(tiny(), table, out=tmp_path / "run")
    assert run.metrics["notes"] == ["Slow. Cases: patient00-0, patient00-1."]
    assert [name for name, _ in phonia.check(table).problems] == ["slow"]
    assert len(decoded) == len(rows)


def test_the_command_cuts_lists_short_writes_them_whole_and_spares_the_table(rows, tmp_path, cli):
    for row in rows[:12]:
        (tmp_path / row["audio"]).unlink()
    table = write_rows(tmp_path / "t.csv", rows)
    printed = cli("check", table)
    assert printed.status == 0
    assert "patient00-0.wav" in printed.out
    assert "and 4 more" in printed.out
    for _ in range(2):
        assert cli("check", table, "--out", tmp_path / "problems.csv").status == 0
    assert (tmp_path / "problems.csv").read_text().count("\nmissing,") == 12
    assert cli("check", table, "--out", table).status == 2
    assert cli("check", table, "targt=sex").status == 2


def test_it_needs_no_torch(tones):
    code = "import phonia, sys; phonia.check(sys.argv[1]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tones], check=True)


def test_one_person_under_two_spellings_is_named(rows, found):
    rows[3]["subject"] = "Patient-1"
    assert found(rows) == [("spellings", ["patient01-0", "patient01-1"])]


def test_a_table_whose_files_are_not_recognised_is_not_called_clean(rows, found):
    endless = [{"subject": row["subject"], "label": row["label"], "name": row["audio"][:-4]} for row in rows]
    assert found(endless) == [("missing", ["patient00"])]


def test_a_readers_own_spelling_of_sex_is_named():
    cases = [Case(str(n), str(n), record={"sex": sex}) for n, sex in enumerate(("female", "M", "male"))]
    odd, _ = Spellings().problems(Survey([*cases, Case("3", "3")], {}, [], []))
    assert [(each.case.id, each.detail) for each in odd.findings] == [("1", "M")]
