"""Whether a step gives what its `output_shape` declares."""

import numpy as np

from phonia.components.base import Component
from phonia.components.signals import FeatureShape, Signal
from phonia.errors import InputError


def as_declared(made: Signal, step: Component, shape: FeatureShape | None = None) -> Signal:
    """A step's result, unless it is a misfit, which would otherwise fail far from its cause."""
    if fault := misfit(made, shape):
        raise InputError(f"The {step.kind} '{step.name}' is at fault: {fault}.")
    return made


def misfit(made: object, shape: FeatureShape | None = None) -> str | None:
    """How a step's result differs from a `Signal` of this shape or, without one, of any. None if it fits."""
    if not (isinstance(made, Signal) and isinstance(made.values, np.ndarray)):
        given = f"Signal of {type(made.values).__name__}" if isinstance(made, Signal) else type(made).__name__
        return f"it gives {given}, not a Signal of a numpy array"
    found = made.values.shape
    if shape is None:
        fits = len(found) == 2 or made.rate is None
        return None if fits else f"it gives a rate, and values of shape {found}, not (channels, time)"
    vector = shape.form == "vector"
    if len(found) == (1 if vector else 2) and found[0] == shape.channels:
        return None
    wanted = f"({shape.channels},)" if vector else f"({shape.channels}, time)"
    return f"it declares {shape}, but gives values of shape {found}, not {wanted}"
