"""With an author's sample data, each typical mistake gets a message that says what to change."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import phonia
from phonia import Case, FeatureShape, InputError, Recording, Signal, Unusable
from phonia.testing import checks


def write_corpus(folder):
    for number in range(8):
        (folder / f"{number}.axes").write_bytes(np.arange(300, dtype=np.float32).tobytes())


class Corpus(phonia.Dataset):
    """A folder of files."""

    name = "corpus"

    @classmethod
    def recognises(cls, path):
        return (path / "0.axes").is_file()

    def cases(self, path):
        if not Corpus.recognises(path):
            raise InputError(f"{path} has no 0.axes.")
        files = sorted(path.glob("*.axes"))
        return self.alter(
            [Case(f.stem, f.stem, {"label": "a"}, (Recording(f, "walk", "axes"),)) for f in files]
        )

    def alter(self, cases):
        return cases


class Axes(phonia.RecordingModality):
    """Three channels of float32 at 100 Hz."""

    name = sensor = "axes"
    suffixes = (".axes",)

    @classmethod
    def load(cls, source):
        first, last = (time and round(100 * time) for time in (source.start, source.end))
        return Signal(cls.decode(source.path)[:, first:last], 100)

    @classmethod
    def decode(cls, path):
        if not path.is_file() or not path.stat().st_size or path.stat().st_size % 12:
            raise Unusable("corrupt")
        return np.fromfile(path, np.float32).reshape(3, -1)

    def output_shape(self):
        return FeatureShape("waveform", 3, 100)


class Magnitude(phonia.FeatureExtractor):
    """The length of the vector of three channels, in every second sample."""

    name = "magnitude"

    def output_shape(self, source):
        if source.channels != 3:
            raise ValueError("needs three channels")
        return FeatureShape("frames", 1, 50)

    def extract(self, signal):
        return Signal(np.linalg.norm(signal.values[:, 1::2], axis=0)[None], 50)


def broken(sound, **members):
    return type("Broken", (sound,), {"__module__": __name__, "__doc__": "Broken.", **members})


def giving(alter):
    return broken(Corpus, alter=lambda _, cases: alter(cases))


def each_with(**fields):
    return giving(lambda cases: [replace(case, **fields) for case in cases])


def run_all(*components, **given):
    for check in checks(*components, **given):
        check()


def test_a_sample_is_a_function_a_folder_or_a_file(tmp_path):
    run_all(Corpus, Axes, data=write_corpus)
    write_corpus(tmp_path)
    run_all(Corpus, Axes, data=str(tmp_path))
    run_all(Axes, data=tmp_path)
    run_all(Axes, data=tmp_path / "3.axes")


def test_a_sample_is_not_written_until_a_check_is_called():
    assert len(checks(Corpus, Axes, data=pytest.fail)) > len(checks(Corpus, Axes))


def test_a_sample_that_is_not_there_is_named(tmp_path):
    with pytest.raises(AssertionError, match="absent, which is not there"):
        run_all(Corpus, data=tmp_path / "absent")


def test_a_feature_can_be_given_its_own_shapes_and_may_give_no_frames():
    run_all(Magnitude, shapes=[Axes().output_shape()])
    with pytest.raises(AssertionError, match="in `shapes`"):
        run_all(Magnitude)


HERE = Recording(Path(__file__))


@pytest.mark.parametrize(
    ("message", "faulty"),
    [
        ("`labels` must be a mapping", each_with(labels="polyp")),
        (r"`labels` is \{'a': nan\}, and should be \{\}", each_with(labels={"a": float("nan")})),
        ("`subject` is 7, and should be '7'", each_with(subject=7)),
        ("the subject ''", each_with(subject="")),
        ("the same id: x", each_with(id="x")),
        ("`sex` is 'F'", each_with(record={"sex": "F"})),
        ("`age` is '52'", each_with(record={"age": "52"})),
        ("not a str or a float", each_with(record={"age": np.int64(52)})),
        ("train, test or pretrain, not 'validation'", each_with(split="validation")),
        ("'a.wav' is not a pathlib.Path", each_with(recordings=(Recording("a.wav"),))),
        ("a.wav is not there. Join it", each_with(recordings=(Recording(Path("a.wav")),))),
        ("a tuple of Recording", each_with(recordings=HERE)),
        ("only the first would be read", each_with(recordings=(HERE, HERE))),
        ("list_iterator, not a list", giving(iter)),
        ("no case", giving(lambda _: [])),
        ("their order change", giving(lambda cases: random.sample(cases, len(cases)))),
        ("not a classmethod", broken(Corpus, recognises=lambda self, path: False)),
        ("not recognise the sample", broken(Corpus, recognises=classmethod(lambda *_: False))),
        ("but FileNotFoundError", broken(Corpus, cases=lambda _, path: (path / "index").read_text())),
        ("a tuple of endings", broken(Axes, suffixes=(".axes", "EDF"))),
        (r"not \(channels, time\)", broken(Axes, load=classmethod(lambda *_: Signal(np.ones(9), 100)))),
        ("not a Signal", broken(Axes, prepare=lambda _, signal: signal.values)),
        (r"not \(3, time\)", broken(Axes, prepare=lambda _, signal: Signal(signal.values.T, 100))),
        ("`start` and `end`", broken(Axes, load=classmethod(lambda c, s: Signal(c.decode(s.path), 100)))),
        ("not a FeatureShape", broken(Magnitude, output_shape=lambda *_: (1, 50))),
    ],
)
def test_a_mistake_is_explained(message, faulty):
    with pytest.raises((AssertionError, InputError), match=message):
        run_all(faulty, data=write_corpus)


def test_a_modality_that_trips_over_a_damaged_file_is_caught():
    careless = broken(Axes, decode=classmethod(lambda _, path: np.fromfile(path, np.float32).reshape(3, -1)))
    (check,) = (c for c in checks(careless, data=write_corpus) if c.name == "survives_damaged_files")
    with pytest.raises(AssertionError, match=r"ValueError.*not Unusable, for a file that is of another kind"):
        check()


@pytest.mark.parametrize(
    ("message", "members"),
    [("Broken has no `name`", {"score": lambda *_: 1.0}), ("does not implement score", {"name": "broken"})],
)
def test_an_incomplete_class_fails_a_check_and_not_the_collection(message, members):
    (check,) = checks(broken(phonia.Metric, **members))
    assert str(check).endswith(":is_complete")
    with pytest.raises(AssertionError, match=message):
        check()
