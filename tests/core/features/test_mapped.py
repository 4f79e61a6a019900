import pickle
from dataclasses import replace

import numpy as np
import psutil
import pytest

import phonia
from phonia import InputError, Pipeline
from phonia.features.extraction import Extractor


@pytest.fixture
def signals(tones, tmp_path, monkeypatch):
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path))

    def signals(features, mapped):
        chains = {"a": Pipeline(input="audio", features=features).chain()}
        examples = Extractor(mapped=mapped).examples(phonia.gather_cases(tones), chains)
        return [signal for example in examples for signal in example.signals["a"].values()]

    return signals


@pytest.mark.parametrize("features", [[], ["log-mel"]])
def test_a_mapped_signal_has_the_values_and_does_not_hold_them(signals, features):
    for _ in ("computed", "cached"):
        for mapped, plain in zip(signals(features, True), signals(features, False), strict=True):
            sent = pickle.dumps(mapped)
            assert len(sent) < 1000 < plain.values.nbytes
            mapped.values[:] = 0
            assert np.array_equal(pickle.loads(sent).values, plain.values)
            assert (mapped.rate, mapped.unit) == (plain.rate, plain.unit)
            assert replace(mapped, values=np.ones(2)).values.tolist() == [1, 1]


def test_mapped_values_keep_no_file_open(signals):
    held = [signal.values for signal in signals(["log-mel"], True)]
    assert len(held) == 36
    assert not [file for file in psutil.Process().open_files() if file.path.endswith(".safetensors")]


def test_a_deleted_entry_gets_a_message(signals, tmp_path):
    first, *_ = signals(["log-mel"], True)
    for file in tmp_path.rglob("*.safetensors"):
        file.unlink()
    with pytest.raises(InputError, match="left the cache while it was in use"):
        _ = first.values
