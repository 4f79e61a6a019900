"""What to time for each recipe and command. In a row's text, DATA and OUT stand for paths."""

from collections.abc import Callable
from dataclasses import dataclass

import phonia

from . import data
from .data import CAPS


@dataclass(frozen=True)
class Row:
    arguments: tuple[str, ...]
    call: str | None = None
    """The same in Python, if there is a function for it."""
    maker: Callable | None = None
    share: float = 1
    """Of the usual number of cases, for work that would take most of the benchmark's time."""
    cache: str | None = None
    """A folder in DATA that the cache starts as, in place of an empty one."""


_SLOW = 0.2
RECIPES = {
    "coswara-attention": (data.coswara, _SLOW),
    "demo": (data.clinic, 1),
    "demo-trimodal": (data.clinic, 1),
    "femh-cnn": (data.clinic, _SLOW),
    "femh-fcn": (data.clinic, _SLOW),
    "lmd-transfer": (data.movement, _SLOW),
    "lung-events": (data.lungs, _SLOW),
    "lungs": (data.lungs, _SLOW),
    "sprsound-fcn": (data.lungs, 1),
    "svd-egg": (data.svd, _SLOW),
    "voice": (data.clinic, _SLOW),
    "voice-measures": (data.clinic, _SLOW),
}
_GRID = "training.learning_rate=[0.002,0.01]"
COMMANDS = {
    "demo": Row(("demo", "--out", "OUT")),
    "check": Row(("check", "DATA"), "phonia.check('DATA')", data.clinic),
    "init": Row(("init", "DATA", "--out", "OUT.yaml"), "phonia.init('DATA', out='OUT.yaml')", data.clinic),
    "schema": Row(("schema",), "phonia.spec_schema()"),
    "predict": Row(
        ("predict", "DATA/a/model", "DATA/new/cohort.csv"),
        "phonia.load('DATA/a/model').predict('DATA/new/cohort.csv')",
        data.finished_runs,
    ),
    "evaluate": Row(
        ("evaluate", "DATA/a/model", "--data", "DATA/new/cohort.csv", "--out", "OUT"),
        "phonia.evaluate('DATA/a/model', 'DATA/new/cohort.csv', out='OUT')",
        data.finished_runs,
    ),
    "export": Row(
        ("export", "DATA/a/model", "--out", "OUT.onnx"),
        "phonia.export('DATA/a/model', out='OUT.onnx')",
        data.finished_runs,
    ),
    "sweep": Row(
        ("sweep", "demo", "--data", "DATA", "--out", "OUT", "--grid", _GRID, *CAPS),
        f"phonia.sweep('demo', 'DATA', out='OUT', grid=[{_GRID!r}], overrides={CAPS})",
        data.clinic,
        _SLOW,
    ),
    "compare": Row(
        ("compare", "DATA/a", "DATA/b"), "phonia.compare(['DATA/a', 'DATA/b'])", data.finished_runs
    ),
    "measure": Row(("measure", "DATA", "--out", "OUT.csv"), "phonia.measure(['DATA'])", data.clinic, _SLOW),
    "validate": Row(("validate", "demo", "--data", "DATA"), "phonia.validate('demo', 'DATA')", data.clinic),
    "list": Row(("list",), "phonia.registry().all(phonia.Component)"),
    "cache": Row(("cache",), "phonia.cache_contents()", data.finished_runs, cache="cache"),
}


def every_row():
    """By title, for all that is installed. `run` has a row for each recipe."""
    registry = phonia.registry()
    recipes = [recipe.name for recipe in registry.all(phonia.Recipe) if recipe.name != "defaults"]
    commands = [each.__name__.removesuffix("_").replace("_", "-") for each in registry.commands]
    commands.remove("run")
    commands.remove("serve")  # it never ends, and serving.py times it
    missing = [f"the recipe {name}" for name in recipes if name not in RECIPES]
    missing += [f"the command {name}" for name in commands if name not in COMMANDS]
    if missing:
        raise LookupError(f"{__file__} has no row for {', '.join(missing)}.")
    return {f"run {name}": _run(name) for name in recipes} | {name: COMMANDS[name] for name in commands}


def _run(recipe):
    return Row(
        ("run", recipe, "--data", "DATA", "--out", "OUT", *CAPS),
        f"phonia.run({recipe!r}, 'DATA', out='OUT', overrides={CAPS})",
        *RECIPES[recipe],
    )
