"""Carry a cohort through every step, and write what comes of it."""

import time
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from phonia.cases.cohort import Cohort
from phonia.components.results import Run
from phonia.errors import writing
from phonia.evidence.guarding import guarded
from phonia.execution.executor import Executor
from phonia.features.extraction import Extractor
from phonia.network.device import choose_device, uses_bf16
from phonia.predictions.storage import save_model
from phonia.runs.dispatching import run_jobs
from phonia.runs.preparing import Prepared, prepare
from phonia.runs.results import assemble, write_run
from phonia.tables.writing import write_table


def conduct(cohort: Cohort, workspace: Path, folder: Path, executor: Executor) -> Run:
    """Do the run in `workspace`. The result describes it as it will stand in `folder`."""
    started, training = time.monotonic(), cohort.spec.training
    prepared, device = prepare_on(executor, cohort)
    outcomes = run_jobs(prepared, device, executor, workspace)
    bf16 = executor.ask(partial(uses_bf16, training.precision, device))
    about = {
        "notes": prepared.notes,
        "learnt_from": prepared.learnt_from(),
        "device": device.type,
        "precision": "bf16" if bf16 else "fp32",
        "seconds": round(time.monotonic() - started, 1),
    }
    main, plan = prepared.main, prepared.plan
    run = assemble(main, main.case_table(plan.folds[0].tolist()), plan.left_out, outcomes, folder, about)
    final, spec = outcomes[-1], cohort.spec.with_head(prepared.stages[-1][0].cohort.spec.head, cohort.task)
    assert final.learnt is not None
    with writing(folder), threadpool_limits(1, "blas"):  # on small products, more threads only spin
        write_table(fold_table(prepared), workspace / "folds.csv")
        write_table(run.history, workspace / "history.csv")
        save_model(spec, final.learnt, final.weights[0], workspace / "model")
        if cards := [text for each in cohort.spec.analyses if (text := guarded(each, each.card, run, None))]:
            (workspace / "model" / "README.md").write_text("\n\n".join(cards) + "\n", encoding="utf-8")
        write_run(run, cohort.spec, workspace)
    return run


def prepare_on(executor: Executor, cohort: Cohort) -> tuple[Prepared, torch.device]:
    """The device is the workers', which need not be this machine's."""
    device = executor.ask(partial(choose_device, cohort.spec.training.device))
    return prepare(cohort, Extractor(device.type, executor, mapped=True)), device


def fold_table(prepared: Prepared) -> pd.DataFrame:
    """As in `folds.csv`."""
    tables = [
        prepared.main.case_table(repeat.tolist())[["case", "subject", "fold"]]
        for repeat in prepared.plan.folds
    ]
    if len(tables) > 1:
        tables = [table.assign(repeat=number) for number, table in enumerate(tables, 1)]
    return pd.concat(tables).query("fold != ''").reset_index(drop=True)
