"""Options as a Markdown table: what `phonia list` says of each, and its type in a spec's terms."""

from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from phonia import Component, Options
from phonia_plugins.commands.listing import options_of

_PLAIN = {bool: "flag", int: "integer", float: "number", str: "text", Path: "path"}
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def option_table(group):
    if not group.model_fields:
        return "It has no options."
    lines = ["| Option | Type | Default | Meaning |", "|---|---|---|---|"]
    for (key, default, _), field in zip(options_of(group), group.model_fields.values(), strict=True):
        shown = "" if _is_group(field.annotation) else default if field.is_required() else f"`{default}`"
        takes = type_in_words(field.annotation, field.metadata)
        lines.append(f"| `{key}` | {takes} | {shown} | {field.description or ''} |")
    return "\n".join(lines)


def type_in_words(annotation, constraints=()):
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = [each for extra in arguments[1:] for each in getattr(extra, "metadata", [extra])]
        return type_in_words(arguments[0], [*constraints, *inner])
    if origin in (Union, UnionType):
        return ", or ".join(type_in_words(each, constraints) for each in arguments if each is not NoneType)
    if origin is Literal:
        return " or ".join(f"`{choice}`" for choice in arguments)
    if origin is dict:
        return f"mapping to {type_in_words(arguments[1])}"
    if origin is tuple and arguments[-1] is not ...:
        return f"[{'; '.join(map(type_in_words, arguments))}]"
    if origin in (tuple, list):
        return f"list of {type_in_words(arguments[0])}"
    if _is_group(annotation):
        return f"[{annotation.__name__}](#{annotation.__name__.lower()})"
    if isinstance(annotation, type) and issubclass(annotation, Component):
        return f"[{annotation.kind}]({annotation.kind}.md)"
    bounds = [
        f"{sign}\N{NO-BREAK SPACE}{getattr(constraint, name)}".removesuffix(".0")
        for constraint in constraints
        for name, sign in _BOUNDS.items()
        if hasattr(constraint, name)
    ]
    return f"{_PLAIN.get(annotation, annotation.__name__)} {', '.join(bounds)}".strip()


def groups_within(owners):
    """The groups of options that these hold, at any depth, each once."""
    found = {}
    for owner in owners:
        for field in owner.model_fields.values():
            for group in filter(_is_group, _leaves(field.annotation)):
                found |= dict.fromkeys([group, *groups_within([group])])
    return list(found)


def _leaves(annotation):
    return [leaf for argument in get_args(annotation) for leaf in _leaves(argument)] or [annotation]


def _is_group(annotation):
    is_options = isinstance(annotation, type) and issubclass(annotation, Options)
    return is_options and not issubclass(annotation, Component)
