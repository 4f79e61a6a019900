import numpy as np
import pytest
import torch

from phonia import Case, Encoded, EncodedShape, InputError, Recording, Signal, Unusable
from phonia_accelerometer import Accelerometer, Gated, NeckStudy, Tilt, synthetic_neck_study

HEADER = "subject,visit,diagnosis,age,sensor_worn\n"


def tone(hz, rate):
    return np.sin(2 * np.pi * hz * np.arange(rate) / rate, dtype=np.float32)


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_a_high_tone_a_tenth_as_strong_is_a_tilt_of_minus_20_db(rate):
    tilt = Tilt().extract(Signal(np.array([tone(200, rate) + 0.1 * tone(2000, rate)]), rate))
    np.testing.assert_allclose(tilt.values, np.full((1, 20), -20), atol=0.01)


def test_a_stretch_is_read_sample_for_sample(tmp_path):
    (tmp_path / "a.acc").write_text("rate_hz=1000\n0\n1\n2\n3\n4\n")
    signal = Accelerometer.load(Recording(tmp_path / "a.acc", start=0.001, end=0.004))
    assert (signal.values.tolist(), signal.rate) == ([[1, 2, 3]], 1000)


def test_preparing_resamples_and_removes_gravity():
    prepared = Accelerometer().prepare(Signal(np.array([1 + tone(200, 11_025)]), 11_025))
    np.testing.assert_allclose(prepared.values[0, 200:-200], tone(200, 8000)[200:-200], atol=1e-3)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("rate_hz=8000\n1\n1\n", "no vibration"),
        ("rate_hz=8000\n1\nnan\n", "corrupt"),
        ("8000\n1\n2\n", "corrupt"),
        ("time,x\n0,1\n", "not an accelerometer file"),
    ],
)
def test_a_bad_file_is_unusable(tmp_path, content, reason):
    (tmp_path / "a.acc").write_text(content)
    with pytest.raises(Unusable, match=reason):
        Accelerometer.load(Recording(tmp_path / "a.acc"))


def test_what_is_unknown_is_left_out_of_a_case(tmp_path):
    (tmp_path / "neck-study.csv").write_text(HEADER + "S1,first,,,no\n")
    voice = Recording(tmp_path / "S1" / "first.wav", "vowel")
    assert NeckStudy().cases(tmp_path) == [
        Case("S1/first", "S1", recordings=(voice,), origin="neck-study.csv, row 2")
    ]


def test_a_wrong_cell_is_named(tmp_path):
    (tmp_path / "neck-study.csv").write_text(HEADER + "S1,first,healthy,40,maybe\n")
    with pytest.raises(InputError, match="row 2: sensor_worn 'maybe' is not yes or no"):
        NeckStudy().cases(tmp_path)


def test_an_absent_branch_has_no_weight():
    module = Gated().build({"voice": EncodedShape(3), "neck": EncodedShape(2)})
    encoded = {"voice": Encoded(torch.ones(2, 3)), "neck": Encoded(torch.zeros(2, 2))}
    gates = module(encoded, torch.tensor([[True, False], [True, True]])).extras
    assert gates["gate_neck"][0] == 0 < gates["gate_neck"][1]
    torch.testing.assert_close(gates["gate_voice"] + gates["gate_neck"], torch.ones(2))


def test_the_synthetic_study_overwrites_nothing(tmp_path):
    (tmp_path / "neck-study.csv").write_text("mine")
    with pytest.raises(InputError, match="is in use"):
        synthetic_neck_study(tmp_path)
