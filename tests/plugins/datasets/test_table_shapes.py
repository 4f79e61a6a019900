import pytest

from phonia import Event, InputError, load_spec
from phonia.cases.gathering import gather_cases
from phonia.spec.text import to_yaml
from phonia_plugins.datasets.table import UserTable


@pytest.fixture
def read(tmp_path):
    def read(text, files="", **options):
        for name in files.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return UserTable(**options).cases(tmp_path / "t.csv")

    return read


def files_of(case):
    return {(r.name if r.sensor == "audio" else f"{r.name}/{r.sensor}"): r.path.name for r in case.recordings}


def test_mapped_columns_take_the_place_of_standard_ones(read):
    columns = {"subject": "patient  ID", "label": "Diagnosis", "audio": "Datei", "age": "Alter"}
    (case,) = read(
        "Clinic;2024\nPatient ID;Label;Diagnosis;Datei;Alter\n007;x;polyp;a.wav;47,125", columns=columns
    )
    assert (case.subject, case.labels, case.record) == ("007", {"label": "polyp"}, {"age": 47.125})
    assert files_of(case) == {"audio": "a.wav"}


def test_a_row_for_each_file_becomes_a_case_for_each_visit(read):
    first, second, third = read(
        "subject,visit,task,file,label,age,seconds\n"
        "007,1,Vowel,a.wav,polyp,40,3\n"
        "8,1,vowel,d.wav,healthy,30,2\n"
        "7,01,cough,b.wav,Polyp,,5\n"
        "7,1,vowel egg,a.egg,,40,\n"
        "7,2,vowel,c.wav,healthy,41,4\n"
    )
    assert [(c.id, c.subject, c.labels["label"]) for c in (first, second, third)] == [
        ("7_1", "7", "polyp"),
        ("8_1", "8", "healthy"),
        ("7_2", "7", "healthy"),
    ]
    assert files_of(first) == {"vowel": "a.wav", "cough": "b.wav", "vowel/egg": "a.egg"}
    assert first.record == {"age": 40, "visit": "1", "vowel_seconds": 3, "cough_seconds": 5}


def test_a_case_column_groups_the_files(read):
    found = read("subject,case,task,file\n1,x,a,1.wav\n1,y,a,2.wav\n1,x,i,3.wav")
    assert {c.id: files_of(c) for c in found} == {"x": {"a": "1.wav", "i": "3.wav"}, "y": {"a": "2.wav"}}


def test_a_sheet_is_joined_to_a_folder_and_nothing_is_lost(read):
    found = read(
        "subject,label\n7,polyp\nP_2,healthy\n9,healthy",
        "w/007_1_a_n.wav w/x/7_1_i.WAV w/7_2_i.wav w/p_2_1_i.wav w/5_1_i.wav w/notes.wav"
        " w/._7_3_i.wav 9_1_i.wav",
        pattern="{subject}_{visit}_{task}.wav",
        folder="w",
    )
    assert [(c.id, c.labels.get("label"), files_of(c), c.fault) for c in found] == [
        ("7_1", "polyp", {"a_n": "007_1_a_n.wav", "i": "7_1_i.WAV"}, ""),
        ("7_2", "polyp", {"i": "7_2_i.wav"}, ""),
        ("P_2_1", "healthy", {"i": "p_2_1_i.wav"}, ""),
        ("9", "healthy", {}, ""),
        ("5_1_i.wav", None, {}, "no row in t.csv"),
        ("notes.wav", None, {}, "its name does not fit `dataset.pattern`"),
    ]


def test_a_sheet_of_visits_is_joined_by_subject_and_visit(read):
    found = read(
        "subject,visit,label\n1,pre,polyp\n1,post,healthy",
        "1-PRE.wav 1-post.flac",
        pattern="{subject}-{visit}",
    )
    assert [(c.labels["label"], *files_of(c).values()) for c in found] == [
        ("polyp", "1-PRE.wav"),
        ("healthy", "1-post.flac"),
    ]


def test_each_file_is_another_person_but_its_stretches_are_not(read):
    found = read("audio,start,end\na.wav,0,1\nb.wav\na.wav,1,2", one_file_per_subject=True)
    assert found[0].subject == found[2].subject != found[1].subject


def test_sex_codes(read):
    found = read("subject,sex\na,1\nb,2.0\nc,9\nd,F", sex_codes={1: "male", 2: "female", 9: "unknown"})
    assert [case.record.get("sex") for case in found] == ["male", "female", None, "female"]


def test_several_diagnoses(read):
    text = "subject,label\na,polyp; Reflux\nb,reflux;\nc,reflux;REFLUX\nd,;"
    found = read(text, label_separator=";")
    assert [case.labels.get("label") for case in found] == [("polyp", "reflux"), "reflux", "reflux", None]
    assert read('subject,label\na,1\nb,"1,0"', label_separator=",")[1].labels == {"label": ("1", "0")}
    assert read(text)[0].labels == {"label": "polyp; Reflux"}


def test_events_come_from_label_files(read, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"0.5\t1.5\tfine, late\r\n\\\t100\t900\r\n2,0\t4,0\twheeze\r\n\r\n")
    whole, part, none = read("subject,audio,events,start,end\n1,a.wav,a.txt\n1,a.wav,a.txt,1.5,3\n2,b.wav")
    assert whole.events == (Event(0.5, 1.5, "fine, late"), Event(2, 4, "wheeze"))
    assert (part.events, none.events, whole.record) == ((Event(0.5, 1.5, "wheeze"),), (), {})
    assert read("subject,events,file\n1,3,12")[0].record == {"events": 3, "file": 12}


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (b"1\t1\tpoint", r"\(line 1\) that does not span"),
        (b"0\t1\ta\n1\tnan\tb", r"\(line 2\) that does not span"),
        (b"start\tend", r"line \(1\) that is not a start"),
        (b"3", r"line \(1\) that is not a start"),
        (b"0\t1\t\xe9", "not UTF-8"),
    ],
)
def test_a_faulty_label_file_is_named(read, tmp_path, labels, message):
    (tmp_path / "a.txt").write_bytes(labels)
    with pytest.raises(InputError, match=f"row 2: events 'a.txt' .*{message}"):
        read("subject,audio,events\n1,a.wav,a.txt")


@pytest.mark.parametrize(
    "footer",
    [
        "Total,,2,140",
        ",,,140",
        "Summe:,,,140\nMean,,,70",
        "Exported on 3 May, page 1",
        "(2 rows)",
        "```",
        "\nThe end",
    ],
)
def test_a_footer_is_no_case(read, footer):
    found = read(f"subject,label,audio,age\n1,x,a.wav,70\n2,y,b.wav,70\n{footer}")
    assert [case.subject for case in found] == ["1", "2"]


@pytest.mark.parametrize("last", ["Total,x,c.wav", "3", "P 3,,,50", "Juan de la Cruz,x", "Sum,y"])
def test_a_last_patient_is_no_footer(read, last):
    assert len(read(f"subject,label,audio,age\n1,x,a.wav,70\n2,y,b.wav,70\n{last}")) == 3


def test_a_row_of_units_is_no_case(read):
    (case,) = read("subject,label,age\n,,years\n1,x\0,\uff14\uff17\uff0e\uff15")
    assert (case.labels, case.record) == ({"label": "x"}, {"age": 47.5})


def test_a_column_with_accounting_negatives_is_numeric(read):
    found = read('subject,shift\na,(3400)\nb,3400-\nc,"(1,5)"\nd,2')
    assert [case.record["shift"] for case in found] == [-3400, -3400, -1.5, 2]


BY_FILE = "subject,visit,task,file,label,sex,smoker\n1,1,a,a.wav,x,f,no\n"
OTHERS = "\n2,1,a,c.wav,x,f,no\n2,1,i,d.wav,x,f,no"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Name,Patient ID,Diagnosis\na,1,x", {}, 'subject=Patient ID" ".*label=Diagnosis"'),
        ("audio\na.wav", {}, "one_file_per_subject=true"),
        ("Patient\n1", {"columns": {"subject": "Patinet"}}, "no column 'Patinet'. Did you mean 'Patient'"),
        ("ID\n1", {"columns": {"ID": "subject"}}, 'on the right, as in "dataset.columns.subject=ID"'),
        ("subject,sex\n1,0", {"sex_codes": {1: "male"}}, "row 2: sex '0' .*sex_codes"),
        (BY_FILE + "1,1,i,b.wav,y", {}, r"row 3: label 'y' differs from 'x' in t.csv, row 2, .* \(1_1\)"),
        (BY_FILE + "1,1,i,b.wav,x,m", {}, "row 3: sex 'm' differs from 'f'"),
        (BY_FILE + "1,1,i,b.wav,x,f,yes" + OTHERS, {}, "row 3: smoker 'yes' differs from 'no'"),
        (BY_FILE + "1,1,A,b.wav", {}, r"row 3: b.wav is a second 'a' .* after a.wav \(t.csv, row 2\)"),
        (BY_FILE + "1,,i,b.wav", {}, "row 3: visit '' is empty"),
        ("subject,case,task,file\n1,v,a,a.wav\n2,v,i,b.wav", {}, "row 3: subject '2' differs from '1'"),
        ("subject,task,file,events\n1,a,a.wav,e.txt\n1,i,b.wav", {}, "one of several recordings"),
        ("subject,audio,events\n1,a.wav,gone.txt", {}, "events 'gone.txt' is not there"),
        ("subject\n1\n01", {"pattern": "{subject}_*"}, "row 3: subject '01' is also in row 2"),
        ("subject\n2", {"pattern": "{subject}_*"}, r"No recording .* \(subject 2\). It holds 1_a.wav"),
        ("subject\n1", {"pattern": "{id}_*"}, r"needs \{subject\}"),
        ("id\n1", {"pattern": "{subject}_*"}, '"dataset.columns.subject=id"'),
        ("subject,audio\n1,a.wav", {"pattern": "{subject}"}, "names its files itself"),
    ],
)
def test_faults_are_named(read, tmp_path, text, options, message):
    (tmp_path / "e.txt").write_text("0\t1\tx")
    with pytest.raises(InputError, match=message):
        read(text, "1_a.wav", **options)


def test_a_saved_reader_keeps_the_shape_and_no_path(tmp_path):
    (tmp_path / "new.csv").write_text("Nr,Geschlecht\n4,2")
    (tmp_path / "plain.csv").write_text("subject,audio,sex\n4,4_a.wav,F")
    (tmp_path / "4_a.wav").touch()
    options = {
        "columns": {"subject": "Nr", "sex": "Geschlecht", "label": "Befund"},
        "sex_codes": {2: "female"},
        "pattern": "Smith/wav/{subject}_{task}.wav",
        "folder": "/Smith",
        "sheet": "Smith",
    }
    text = to_yaml({"extends": "demo", "dataset": UserTable(**options).shareable().model_dump(mode="json")})
    assert "Smith" not in text
    (tmp_path / "spec.yaml").write_text(text)
    reader = load_spec(tmp_path / "spec.yaml").dataset
    found = gather_cases([tmp_path / name for name in ("new.csv", "plain.csv", "4_a.wav")], reader)
    assert [(files_of(case), case.record) for case in found] == [
        ({"a": "4_a.wav"}, {"sex": "female"}),
        ({"audio": "4_a.wav"}, {"sex": "female"}),
        ({"audio": "4_a.wav"}, {}),
    ]


def test_folder_is_where_paths_start_unless_a_pattern_looks_there(read, tmp_path):
    (tmp_path / "w").mkdir()
    (tmp_path / "w/e.txt").write_text("0\t1\tx")
    (case,) = read(f"subject,audio,egg,events\n1,a.wav,{tmp_path / 'b.wav'},e.txt", folder="w")
    assert [each.path for each in case.recordings] == [tmp_path / "w/a.wav", tmp_path / "b.wav"]
    assert case.events == (Event(0, 1, "x"),)
    (case,) = read("subject,egg\n1,b.wav", "w/1.wav", folder="w", pattern="{subject}")
    assert {each.path for each in case.recordings} == {tmp_path / "w/1.wav", tmp_path / "b.wav"}
