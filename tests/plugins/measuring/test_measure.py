import csv
import re
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import parselmouth
import pytest
from parselmouth.praat import call

import phonia
from phonia import InputError
from phonia_plugins.features.voice import VoiceMeasures
from phonia_plugins.measuring import plan

F0 = "f0_mean_hz"


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def test_a_bad_file_costs_only_its_row(record, cli):
    record("a.wav", 200)
    Path("b.wav").write_text("no sound here")
    done = cli("measure", "b.wav", "a.wav", "gone.wav", "--out", "m.csv")
    assert done.status == 0
    assert "1 of 3" in done.out
    bad, good, gone = rows_of("m.csv")
    assert list(good)[:7] == [
        *("file", "duration_s", F0, "jitter_local_percent", "shimmer_local_percent", "hnr_db", "cpps_db")
    ]
    assert (good["file"], float(good[F0])) == ("a.wav", pytest.approx(200, rel=0.005))
    assert good["praat_version"] == parselmouth.PRAAT_VERSION
    assert all(name in good["reason"] for name, value in good.items() if not value)
    assert [(row[F0], row["reason"]) for row in (bad, gone)] == [("", "not audio"), ("", "missing file")]


def test_a_hang_costs_only_its_row(record, install, monkeypatch):
    class Hanging(VoiceMeasures):
        name = "hanging"

        def time_limit(self, signal):
            return 0.2 if signal.rate == 8000 else 60

        def extract(self, signal):
            time.sleep(60 * (signal.rate == 8000))
            return VoiceMeasures.extract(self, signal)

    install(Hanging)
    monkeypatch.setitem(plan._FEATURES, "audio", "hanging")
    table = phonia.measure([record("a.wav", rate=8000), record("b.wav")], measures=F0)
    assert table[F0].isna().tolist() == [True, False]
    assert "took over" in table["reason"][0]


def test_torch_is_never_imported(record):
    record("a.wav", signals=("audio", "egg"))
    call = "phonia.measure('a.wav', egg_channel=2, part='middle', report='r', dataset=['sheet=x'])"
    subprocess.run(
        [sys.executable, "-c", f"import phonia, sys; {call}; assert 'torch' not in sys.modules"], check=True
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_tables_columns_are_kept_as_written(record, cli, encoding):
    record("a.wav")
    header = ["Patient ID", "Größe", "SEX", "Wav", "F0_mean_Hz", "Reason", "Note"]
    cells = ["007", "-1,50", "2", "a.wav", "99", "Heiserkeit über Wochen", "NA"]
    lines = ["note on patient id", ";".join(header), ";".join(cells), "008;;;;;;"]
    Path("t.csv").write_text("\n".join(lines), encoding=encoding)
    assert cli("measure", "t.csv", "--out", "m.csv", "--measures", F0).status == 0
    row, unrecorded = rows_of("m.csv")
    assert list(row)[:8] == ["file", *header[:4], "input_F0_mean_Hz", "input_Reason", "Note"]
    assert list(row.values())[:8] == ["a.wav", *cells]
    assert float(row[F0]) == pytest.approx(120, rel=0.005)
    assert (unrecorded["Patient ID"], unrecorded["reason"]) == ("008", "no recording")


def test_a_workbook_in_gives_a_workbook_out(record, cli):
    record("a.wav")
    book = openpyxl.Workbook()
    for row in (["Subject", "Age", "file"], ["007", 45, "a.wav"]):
        book.active.append(row)
    book.save("t.xlsx")
    for _ in range(2):
        assert cli("measure", "t.xlsx", "--out", "m.xlsx", "--measures", F0).status == 0
    book = openpyxl.load_workbook("m.xlsx")
    assert [row[:4] for row in book.active.values] == [
        ("file", "Subject", "Age", "duration_s"),
        ("a.wav", "007", 45, 0.6),
    ]
    book.create_sheet("my analysis")
    book.save("m.xlsx")
    assert cli("measure", "t.xlsx", "--out", "m.xlsx").status == 2


def test_out_replaces_only_an_earlier_output_that_is_no_input(record, cli):
    record("a.wav")
    Path("t.csv").write_text("file,subject\na.wav,p1\n")
    for _ in range(2):  # the second time, the folder holds the output too
        assert cli("measure", ".", "--out", "m.csv", "--measures", F0).status == 0
        assert [row["subject"] for row in rows_of("m.csv")] == ["p1"]
    Path("noted.csv").write_text(Path("m.csv").read_text().replace("\n", ",mine\n"))
    for given, out in [(".", "t.csv"), ("a.wav", "a.wav"), ("m.csv", "m.csv"), ("a.wav", "noted.csv")]:
        before = Path(out).read_bytes()
        assert cli("measure", given, "--out", out).status == 2
        assert Path(out).read_bytes() == before


def test_the_egg_of_a_stereo_file_shares_the_row(record):
    path = record("a.wav", 150, signals=("egg", "audio"))
    assert "--egg-channel" in phonia.measure(path, measures=F0)["reason"][0]
    both = phonia.measure(path, egg_channel=1, measures=["hnr_db", "egg"])
    assert both["egg_f0_mean_hz"].tolist() == [pytest.approx(150, rel=0.005)]
    assert both["hnr_db"][0] == phonia.measure(record("mono.wav", 150), measures="hnr")["hnr_db"][0]


def test_the_middle_is_timed_in_the_file(record):
    record("a.wav", seconds=1, pause=1, signals=("audio", "egg"))
    Path("t.csv").write_text("audio,start,end\na.wav,0.5,2\ngone.wav,,\n")
    table = phonia.measure("t.csv", part="middle", egg_channel=2, measures=[F0, "egg_cycles", "phonation"])
    assert table["phonation_time_s"][0] == pytest.approx(1, abs=0.06)  # not the middle's 0.7
    assert table.loc[0, ["start_s", "end_s"]].tolist() == pytest.approx([1.15, 1.85], abs=0.05)
    assert table["egg_cycles"][0] == pytest.approx(0.7 * 120, abs=7)
    assert table["reason"].tolist() == ["", "missing file"]


def test_each_labelled_interval_is_a_row(record):
    paths = [record(f"{name}.wav", 120, 200) for name in "abc"]
    grid = call("Create TextGrid", 0, 1.2, "speaker vowel", "")
    for boundary in (0.5, 0.7):
        call(grid, "Insert boundary", 2, boundary)
    call(grid, "Set interval text", 2, 1, "ŋ")
    call(grid, "Set interval text", 2, 3, "i")
    grid.save("a.TextGrid")
    Path("b.TextGrid").write_bytes(Path("a.TextGrid").read_bytes()[:300])
    table = phonia.measure(paths, tier="vowel", measures=F0)
    assert table.loc[:1, ["interval", "start_s", "end_s"]].to_numpy().tolist() == [
        ["ŋ", 0, 0.5],
        ["i", 0.7, 1.2],
    ]
    assert table[F0][:2].tolist() == pytest.approx([120, 200], rel=0.005)
    assert table["reason"][2:].tolist() == ["unreadable TextGrid", "no TextGrid beside it"]
    assert "several tiers" in phonia.measure(paths[0], part="textgrid")["reason"][0]


def test_avqi_joins_a_visits_rows_and_goes_on_the_vowels(record):
    record("v.wav", seconds=3.1, rate=22050)
    record("s.wav", 110, 140, rate=22050)
    Path("t.csv").write_text("subject,task,audio\np1,Speech,s.wav\np1,a,v.wav\np2,a,v.wav\n")
    table = phonia.measure("t.csv", avqi=("speech", "a"), recordings="a", measures=F0)
    assert table["avqi"].notna().tolist() == [True, False]
    assert table["reason"][1] == "AVQI: no speech"


def test_a_pattern_finds_the_files_and_gives_its_fields(record):
    record("p1_pre.wav")
    record("stray.wav")
    Path("t.csv").write_text("ID\np1\n")
    options = {"columns": {"subject": "ID"}, "pattern": "{subject}_{visit}.wav"}
    table = phonia.measure("t.csv", dataset=options, measures=F0)
    assert table.loc[0, ["file", "ID", "visit"]].tolist() == ["p1_pre.wav", "p1", "pre"]
    assert (table["file"][1], table[F0].notna().tolist()) == ("stray.wav", [True, False])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--measures jiter", "Did you mean 'jitter'"),
        ("--pitch-range 300 200", "must be under"),
        ("--pitch-range 0 200", "pitch_floor_hz"),
        ("--pitch yin", "'praat' or 'pyin'"),
        ("--part centre", "No part"),
        ("--part middle --tier a", "--part textgrid"),
        ("--recordings a_n", "No case has a recording named"),
        ("--egg-channel 0", "count from 1"),
        ("--dataset colums.audio=x", "Did you mean 'columns'"),
        ("--by grup", "Did you mean 'Group'"),
        ("--by group", "--by counts subjects"),
    ],
)
def test_a_wrong_option_is_refused(record, cli, options, message):
    Path("t.csv").write_text("audio,Group\na.wav,x\nb.wav,y\n")
    done = cli("measure", "t.csv", "--out", "m.csv", *options.split())
    assert done.status == 2
    assert message in done.err
    assert not Path("m.csv").exists()


def test_the_report_pairs_subjects_and_links_every_page(record, cli):
    lines = ["subject,Visit,audio", "p0,post,<b>&gone.wav"]
    for number, (before, after) in enumerate([(100, 110), (150, 170), (200, 230)]):
        lines += [f"p{number},post,{record(f'{number}b.wav', after).name}"]
        lines += [f"P{number},Pre,{record(f'{number} ä#.wav', before).name}"] * (1 + (number == 0))
    Path("t.csv").write_text("\n".join(lines), encoding="utf-8")
    assert cli("measure", "t.csv", "--out", "m.csv", "--by", "visit", "--measures", F0).status == 0
    index = Path("m-report/index.html").read_text(encoding="utf-8").replace("\N{NO-BREAK SPACE}", " ")
    assert "post against Pre" in index
    assert "Paired, within the 3 subjects" in index
    assert "20.0 [\N{MINUS SIGN}4.8, 44.8]" in index  # 20 +/- 4.303 * 10 / sqrt(3)
    assert "<b>" not in index
    pages = [
        Path("m-report", name).read_text(encoding="utf-8") for name in re.findall(r'href="(\./.*?)"', index)
    ]
    assert ["data:image/webp" in page for page in pages] == [False] + [True] * 7
    assert not any(re.search("https?:|<audio|<script", page) for page in [index, *pages])


def test_a_report_replaces_only_its_own_pages(record):
    paths = [record("a.wav"), record("b.wav")]
    phonia.measure(paths, measures=F0, report="r")
    Path("r/notes.html").write_text("mine")
    phonia.measure(paths[1:], measures=F0, report="r")
    assert sorted(page.name for page in Path("r").iterdir()) == [
        "0001-b-wav.html",
        "index.html",
        "notes.html",
    ]
    Path("r/index.html").write_text("mine")
    with pytest.raises(InputError, match="not an earlier report"):
        phonia.measure(paths, report="r")


def test_a_corpus_gives_its_cases_labels_and_egg(corpora):
    table = phonia.measure(corpora / "svd-egg", recordings="a_n", measures=["f0_median_hz", "egg_f0_mean_hz"])
    assert list(table)[:8] == ["file", "case", "subject", "health", "diagnosis", "age", "sex", "recording"]
    assert (len(table), table["subject"].nunique()) == (18, 16)
    healthy = table[table["health"] == "healthy"]
    assert healthy["egg_f0_mean_hz"].tolist() == pytest.approx(healthy["f0_median_hz"].tolist(), rel=0.02)


def test_a_tables_paths_start_in_its_folder_option(record):
    record("wav/a.wav", 150)
    Path("t.csv").write_text("file,subject\na.wav,p1\n")
    table = phonia.measure(["t.csv"], measures=[F0], dataset={"folder": "wav"})
    assert table[F0][0] == pytest.approx(150, rel=0.02)
