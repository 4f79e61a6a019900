"""phonia's built-in components and commands. They come in by the same entry point as anyone's."""

from collections.abc import Callable
from pathlib import Path

from phonia import Component, hookimpl, recipes_in
from phonia_plugins import (
    analyses,
    augmenters,
    cautions,
    checks,
    commands,
    datasets,
    decisions,
    encoders,
    features,
    fusions,
    heads,
    metrics,
    modalities,
    pretrained,
    segmenters,
)

KINDS = (
    datasets,
    modalities,
    features,
    segmenters,
    augmenters,
    encoders,
    pretrained,
    fusions,
    heads,
    decisions,
    cautions,
    metrics,
    analyses,
    checks,
)


@hookimpl
def phonia_components() -> list[type[Component]]:
    components = [component for kind in KINDS for component in kind.COMPONENTS]
    return components + recipes_in(Path(__file__).parent / "recipes")


@hookimpl
def phonia_commands() -> list[Callable[..., None]]:
    return commands.COMMANDS
