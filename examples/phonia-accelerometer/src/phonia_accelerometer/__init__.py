"""A neck-surface accelerometer for phonia."""

from collections.abc import Callable
from pathlib import Path

from phonia import Component, hookimpl, recipes_in
from phonia_accelerometer.accelerometer import Accelerometer
from phonia_accelerometer.gated import Gated
from phonia_accelerometer.neck_study import NeckStudy
from phonia_accelerometer.synthetic import synthetic_neck_study
from phonia_accelerometer.tilt import Tilt


@hookimpl
def phonia_components() -> list[type[Component]]:
    return [NeckStudy, Accelerometer, Tilt, Gated, *recipes_in(Path(__file__).parent / "recipes")]


@hookimpl
def phonia_commands() -> list[Callable[..., None]]:
    return [synthetic_neck_study]
