import pytest

from phonia import InputError, load_spec
from phonia.cases import gathering
from phonia_plugins.datasets.folders import Folders


@pytest.fixture
def tree(tmp_path):
    def tree(files):
        for name in files.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return tmp_path

    return tree


def test_the_folder_is_the_class_and_the_name_gives_the_subject(tree):
    root = tree("well/007_a.wav well/2_a.wav polyp/old/7_b.wav polyp/odd.wav 3_a.wav .trash/4_a.wav")
    spec = load_spec("demo", ["dataset.pattern={subject}_*.wav"], data=root)
    assert [(c.id, c.subject, c.labels.get("label"), c.fault) for c in spec.dataset.cases(root)] == [
        ("7_b", "7", "polyp", ""),
        ("007_a", "7", "well", ""),
        ("2_a", "2", "well", ""),
        ("3_a.wav", "3_a.wav", None, "not in a class's folder"),
        ("polyp/odd.wav", "polyp/odd.wav", None, "its name does not fit `dataset.pattern`"),
    ]


def test_tasks_make_one_case_in_each_class(tree):
    found = Folders(pattern="{subject}/{task}").cases(tree("x/P1/a.wav x/P1/i.wav y/P1/a.wav"))
    assert [(c.id, c.subject, c.labels["label"], [r.name for r in c.recordings]) for c in found] == [
        ("P1", "P1", "x", ["a", "i"]),
        ("P1#2", "P1", "y", ["a"]),
    ]


def test_train_and_test_folders_are_splits_not_classes(tree):
    found = Folders(one_file_per_subject=True).cases(tree("Test/x/1.wav train/x/1.wav val/y/2.wav"))
    assert [(c.split, c.labels["label"]) for c in found] == [("test", "x"), ("train", "x"), ("train", "y")]
    assert len({case.subject for case in found}) == 3


def test_the_name_can_hold_the_label_and_the_record(tree):
    (case,) = Folders(pattern="{label}-{subject}-{sex}-{age}").cases(tree("polyp-1-F-40.wav"))
    assert (case.labels, case.record) == ({"label": "polyp"}, {"sex": "female", "age": 40})
    with pytest.raises(InputError, match=r"^polyp-1-F-40\.wav: age 'F' is not a number"):
        Folders(pattern="{label}-{subject}-{age}-*").cases(tree(""))


@pytest.mark.parametrize("pattern", [None, "{subject}-{task}"])
def test_it_asks_with_an_example_from_the_files(tree, pattern):
    with pytest.raises(InputError, match=r"'\{subject\}_\*\.wav' takes 'P01' for the subject of P01_a\.wav"):
        Folders(pattern=pattern).cases(tree("x/P01_a.wav y/P02_a.wav"))


def test_it_needs_two_folders_and_yields_to_a_table(tree):
    assert not Folders.recognises(tree("x/1.wav y/notes.txt 2.wav"))
    root = tree("y/3.wav")
    assert Folders.recognises(root)
    (root / "t.csv").write_text("subject,audio\n1,x/1.wav")
    assert not Folders.recognises(root)


def test_predicting_takes_every_recording_as_any_folder_does(tree, monkeypatch):
    root = tree("x/a.wav y/a.wav y/a.flac y/._a.wav b.wav .old/c.wav")
    found = Folders(pattern="{subject}_{task}").cases_to_predict(root)
    monkeypatch.setattr(gathering, "datasets_for", lambda path: [])
    assert len(found) == 5
    assert found == gathering.gather_cases(root)


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        ("x/P1/v7/end.wav y/P2/v8/end.wav", r"'\{subject\}/\*/\*' takes 'P1' for the subject of \S+wav\. "),
        ("x/P1/v7/end.wav y/P2/end.wav", "takes 'P1' .* wrong for the files that lie less deep"),
        ("x/P1.npy x/P1.wav y/P2.wav y/z/P2.npy", r"'\{subject\}\.wav' takes 'P1'"),
    ],
)
def test_the_example_is_a_sound_and_its_subject_the_outer_folder(tree, files, hint):
    with pytest.raises(InputError, match=hint):
        Folders().cases(tree(files))
