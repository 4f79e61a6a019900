"""Put the jobs' outcomes together as a `Run`, and write it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phonia.components.evidence import Grid, Section
from phonia.components.results import Run, Tested
from phonia.evidence.guarding import guarded
from phonia.evidence.page import write_page
from phonia.evidence.scoring import scores_of, summarise
from phonia.predictions.events import event_table
from phonia.predictions.model import prediction_table
from phonia.runs.folder import LAST
from phonia.runs.jobs import HISTORY, Outcome
from phonia.runs.preparing import Material
from phonia.spec.schema import Spec
from phonia.spec.text import to_yaml
from phonia.tables.writing import write_table

FORMAT = 1
EXTRAS = ["fold", "stage", "epoch", "case"]


def assemble(
    material: Material,
    cases: pd.DataFrame,
    left_out: Mapping[int, str],
    outcomes: Sequence[Outcome],
    folder: Path,
    about: Mapping[str, Any],
) -> Run:
    """`about` goes into the metrics. Its notes go after those on the data."""
    cohort = material.cohort
    spec, task = cohort.spec, cohort.task
    trials = [outcome.trials for outcome in outcomes if outcome.trials]
    stages = [_joined([trial.tested for trial in stage]) for stage in zip(*trials, strict=True)]
    unscored = prediction_table(task, list(left_out.values())).set_axis(list(left_out))
    unscored["fold"] = cases["fold"][list(left_out)]
    predictions = with_cases(cases, [unscored, *(each[-1].table for each in trials)])
    extras = [
        *(rows for o in outcomes for rows in o.extras),
        *(trial.extras for each in trials for trial in each),
    ]
    remarks = material.remarks()
    metrics: dict[str, Any] = {"format": FORMAT} | summarise(stages, cases, spec.metrics)
    metrics |= {
        "held_out": {o.fold: scores_of(o.held_out, spec.metrics) for o in outcomes if o.held_out is not None},
        "left_out": predictions[predictions["predicted"].isna()][["case", "reason"]].to_dict("records"),
        "analyses": {},
        "excluded": cohort.excluded,
        **remarks,
        **about,
        "notes": [*remarks["notes"], *about["notes"]],
        "versions": {package: version(package) for package in ("phonia", "torch", "numpy", "scikit-learn")},
    }
    history = pd.DataFrame([row for outcome in outcomes for row in outcome.history], columns=HISTORY)
    recorded = pd.concat([rows for rows in extras if len(rows)] or [pd.DataFrame()], ignore_index=True)
    recorded = recorded.reindex(columns=list(dict.fromkeys([*EXTRAS, *recorded])))
    names = dict.fromkeys(name for outcome in outcomes for name in outcome.probes)
    run = Run(
        folder,
        spec.model_dump(mode="json"),
        task,
        cases,
        material.groups,
        pd.DataFrame([case.record for case in cohort.cases], index=cases.index),
        material.conditions(),
        {o.fold: o.training for o in outcomes if o.training is not None and o.fold in metrics["folds"]},
        predictions,
        stages,
        metrics,
        history,
        recorded,
        {name: {o.fold: o.probes[name] for o in outcomes if name in o.probes} for name in names},
    )
    if not (spec.training.rounds()[-1].head or spec.head).finds:
        return run
    given = event_table(cohort.cases, [case.events for case in cohort.cases]).drop(columns="probability")
    return replace(
        run, events=pd.concat([t[-1].events for t in trials], ignore_index=True), given_events=given
    )


def with_cases(cases: pd.DataFrame, tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A row for each row of the tables, in the cases' order. A named split's training cases have none."""
    rows = pd.concat([table for table in tables if len(table)]).sort_index(kind="stable")
    known = cases.loc[rows.index].assign(fold=rows["fold"].to_numpy()).reset_index(drop=True)
    return known.join(rows.drop(columns="fold").reset_index(drop=True))


def write_run(run: Run, spec: Spec, workspace: Path) -> None:
    """Write the tables and the report, and last of all what marks the run as finished. Raises `OSError`."""
    (workspace / "spec.yaml").write_text(to_yaml(run.spec), encoding="utf-8")
    write_table(run.predictions, workspace / "predictions.csv")
    if len(run.extras):
        write_table(run.extras, workspace / "extras.csv")
    if run.events is not None:
        write_table(run.events, workspace / "events.csv")
    values: dict[str, Any] = {}

    def sections() -> Iterator[Section]:
        for analysis in spec.analyses:
            failed: Section | None = Section(
                analysis.name, ["This analysis failed, with a warning in the terminal."]
            )
            if section := guarded(analysis, analysis.section, run, failed):
                values.update({analysis.name: section.values} if section.values else {})
                yield section

    met = run.metrics.get("trained_on", {}).get("scores", {})
    apart = Grid(["Metric", "On the cases that the model learnt from"], list(met.items()))
    unscored = [Section("No new case could be scored", [*run.metrics["notes"], apart])]
    title = f"phonia report: {run.folder.resolve().name}"
    write_page(workspace / "report.html", title, sections() if len(run.scored) else unscored, contents=True)
    run.metrics["analyses"].update(values)
    partial = workspace / "metrics.partial"
    partial.write_text(json.dumps(run.metrics, indent=1, allow_nan=False), encoding="utf-8")
    partial.replace(workspace / LAST)


def _joined(folds: Sequence[Tested]) -> Tested:
    first, *rest = folds
    levels = {
        n: getattr(first, n).joined(*(getattr(f, n) for f in rest)) for n in ("items", "cases", "subjects")
    }
    width = max(fold.embeddings.shape[1] for fold in folds)  # a fitted step can give each fold its own
    padded = [np.pad(fold.embeddings, ((0, 0), (0, width - fold.embeddings.shape[1]))) for fold in folds]
    return replace(first, **levels, embeddings=np.concatenate(padded))
