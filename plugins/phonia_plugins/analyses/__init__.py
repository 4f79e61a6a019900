"""Sections of the report."""

from phonia import Component
from phonia_plugins.analyses.attention import AttentionWeights
from phonia_plugins.analyses.calibration import Calibration
from phonia_plugins.analyses.cohort import Cohort
from phonia_plugins.analyses.confounding.baselines import Baselines
from phonia_plugins.analyses.confounding.confounders import Confounders
from phonia_plugins.analyses.confusion import Confusion
from phonia_plugins.analyses.curves import Curves
from phonia_plugins.analyses.diagnosis_scores import DiagnosisScores
from phonia_plugins.analyses.embedding import EmbeddingMap
from phonia_plugins.analyses.events import EventScores
from phonia_plugins.analyses.explaining.activation import ActivationMaps
from phonia_plugins.analyses.explaining.importance import Importance
from phonia_plugins.analyses.explaining.mistakes import ConfidentErrors
from phonia_plugins.analyses.learning_curves import LearningCurves
from phonia_plugins.analyses.left_out import LeftOut
from phonia_plugins.analyses.methods import Methods
from phonia_plugins.analyses.model_card import ModelCard
from phonia_plugins.analyses.number_scores import NumberScores
from phonia_plugins.analyses.reconstruction import ReconstructionError
from phonia_plugins.analyses.scores import Scores
from phonia_plugins.analyses.stages import Stages
from phonia_plugins.analyses.summary import Summary

COMPONENTS: list[type[Component]] = [
    Summary,
    Scores,
    Baselines,
    Confounders,
    Confusion,
    EventScores,
    Calibration,
    Curves,
    LearningCurves,
    AttentionWeights,
    Stages,
    ReconstructionError,
    EmbeddingMap,
    ActivationMaps,
    Importance,
    ConfidentErrors,
    Cohort,
    LeftOut,
    Methods,
    ModelCard,
    NumberScores,
    DiagnosisScores,
]
