"""Feature extractors."""

from phonia import Component
from phonia_plugins.features.centre import Centre
from phonia_plugins.features.cqt import Cqt
from phonia_plugins.features.deltas import Deltas
from phonia_plugins.features.egg import ContactQuotients, EggMeasures, Wavegram
from phonia_plugins.features.mel import LogMel, Mfcc
from phonia_plugins.features.noise import Noise
from phonia_plugins.features.rescale import Rescale
from phonia_plugins.features.standardise import Standardise
from phonia_plugins.features.statistics import Statistics
from phonia_plugins.features.stft import Stft
from phonia_plugins.features.trimming import TrimSilence
from phonia_plugins.features.voice import Avqi, F0Contour, SteadyMiddle, VoiceMeasures

COMPONENTS: list[type[Component]] = [
    LogMel,
    Mfcc,
    Stft,
    Cqt,
    Deltas,
    Statistics,
    Standardise,
    Rescale,
    Centre,
    Noise,
    VoiceMeasures,
    Avqi,
    F0Contour,
    SteadyMiddle,
    Wavegram,
    ContactQuotients,
    EggMeasures,
    TrimSilence,
]
