"""The reference's pages on the Python API. They list the public names, and mkdocstrings describes them."""

import inspect

import yaml

import phonia
import phonia.testing
from phonia.components.registry import Hooks

_PUBLIC = {name: getattr(phonia, name) for name in phonia.__all__}


def pages():
    functions = {name: _entry(f"phonia.{name}") for name, v in _PUBLIC.items() if _is_function(v)}
    for command in phonia.registry().commands:
        if function := getattr(command, "in_python", None):
            functions[function.__name__] = _entry(_defined_at(function), **_named(function.__name__))
    interfaces = {name: _class(name) for name, value in _PUBLIC.items() if _is_interface(value)}
    values = {name: _class(name) for name in _PUBLIC if name not in functions | interfaces}
    hooks = [_entry(_defined_at(hook), show_root_full_path=False) for hook in _functions_of(Hooks)]
    testing = [_entry(f"phonia.testing.{name}") for name in phonia.testing.__all__]
    return {
        "functions.md": _page("Functions", [functions[name] for name in sorted(functions)]),
        "interfaces.md": _page("Interfaces", interfaces.values()),
        "classes.md": _page("Other classes and types", values.values()),
        "hooks.md": _page(
            "Hooks", ["A plugin's module defines these, each with `@phonia.hookimpl`.", *hooks]
        ),
        "testing.md": _page("Conformance checks", testing),
    }


def _page(title, entries):
    return "\n\n".join([f"# {title}", *entries])


def _entry(path, **options):
    settings = yaml.safe_dump({"options": options}, default_flow_style=True, width=10_000)
    return f"::: {path}\n    {settings}"


def _named(name):
    return {"heading": f"phonia.{name}", "toc_label": name}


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


def _functions_of(owner):
    return [value for value in vars(owner).values() if inspect.isfunction(value)]


def _is_function(value):
    return inspect.isfunction(inspect.unwrap(value))


def _is_interface(value):
    return isinstance(value, type) and issubclass(value, phonia.Component)
