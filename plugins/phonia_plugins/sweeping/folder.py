"""A sweep's folder, which may hold the finished part of the same sweep and of no other."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from phonia import InputError, Spec, csv_text, load_spec, some, writing
from phonia_plugins.sweeping.best_model import tidy
from phonia_plugins.sweeping.trials import MODEL, Trial

if TYPE_CHECKING:
    import pandas as pd

TABLE, METRICS = "sweep.csv", "metrics.json"
SWEEP = "sweep"
"""The key that tells a sweep's `metrics.json` from a run's."""
_ADVICE = "Choose another folder."


def is_finished(folder: Path) -> bool:
    """Whether a folder holds a finished run."""
    return (folder / METRICS).is_file() and not earlier_record(folder)


def earlier_record(folder: Path) -> dict[str, Any]:
    """The folder's `metrics.json` if a sweep wrote it, and else nothing."""
    with suppress(OSError, ValueError):
        record = json.loads((folder / METRICS).read_bytes())
        if isinstance(record, dict) and {SWEEP, "model_fingerprints"} <= set(record):
            return record
    return {}


@contextmanager
def working_in(out: Path) -> Iterator[None]:
    """Keep other sweeps out, since they would replace the folds."""
    from filelock import FileLock, Timeout

    if is_finished(out):
        raise InputError(f"{out} holds a finished run. {_ADVICE}")
    lock = FileLock(out / "sweep.lock", blocking=False)
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another sweep is working in {out}. {_ADVICE}") from None
    except OSError as error:
        raise InputError(f"{out} cannot be written as a folder: {error.strerror}.") from None
    try:
        with writing(out):
            tidy(out)
        yield
    finally:
        lock.release()


def make_way_for_model(out: Path, trials: Sequence[Trial]) -> None:
    """An earlier phonia ran a variant named `model` in the folder that the best model now has."""
    for trial in trials:
        if trial.variant.name == MODEL and is_finished(out / MODEL) and not trial.folder.exists():
            with writing(out):
                (out / MODEL).rename(trial.folder)


def require_same_specs(out: Path, trials: Sequence[Trial]) -> None:
    """Refuse finished runs that these trials would not have made."""
    by_name = {trial.folder.name: trial for trial in trials}
    for folder in filter(is_finished, sorted(out.iterdir())):
        if folder.name not in by_name:
            raise InputError(
                f"{out} holds the finished run {folder.name}, which is not in this sweep. {_ADVICE}"
            )
        old, new = _comparable(load_spec(folder / "spec.yaml")), _comparable(by_name[folder.name].spec)
        if changed := list(_differences(old, new, "")):
            raise InputError(
                f"{folder} was run with another spec, which differs in {some(changed)}. {_ADVICE}"
            )


def require_same_folds(folder: Path, folds: pd.DataFrame) -> None:
    """Refuse a finished run that cannot be compared with those that are to come."""
    file = folder / "folds.csv"
    if not file.is_file() or file.read_bytes().decode("utf-8-sig", "replace") != csv_text(folds):
        raise InputError(f"{folder} was run on other cases or other folds. {_ADVICE}")


def _comparable(spec: Spec) -> dict[str, Any]:
    """A run's spec names the sweep's file of folds, whose content is compared instead."""
    content = spec.model_dump(mode="json", exclude={"comparisons": True, "evaluation": {"folds"}})
    return content | {"data": spec.data and spec.data.resolve()}


def _differences(old: Any, new: Any, key: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}")
    elif old != new:
        yield key.removeprefix(".")
