"""Augmenters."""

from phonia import Component
from phonia_plugins.augmenters.coloured_noise import ColouredNoise
from phonia_plugins.augmenters.frequency_warp import FrequencyWarp
from phonia_plugins.augmenters.gain_and_tilt import GainAndTilt
from phonia_plugins.augmenters.gaussian_noise import GaussianNoise
from phonia_plugins.augmenters.random_segment import RandomSegment
from phonia_plugins.augmenters.salt_and_pepper import SaltAndPepper
from phonia_plugins.augmenters.spec_augment import SpecAugment

COMPONENTS: list[type[Component]] = [
    GainAndTilt,
    FrequencyWarp,
    RandomSegment,
    ColouredNoise,
    GaussianNoise,
    SaltAndPepper,
    SpecAugment,
]
