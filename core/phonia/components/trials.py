"""Components that no package holds yet: a notebook's, a script's or one file's."""

import hashlib
import os
import sys
import traceback
import uuid
from pathlib import Path
from types import ModuleType

from phonia.components.base import Component
from phonia.components.registry import C, offered_by, registry
from phonia.errors import InputError

UNPACKAGED = "a notebook or script"
"""The package of a component that `register` was given."""


def register(component: type[C]) -> type[C]:
    """Let specs name a component in this process. It is a class decorator, and a rerun replaces the class."""
    registry().replace(UNPACKAGED, [component])
    component._registration = uuid.uuid4().hex
    return component


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Run a Python file, as `--plugin` does, and register what its hooks return or else all its components.

    Loading it again, once it is edited, replaces them.
    """
    import cloudpickle

    file = Path(path).expanduser().absolute()
    try:
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"The plugin {path} cannot be read: {error.strerror}.") from error
    # The module's name is part of its components' cache keys, so an edit cannot meet stale features.
    content = hashlib.sha256(source.replace(b"\r\n", b"\n")).hexdigest()[:16]
    module = ModuleType(f"plugin_{content}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)  # a worker could not import it
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        components, commands = offered_by(module)
        components = components or _defined_in(module)
        if not (components or commands):
            raise TypeError("it defines no component with a `name`")
        registry().replace(file.name, components, commands, content)
    except Exception as error:
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == str(file)]
        where = f"{path}, line {lines[-1]}," if lines else path
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"The plugin {where} was not loaded: {cause}") from error


def how_to_get(package: str) -> str:
    """The end of a message about a component that a saved model needs."""
    if package == UNPACKAGED:
        return f"from {package}. Register it again, or put its class in a file and load that with --plugin."
    if package.endswith(".py"):
        return f"from the file {package}. Load that with --plugin, or with phonia.load_plugin."
    return f"of the package {package}, which is not installed."


def _defined_in(module: ModuleType) -> list[type[Component]]:
    """Those without a name of their own are the others' bases."""
    classes = (c for c in vars(module).values() if isinstance(c, type) and issubclass(c, Component))
    return list(dict.fromkeys(c for c in classes if c.__module__ == module.__name__ and "name" in vars(c)))
