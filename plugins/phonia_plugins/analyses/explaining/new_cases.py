"""A page that explains each new case's prediction."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import phonia
from phonia import Example, Grid, InputError, Picture, Section, Signal, Task, write_page, writing
from phonia_plugins.analyses.explaining.inputs import inputs_of
from phonia_plugins.analyses.explaining.maps import HOW_TO_READ, Map, maps_of, picture

if TYPE_CHECKING:
    import pandas as pd

    from phonia import Inspection, Model, Predicted

TITLE = "phonia: predictions explained"
MOST_CASES, MOST_EFFECTS = 20, 25
ONLY_CLASSES = "Only a model that gives one class of several can be explained."
FilePath = str | os.PathLike[str]
Block = str | Grid | Picture


def explain(model: Model | FilePath, inputs: FilePath | Sequence[FilePath], *, out: FilePath) -> pd.DataFrame:
    """Predict every case, as `Model.predict` does, and write a page that explains the first 20.

    Args:
        model: A model, or its folder.
        inputs: Audio files, folders or tables.
        out: The HTML file. It replaces only an earlier page of this kind.
    """
    path = Path(out).expanduser()
    require_own_page(path)
    loaded = model if isinstance(model, phonia.Model) else phonia.load(model)
    predicted = loaded.predict_fully(inputs, MOST_CASES)
    write_explanation(loaded, predicted, path)
    return predicted.table


def write_explanation(model: Model, predicted: Predicted, path: Path) -> None:
    """The page, for the cases whose features were kept."""
    table, examples = predicted.table, predicted.examples
    rest = f"These are the first {MOST_CASES} of {len(table):,} cases. " * (len(table) > MOST_CASES)
    opening = (
        f"{rest}An effect is how much a branch or an input raises the probability of the predicted class,"
        " against the same case without it. It describes the model, and is no clinical finding."
    )

    def sections() -> Iterator[Section]:
        yield Section("", [opening])
        for row, example in zip(table.head(MOST_CASES).to_dict("records"), examples, strict=True):
            yield Section(str(row["case"]), _blocks(model, row, example))

    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_page(path, TITLE, sections())


def require_own_page(path: Path) -> None:
    """Refuse, before the work starts, to replace anything but an earlier explanation."""
    if path.suffix.lower() != ".html":
        raise InputError(f"{path}: the name of an explanation's file must end in .html.")
    try:
        if not path.exists():
            return
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise InputError(f"{path} cannot be replaced: {error.strerror}.") from error
    if start and f"<title>{TITLE}</title>".encode() not in start:
        raise InputError(f"{path} is there already, and is not an earlier explanation. Choose another name.")


def grounds_of(
    model: Model, example: Example, predicted: str, *, detailed: bool = False
) -> tuple[list[Map], list[list[str | float]]]:
    """One case's maps, and rows of a branch, what was taken from it, and the effect on the class."""
    case, label = phonia.Inspection(model, [example]), model.classes.index(predicted)
    return maps_of(case, label, detailed=detailed), _effects(case, example, label)


def _blocks(model: Model, row: dict[Any, Any], example: Example) -> list[Block]:
    task, predicted = model.learnt.task, row["predicted"]
    if predicted is None or predicted != predicted:
        return [f"No prediction: {row['reason']}."]
    blocks: list[Block] = [f"Predicted: {predicted}." + f" Not used: {row['reason']}." * bool(row["reason"])]
    if task.probability_columns:
        listed = [
            [name, row[column]] for name, column in zip(task.classes, task.probability_columns, strict=True)
        ]
        blocks.append(Grid(["Class", "Probability"], listed))
    if type(task) is not Task:
        return [*blocks, ONLY_CLASSES]
    try:
        maps, effects = grounds_of(model, example, predicted)
    except Exception as error:  # its own text could hold a path
        return [
            *blocks,
            f"This model could not be explained: one of its parts raised {type(error).__name__}.",
        ]
    if maps:
        blocks.append(picture([(f"Evidence for {predicted}", each) for each in maps], HOW_TO_READ))
    if effects:
        blocks.append(Grid(["Branch", "Taken away", f"Effect on {predicted}"], effects))
    return blocks


def _effects(case: Inspection, example: Example, label: int) -> list[list[str | float]]:
    """A branch is removed, and an input is made unknown."""
    whole = case.probabilities()[0, label]
    effects: list[list[str | float]] = [
        [branch, "the whole branch", float(whole - case.probabilities(without=branch)[0, label])]
        for branch in example.signals
        if len(example.signals) > 1
    ]
    blanks = {
        branch: {step: Signal(np.full_like(each.values, np.nan)) for step, each in signals.items()}
        for branch, signals in example.signals.items()
        if not any(each.rate for each in signals.values())
    }
    if not blanks:
        return effects
    blank, found = phonia.Inspection(case.model, [Example(blanks)]), []
    vectors = {branch: (case.vectors(branch), blank.vectors(branch)) for branch in blanks}
    for each in inputs_of(case, [example]):
        if each.branch in vectors and np.isfinite(vectors[each.branch][1][:, each.columns]).all():
            left = case.probabilities(given=each.replaced(*vectors[each.branch]))[0, label]
            found.append((each.branch, each.name, float(whole - left)))
    return effects + [list(row) for row in sorted(found, key=lambda row: -abs(row[2]))[:MOST_EFFECTS]]
