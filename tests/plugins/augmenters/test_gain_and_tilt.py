import pytest
import torch

from phonia import FeatureShape, Padded
from phonia_plugins.augmenters.gain_and_tilt import GainAndTilt


def test_it_adds_a_straight_line_within_its_limits():
    batch, generator = Padded(torch.zeros(500, 5, 3)), torch.Generator().manual_seed(0)
    added = GainAndTilt(gain_db=10, tilt_db=2).apply(batch, FeatureShape("frames", 5, 100), generator).values
    assert added.diff(dim=2).abs().max() == 0
    assert added.diff(2, dim=1).abs().max() < 1e-5
    middle, end = added[:, 2, 0], added[:, 4, 0] - added[:, 2, 0]
    assert [*middle.aminmax(), *end.aminmax()] == pytest.approx([-10, 10, -2, 2], rel=0.03)
