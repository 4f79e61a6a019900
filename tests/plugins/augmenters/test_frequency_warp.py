import pytest
import torch

from phonia import FeatureShape, Padded
from phonia_plugins.augmenters.frequency_warp import FrequencyWarp


def test_rows_are_read_at_a_multiple_of_their_place():
    ramp, generator = Padded(torch.arange(21.0)[:, None].expand(400, 21, 2)), torch.Generator().manual_seed(0)
    warped = FrequencyWarp(most=0.2).apply(ramp, FeatureShape("frames", 21, 100), generator).values
    factors = warped[:, 1, 0]
    assert [*factors.aminmax()] == pytest.approx([0.8, 1.2], abs=0.01)
    torch.testing.assert_close(warped, (ramp.values * factors[:, None, None]).clamp(max=20))
