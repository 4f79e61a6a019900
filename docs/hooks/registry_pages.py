"""The reference's pages on commands, a spec's keys, recipes and each kind of component."""

import inspect

import typer
from option_tables import groups_within, option_table
from typer.cli import get_docs_for_click

from phonia import Component, Recipe, Spec, registry
from phonia.cli import _app


def usage():
    return {"commands.md": _commands(), "spec.md": _spec(), "recipes.md": _recipes()}


def kinds():
    components = [c for c in registry().all(Component) if not issubclass(c, Recipe)]
    names = dict.fromkeys(component.kind for component in components)
    return {f"{kind}.md": _kind([c for c in components if c.kind == kind]) for kind in names}


def _commands():
    group = typer.main.get_command(_app())
    for command in group.commands.values():
        command.epilog = None  # the group's says the same, once
    return get_docs_for_click(obj=group, ctx=typer.Context(group), name="phonia", title="Commands")


def _spec():
    note = "Every spec extends [`defaults`](recipes.md#defaults), whose values take the place of those here."
    return "\n\n".join(["# Keys of a spec", note, option_table(Spec), *_groups([Spec])])


def _recipes():
    recipes = (
        f"## `{recipe.name}`\n\n```yaml\n{recipe.path.read_text(encoding='utf-8')}```"
        for recipe in registry().all(Recipe)
    )
    return "\n\n".join(["# Recipes as YAML", *recipes])


def _kind(components):
    kind = components[0].kind
    interface = next(base for base in components[0].__mro__ if "kind" in vars(base))
    parts = [
        f"# {kind.capitalize()}",
        f"{interface.summary()} To add one, subclass [`{interface.__name__}`][phonia.{interface.__name__}].",
    ]
    for component in components:
        parts += [f"## `{component.name}`", inspect.cleandoc(component.__doc__), option_table(component)]
    return "\n\n".join([*parts, *_groups(components)])


def _groups(owners):
    for group in groups_within(owners):
        yield f"## {group.__name__}\n\n{inspect.getdoc(group)}\n\n{option_table(group)}"
