"""Checks of what a component declares: its documentation, its options and, for a recipe, its spec."""

import json

import yaml
from pydantic import ValidationError

import phonia
from phonia import Component, Recipe
from phonia.testing.comparing import require


def is_documented(component: Component) -> None:
    """`phonia list` shows the docstring and each option's description."""
    require(component.summary(), "it has no docstring")
    bare = [name for name, field in type(component).model_fields.items() if not field.description]
    require(not bare, f"these options have no description: {', '.join(bare)}")


def options_round_trip(component: Component) -> None:
    """A run's `spec.yaml` and a saved model give the same component back."""
    dumped = component.model_dump(mode="json")
    for options in (yaml.safe_load(yaml.safe_dump(dumped)), json.loads(json.dumps(dumped))):
        require(options.pop("use", None) == component.name, "its options do not name it in `use`")
        again = type(component).model_validate(options)
        require(dict(again) == dict(component), f"{component!r} comes back as {again!r}")


def refuses_unknown_keys(component: Component) -> None:
    """A misspelt option is never ignored."""
    try:
        type(component).model_validate({**dict(component), "no_such_option": 1})
    except ValidationError:
        return
    raise AssertionError("it accepts an unknown key")


def is_a_valid_spec(recipe: Recipe) -> None:
    """It validates as it stands, but for `defaults`, which is only the part that all specs share."""
    if recipe.name == "defaults":
        require(isinstance(yaml.safe_load(recipe.path.read_bytes()), dict), "it is not a YAML mapping")
    else:
        phonia.load_spec(recipe.path)


CHECKS = (is_documented, options_round_trip, refuses_unknown_keys)
