from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonia import InputError
from phonia_plugins.datasets.patterns import Pattern, example_for


@pytest.mark.parametrize(
    ("pattern", "name", "fields"),
    [
        ("{subject}_{task}.wav", "P1_a_n.WAV", {"subject": "P1", "task": "a_n"}),
        ("{task}_{subject}.wav", "a_n_P1.wav", {"subject": "P1", "task": "a_n"}),
        ("*_{Subject}", "vowel_a_P1.flac", {"subject": "P1"}),
        ("{subject}\\*.wav", "x/P1/a.wav", {"subject": "P1"}),
        ("{subject}{task}", "001a.wav", {"subject": "001", "task": "a"}),
        ("rec ({subject}).*", "Rec (7).mp3", {"subject": "7"}),
        ("{subject}_é", "7_e\u0301.wav", {"subject": "7"}),
        ("{subject}_{task}.wav", "P1.wav", None),
        ("{subject}.wav", "P1.flac", None),
        ("P{subject}", "Q1.wav", None),
    ],
)
def test_fields_are_read(pattern, name, fields):
    assert Pattern(pattern).read(Path(name)) == fields


def test_a_doubtful_subject_is_refused_unless_it_is_known():
    pattern, file = Pattern("*_{subject}_*"), Path("rec_P1_a_2.wav")
    assert pattern.read(file, {"p1"}) == {"subject": "P1"}
    with pytest.raises(InputError, match="could be 'P1' or 'a'"):
        pattern.read(file)


@pytest.mark.parametrize("written", ["*.wav", "{subject.wav", "{}.wav", "{a}_{a}", "{a}" + "_*" * 8])
def test_an_ill_formed_pattern_is_refused(written):
    with pytest.raises(ValueError, match="name"):
        Pattern(written)


WORD = st.text("abé019", min_size=1, max_size=5)


@given(
    st.fixed_dictionaries({"subject": WORD, "visit": WORD, "task": WORD}), st.sampled_from("_- +/"), st.data()
)
def test_a_name_gives_back_what_it_was_made_of(fields, mark, data):
    pattern = mark.join(f"{{{name}}}" for name in data.draw(st.permutations(list(fields)))) + ".wav"
    assert Pattern(pattern).read(Path("root", pattern.format(**fields))) == fields


@pytest.mark.parametrize(
    "name", ["P01_a_2.wav", "rec-17.wav", "anna a.wav", "anna.wav", "P01/a.wav", "P01/v2/a.wav"]
)
def test_the_example_does_what_it_says(name):
    _, pattern, _, subject, _ = example_for(PurePosixPath(name)).split("'")
    assert Pattern(pattern).read(Path(name)) == {"subject": subject}
