import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import soundfile
import torch

import phonia
from cohorts import RATE, probabilities, tiny, tone_rows, write_rows, write_tone
from phonia import Decision, FeatureExtractor, FeatureShape, InputError, Padded, Signal, TorchFeature
from phonia_plugins.exporting import export as exporting
from speech_models import tiny_whisper

ROOT = Path(__file__).parents[3]
VOICE = "branches.voice"


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exporting")
    rows = [
        row | {"audio_second": row["audio"], "score": number // 2 % 3, "age": 30 + number // 2}
        for number, row in enumerate(tone_rows(folder, subjects=12))
    ]
    table = write_rows(folder / "cohort.csv", rows)

    def train(*overrides):
        out = tmp_path_factory.mktemp("run")
        phonia.run(tiny(), table, out=out, overrides=["evaluation.folds=2", "training.epochs=1", *overrides])
        return out

    return train


@pytest.fixture(scope="module")
def run(train):
    """With `model.onnx` in it."""
    folder = train("decision={use: calibrated, sensitivity: 0.95}", "healthy=healthy", "training.epochs=4")
    phonia.export(folder, out=folder / "model.onnx")
    return folder


def tone(folder, hz, seconds, rate=RATE):
    path = folder / f"{hz}-{seconds}-{rate}.wav"
    write_tone(path, hz, seconds, rate=rate)
    return path


def samples(path):
    return soundfile.read(path, dtype="float32")[0]


def exported(folder):
    return onnxruntime.InferenceSession(phonia.export(folder, out=folder / "model.onnx").path)


def test_the_file_gives_what_predict_gives_at_any_length(run, tmp_path):
    session, model = onnxruntime.InferenceSession(run / "model.onnx"), phonia.load(run)
    files = [tone(tmp_path, hz, s) for s in (0.001, 0.3, 5, 45) for hz in (400, 700, 1000, 1300)]
    table = model.predict(files)
    found, classes = zip(*(session.run(None, {"waveform": samples(file)}) for file in files), strict=True)
    assert np.abs(found - probabilities(table)).max() < 1e-4
    assert [model.classes[index] for index in classes] == list(table.predicted)
    assert np.ptp(found, 0).min() > 0.01
    assert np.any(np.argmax(found, 1) != classes)


@pytest.mark.parametrize(
    "values",
    [[0.5], [0] * 900, [0.2] * 900, [4e-5, -4e-5] * 900, [0.1, np.nan, 0.3], [0.1, -np.inf], [0.1, 1e12]],
    ids=["one sample", "zeros", "constant", "dither", "nan", "infinite", "corrupt"],
)
def test_what_phonia_refuses_gets_no_diagnosis(run, tmp_path, values):
    soundfile.write(tmp_path / "bad.wav", np.float32(values), RATE, "FLOAT")
    assert phonia.load(run).predict(tmp_path / "bad.wav").predicted[0] is None
    found, chosen = onnxruntime.InferenceSession(run / "model.onnx").run(
        None, {"waveform": np.float32(values)}
    )
    assert np.isnan(found).all()
    assert chosen == -1


def test_the_manuals_example_needs_neither_torch_nor_phonia(run, tmp_path):
    (example,) = re.findall(r"^```py\n(.*?)^```", (ROOT / "docs/export.md").read_text("utf-8"), re.M | re.S)
    (tmp_path / "lungs.onnx").write_bytes((run / "model.onnx").read_bytes())
    write_tone(tmp_path / "child.wav", 800, 2, rate=44100)
    wanted = probabilities(phonia.load(run).predict(tmp_path / "child.wav"))[0]
    script = f"""import sys
sys.modules["torch"] = sys.modules["phonia"] = None
{example}
assert abs(probabilities - {wanted.tolist()}).max() < 1e-4
soundfile.write("child.wav", [0.1] * 9000, 44100)
{example}"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert ["no diagnosis" in line for line in done.stdout.splitlines()] == [False, True]


def test_the_file_describes_itself_and_names_no_path_or_patient(run):
    content = (run / "model.onnx").read_bytes()
    onnx.checker.check_model(content)
    about = {entry.key: entry.value for entry in onnx.load_model_from_string(content).metadata_props}
    assert json.loads(about["classes"]) == ["healthy", "ill"]
    assert json.loads(about["rates"]) == {"waveform": RATE}
    assert json.loads(about["channels"]) == {"waveform": None}
    assert about["use"].startswith("Research use only")
    for private in (str(run), str(ROOT), "site-packages", ".py", "patient"):
        assert private.encode() not in content


def test_only_an_onnx_model_is_replaced(run, cli, tmp_path, monkeypatch):
    for name, content in [("notes.onnx", b"my notes"), ("empty.onnx", b""), ("new.csv", None)]:
        if content is not None:
            (tmp_path / name).write_bytes(content)
        refused = cli("export", run, "--out", tmp_path / name)
        assert refused.status == 2
        assert name in refused.err.replace("\n", "")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "notes.onnx": b"my notes",
        "empty.onnx": b"",
    }
    (tmp_path / "old.onnx").write_bytes((run / "model.onnx").read_bytes())
    monkeypatch.setattr("phonia_plugins.exporting.building.checked_graph", lambda _: (b"new", {"w": 8000}, 0))
    assert cli("export", run, "--out", tmp_path / "old.onnx").status == 0
    assert (tmp_path / "old.onnx").read_bytes() == b"new"


def test_without_the_extra_it_says_what_to_install(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "find_spec", lambda name: name != "onnxscript")
    refused = cli("export", tmp_path, "--out", tmp_path / "model.onnx")
    assert refused.status == 2
    assert "phonia[export]" in refused.err


def test_two_recordings_of_which_one_may_be_silent_or_too_short(train, tmp_path):
    folder = train(
        f"{VOICE}.features=[{{use: log-mel, bands: 16}}, {{use: centre, of: log-mel}}]",
        f"{VOICE}.encoder={{use: resnet, blocks: 1, weights: none}}",
        "branches.other={input: {use: audio, recording: audio_second, rate: 4000}, features: [mfcc]}",
        "branches.other.encoder=cnn",
        "fusion=attention",
        "decision=screening",
    )
    session, sound, short = exported(folder), tone(tmp_path, 500, 9.1), tone(tmp_path, 500, 0.05)
    other, silent = tone(tmp_path, 900, 4.3, 4000), tmp_path / "silent.wav"
    soundfile.write(silent, [0.0], 4000)
    pairs = [(sound, other), (short, other), (sound, silent), (short, silent)]
    rows = [{"case": n, "audio": one, "audio_second": two} for n, (one, two) in enumerate(pairs)]
    wanted = probabilities(phonia.load(folder).predict(write_rows(tmp_path / "new.csv", rows)))
    given = [{"waveform_voice": samples(one), "waveform_other": samples(two)} for one, two in pairs]
    np.testing.assert_allclose([session.run(None, each)[0] for each in given], wanted, atol=1e-5)
    assert list(np.isnan(wanted[:, 0])) == [False, False, False, True]


def test_a_speech_model_in_windows_with_a_fitted_head(train, tmp_path):
    tiny_whisper(tmp_path / "whisper")
    whisper = (
        f"{{use: whisper, of: trim-silence, model: '{tmp_path / 'whisper'}', layer: [0, 2], precision: fp32}}"
    )
    folder = train(
        f"{VOICE}.input.rate=16000",
        f"{VOICE}.features=[trim-silence, {whisper}, {{use: statistics, of: whisper}}]",
        f"{VOICE}.encoder=plain",
        "head={use: logistic, c: [0.01]}",
        "decision=priors",
    )
    sounds = [samples(tone(tmp_path, hz, 22, 16000)) for hz in (400, 1300, 700)]
    soundfile.write(tmp_path / "long.wav", np.pad(np.concatenate(sounds), 9001), 16000, "FLOAT")
    found, _ = exported(folder).run(None, {"waveform": samples(tmp_path / "long.wav")})
    wanted = probabilities(phonia.load(folder).predict(tmp_path / "long.wav"))[0]
    np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_segments_and_their_vote(train, tmp_path):
    folder = train("segments={use: fixed, seconds: 0.2, overlap: 0.3}", "pooling=vote", "training.epochs=4")
    sounds = [samples(tone(tmp_path, hz, seconds)) for hz, seconds in ((400, 1.03), (1300, 2.2))]
    soundfile.write(tmp_path / "both.wav", np.concatenate(sounds), RATE, "FLOAT")
    found, _ = exported(folder).run(None, {"waveform": samples(tmp_path / "both.wav")})
    wanted = probabilities(phonia.load(folder).predict(tmp_path / "both.wav"))[0]
    np.testing.assert_allclose(found, wanted, atol=1e-5)
    assert found[0] == pytest.approx(1.03 / 3.23, abs=0.06)


class Envelope(TorchFeature):
    """A third party's, with a fault of one's choice."""

    name = "envelope"
    fault: str = "none"

    def output_shape(self, source):
        return FeatureShape("frames", 1, source.rate)

    def build(self, source):
        return _Envelope(self.fault)


class _Envelope(torch.nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.fault = fault

    def forward(self, batch):
        values = (batch.values.square() + 1e-10).log() / 20
        if self.fault == "numpy":
            values = torch.from_numpy(np.tanh(values.numpy()))
        if self.fault == "long" and values.shape[-1] > 100 * RATE:
            values = 9 * values
        return Padded(values, batch.lengths)


def envelope(fault):
    return f"{VOICE}.features=[{{use: envelope, fault: {fault}}}]", f"{VOICE}.encoder=statistics"


def test_a_third_partys_torch_feature_and_a_number(install, train, tmp_path):
    install(Envelope)
    folder, file = train(*envelope("none"), "head=regressor", "target=score"), tone(tmp_path, 500, 1)
    session = exported(folder)
    ((found,),) = session.run(None, {"waveform": samples(file)})
    assert found == pytest.approx(phonia.load(folder).predict(file).predicted[0], abs=1e-5)
    assert np.isnan(session.run(None, {"waveform": np.zeros(99, np.float32)})).all()


@pytest.mark.parametrize(("fault", "why"), [("numpy", "numpy"), ("long", "differs from the model's")])
def test_a_component_that_traces_badly_is_named_and_nothing_is_written(
    install, train, cli, tmp_path, fault, why
):
    install(Envelope)
    refused = cli("export", train(*envelope(fault)), "--out", tmp_path / "model.onnx")
    message = " ".join(refused.err.split())
    assert refused.status == 2
    assert message.startswith("Error: This model cannot be exported, because of the feature 'envelope'")
    assert why in message
    assert not list(tmp_path.iterdir())


class Magnitude(FeatureExtractor):
    """In numpy."""

    name = "magnitude"

    def output_shape(self, source):
        return FeatureShape("frames", 1, source.rate)

    def extract(self, signal):
        return Signal(np.abs(signal.values), signal.rate)


class Even(Decision):
    """In numpy."""

    name = "even"

    def decide(self, scores):
        return np.full(scores.shape, 0.5), scores.argmax(1)


def test_all_that_is_known_not_to_export_is_named_at_once(install, train, tmp_path):
    install(Magnitude, Even)
    folder = train(
        f"{VOICE}.features=[magnitude]",
        f"{VOICE}.encoder=statistics",
        "branches.record={input: {use: record, fields: age}, encoder: mlp}",
        "segments={use: random, count: 2}",
        "decision=even",
    )
    named = "the feature 'magnitude', the modality 'record', the segmenter 'random', the decision 'even'"
    with pytest.raises(InputError, match=f"because of {named}.$"):
        phonia.export(phonia.load(folder), out=tmp_path / "model.onnx")
