"""Checks of a `FeatureExtractor`, one case at a time."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from phonia import FeatureExtractor, FeatureShape, Segmenter, Signal, TorchFeature, Unusable
from phonia.features.declared import misfit
from phonia.testing import examples
from phonia.testing.comparing import (
    fitting,
    require,
    require_repeatable,
    require_same,
    through_json,
    untouched,
)

Shapes = tuple[FeatureShape, ...]


def readable(feature: FeatureExtractor) -> list[Shapes]:
    """Each combination of example sources that the feature accepts."""
    shapes = [
        s for s in examples.shapes() if not isinstance(feature, TorchFeature) or s.form == feature.reads
    ]
    candidates = product(shapes, repeat=feature.sources)
    return fitting(candidates, lambda sources: feature.output_shape(*sources), examples.MORE_SHAPES)


def ready(feature: FeatureExtractor, shapes: Shapes) -> FeatureExtractor:
    """The feature, fitted if that is its nature."""
    if feature.nature != "fitted":
        return feature
    return feature.given(feature.fit([_sources(shapes, number) for number in examples.LONG]))


def require_shape(signal: Signal, shape: FeatureShape, may_be_empty: bool = False) -> None:
    """Fail unless a signal is as declared. Only a vector may hold NaN, for a value that is unknown."""
    require(isinstance(shape, FeatureShape), f"`output_shape` gives {shape!r}, not a FeatureShape")
    require(not (fault := misfit(signal, shape)), str(fault))
    values, vector = signal.values, shape.form == "vector"
    require(values.dtype == np.float32, f"it gives {values.dtype}, not float32")
    require(values.size or may_be_empty, f"it gives values of shape {values.shape}, which is none")
    any_rate = shape.form == "waveform" and shape.rate is None and signal.rate is not None
    require(any_rate or signal.rate == shape.rate, f"it declares {shape}, but gives the rate {signal.rate}")
    require(len(signal.names) in (0, shape.channels), "it does not give one name a channel")
    require(
        (np.isfinite(values) | (vector & np.isnan(values))).all(),
        "its values are not finite. Only a vector may hold NaN, and nothing an infinity. Raise `Unusable` for"
        " an input that it cannot use, such as the one sample that `extracts_from_a_short_signal` gives",
    )


def _sources(shapes: Sequence[FeatureShape], number: int) -> list[Signal]:
    return [examples.signal(shape, number, source) for source, shape in enumerate(shapes)]


def gives_the_declared_shape(feature: FeatureExtractor) -> None:
    """Later steps are checked and built against `output_shape`."""
    for shapes in readable(feature):
        fitted = ready(feature, shapes)
        require_shape(fitted.extract(*_sources(shapes, 0)), fitted.output_shape(*shapes))


def extracts_from_a_short_signal(feature: FeatureExtractor) -> None:
    """One sample or frame gives a result, no frames or `Unusable`, and so cannot stop a run."""
    for shapes in readable(feature):
        fitted = ready(feature, shapes)
        with suppress(Unusable):
            made = fitted.extract(*_sources(shapes, examples.SHORTEST))
            require_shape(made, fitted.output_shape(*shapes), may_be_empty=True)


def leaves_its_sources_alone(feature: FeatureExtractor) -> None:
    """Other features read them too."""
    for shapes in readable(feature):
        sources = _sources(shapes, 0)
        with untouched(sources):
            if feature.nature == "fitted":
                feature.fit([sources, _sources(shapes, 1)])
            ready(feature, shapes).extract(*sources)


def is_repeatable(feature: FeatureExtractor) -> None:
    """Its result is cached."""
    for shapes in readable(feature):
        require_repeatable(ready(feature, shapes).extract, *_sources(shapes, 0))
        require_repeatable(lambda given: ready(feature, given).state, shapes, seeds=(1, 1))


def state_survives_saving(feature: FeatureExtractor) -> None:
    """A saved model holds only the options and what `fit` returned, as JSON."""
    for shapes in readable(feature):
        fitted, sources = ready(feature, shapes), _sources(shapes, 0)
        restored = feature.model_validate(dict(feature))
        if fitted.state is not None:
            restored = restored.given(through_json(fitted.state))
        require_same(fitted.extract(*sources), restored.extract(*sources), "saving changes its result")


def gives_cuts(segmenter: Segmenter) -> None:
    """At least one, each with a length, and the same at every call."""
    for seconds in (0.001, *examples.SECONDS[:-1], 600):
        cuts = segmenter.cuts(seconds)
        require(cuts and all(0 <= start < end for start, end in cuts), f"it cuts {seconds} s into {cuts}")
        require_repeatable(segmenter.cuts, seconds)


CHECKS = (gives_the_declared_shape, extracts_from_a_short_signal, leaves_its_sources_alone, is_repeatable)
