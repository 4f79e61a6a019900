import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonia import Case, InputError, Recording
from phonia_plugins.datasets.table import UserTable


@pytest.fixture
def save(tmp_path):
    def save(*lines, name="t.csv"):
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def cases(save):
    return lambda *lines: UserTable().cases(save(*lines))


HEADER = ["Subject", "Label", "Audio", "Age", "Sex", "Split", "Start", "End", "Weight", "Smoker"]


@pytest.mark.parametrize("saved_by", ["a script", "German Excel", "Excel"])
def test_every_column(tmp_path, save, saved_by):
    if saved_by == "a script":
        path = save(",".join(HEADER), "007,Ödem,wav/a.wav,47.5,female,test,0.5,1.125,61.5,no")
    elif saved_by == "German Excel":
        path = tmp_path / "t.csv"
        text = ";".join(HEADER) + "\r\n007;Ödem;wav\\a.wav;47,5;w;Test;0,5;1,125;61,5;no\r\n;;;;;;;;;\r\n"
        path.write_bytes(text.encode("cp1252"))
    else:
        path, book = tmp_path / "t.xlsx", openpyxl.Workbook()
        book.active.append(HEADER)
        book.active.append(["007", "Ödem", ".\\wav\\a.wav", 47.5, "F", "test", 0.5, 1.125, 61.5, "no"])
        book.save(path)
    assert UserTable().cases(path) == [
        Case(
            id="a",
            subject="007",
            labels={"label": "Ödem"},
            recordings=(Recording(tmp_path / "wav" / "a.wav", start=0.5, end=1.125),),
            record={"age": 47.5, "sex": "female", "weight": 61.5, "smoker": "no"},
            split="test",
            origin=f"{path.name}, row 2",
        )
    ]


def test_unknown_values_are_left_out(cases):
    (case,) = cases("subject,label,audio,age,sex,split,weight", "1,NA,-,?,unknown,,")
    assert (case.id, case.labels, case.recordings, case.record, case.split) == ("1", {}, (), {}, None)


def test_one_subject_has_one_spelling(cases):
    found = cases("subject", "007", "7", "7.0", "70", "0", "P 1", "p  1", "José", "Jose\u0301")
    assert [case.subject for case in found] == ["007"] * 3 + ["70", "0"] + ["P 1"] * 2 + ["José"] * 2


def test_one_label_has_its_commonest_spelling(cases):
    labels = ["HEALTHY", "Healthy", "healthy.", "Healthy", "\uff28ealthy", "1", "1.0", "+", "-"]
    found = cases("subject,label", *(f"s,{label}" for label in labels))
    assert [case.labels["label"] for case in found] == ["Healthy"] * 5 + ["1", "1", "+", "-"]


def test_a_field_is_numeric_only_if_all_of_it_is(cases):
    first, second = cases("subject,dose,zip,grade", "1,2,01067,2", "2,n/a,10115,2a")
    assert first.record == {"dose": 2.0, "zip": "01067", "grade": "2"}
    assert second.record == {"zip": "10115", "grade": "2a"}


def test_other_columns_of_paths_are_recordings(cases):
    (case,) = cases("subject,Cough,audio,egg,cough_egg,note", "1,c.MP3,a.wav,a.egg,c.egg,odd\0")
    assert [(r.path.name, r.name, r.sensor) for r in case.recordings] == [
        ("a.wav", "audio", "audio"),
        ("c.MP3", "cough", "audio"),
        ("a.egg", "audio", "egg"),
        ("c.egg", "cough", "egg"),
    ]
    assert list(case.record) == ["note"]


def test_paths_are_absolute_or_start_at_the_table(tmp_path, save, monkeypatch):
    elsewhere = tmp_path.parent / "b.wav"
    table = save("subject,audio", "1,a.wav", f'2,"""{elsewhere}"""')
    monkeypatch.chdir(tmp_path.parent)
    found = UserTable().cases(table.relative_to(tmp_path.parent))
    assert [case.recordings[0].path for case in found] == [tmp_path / "a.wav", elsewhere]


@pytest.mark.parametrize(("on_disk", "in_table"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_find_their_file(tmp_path, cases, on_disk, in_table):
    (tmp_path / unicodedata.normalize(on_disk, "é.wav")).touch()
    (case,) = cases("subject,audio", unicodedata.normalize(in_table, "1,é.wav"))
    assert case.recordings[0].path.is_file()


@pytest.mark.parametrize(
    ("rows", "ids"),
    [
        (["first,x/a.wav", ",x/b.wav"], ["first", "b"]),
        ([",w/x/a.wav", ",w/y/a.wav", ",w/y/b.wav"], ["x/a", "y/a", "b"]),
        ([",x/v/a.wav", ",y/v/a.wav"], ["x/v/a", "y/v/a"]),
        ([",a.wav", ",a.flac"], ["a.wav", "a.flac"]),
        ([",a.wav,0,1.5", ",a.wav,1.5", ",b.wav,1,2"], ["a@0-1.5", "a@1.5-end", "b"]),
        ([",a.wav", ",a.wav"], ["a", "a#3"]),
        ([",a.wav", "a,b.wav"], ["a#2", "a"]),
    ],
)
def test_case_names(cases, rows, ids):
    found = cases("subject,case,audio,start,end", *(f"s,{row}" for row in rows))
    assert [case.id for case in found] == ids


PATHS = st.from_regex(r"([ab]/){0,2}[ab](#3)?\.(wav|flac)", fullmatch=True)


@given(st.lists(PATHS | st.just(""), min_size=1, max_size=8))
def test_every_row_gets_its_own_name(cases, paths):
    assert len({case.id for case in cases("subject,audio", *(f"a,{path}" for path in paths))}) == len(paths)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patient,audio\n1,a.wav", "t.csv has no `subject` column; it has patient, audio"),
        ("subject,audio", "t.csv has no rows below its header"),
        ("subject,audio\n1,a.wav\n,b.wav", "t.csv, row 3: subject '' names nobody"),
        ("subject,audio\nNA,a.wav", "row 2: subject 'NA' names nobody"),
        ("subject,audio\n1.23E+15,a.wav", "row 2: subject .* a spreadsheet has rounded"),
        ("subject,label\n1,#REF!", "row 2: label '#REF!' is a spreadsheet's error"),
        ("subject,audio\n1,a\0.wav", "row 2: audio .* is not a path"),
        ("subject,case\n1,v\n2,v", "row 3: case 'v' is also in row 2"),
        ("subject,age\n1,old", "row 2: age 'old' is not a number"),
        ("subject,age\n1,1984", "row 2: age '1984' is not an age in years"),
        ("subject,age\n1,-1", "row 2: age '-1' is not an age in years"),
        ("subject,sex\n1,1", "row 2: sex '1' is not understood"),
        ("subject,split\n1,dev", "row 2: split 'dev' is not train, test or pretrain"),
        ("subject,start\n1,1:30", "row 2: start '1:30' is a clock time"),
        ("subject,start\n1,-2", "row 2: start '-2' is before the recording begins"),
        ("subject,start,end\n1,2,2", "row 2: end '2' is not after the start"),
        ("subject,egg,audio_egg\n1,a.egg,b.egg", "two columns hold the egg of 'audio'"),
    ],
)
def test_faults_are_named(cases, text, message):
    with pytest.raises(InputError, match=message):
        cases(text)


def test_predicting_needs_only_paths(save):
    found = UserTable().cases_to_predict(save("audio", "a.wav", "b c.wav"))
    assert [(case.id, case.subject, case.labels) for case in found] == [("a", "a", {}), ("b c", "b c", {})]


def test_a_folder_with_one_table(tmp_path, save):
    assert not UserTable.recognises(tmp_path)
    with pytest.raises(InputError, match="holds no table"):
        UserTable().cases(tmp_path)
    for name in ("t.csv", "~$t.csv", "._t.csv"):
        save("subject,audio", "1,a.wav", name=name)
    save("code,meaning", "1,healthy", name="legend.csv")
    assert UserTable.recognises(tmp_path)
    assert [case.id for case in UserTable().cases(tmp_path)] == ["a"]
    save("subject,audio", "1,a.wav", name="u.csv")
    with pytest.raises(InputError, match=r"several tables \(t\.csv, u\.csv\)"):
        UserTable().cases(tmp_path)


def test_a_folders_only_table_tells_its_fault(tmp_path, save):
    save("subject,audio", "1,a,b.wav")
    with pytest.raises(InputError, match=r"t\.csv, row 2: 3 cells"):
        UserTable().cases(tmp_path)


def test_files_are_recognised_by_their_ending(tmp_path, save):
    paths = [save("", name="T.CSV"), save("", name="a.wav"), tmp_path / "gone.csv"]
    assert [UserTable.recognises(path) for path in paths] == [True, False, False]
