"""A sweep's folder, which may hold the finished part of the same sweep and of no other."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from phonia import InputError, Spec, csv_text, load_spec, locked, some, writing
from phonia_plugins.sweeping.best_model import tidy
from phonia_plugins.sweeping.folds import SharedFolds
from phonia_plugins.sweeping.trials import Trial

TABLE, METRICS = "sweep.csv", "metrics.json"
SWEEP = "sweep"
"""The key that tells a sweep's `metrics.json` from a run's."""
ADVICE = "Choose another folder."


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
    if is_finished(out):
        raise InputError(f"{out} holds a finished run. {ADVICE}")
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
    with locked(out, out / "sweep.lock", "sweep"):
        with writing(out):
            tidy(out)
        yield


def require_same_specs(out: Path, trials: Sequence[Trial]) -> None:
    """Refuse finished runs that these trials would not have made."""
    by_name = {trial.folder.name: trial for trial in trials}
    for folder in filter(is_finished, sorted(out.iterdir())):
        if folder.name not in by_name:
            raise InputError(
                f"{out} holds the finished run {folder.name}, which is not in this sweep. {ADVICE}"
            )
        old, new = _comparable(load_spec(folder / "spec.yaml")), _comparable(by_name[folder.name].spec)
        if changed := list(_differences(old, new, "")):
            raise InputError(
                f"{folder} was run with another spec, which differs in {some(changed)}. {ADVICE}"
            )


def require_same_folds(sets: Sequence[SharedFolds]) -> None:
    """Refuse finished runs that cannot be compared with those that are to come."""
    for folds in sets:
        for trial in (each for each in folds.alone if is_finished(each.folder)):
            file, wanted = trial.folder / "folds.csv", csv_text(folds.of(trial))
            if not file.is_file() or file.read_bytes().decode("utf-8-sig", "replace") != wanted:
                raise InputError(f"{trial.folder} was run on other cases or other folds. {ADVICE}")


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
