import numpy as np
import pytest

import phonia
from cohorts import tiny, write_tone
from phonia import Case, InputError, Recording
from phonia.features.copies import find_copies
from phonia.features.extraction import Extractor
from phonia_plugins.modalities import audio


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONIA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def examples(*recordings, spec=None):
    chains = {name: branch.chain() for name, branch in phonia.load_spec(spec or tiny()).branches.items()}
    return Extractor().examples(
        [Case(str(n), str(n), recordings=(r,)) for n, r in enumerate(recordings)], chains
    )


def test_a_file_is_decoded_once_for_all_branches_and_not_again_when_cached(tmp_path, monkeypatch):
    decoded, decode = [], audio.decode
    monkeypatch.setattr(audio, "decode", lambda recording: decoded.append(recording) or decode(recording))
    spec = tiny()
    spec["branches"]["other"] = {"input": "audio", "features": ["mfcc", "log-mel"], "encoder": "fcn"}
    recording = Recording(write_tone(tmp_path / "a.wav", 400))
    (cold,), (warm,) = examples(recording, spec=spec), examples(recording, spec=spec)
    assert decoded == [recording]
    np.testing.assert_array_equal(warm.signals["other"]["mfcc"].values, cold.signals["other"]["mfcc"].values)
    assert warm.signals["other"]["mfcc"].rate == cold.signals["other"]["mfcc"].rate == 16000 / 240


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:-9] + bytes(9), lambda b: b""])
def test_a_damaged_entry_is_computed_again(tmp_path, cache, damage):
    recording = Recording(write_tone(tmp_path / "a.wav", 400))
    (before,) = examples(recording)
    for file in cache.rglob("*.safetensors"):
        file.write_bytes(damage(file.read_bytes()))
    (after,) = examples(recording)
    assert after.traces == before.traces
    np.testing.assert_array_equal(*(e.signals["voice"]["log-mel"].values for e in (before, after)))


def test_a_file_that_changes_while_it_is_read_is_not_cached(tmp_path, monkeypatch, cache):
    file, decode = write_tone(tmp_path / "a.wav", 400), audio.decode
    monkeypatch.setattr(audio, "decode", lambda recording: write_tone(file, 900, 1) and decode(recording))
    assert examples(Recording(file))[0].reason == "changed while it was being read"
    assert not list(cache.rglob("*.safetensors"))


def test_a_cache_that_cannot_be_written_is_named(tmp_path, cache):
    cache.write_text("a file")
    with pytest.raises(InputError, match=r"cannot be written: .* PHONIA_CACHE"):
        examples(Recording(write_tone(tmp_path / "a.wav", 400)))


def test_overlapping_stretches_of_a_file_are_copies_and_separate_ones_are_not(tmp_path):
    file = write_tone(tmp_path / "a.wav", 400, seconds=4)
    stretches = [(0, 1), (1, 2), (1.5, 2.5), (3, None)]
    assert find_copies(examples(*(Recording(file, start=s, end=e) for s, e in stretches))) == [[1, 2]]


def test_features_alone_are_the_same_and_cost_no_trace(tmp_path, cache):
    cases = [Case("a", "a", recordings=(Recording(write_tone(tmp_path / "a.wav", 400)),))]
    branches = phonia.load_spec(tiny()).branches
    (plain,) = phonia.compute_features(cases, branches)
    assert (plain.traces, len(list(cache.rglob("*.safetensors")))) == ((), 1)
    (traced,) = phonia.compute_features(cases, branches, traces=True)
    assert traced.traces[0].facts["duration_s"] > 0
    np.testing.assert_array_equal(*(e.signals["voice"]["log-mel"].values for e in (plain, traced)))
