"""Finds the installed plugins, and looks their components up by name."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Annotated, Any, TypeVar, cast

import pluggy
from pydantic import GetCoreSchemaHandler
from pydantic_core import core_schema

from phonia.components.base import Component, key_error
from phonia.errors import InputError, suggest

hookimpl = pluggy.HookimplMarker("phonia")
hookspec = pluggy.HookspecMarker("phonia")
C = TypeVar("C", bound=Component)
Command = Callable[..., None]
F = TypeVar("F", bound=Command)


def in_python(function: Callable[..., Any]) -> Callable[[F], F]:
    """Decorates a command, to offer the function behind it as `phonia.<its name>`."""

    def mark(command: F) -> F:
        vars(command)["in_python"] = function
        return command

    return mark


class Hooks:
    """What a plugin may implement."""

    @hookspec
    def phonia_components(self) -> list[type[Component]]:
        """The components and recipes that the plugin adds."""
        return []

    @hookspec
    def phonia_commands(self) -> list[Command]:
        """Typer command functions. `list_` becomes `phonia list`."""
        return []


@dataclass(frozen=True)
class Entry:
    """A component, and the package that it came from."""

    component: type[Component]
    package: str
    source: str = ""
    """A hash of the file that `load_plugin` ran."""


class Registry:
    """The components and commands of all plugins. A faulty plugin adds a line to `problems` and no more."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.commands: list[Command] = []
        self.problems: list[str] = []
        self.from_entry_points = 0
        """How many of the entries another process finds too. A script has added the rest."""

    def add(self, package: str, load: Callable[[], object]) -> None:
        """Register the plugin that `load` returns."""
        try:
            components, commands = offered_by(load())
            self.entries += [Entry(_checked(component), package) for component in components]
            self.commands += commands
        except Exception as error:
            self.problems.append(f"Plugin '{package}' was not loaded: {type(error).__name__}: {error}")

    def replace(
        self,
        package: str,
        components: Sequence[type[Component]],
        commands: Sequence[Command] = (),
        source: str = "",
    ) -> None:
        """Add components in place of earlier ones of their names, unless those are an installed package's."""
        new = {(c.kind, c.name): Entry(c, package, source) for c in map(_checked, components)}
        installed, added = self.entries[: self.from_entry_points], self.entries[self.from_entry_points :]
        for entry in installed:
            if (key := (entry.component.kind, entry.component.name)) in new:
                raise InputError(f"{entry.package} has a {key[0]} named '{key[1]}'. Give yours another name.")
        kept = [entry for entry in added if (entry.component.kind, entry.component.name) not in new]
        self.entries = [*installed, *kept, *new.values()]
        self.commands = list({command.__name__: command for command in (*self.commands, *commands)}.values())

    def all(self, interface: Callable[..., C]) -> list[type[C]]:
        """The components of one kind. The interface is a class; mypy refuses an abstract one as `type`."""
        base = cast(type[C], interface)
        return [entry.component for entry in self.entries if issubclass(entry.component, base)]

    def entry(self, kind: str, name: str) -> Entry:
        """The one component of this kind and name."""
        of_kind = [entry for entry in self.entries if entry.component.kind == kind]
        found = [entry for entry in of_kind if entry.component.name == name]
        if not found:
            advice = suggest(name, sorted(entry.component.name for entry in of_kind))
            advice += " One of your own needs --plugin FILE.py." * (not advice.startswith("Did"))
            raise InputError(" ".join([f"no {kind} is named '{name}'. {advice}", *self.problems]))
        if len({entry.component for entry in found}) > 1:
            packages = " and ".join(entry.package for entry in found)
            raise InputError(f"the {kind} '{name}' is claimed by {packages}. Uninstall one of them.")
        return found[0]


def offered_by(plugin: object) -> tuple[list[type[Component]], list[Command]]:
    """What a module's hooks return. Raises for a hook that pluggy would pass over in silence."""
    manager = pluggy.PluginManager("phonia")
    manager.add_hookspecs(Hooks)
    manager.register(plugin)
    manager.check_pending()
    for name in dir(plugin):
        is_hook = name.startswith("phonia_") and inspect.isroutine(getattr(plugin, name))
        if is_hook and manager.parse_hookimpl_opts(plugin, name) is None:
            raise TypeError(f"{name} lacks @hookimpl")
    components = [component for found in manager.hook.phonia_components() for component in found]
    return components, [command for found in manager.hook.phonia_commands() for command in found]


def _checked(component: type[Component]) -> type[Component]:
    if not (isinstance(component, type) and issubclass(component, Component) and hasattr(component, "kind")):
        raise TypeError(f"{component!r} is not a subclass of one of phonia's interfaces")
    needed = component.__class_vars__ & {"name", "sensor", "suffixes"}
    if unset := sorted(name for name in needed if not hasattr(component, name)):
        raise TypeError(f"{component.__name__} has no `{'` or `'.join(unset)}`")
    if missing := sorted(component.__abstractmethods__):
        raise TypeError(f"{component.__name__} does not implement {', '.join(missing)}")
    return component


@cache
def registry() -> Registry:
    """The plugins of the `phonia` entry-point group."""
    installed = Registry()
    points = [
        (point.dist.name if point.dist else point.name, point) for point in entry_points(group="phonia")
    ]
    # Ours come first, so that a plugin's command keeps its name if a later phonia brings one of that name.
    for package, point in sorted(points, key=lambda each: (each[0] != "phonia", each[0])):
        installed.add(package, point.load)
    installed.from_entry_points = len(installed.entries)
    return installed


class _ByName:
    """Reads `{use: name, …}`, or a bare name, as the registered component, and dumps all its options."""

    def __get_pydantic_core_schema__(self, interface: Any, _: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        def resolve(given: Any) -> Component:
            if isinstance(given, interface):
                return cast(Component, given)
            options = dict(given) if isinstance(given, dict) else {"use": given}
            name = options.pop("use", None)
            if not isinstance(name, str):
                names = ", ".join(sorted(c.name for c in registry().all(interface)))
                raise key_error("use", f"name the {interface.kind} to use: {names}.")
            try:
                component = registry().entry(interface.kind, name).component
            except InputError as error:
                raise key_error("use", str(error)) from None
            return component.model_validate(options)

        dump = core_schema.plain_serializer_function_ser_schema(lambda c: c.model_dump(mode="json"))
        about = {"kind": interface.kind}  # by which a JSON Schema lists the components that fit
        return core_schema.no_info_plain_validator_function(resolve, serialization=dump, metadata=about)


Use = Annotated[C, _ByName()]
"""The type of an option that holds a component: `encoder: Use[Encoder]`."""
