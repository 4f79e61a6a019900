"""Checks of an `Augmenter`."""

from collections.abc import Sequence

import torch
from torch import Tensor

from phonia import Augmenter, FeatureShape, Padded
from phonia.testing import comparing, examples
from phonia.testing.comparing import difference, fitting, require, require_finite, require_same, untouched
from phonia.testing.rigs import moved

# An augmenter may act only now and then, so each check gives it several chances.
_SEEDS = range(8)


def _readable(augmenter: Augmenter) -> list[FeatureShape]:
    on_waveforms = augmenter.acts_on == "waveform"
    shapes = (shape for shape in examples.shapes() if (shape.form == "waveform") == on_waveforms)
    return fitting(shapes, augmenter.check, examples.MORE_SHAPES)


def _draws(augmenter: Augmenter, batch: Padded, shape: FeatureShape) -> list[list[Tensor]]:
    generators = (torch.Generator(batch.values.device).manual_seed(seed) for seed in _SEEDS)
    return [augmenter.apply(batch, shape, generator).items() for generator in generators]


def _require_form(augmenter: Augmenter, numbers: Sequence[int], device: str = "cpu") -> None:
    for shape in _readable(augmenter):
        batch = moved(examples.padded(shape, numbers), device)
        for items in _draws(augmenter, batch, shape):
            forms = [
                [(item.ndim, len(item), item.numel() > 0, item.dtype, item.device) for item in each]
                for each in (batch.items(), items)
            ]
            require(forms[0] == forms[1], f"it changes the items, channels, type or device of {shape}")
            require_finite(items)


def keeps_the_shape(augmenter: Augmenter) -> None:
    """The network is built for features that were not augmented. Only lengths may change."""
    _require_form(augmenter, examples.LONG)
    _require_form(augmenter, examples.UNPADDED)


def takes_a_short_item(augmenter: Augmenter) -> None:
    """One sample or frame works, alone and padded."""
    _require_form(augmenter, [examples.SHORTEST])
    _require_form(augmenter, [0, examples.SHORTEST])


def ignores_padding(augmenter: Augmenter) -> None:
    """What lies past an item's length never reaches the item."""
    for shape in _readable(augmenter):
        clean, dirty = (examples.padded(shape, examples.LONG, junk) for junk in (0, examples.JUNK))
        require_same(_draws(augmenter, clean, shape), _draws(augmenter, dirty, shape), "padding matters")


def leaves_its_input_alone(augmenter: Augmenter) -> None:
    """The next epoch reads the same values."""
    for shape in _readable(augmenter):
        for numbers in (examples.LONG, examples.UNPADDED):
            with untouched(batch := examples.padded(shape, numbers, examples.JUNK)):
                _draws(augmenter, batch, shape)


def draws_from_its_generator(augmenter: Augmenter) -> None:
    """The generator, and nothing else, decides the result."""
    for shape in _readable(augmenter):
        batch = examples.padded(shape, examples.LONG)
        comparing.require_repeatable(_draws, augmenter, batch, shape)
        first, *others = _draws(augmenter, batch, shape)
        require(any(difference(first, other, 0) for other in others), "every seed gives the same result")


def runs_on_cuda(augmenter: Augmenter) -> None:
    """A GPU's generator gives other numbers than the CPU's, so only the form can be compared."""
    _require_form(augmenter, examples.EVERY, comparing.gpu())


CHECKS = (
    keeps_the_shape,
    takes_a_short_item,
    ignores_padding,
    leaves_its_input_alone,
    draws_from_its_generator,
    runs_on_cuda,
)
