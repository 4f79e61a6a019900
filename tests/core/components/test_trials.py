import subprocess
import sys

import numpy as np
import pytest

import phonia
from cohorts import probabilities, tiny
from phonia import FeatureExtractor, FeatureShape, InputError, Signal
from phonia.spec.text import to_yaml

FILE = '''
import numpy as np
from phonia import FeatureExtractor, FeatureShape, Signal

class Base(FeatureExtractor):
    def output_shape(self, source):
        return FeatureShape("vector", 1)

class Crossings(Base):
    """How often the sign changes."""
    name = "crossings"

    def time_limit(self, signal):
        return {limit}

    def extract(self, signal):
        return Signal({scale} * np.mean(np.diff(np.sign(signal.values)) != 0, 1))
'''
BRANCH = {"input": {"use": "audio", "rate": 8000}, "features": ["crossings"], "encoder": "plain"}
SPEC = tiny(branches={"voice": BRANCH}, head={"use": "logistic"})


def written(folder, scale=1, limit=None):
    (folder / "mine.py").write_text(FILE.format(scale=scale, limit=limit))
    return folder / "mine.py"


def crossings(tones):
    cases = phonia.gather_cases(tones)[:1]
    (example,) = phonia.compute_features(cases, phonia.load_spec(SPEC).branches)
    return example.signals["voice"]["crossings"].values[0]


def test_a_file_trains_and_predicts_and_its_model_names_it(tones, tmp_path, cli, monkeypatch):
    installed, file = phonia.registry().entries, written(tmp_path)
    (tmp_path / "spec.yaml").write_text(to_yaml(SPEC))
    assert (
        cli("run", tmp_path / "spec.yaml", "--data", tones, "--plugin", file, "--out", tmp_path / "r").status
        == 0
    )
    monkeypatch.setattr(phonia.registry(), "entries", installed)
    refused = cli("predict", tmp_path / "r", tones)
    assert refused.status == 2
    assert "needs the feature 'crossings' from the file mine.py. Load that with --plugin" in refused.err
    given = cli(f"--plugin={file}", "predict", tmp_path / "r", tones.parent / "wav" / "patient01-0.wav")
    assert given.out.splitlines()[1].startswith("patient01-0,ill,")


def test_an_edited_file_gives_new_features_even_if_they_are_first_asked_for_after_the_edit(tones, tmp_path):
    phonia.load_plugin(written(tmp_path, scale=1))
    edited = written(tmp_path, scale=2)
    assert crossings(tones) == pytest.approx(0.1, abs=0.005)
    phonia.load_plugin(edited)
    assert crossings(tones) == pytest.approx(0.2, abs=0.01)


def test_a_files_component_reaches_a_worker(tones, tmp_path):
    phonia.load_plugin(written(tmp_path, scale=3, limit=60))
    assert crossings(tones) == pytest.approx(0.3, abs=0.015)


def test_a_file_with_hooks_may_add_a_command(tmp_path):
    (tmp_path / "hello.py").write_text(
        "from phonia import hookimpl\n"
        "def hello(name: str):\n    print('Hello,', name)\n"
        "@hookimpl\ndef phonia_commands():\n    return [hello]\n"
    )
    command = [sys.executable, "-m", "phonia", "hello", "you", "--plugin", "hello.py"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout == "Hello, you\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "mine.py cannot be read"),
        ("x = 1\n", "defines no component"),
        ("x = 1\ny = z\n", "mine.py, line 2, was not loaded: NameError"),
        ("def f(:\n", "(mine.py, line 1)"),
        (FILE.format(scale=1, limit=1).replace('"crossings"', '"mfcc"'), "phonia has a feature named 'mfcc'"),
        (FILE.format(scale=1, limit=1).replace("def extract", "def extrakt"), "does not implement extract"),
    ],
)
def test_a_faulty_file_gets_one_message(tmp_path, cli, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    refused = cli("list", "--plugin", tmp_path / "mine.py")
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert message in refused.err


def test_the_option_needs_a_file(cli):
    assert cli("list", "--plugin").err == "Error: --plugin needs the name of a Python file.\n"


def test_a_cell_that_is_run_again_replaces_its_class(tones, tmp_path, monkeypatch):
    installed = phonia.registry().entries
    for scale in (1, 2):

        def extract(_, signal, scale=scale):
            return Signal(scale * np.mean(np.diff(np.sign(signal.values)) != 0, 1))

        members = {"name": "crossings", "__module__": "cell", "extract": extract}
        members["output_shape"] = lambda *_: FeatureShape("vector", 1)
        phonia.register(type("Crossings", (FeatureExtractor,), members))
        assert crossings(tones) == pytest.approx(0.1 * scale, abs=0.01)
    run = phonia.run(SPEC, tones, out=tmp_path / "run")
    assert probabilities(phonia.load(run.folder).predict(tones)).shape == (36, 2)
    monkeypatch.setattr(phonia.registry(), "entries", installed)
    with pytest.raises(InputError, match="'crossings' from a notebook or script"):
        phonia.load(run.folder)


def test_a_script_that_registers_variants_of_one_class_gets_each_ones_features(tones):
    for scale in (1, 2):

        @phonia.register
        class Crossings(FeatureExtractor):
            name = "crossings"

            def output_shape(self, source):
                return FeatureShape("vector", 1)

            def extract(self, signal, scale=scale):
                return Signal(np.array([scale]))

        assert crossings(tones) == scale


def test_a_model_warns_of_a_file_that_was_edited_after_training(tones, tmp_path, caplog):
    phonia.load_plugin(written(tmp_path))
    run = phonia.run(SPEC, tones, out=tmp_path / "run")
    phonia.load(run.folder)
    assert not caplog.text
    phonia.load_plugin(written(tmp_path, scale=-1))
    phonia.load(run.folder)
    assert "mine.py was edited after" in caplog.text
