"""A clinic's own sheet, where following each message's advice must work."""

import re
import shlex

import pytest

import phonia
from cohorts import write_rows
from phonia import InputError

NAMED = ["dataset.columns.subject=Patient No.", "dataset.columns.label=Finding"]
FOUND = [*NAMED, "dataset.folder=recordings"]


@pytest.fixture
def sheet(tmp_path):
    (tmp_path / "recordings").mkdir()
    rows = []
    for n, label in enumerate(["Normal", "Dysphonia"] * 6 + ["Dysphnia"]):
        (tmp_path / f"recordings/{n}.wav").touch()
        traits = {"Age group": "20-40", "Patient age (yrs)": 20 + n, "M/F": "FM"[n % 3 == 0]}
        rows.append(traits | {"Patient No.": f"P{n}", "Finding": label, "Sound": f"{n}.wav"})
    return write_rows(tmp_path / "t.csv", rows)


def settings(message):
    return shlex.split(" ".join(re.findall(r'"(?:dataset|where)\.[^"]*"', str(message))))


def test_the_suggested_columns_work_as_arguments(sheet):
    with pytest.raises(InputError, match="has no `subject`") as error:
        phonia.check(sheet)
    case = phonia.check(sheet, overrides=settings(error.value)).survey.cases[0]
    assert (case.subject, case.labels) == ("P0", {"label": "Normal"})
    assert case.record == {"age": 20, "sex": "male", "age group": "20-40"}


def test_check_init_and_run_name_the_label_column(cli, sheet, tmp_path):
    assert NAMED[1] in settings(cli("check", sheet, NAMED[0]).out)
    assert NAMED[1] not in settings(cli("check", sheet, NAMED[0], "target=finding").out)
    with pytest.raises(InputError, match=NAMED[1]):
        phonia.init(sheet, out=tmp_path / "s.yaml", overrides=NAMED[:1])
    with pytest.raises(InputError, match=NAMED[1]):
        phonia.validate("demo", sheet, overrides=NAMED[:1])


def test_check_and_init_suggest_the_folder_age_and_sex(cli, sheet, tmp_path):
    wanted = {FOUND[2], "dataset.columns.age=Patient age (yrs)", "dataset.columns.sex=M/F"}
    shown = cli("check", sheet, *NAMED).out
    assert f"0.wav: not in {tmp_path}\n" in shown
    file = phonia.init(sheet, out=tmp_path / "s.yaml", overrides=NAMED)
    assert set(settings(shown)) == set(settings(file.read_text("utf-8"))) == wanted
    with pytest.raises(InputError, match="12 files are not there") as error:
        phonia.validate(file)
    phonia.validate(file, overrides=settings(error.value))
    assert not settings(cli("check", sheet, *NAMED, *wanted).out)


def test_no_folder_is_suggested_where_two_hold_the_files(cli, sheet, tmp_path):
    (tmp_path / "after").mkdir()
    for file in (tmp_path / "recordings").iterdir():
        (tmp_path / "after" / file.name).touch()
    assert "dataset.folder" not in cli("check", sheet, *NAMED).out


def test_a_missing_file_does_not_cost_the_spec(sheet, tmp_path):
    (tmp_path / "recordings/3.wav").unlink()
    file = phonia.init(sheet, out=tmp_path / "s.yaml", overrides=FOUND)
    assert "# This cannot run yet. A file is not there:\n#   t.csv, row 5: " in file.read_text("utf-8")
    with pytest.raises(InputError, match="Mend the path, blank its cell") as error:
        phonia.validate(file)
    assert settings(error.value) == ["where.case.not=3"]
    phonia.validate(file, overrides=settings(error.value))


def test_a_misspelt_label_is_pointed_out_and_can_be_joined(sheet, tmp_path):
    (finding,) = dict(phonia.check(sheet, overrides=FOUND).problems)["classes"].findings
    assert (finding.case.subject, finding.detail) == ("P12", "'Dysphnia' is nearly 'Dysphonia'")
    file = phonia.init(sheet, out=tmp_path / "s.yaml", overrides=FOUND)
    assert "12" not in phonia.check(file).survey.classes
    file.write_text(re.sub(r"(?ms)^classes:.*^# (classes: )", r"\1", file.read_text("utf-8")), "utf-8")
    classes = phonia.check(file).survey.classes
    assert (len(classes), classes["12"]) == (13, "Dysphonia")
