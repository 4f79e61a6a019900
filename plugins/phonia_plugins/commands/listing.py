"""`phonia list`."""

import inspect
import json
from typing import Annotated

import typer
from pydantic_core import to_jsonable_python

from phonia import Component, Grid, InputError, Options, Recipe, registry, suggest
from phonia_plugins.commands.terminal import say, show

_OTHER_SPELLINGS = {"modalities": "modality", "input": "modality", "analyses": "analysis"}


def list_(
    kind: Annotated[str | None, typer.Argument(help="Such as dataset, feature, encoder or recipe.")] = None,
    name: Annotated[str | None, typer.Argument(help="One of that kind, to see its options.")] = None,
) -> None:
    """Show the installed components with their options, and the recipes."""
    components = registry().all(Component)
    kinds = list(dict.fromkeys(component.kind for component in components))
    if kind is not None:
        written = kind.lower()
        kind = written if written in kinds else _OTHER_SPELLINGS.get(written, written.removesuffix("s"))
        if kind not in kinds:
            named = [component for component in components if component.name == written]
            if name is not None or not named:
                raise InputError(f"There is no kind '{written}'. {suggest(written, kinds)}")
            for number, component in enumerate(named):
                if number or (len(named) > 1 and issubclass(component, Recipe)):
                    say(f"\nThe {component.kind} of that name:\n")
                _describe(component)
            return
    if kind is not None and name is not None:
        _describe(registry().entry(kind, name).component)
        return
    rows = [
        [c.kind, c.name, c.summary()] for k in kinds if kind in (None, k) for c in components if c.kind == k
    ]
    show(Grid(["Kind", "Name", "What it is"], rows))
    say("\n`phonia list KIND NAME` shows a component's options, or a recipe's YAML.")


def _describe(component: type[Component]) -> None:
    if issubclass(component, Recipe):
        say(component.path.read_text(encoding="utf-8").rstrip())
        return
    package = registry().entry(component.kind, component.name).package
    say(f"{component.name} ({component.kind}, from {package})\n")
    say(inspect.cleandoc(component.__doc__ or "") + "\n")
    if rows := options_of(component):
        show(Grid(["Option", "Default", "Meaning"], rows))
    else:
        say("It has no options.")


def options_of(group: type[Options]) -> list[tuple[str, str, str]]:
    """Each field's key, default and meaning, as `phonia list` and the manual give them."""
    rows = []
    for name, field in group.model_fields.items():
        default = "required"
        if not field.is_required():
            default = json.dumps(to_jsonable_python(field.get_default(call_default_factory=True)))
        choices = [
            json.dumps(c).strip('"') for c in getattr(field.annotation, "__args__", ()) if isinstance(c, str)
        ]
        meaning = (field.description or "") + (f" One of: {', '.join(choices)}." if choices else "")
        rows.append((field.alias or name, default.replace('"', ""), meaning))
    return rows
