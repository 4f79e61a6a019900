"""Detect voice and respiratory disorders from audio, electroglottography and medical records.

The names here and in `phonia.testing` are the public interface, for programs and for plugins.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from phonia.cases.gathering import gather_cases, read_corpus
from phonia.cases.names import short_names
from phonia.cases.sensors import Sensors
from phonia.components.arrays import array_namespace
from phonia.components.base import Component, Nature, OneOrMore, Options, State
from phonia.components.cases import Case, Event, Recording, Split, Value
from phonia.components.cautions import Caution, Seen
from phonia.components.checks import DataCheck, Finding, Problem, Reading, Survey
from phonia.components.evidence import (
    Analysis,
    Block,
    Decision,
    Grid,
    Metric,
    Picture,
    Preformatted,
    Probe,
    Section,
)
from phonia.components.features import Augmenter, FeatureExtractor, Segmenter, TorchFeature
from phonia.components.inputs import Dataset, Modality, RecordingModality, Source
from phonia.components.networks import Encoder, Fusion, Head
from phonia.components.recipes import Recipe, recipes_in
from phonia.components.registry import Use, hookimpl, in_python, registry
from phonia.components.results import Findings, Predictions, Run, Tested
from phonia.components.signals import FeatureShape, Signal
from phonia.components.tasks import Diagnoses, Labels, Numbers, Task
from phonia.components.tensors import Embedded, Encoded, EncodedShape, Padded, Targets
from phonia.components.trials import load_plugin, register
from phonia.errors import InputError, Unusable, some, suggest, writing
from phonia.evidence.page import cell_text, write_page
from phonia.execution.choosing import executor_for
from phonia.execution.executor import Executor
from phonia.features.extraction import Example, compute_example, compute_features
from phonia.features.leases import note_used
from phonia.features.tally import note_added
from phonia.features.upkeep import CacheContents, cache_contents, clear_cache, using_cache
from phonia.files import write_whole
from phonia.folders import cache_folder
from phonia.progress import Progress
from phonia.runs.checking import Checked, check
from phonia.runs.folder import locked
from phonia.runs.running import deal_folds, run, validate
from phonia.spec.branches import Pipeline
from phonia.spec.loading import SpecSource, load_spec
from phonia.spec.merging import Overrides
from phonia.spec.schema import Spec
from phonia.tables.reading import Row, Table, read_table
from phonia.tables.writing import csv_text, write_table

if TYPE_CHECKING:
    from phonia.predictions.inspection import Inspection
    from phonia.predictions.model import Model, Predicted
    from phonia.predictions.storage import load
    from phonia.predictions.whole import WholeModel
    from phonia.runs.evaluating import evaluate
else:
    _NEED_TORCH = {
        "Inspection": "phonia.predictions.inspection",
        "Model": "phonia.predictions.model",
        "Predicted": "phonia.predictions.model",
        "WholeModel": "phonia.predictions.whole",
        "load": "phonia.predictions.storage",
        "evaluate": "phonia.runs.evaluating",
    }

    def __getattr__(name: str) -> object:
        """The names that need torch, which takes over a second to import, and the plugins' functions."""
        if name in _NEED_TORCH:
            return getattr(import_module(_NEED_TORCH[name]), name)
        for command in () if name.startswith("_") else reversed(registry().commands):
            if (function := getattr(command, "in_python", None)) and function.__name__ == name:
                return function
        raise AttributeError(f"module 'phonia' has no attribute '{name}'")


__all__ = [
    "Analysis",
    "Augmenter",
    "Block",
    "CacheContents",
    "Case",
    "Caution",
    "Checked",
    "Component",
    "DataCheck",
    "Dataset",
    "Decision",
    "Diagnoses",
    "Embedded",
    "Encoded",
    "EncodedShape",
    "Encoder",
    "Event",
    "Example",
    "Executor",
    "FeatureExtractor",
    "FeatureShape",
    "Finding",
    "Findings",
    "Fusion",
    "Grid",
    "Head",
    "InputError",
    "Inspection",
    "Labels",
    "Metric",
    "Modality",
    "Model",
    "Nature",
    "Numbers",
    "OneOrMore",
    "Options",
    "Overrides",
    "Padded",
    "Picture",
    "Pipeline",
    "Predicted",
    "Predictions",
    "Preformatted",
    "Probe",
    "Problem",
    "Progress",
    "Reading",
    "Recipe",
    "Recording",
    "RecordingModality",
    "Row",
    "Run",
    "Section",
    "Seen",
    "Segmenter",
    "Sensors",
    "Signal",
    "Source",
    "Spec",
    "SpecSource",
    "Split",
    "State",
    "Survey",
    "Table",
    "Targets",
    "Task",
    "Tested",
    "TorchFeature",
    "Unusable",
    "Use",
    "Value",
    "WholeModel",
    "array_namespace",
    "cache_contents",
    "cache_folder",
    "cell_text",
    "check",
    "clear_cache",
    "compute_example",
    "compute_features",
    "csv_text",
    "deal_folds",
    "evaluate",
    "executor_for",
    "gather_cases",
    "hookimpl",
    "in_python",
    "load",
    "load_plugin",
    "load_spec",
    "locked",
    "note_added",
    "note_used",
    "read_corpus",
    "read_table",
    "recipes_in",
    "register",
    "registry",
    "run",
    "short_names",
    "some",
    "suggest",
    "using_cache",
    "validate",
    "write_page",
    "write_table",
    "write_whole",
    "writing",
]
