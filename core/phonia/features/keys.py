"""Cache keys. Each covers all that a result depends on: content, options, and the code that computes it."""

import hashlib
import json
import sys
import uuid
from functools import cache
from pathlib import Path

from phonia.components.base import Component
from phonia.components.features import Step
from phonia.errors import Unusable


def digest(*parts: object) -> str:
    """A hash of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:40]


def step_key(step: Step) -> str:
    """What a step computes, whatever it is called in its branch."""
    return digest(code_key(type(step)), step.cache_identity())


@cache
def code_key(component: type[Component]) -> str:
    """The component's version, and its source too, since an author at work does not raise the version."""
    modules = dict.fromkeys(base.__module__ for base in component.__mro__ if issubclass(base, Component))
    sources = {name: source_key(name) for name in modules}
    return digest(component.__qualname__, component.version, component._registration, sources)


def source_key(module_name: str) -> str:
    """A hash of a module's source, with that of the package that it lies in."""
    module = sys.modules.get(module_name)
    file = getattr(module, "__file__", None)
    if not file or not Path(file).is_file():  # a notebook's class: its results serve this process alone
        return uuid.uuid4().hex
    return _files_key(Path(file), bool(getattr(module, "__package__", "")))


@cache
def _files_key(file: Path, in_package: bool) -> str:
    files = sorted(file.parent.rglob("*.py")) if in_package else [file]
    return digest([hashlib.sha256(each.read_bytes()).hexdigest() for each in files])


class FileKeys:
    """Hashes of files' contents. A file is read once, however many stretches are cut from it."""

    def __init__(self) -> None:
        self._seen: dict[Path, tuple[tuple[int, int], str]] = {}

    def of(self, path: Path) -> str:
        """Raises `Unusable` where there is nothing to read."""
        if path not in self._seen:
            try:
                stamp = _stamp(path)
                if not path.is_file():
                    raise Unusable("not a file")
                with path.open("rb") as file:
                    self._seen[path] = stamp, hashlib.file_digest(file, "sha256").hexdigest()
            except (FileNotFoundError, NotADirectoryError) as error:
                raise Unusable("missing file") from error
            except OSError as error:
                raise Unusable(f"unreadable: {error.strerror}") from error
        return self._seen[path][1]

    def require_unchanged(self, path: Path) -> None:
        """Otherwise new content would be stored under the old content's key."""
        if not path.exists() or _stamp(path) != self._seen[path][0]:
            raise Unusable("changed while it was being read")


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
