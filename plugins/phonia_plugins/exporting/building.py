"""Make a model's graph and check it, or name the component that stands in the way."""

import io
import json
import logging
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import onnx
import onnxruntime  # type: ignore[import-untyped]
import torch

from phonia import InputError, Model, WholeModel
from phonia_plugins.exporting.probes import Probe, probes
from phonia_plugins.exporting.tracing import broken_assumptions, to_onnx, trace
from phonia_plugins.modalities.soundness import SILENT_DEVIATION

TOLERANCE = 1e-3
USE = "Research use only. Not a medical device."
_LOOSE = 1e-2
"""For a component's own result. It decides only which one is named."""
_FATAL_ONLY = 4


def checked_graph(model: Model) -> tuple[bytes, dict[str, int], float]:
    """The file's content, its inputs' rates, and its largest difference from the model."""
    whole, task = WholeModel(model), model.learnt.task
    several = len(whole.rates) > 1
    rates = {f"waveform_{name}" if several else "waveform": rate for name, rate in whole.rates.items()}
    outputs = ["probabilities", "predicted"] if task.probability_columns else ["predicted"]
    about = {"use": USE, "task": task.form, "classes": json.dumps(task.classes), "rates": json.dumps(rates)}
    about["silence"] = repr(SILENT_DEVIATION)  # resampling would give a constant's ends a ripple
    channels = (getattr(each, "channel", None) for each in model.spec.modalities())
    about["channels"] = json.dumps(dict(zip(rates, channels, strict=True)))
    probe, largest = None, 0.0
    with _quietly():
        try:
            program = trace(whole, list(rates.values()))
            graph = to_onnx(program, list(rates), outputs)
            graph.producer_name, graph.producer_version, graph.doc_string = "phonia", version("phonia"), USE
            onnx.helper.set_model_props(graph, about)
            content = graph.SerializeToString()
            session = _session(content)
            for probe in probes(list(rates.values()), partial(broken_assumptions, program)):
                difference = _difference(_answer(session, probe), whole.expected(*probe.waveforms))
                if difference > TOLERANCE:
                    how = f"by {difference:.2g}" if np.isfinite(difference) else "in kind"
                    raise ValueError(f"the graph's answer differs from the model's {how}")
                largest = max(largest, difference)
        except InputError as error:
            raise InputError(f"{error}: {_first_cause(error)}.") from error
        except Exception as error:  # torch, onnxscript and onnxruntime have no common class
            where = f"on {probe.about}, " if probe else ""
            raise InputError(
                f"This model cannot be exported{_culprit(whole, probe)}: {where}{_first_cause(error)}."
            ) from error
    return content, rates, largest


def _culprit(whole: WholeModel, probe: Probe | None) -> str:
    """The first component whose result cannot be had from a graph that ends with it."""
    rates = list(whole.rates.values())

    def fails(last: int) -> bool:
        part = whole.up_to(last)
        try:
            graph = to_onnx(trace(part, rates), [f"waveform{n}" for n in range(len(rates))], ["result"])
            session = _session(graph.SerializeToString())
            if probe is None:
                return False
            wanted = [each.numpy() for each in part(*map(torch.from_numpy, probe.waveforms))]
            return _difference(_answer(session, probe), wanted) > _LOOSE
        except Exception:
            return True

    place = bisect_left(range(len(whole.components)), True, key=fails)
    return "".join(f", because of the {c.kind} '{c.name}'" for c in whole.components[place : place + 1])


def _session(content: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = _FATAL_ONLY, torch.get_num_threads()
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def _answer(session: Any, probe: Probe) -> Any:
    return session.run(None, {i.name: w for i, w in zip(session.get_inputs(), probe.waveforms, strict=True)})


def _difference(found: Sequence[Any], wanted: Sequence[Any]) -> float:
    """Relative to values over 1. Infinite for another shape or class, or for NaN on one side."""
    largest = 0.0
    for one, other in zip(found, wanted, strict=True):
        if np.shape(one) != np.shape(other) or (np.asarray(other).dtype.kind == "i" and np.any(one != other)):
            return np.inf
        same = (one == other) | (np.isnan(one) & np.isnan(other))
        gaps = np.where(same, 0, np.abs(one - other) / np.maximum(np.abs(other), 1))
        largest = max(largest, float(np.where(np.isnan(gaps), np.inf, gaps).max(initial=0)))
    return largest


def _first_cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(". ")


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter logs, warns and prints whole graphs, none of which a user can act on."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()), torch.no_grad():
            yield
    finally:
        logging.disable(before)
