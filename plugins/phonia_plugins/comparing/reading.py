"""A finished run or evaluation, from its folder."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import TypeAdapter

from phonia import InputError, Labels, Metric, Predictions, Task, Use, short_names
from phonia_plugins.analyses.score_intervals import TOGETHER
from phonia_plugins.heads.ratings import EVERY_FORM
from phonia_plugins.sweeping.folder import METRICS, TABLE, is_finished

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_GUARD = r"^'(?=[=+\-@\t\r])"


@dataclass(frozen=True, eq=False)
class Finished:
    """What a comparison needs of a run."""

    name: str
    rows: pd.DataFrame
    """`case, subject, fold, label`, as text, for each row of `predictions`."""
    predictions: Predictions
    metrics: Sequence[Metric]
    together: Sequence[Sequence[str]]
    """Subjects that are not independent of each other."""


def run_folders(paths: Sequence[Path]) -> tuple[dict[str, Path], list[str]]:
    """The runs by name, each once, and notes on those that a sweep lacks."""
    folders, notes = [], []
    for path in paths:
        if is_finished(path):
            folders.append(path)
        elif (path / TABLE).is_file():
            for name in _read_csv(path / TABLE).get("folder", ()):
                if is_finished(path / name):
                    folders.append(path / name)
                else:
                    notes.append(f"{path / name} is left out: it did not finish.")
        else:
            raise InputError(f"{path} is not the folder of a finished run or sweep: it has no {METRICS}.")
    # `short_names` drops a file's ending, and a folder's name may hold a dot.
    as_files = {Path(f"{folder.resolve()}.run"): folder for folder in folders}
    names = short_names(as_files.keys())
    return {names[file]: folder for file, folder in as_files.items()}, notes


def read_run(name: str, folder: Path) -> Finished:
    """The rows that the run's own scores are of."""
    import yaml

    table = _read_csv(folder / "predictions.csv")
    try:
        about = json.loads((folder / METRICS).read_bytes())
        forms = {form.form: form for form in EVERY_FORM}
        task = forms[about["task"]](tuple(about["classes"]), about["healthy"])
        table = table[
            table["fold"].isin(about["folds"]) & (table["label"] != "") & (table["predicted"] != "")
        ]
        rows, counted = table[["case", "subject", "fold", "label"]], about["cases"]
        probabilities = table[task.probability_columns].to_numpy(np.float64)
        labels, predicted = (_labels(table, task, stem) for stem in ("label", "predicted"))
        listed = yaml.safe_load((folder / "spec.yaml").read_bytes())["metrics"]
        metrics = TypeAdapter(list[Use[Metric]]).validate_python(listed)
        together = [names for values in about["analyses"].values() for names in values.get(TOGETHER, ())]
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
    except (KeyError, ValueError, TypeError, yaml.YAMLError) as error:
        raise InputError(f"{folder} has been changed, or needs a plugin that is missing: {error}") from None
    if not counted:
        raise InputError(f"{folder} has no scored case.")
    if (found := rows["case"].nunique()) != counted or not np.isfinite(probabilities).all():
        raise InputError(
            f"{folder / 'predictions.csv'} has been changed: it should hold whole rows for {counted:,} scored"
            f" cases, and has {found:,} cases."
        )
    return Finished(name, rows, Predictions(task, labels, predicted, probabilities), metrics, together)


def _read_csv(path: Path) -> pd.DataFrame:
    """Every cell as the text that was meant, so that `007` and `NA` stay as they are."""
    import pandas as pd

    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{path} is damaged.") from None
    return table.replace(_FORMULA_GUARD, "", regex=True)


def _labels(table: pd.DataFrame, task: Task, stem: str) -> Labels:
    """The reverse of `Task.columns`."""
    none = task.unknown(0)
    if none.ndim == 1:
        index = {name: number for number, name in enumerate(task.classes)}
        return np.array([index[name] for name in table[stem]], np.int64)
    cells: Any = table[list(task.columns(stem, none))[-len(task.classes) :]].to_numpy(object)
    return np.where(cells == "", "nan", cells).astype(np.float64)
