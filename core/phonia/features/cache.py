"""Arrays on disk, by key. Any number of threads and processes may share the folder."""

import json
import uuid
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from phonia.errors import InputError
from phonia.features.leases import note_used
from phonia.features.tally import note_added
from phonia.folders import cache_folder

Entry = tuple[NDArray[Any], dict[str, Any]]


class Cache:
    """The entries in `cache_folder`."""

    def __init__(self) -> None:
        self.folder = cache_folder()

    def get(self, key: str) -> Entry | None:
        """The values and what was said about them, or None if they are absent or damaged."""
        note_used(self.folder, self.path(key))
        with (
            suppress(OSError, SafetensorError, KeyError, TypeError),
            safe_open(self.path(key), "np") as file,
        ):
            values, metadata = file.get_tensor("values"), file.metadata()
            if metadata["check"] == _check(values, metadata["about"]):
                return values, json.loads(metadata["about"])
        return None

    def put(self, key: str, values: NDArray[Any], about: dict[str, Any]) -> None:
        """Store an entry whole or not at all."""
        values, described = np.ascontiguousarray(values), json.dumps(about)
        path = self.path(key)
        partial = path.with_name(f"{uuid.uuid4().hex}.partial")
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # features are patient data
            path.parent.mkdir(exist_ok=True)
            partial.write_bytes(
                save({"values": values}, {"about": described, "check": _check(values, described)})
            )
            partial.replace(path)
            note_added(self.folder, values.nbytes + len(described))
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            if self.get(key) is None:  # Windows will not replace a file that another process is reading
                raise InputError(
                    f"The cache in {self.folder} cannot be written: {error.strerror}. PHONIA_CACHE moves it."
                ) from error

    def path(self, key: str) -> Path:
        """An entry's file, which ends with its values."""
        return self.folder / key[:2] / f"{key[2:]}.safetensors"


class NoCache(Cache):
    """For recordings of which nothing may stay on the disk."""

    def get(self, key: str) -> None:
        return None

    def put(self, key: str, values: NDArray[Any], about: dict[str, Any]) -> None:
        return None


def _check(values: NDArray[Any], about: str) -> str:
    return str(zlib.crc32(values.data, zlib.crc32(about.encode())))
