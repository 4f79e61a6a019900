"""The reference's pages on the Python API. They list the public names, and mkdocstrings describes them."""

import inspect
from collections import defaultdict

import yaml
from mentioned_types import mentioned_by

import phonia
import phonia.testing
from phonia.components.registry import Hooks

_PUBLIC = {name: getattr(phonia, name) for name in phonia.__all__}
_INTERFACES = """A component subclasses one of these, sets `name`, and implements each `abstractmethod`.
All are [`Component`][phonia.Component]s. Members of a base that has no entry are listed with the class."""
_MENTIONED = """Public signatures name these. They may move between releases, so do not import them."""


def pages():
    offered = {
        f.__name__: _defined_at(f) for c in phonia.registry().commands if (f := vars(c).get("in_python"))
    }
    functions = {name: _entry(f"phonia.{name}") for name, value in _PUBLIC.items() if _is_function(value)}
    functions |= {name: _entry(path, heading=f"phonia.{name}") for name, path in offered.items()}
    interfaces = {name: _class(name) for name, value in _PUBLIC.items() if _is_interface(value)}
    values = [_class(name) for name in _PUBLIC if name not in functions | interfaces]
    hooks = [_short_entry(_defined_at(hook)) for hook in vars(Hooks).values() if inspect.isfunction(hook)]
    testing = [f"phonia.testing.{name}" for name in phonia.testing.__all__]
    mentioned = mentioned_by([*(f"phonia.{name}" for name in _PUBLIC), *offered.values(), *testing])
    return {
        "functions.md": _page("Functions", *(functions[name] for name in sorted(functions))),
        "interfaces.md": _page("Interfaces", _INTERFACES, *interfaces.values()),
        "classes.md": _page("Other classes and types", *values),
        "hooks.md": _page("Hooks", "A plugin's module defines these, each with `@phonia.hookimpl`.", *hooks),
        "testing.md": _page("Conformance checks", *map(_entry, testing), _checks_by_kind()),
        "mentioned.md": _page("Types in signatures", _MENTIONED, *map(_short_entry, mentioned)),
    }


def _checks_by_kind():
    names = defaultdict(dict)
    kinds = tuple(value for value in _PUBLIC.values() if _is_interface(value) and hasattr(value, "kind"))
    components = [each for each in phonia.registry().all(phonia.Component) if issubclass(each, kinds)]
    for check in phonia.testing.checks(*components, data="a corpus"):  # none is run
        names[check.component.kind][f"`{check.name}`"] = None
    rows = [f"| {kind} | {', '.join(checks)} |" for kind, checks in names.items()]
    return "\n".join(["## What is checked\n", "| Kind | Checks, where they apply |", "|---|---|", *rows])


def _page(title, *entries):
    return "\n\n".join([f"# {title}", *entries])


def _entry(path, **options):
    settings = yaml.safe_dump({"options": options}, default_flow_style=True, width=10_000)
    return f"::: {path}\n    {settings}"


def _short_entry(path):
    return _entry(path, show_root_full_path=False)


def _class(name):
    """With the members that it has from bases which are not public, and so have no entry."""
    hidden = [
        base
        for base in getattr(_PUBLIC[name], "__mro__", ())
        if base.__module__.startswith("phonia.") and base.__name__ not in _PUBLIC
    ]
    members = [member for base in hidden for member in [*vars(base), *inspect.get_annotations(base)]]
    return _entry(f"phonia.{name}", inherited_members=sorted({m for m in members if _is_own(m)}))


def _is_own(member):
    return not member.startswith(("_", "model_"))


def _defined_at(function):
    return f"{function.__module__}.{function.__qualname__}"


def _is_function(value):
    return inspect.isfunction(inspect.unwrap(value))


def _is_interface(value):
    return isinstance(value, type) and issubclass(value, phonia.Component)
