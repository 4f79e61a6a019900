"""Find a spec, and lay it over those that it extends."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from phonia.components.inputs import Dataset
from phonia.components.recipes import Recipe
from phonia.components.registry import registry
from phonia.errors import InputError, some, suggest
from phonia.spec.merging import Overrides, merge, override
from phonia.spec.messages import validated
from phonia.spec.schema import Spec
from phonia.spec.text import read_yaml

SpecSource = str | os.PathLike[str] | Mapping[str, Any] | Spec
DEFAULTS = "defaults"
"""The recipe that every spec extends. It names the plugins that the core does not know."""
MAX_EXTENDS = 20
HERE = "$model"
"""Stands for a saved model's folder in its spec."""


def load_spec(
    source: SpecSource, overrides: Overrides = (), *, data: str | os.PathLike[str] | None = None
) -> Spec:
    """A checked spec from a recipe's name, a YAML file or a mapping. Raises `InputError`.

    Args:
        source: What to start from.
        overrides: `["training.epochs=50"]`, or `{"training.epochs": 50}`.
        data: The corpus or table, in place of the spec's `data`.
    """
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "spec"
    return validated(load_content(source, overrides, data=data), name)


def load_content(
    source: SpecSource, overrides: Overrides = (), *, data: str | os.PathLike[str] | None = None
) -> dict[str, Any]:
    """The same, merged and with its dataset chosen, but not yet checked."""
    if isinstance(source, Spec):
        source = source.model_dump(mode="json")
    here = Path.cwd()
    given = dict(source) if isinstance(source, Mapping) else {"extends": os.fspath(source)}
    content: dict[str, Any] = {}
    for layer in [*_layers({"extends": DEFAULTS}, here, ()), *_layers(given, here, ())]:
        content = merge(content, layer)
    content = _anchored(override(content, overrides) | ({"data": data} if data is not None else {}), here)
    _choose_dataset(content)
    return content


def read_spec(path: Path) -> dict[str, Any]:
    """One file's keys, with the paths of a saved model's own files filled in."""
    content: dict[str, Any] = rebased(read_yaml(path), HERE, path.parent.resolve().as_posix())
    return content


def rebased(node: Any, old: str, new: str) -> Any:
    """A copy in which paths under one folder are under another."""
    if isinstance(node, dict):
        return {key: rebased(value, old, new) for key, value in node.items()}
    if isinstance(node, list):
        return [rebased(value, old, new) for value in node]
    is_under = isinstance(node, str) and node.replace("\\", "/").startswith(f"{old}/")
    return new + node[len(old) :].replace("\\", "/") if is_under else node


def datasets_for(path: Path) -> list[type[Dataset]]:
    """The datasets that recognise a path."""
    for general in (False, True):
        if found := [d for d in registry().all(Dataset) if d.general == general and d.recognises(path)]:
            return found
    return []


def dataset_for(path: Path) -> type[Dataset]:
    """The one dataset that recognises a path."""
    found = datasets_for(path)
    if len(found) > 1:
        raise InputError(f"{path} could be {some(d.name for d in found)}. Choose with dataset.use=NAME.")
    if not found:
        known = some((dataset.name for dataset in registry().all(Dataset)), 20)
        raise InputError(
            f"{path} is not a table or a corpus that phonia recognises ({known})."
            " With dataset.use=NAME, that reader says what it lacks."
        )
    return found[0]


def _layers(content: dict[str, Any], folder: Path, trail: tuple[Path, ...]) -> list[dict[str, Any]]:
    """A spec's ancestors and then itself."""
    own = _anchored(content, folder)
    parents = own.pop("extends", None) or []
    layers = []
    for name in parents if isinstance(parents, list) else [parents]:
        path = _find(str(name), folder, trail)
        if path in trail or len(trail) >= MAX_EXTENDS:
            fault = "extends itself" if path in trail else f"is over {MAX_EXTENDS} levels of `extends` down"
            raise InputError(f"{path} {fault}.")
        layers += _layers(read_spec(path), path.parent, (*trail, path))
    if len(layers) > MAX_EXTENDS:
        raise InputError(f"{trail[0] if trail else 'The spec'} extends more than {MAX_EXTENDS} others.")
    return [*layers, own]


def _find(name: str, folder: Path, trail: tuple[Path, ...]) -> Path:
    path = folder / os.path.expanduser(name)  # noqa: PTH111 - Path's raises for an unknown user
    recipes = {recipe.name for recipe in registry().all(Recipe)}
    if name not in recipes and os.path.isfile(path):  # noqa: PTH113 - Path's raises for too long a name
        return path.resolve()
    where = f"{trail[-1]}: extends: " if trail else ""
    if name not in recipes and (path.suffix or len(Path(name).parts) > 1):
        raise InputError(f"{where}there is no spec file {path}.")
    try:
        return cast(type[Recipe], registry().entry("recipe", name).component).path
    except InputError as error:
        raise InputError(f"{where}{error}") from None


def _anchored(content: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A copy whose paths no longer depend on the folder that they were written in."""

    def absolute(written: str | os.PathLike[str]) -> str:
        return str(folder / os.path.expanduser(os.fspath(written).replace("\\", "/")))  # noqa: PTH111

    def name_or_path(written: str | os.PathLike[str]) -> str:
        """It is a path if it looks like one, or if there is such a file or folder here."""
        is_path = written and (str(written).startswith((".", "~")) or os.path.exists(absolute(written)))  # noqa: PTH110
        return absolute(written) if is_path else os.fspath(written)

    def with_files(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return [with_files(each) for each in part]
        if not isinstance(part, dict):
            return part
        # A part without `use` changes one that it inherits, which could be any.
        meant = (e.component for e in registry().entries if part.get("use") in (None, e.component.name))
        keys = {key for component in meant for key in component.file_options}
        return part | {k: name_or_path(v) for k in keys if isinstance(v := part.get(k), str | os.PathLike)}

    content = dict(content)
    if isinstance(branches := content.get("branches"), dict):
        content["branches"] = {
            name: {key: with_files(part) for key, part in each.items()} if isinstance(each, dict) else each
            for name, each in branches.items()
        }
    if isinstance(data := content.get("data"), str | int | os.PathLike):
        content["data"] = absolute(str(data))
    if isinstance(training := content.get("training"), dict):
        training = content["training"] = dict(training)
        if isinstance(start := training.get("start"), str | os.PathLike):
            training["start"] = absolute(start)
        if isinstance(stages := training.get("stages"), list | tuple):
            training["stages"] = [_anchored(s, folder) if isinstance(s, dict) else s for s in stages]
    if isinstance(evaluation := content.get("evaluation"), dict):
        folds = evaluation.get("folds")
        if isinstance(folds, str | os.PathLike) and not str(folds).isdecimal():
            content["evaluation"] = evaluation | {"folds": absolute(folds)}
    return content


def _choose_dataset(content: dict[str, Any]) -> None:
    data, dataset = content.get("data"), content.get("dataset") or {}
    if isinstance(data, str) and not os.path.exists(data):  # noqa: PTH110
        raise InputError(f"The data is not there: {data}")
    if isinstance(dataset, dict) and dataset.get("use") is None:
        # Until there is data there is no reader, and only a key that none has is known to be wrong.
        options = {name for reader in registry().all(Dataset) for name in reader.model_fields} | {"use"}
        if unknown := next((str(key) for key in dataset if key not in options), None):
            raise InputError(f"dataset.{unknown}: unknown key. {suggest(unknown, sorted(options))}")
        known = isinstance(data, str)
        content["dataset"] = dataset | {"use": dataset_for(Path(str(data))).name} if known else None
