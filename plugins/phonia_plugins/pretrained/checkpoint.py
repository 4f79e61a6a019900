"""A pretrained model's settings and weights: reading them, telling them apart, and copying them."""

from __future__ import annotations

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open

from phonia import InputError, cache_folder, note_added, note_used
from phonia_plugins.pretrained.architectures import Architecture
from phonia_plugins.pretrained.files import find

if TYPE_CHECKING:
    from torch import Tensor

CONFIG, WEIGHTS = "config.json", "model.safetensors"


def read_architecture(family: type[Architecture], model: str) -> Architecture:
    """A model's settings. Its weights are not fetched."""
    refusal = f"'{model}' is not a {family.title} model that phonia can run"
    if (config := find(model, CONFIG, family.well_known)) is None:
        raise InputError(f"{refusal}: it has no {CONFIG}.")
    settings: dict[str, Any] = {}
    for path in filter(None, [*(find(model, file, ()) for file in family.optional_files), config]):
        try:
            settings |= dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"{refusal}: its {path.name} cannot be read.") from error
    try:
        return family.model_validate(settings)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        fault = f"its {key} is {settings[key]!r}" if key in settings else f"its {CONFIG} has no {key}"
        raise InputError(f"{refusal}: {fault}.") from None


@dataclass(frozen=True)
class Checkpoint:
    """A model's files as they are now. Two are equal only while the files are unchanged."""

    model: str
    architecture: Architecture
    path: Path
    stamp: tuple[int, ...]

    @classmethod
    def open(cls, family: type[Architecture], model: str) -> Checkpoint:
        """Find or download the files, without reading the weights."""
        architecture = read_architecture(family, model)
        if (path := find(model, WEIGHTS, family.well_known)) is None:
            raise InputError(
                f"'{model}' has no {WEIGHTS}. No other format is read, as a pickle can run code."
            )
        status = path.stat()
        stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        return cls(model, architecture, path.resolve(), stamp)

    def tensors(self, depth: int) -> Iterator[tuple[str, str, Tensor]]:
        """The saved name, our name and the values of each tensor that is needed up to a layer."""
        try:
            with safe_open(self.path, "pt") as file:
                for saved in file.keys():  # noqa: SIM118 - it is no mapping
                    if ours := self.architecture.own_name(saved, depth):
                        yield saved, ours, file.get_tensor(saved)
        except (OSError, SafetensorError) as error:
            raise InputError(
                f"The weights of '{self.model}' are damaged or unreadable: {self.path}"
            ) from error

    def identity(self, depth: int) -> str:
        """A hash of the settings and weights up to a layer, which is the same for a copy of just those."""
        hashes = self._hashes()
        used = {
            ours: each for saved, each in hashes.items() if (ours := self.architecture.own_name(saved, depth))
        }
        return _hash([self.architecture.model_dump(), used])

    def copy_into(self, folder: Path, depth: int) -> Path:
        """Save what is needed up to a layer. One model has one copy, as deep as its deepest use."""
        from safetensors.torch import save

        copy = folder / "pretrained" / self.identity(self.architecture.outline.layers)[:16]
        tensors = {saved: values for saved, _, values in self.tensors(depth)}
        if (copy / WEIGHTS).is_file():
            with safe_open(copy / WEIGHTS, "pt") as file:
                if set(tensors) <= set(file.keys()):
                    return copy
        copy.mkdir(parents=True, exist_ok=True)
        (copy / CONFIG).write_text(self.architecture.model_dump_json(indent=1), encoding="utf-8")
        (copy / WEIGHTS).write_bytes(save(tensors))
        return copy

    def _hashes(self) -> dict[str, str]:
        """Each tensor's hash. They are noted in the cache, so that a warm run reads no weights."""
        key = _hash([str(self.path), self.stamp, self.architecture.model_dump()])
        note = cache_folder() / "pretrained" / f"{key}.json"
        note_used(cache_folder(), note)
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(note.read_bytes()))
        hashes = {
            saved: hashlib.sha256(values.float().numpy().data).hexdigest()
            for saved, _, values in self.tensors(self.architecture.outline.layers)
        }
        with suppress(OSError):  # the engine reports a cache that cannot be written
            cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            note.parent.mkdir(exist_ok=True)
            partial = note.with_name(f"{uuid.uuid4().hex}.partial")
            partial.write_text(json.dumps(hashes), encoding="utf-8")
            note_added(cache_folder(), partial.replace(note).stat().st_size)
        return hashes


def _hash(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
