"""A model's folder: `model.json`, `spec.yaml` and `weights.safetensors`. Nothing in it is ever run."""

import json
import logging
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load as load_weights
from safetensors.torch import save as save_weights

from phonia.components.registry import registry
from phonia.components.tasks import FORMS
from phonia.components.trials import how_to_get
from phonia.errors import InputError
from phonia.network.assembly import Network
from phonia.network.device import choose_device
from phonia.predictions.model import Learnt, Model
from phonia.spec.loading import HERE, read_spec, rebased
from phonia.spec.messages import validated
from phonia.spec.schema import Spec
from phonia.spec.text import to_yaml

FORMAT = 2
_log = logging.getLogger("phonia")


class _Plugin(BaseModel):
    kind: str
    name: str
    version: int
    package: str
    source: str = ""


class _Description(BaseModel):
    """`model.json`."""

    format: int
    phonia: str
    task: str
    classes: tuple[str, ...]
    healthy: str | None
    plugins: list[_Plugin]
    steps: dict[str, dict[str, dict[str, Any]]]
    decision: dict[str, Any]
    recordings: tuple[str, ...]
    cautions: dict[str, dict[str, Any]] = {}  # format 1 has none


def stored_weights(network: Network) -> bytes:
    """As in `weights.safetensors`."""
    return save_weights(
        {name: t.detach().cpu().contiguous().clone() for name, t in network.state_dict().items()}
    )


def save_model(spec: Spec, learnt: Learnt, weights: bytes, folder: Path) -> None:
    """Write a new folder. It names no path and no patient."""
    parts = {
        (part.kind, part.name): registry().entry(part.kind, part.name) for part in spec.needed_to_predict()
    }
    description = _Description(
        format=FORMAT,
        phonia=version("phonia"),
        task=learnt.task.form,
        classes=learnt.task.classes,
        healthy=learnt.task.healthy,
        plugins=[
            _Plugin(kind=kind, name=name, version=e.component.version, package=e.package, source=e.source)
            for (kind, name), e in parts.items()
        ],
        steps=learnt.steps,
        decision=learnt.decision,
        recordings=learnt.recordings,
        cautions=dict(learnt.cautions),
    )
    folder.mkdir()
    (folder / "spec.yaml").write_text(to_yaml(_shareable(spec, folder.resolve())), encoding="utf-8")
    (folder / "weights.safetensors").write_bytes(weights)
    (folder / "model.json").write_text(json.dumps(description.model_dump(), indent=1), encoding="utf-8")


def _shareable(spec: Spec, folder: Path) -> dict[str, Any]:
    """The spec without what could name a path or a patient, and with its outside files copied in."""
    branches = {
        name: branch.model_copy(
            update={
                "features": tuple(feature.stored_in(folder) for feature in branch.features),
                "encoder": branch.encoder.stored_in(folder),
            }
        )
        for name, branch in spec.branches.items()
    }
    shared = spec.model_copy(
        update={"dataset": spec.dataset and spec.dataset.shareable(), "branches": branches}
    )
    left_out: dict[str, Any] = dict.fromkeys(
        ("data", "where", "evaluation", "metrics", "analyses", "comparisons"), True
    )
    content = shared.model_dump(mode="json", exclude=left_out | {"training": {"start", "stages"}})
    return dict(rebased(content, folder.as_posix(), HERE))


def model_folder(path: str | os.PathLike[str]) -> Path:
    """A model's own folder, from that or its run's."""
    return Path(path, "model") if Path(path, "model", "model.json").is_file() else Path(path)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a saved model, from its own folder or its run's. It predicts on the GPU if there is one."""
    folder = model_folder(path)
    description = _read_description(folder)
    _require_plugins(description, folder)
    content = read_spec(folder / "spec.yaml")
    installed = {entry.component.name for entry in registry().entries if entry.component.kind == "dataset"}
    if isinstance(dataset := content.get("dataset"), dict) and dataset.get("use") not in installed:
        content["dataset"] = None  # the training corpus's reader is not needed to predict
    spec = validated(content, str(folder / "spec.yaml"))
    task = FORMS[description.task](description.classes, description.healthy)
    chains = {name: branch.chain(description.steps.get(name)) for name, branch in spec.branches.items()}
    with torch.random.fork_rng([]):
        network = Network(spec, chains)
        network.use_head(spec.head, task)
    weights = folder / "weights.safetensors"
    try:
        network.load_state_dict(load_weights(weights.read_bytes()))
    except OSError as error:
        raise InputError(f"{weights} cannot be read: {error.strerror}.") from error
    except (SafetensorError, RuntimeError) as error:
        raise InputError(f"{weights} is damaged, or does not belong to the spec beside it.") from error
    device = choose_device("auto")
    learnt = Learnt(
        task, description.steps, description.decision, description.recordings, description.cautions
    )
    return Model(spec, learnt, network.to(device), device)


def _read_description(folder: Path) -> _Description:
    file = folder / "model.json"
    if not file.is_file():
        raise InputError(f"{folder} is not a model: it has no model.json. A finished run's is in model/.")
    try:
        content = json.loads(file.read_bytes())
        if content["format"] > FORMAT:
            raise InputError(
                f"{folder} was saved by a later phonia ({content.get('phonia')}). Upgrade phonia."
            )
        return _Description.model_validate(content)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, ValidationError) as error:
        raise InputError(f"{file} is damaged, or cannot be read.") from error


def _require_plugins(description: _Description, folder: Path) -> None:
    installed = {(e.component.kind, e.component.name): e for e in registry().entries}
    edited = set()
    for plugin in description.plugins:
        found = installed.get((plugin.kind, plugin.name))
        needs = f"{folder} needs the {plugin.kind} '{plugin.name}'"
        if found is None:
            raise InputError(" ".join([needs, how_to_get(plugin.package), *registry().problems]))
        if found.component.version != plugin.version:
            wanted = f"from {plugin.package} in version {plugin.version}"
            raise InputError(f"{needs} {wanted}. Version {found.component.version} gives other values.")
        if plugin.source and found.source not in ("", plugin.source):
            edited.add(found.package)
    for file in sorted(edited):
        _log.warning(
            "Warning: %s was edited after %s was trained. If its components now give other values, the"
            " predictions are wrong: train again, or use the file as it was.",
            file,
            folder,
        )
