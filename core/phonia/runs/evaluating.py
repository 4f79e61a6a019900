"""`phonia.evaluate`: a saved model on another corpus."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from phonia.cases.other_corpus import OF_THE_CORPUS, cohort_for
from phonia.components.evidence import Metric
from phonia.components.registry import Use
from phonia.components.results import Run
from phonia.errors import InputError, writing
from phonia.evidence.scoring import scores_of
from phonia.features.extraction import Extractor
from phonia.features.upkeep import using_cache
from phonia.predictions.starting import already_met
from phonia.predictions.storage import load, model_folder
from phonia.runs.folder import building, require_free
from phonia.runs.jobs import Outcome
from phonia.runs.preparing import materials
from phonia.runs.results import assemble, write_run
from phonia.runs.testing import probe, put_to_test
from phonia.spec.loading import load_spec, read_spec
from phonia.spec.merging import Overrides
from phonia.spec.schema import Spec

MET = "trained-on"
"""The fold of a case whose subject or recording the model has learnt from."""


@using_cache()
def evaluate(
    model: str | os.PathLike[str],
    data: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str],
    overrides: Overrides = (),
) -> Run:
    """Score a saved model on a corpus or table, and write predictions, metrics and a report.

    Args:
        model: The model's folder, or its run's.
        data: The corpus or table. All of it is scored, whatever its split.
        out: A folder for the results. A finished one is never overwritten.
        overrides: The keys of a spec that describe the data, such as `classes` and `recordings`.
    """
    started, folder = time.monotonic(), Path(out).expanduser()
    require_free(folder)
    loaded = load(model)
    spec = _spec(loaded.spec, _metrics_of_its_run(model), data, overrides)
    cohort = cohort_for(loaded.learnt.task, loaded.spec, spec)
    with building(folder) as workspace:
        (material,) = materials(cohort, (), Extractor(loaded.device.type, mapped=True))
        met = already_met(Path(model), loaded, cohort, material.examples, material.groups)
        cases = material.case_table(np.where(met, MET, "test").tolist())
        new, old = (
            put_to_test(loaded, material, np.flatnonzero(cohort.known & mask), fold, 1, "The model")
            for fold, mask in (("test", ~met), (MET, met))
        )
        count = len(old.tested.cases)
        note = f"{count:,} cases are scored apart as `{MET}`: the model met their subjects in training."
        about = {
            "notes": [note] if count else [],
            "trained_on": {"cases": count, "scores": scores_of(old.tested.cases, cohort.spec.metrics)},
            "device": loaded.device.type,
            "precision": "fp32",
            "seconds": round(time.monotonic() - started, 1),
        }
        trial = replace(new, table=pd.concat([new.table, old.table]))
        outcome = Outcome("test", [trial], [], [], probes=probe(loaded, material, new))
        run = assemble(material, cases, cohort.reasons, [outcome], folder, about)
        with writing(folder):
            write_run(run, cohort.spec, workspace)
    return run


def _metrics_of_its_run(model: str | os.PathLike[str]) -> list[Metric]:
    """Known while the model lies in its run's folder. A model needs no metric's plugin, so it names none."""
    with suppress(ValueError):  # there is no such file, or a plugin is missing
        listed = read_spec(model_folder(model).resolve().parent / "spec.yaml").get("metrics")
        return TypeAdapter(list[Use[Metric]]).validate_python(listed)
    return []


def _spec(saved: Spec, metrics: list[Metric], data: str | os.PathLike[str], overrides: Overrides) -> Spec:
    """The model's spec without what described its own corpus, and with what the user says of this one."""
    keys = [overrides] if isinstance(overrides, str) else overrides
    changed = [key.replace("=", ".").partition(".")[0].strip() for key in keys]
    if fixed := [key for key in changed if key not in OF_THE_CORPUS]:
        raise InputError(
            f"{fixed[0]}: a saved model cannot be changed. These keys can: {', '.join(OF_THE_CORPUS)}."
        )
    content = saved.model_dump(mode="json", exclude={*OF_THE_CORPUS} - {"events", "several"})
    spec = load_spec(content, overrides, data=data)
    if "metrics" not in changed:
        usual = {metric.name for metric in spec.metrics}
        own = (metric for metric in metrics if metric.name not in usual)
        spec = spec.model_copy(update={"metrics": (*spec.metrics, *own)})
    same_reader = saved.dataset and spec.dataset == type(saved.dataset)()
    return spec.model_copy(update={"dataset": saved.dataset}) if same_reader else spec
