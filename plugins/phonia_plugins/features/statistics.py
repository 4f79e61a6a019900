"""Frames summed up as one vector."""

from phonia import FeatureExtractor, FeatureShape, Signal, array_namespace
from phonia_plugins.features.framing import require_frames
from phonia_plugins.features.standardise import Standardise


class Statistics(FeatureExtractor):
    """Each row's mean over time, and then each row's standard deviation, of the feature named in `of`.

    The vector is standardised on the training cases, and can be stacked with other vectors.
    """

    name = "statistics"
    replaces_sources = True
    exportable = True

    def output_shape(self, *sources: FeatureShape) -> FeatureShape:
        (source,) = sources
        require_frames(source)
        return FeatureShape("vector", 2 * source.channels)

    def extract(self, *sources: Signal) -> Signal:
        (signal,) = sources
        xp = array_namespace(signal.values)
        rows = xp.astype(signal.values, xp.float64)
        moments = xp.concat([xp.mean(rows, axis=1), xp.std(rows, axis=1)])
        return Signal(xp.astype(moments, xp.float32), unit=signal.unit)

    def follow_up(self) -> FeatureExtractor:
        return Standardise()
