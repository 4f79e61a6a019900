import pytest

from cohorts import write_rows
from phonia import InputError, gather_cases
from phonia_plugins.datasets.folders import Folders
from phonia_plugins.datasets.table import UserTable
from phonia_plugins.modalities.audio import Audio


class Neck(Audio):
    name = sensor = "neck"
    suffixes = (".acc", ".wav", ".txt")


class Flow(Audio):
    name = sensor = "flow"
    suffixes = (".flw", ".txt")


@pytest.fixture(autouse=True)
def _sensors(install):
    install(Neck, Flow)


def held(case):
    return [(each.name, each.sensor, each.path.name) for each in case.recordings]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    ("column", "file", "name", "sensor"),
    [
        ("neck", "a.wav", "audio", "neck"),
        ("vowel_neck", "a.wav", "vowel", "neck"),
        ("vowel neck", "a.txt", "vowel", "neck"),
        ("skin", "a.ACC", "skin", "neck"),
        ("file", "a.acc", "audio", "neck"),
        ("vowel", "a.wav", "vowel", "audio"),
        ("vowel_audio", "a.wav", "vowel_audio", "audio"),
        ("low_flow", "a.wav", "low_flow", "audio"),
        ("vowel_egg", "a.egg", "vowel", "egg"),
    ],
)
def test_a_column_is_a_sensors_by_its_title_or_its_files(tmp_path, column, file, name, sensor):
    (case,) = UserTable().cases(write_rows(tmp_path / "t.csv", [{"subject": "p", column: file}]))
    assert held(case) == [(name, sensor, file)]
    assert not case.record


def test_a_column_that_only_shares_a_sensors_name_is_a_field(tmp_path):
    (case,) = UserTable().cases(write_rows(tmp_path / "t.csv", [{"subject": "p", "neck": "thick"}]))
    assert (case.recordings, case.record) == ((), {"neck": "thick"})


def test_an_ending_that_two_sensors_claim_needs_a_title(tmp_path):
    with pytest.raises(InputError, match=r"a\.txt could come from neck or flow"):
        UserTable().cases(write_rows(tmp_path / "t.csv", [{"subject": "p", "trace": "a.txt"}]))


def test_a_task_names_a_sensor(tmp_path):
    files = {"vowel": "a.wav", "vowel_neck": "b.wav", "speech": "c.flw"}
    rows = [{"subject": "p", "task": task, "file": file} for task, file in files.items()]
    (case,) = UserTable().cases(write_rows(tmp_path / "t.csv", rows))
    assert held(case) == [
        ("vowel", "audio", "a.wav"),
        ("vowel", "neck", "b.wav"),
        ("speech", "flow", "c.flw"),
    ]


def test_files_of_one_name_from_two_sensors_are_one_case(tmp_path):
    touch(tmp_path, "ill/p1.acc", "ill/p1.wav", "ill/p2.wav", "well/p3.wav", "well/p4.wav", "well/all.flw")
    table = write_rows(tmp_path / "t.csv", [{"subject": f"p{n}", "label": "x"} for n in (1, 2, 3, 4)])
    for cases in (
        Folders(pattern="{subject}.wav").cases(tmp_path),
        UserTable(pattern="{subject}.wav").cases(table),
    ):
        assert [case.id for case in cases] == ["p1", "p2", "p3", "p4"]
        assert held(cases[0]) == [("audio", "audio", "p1.wav"), ("audio", "neck", "p1.acc")]
    assert held(Folders().cases_to_predict(tmp_path)[0]) == held(cases[0])


def test_a_lone_file_is_a_case_to_predict_only_for_a_model_of_its_sensor(tmp_path):
    touch(tmp_path, "ill/p1.wav", "ill/p1.flw", "well/p2.wav", "well/p3.flw")
    assert [case.id for case in gather_cases(tmp_path)] == ["p1", "p2"]
    assert [case.id for case in gather_cases(tmp_path, sensors=["flow"])] == ["p1", "p2", "p3"]


def test_folders_of_another_sensor_alone(tmp_path):
    touch(tmp_path, "ill/p1.flw", "well/p2.flw")
    assert Folders.recognises(tmp_path)
    cases = Folders(one_file_per_subject=True).cases(tmp_path)
    assert [held(case) for case in cases] == [[("audio", "flow", "p1.flw")], [("audio", "flow", "p2.flw")]]


def test_beside_sound_a_lone_array_is_no_case_class_or_row(tmp_path):
    touch(tmp_path, "train/ill/p1_a.wav", "train/ill/p1_mfcc.npy", "test/well/p2_a.wav", "features/p2_a.npy")
    table = write_rows(tmp_path / "t.csv", [{"subject": "p1"}, {"subject": "p2"}])
    for reader in (Folders(one_file_per_subject=True), Folders(pattern="{subject}_*")):
        found = [(case.id, case.split, case.labels["label"]) for case in reader.cases(tmp_path)]
        assert found == [("p2_a", "test", "well"), ("p1_a", "train", "ill")]
    assert [case.id for case in UserTable(pattern="{subject}_*").cases(table)] == ["p1_a", "p2_a"]
    assert [case.id for case in UserTable(pattern="{subject}_*.NPY").cases(table)] == ["p1_mfcc", "p2_a"]
