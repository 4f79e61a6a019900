import numpy as np
import pytest
from parselmouth import Sound
from parselmouth.praat import call

from phonia_plugins.features.voice.resampling import resampled


@pytest.mark.parametrize("old", [8000, 10_000, 11_025, 16_000, 20_000, 44_100, 48_000, 50_000, 16_001.7])
@pytest.mark.parametrize("new", [10_000, 11_000])
@pytest.mark.parametrize("length", [90, 1001, 6192, 6193, 15_000])
def test_it_gives_praats_samples_at_praats_times(old, new, length):
    sound = Sound(np.random.default_rng(0).normal(size=length), old, start_time=length % 2 * 0.37)
    ours, praats = resampled(sound, new), call(sound, "Resample", new, 50)
    for name in ("xmin", "xmax", "x1", "dx", "n_samples"):
        assert getattr(ours, name) == getattr(praats, name)
    np.testing.assert_allclose(ours.values, praats.values, atol=1e-9, rtol=0)
