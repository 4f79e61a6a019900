"""The variants that a comparison or a grid asks for."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from numbers import Integral
from random import Random
from typing import Any

from phonia import InputError, Overrides, Spec, some, suggest
from phonia_plugins.sweeping.ranges import Range, range_of

MAX_VARIANTS = 500
_MOST_DRAWS = 50 * MAX_VARIANTS
"""So many draws miss one of 500 variants with a chance below 1e-18."""
_OR_RANGE = "or a range: log(a, b), uniform(a, b) or int(a, b)"


@dataclass(frozen=True)
class Variant:
    """A name for some changes to a spec."""

    name: str
    changes: tuple[str, ...]
    """Each is `key=value`."""

    @property
    def settings(self) -> dict[str, str]:
        """The values as they were typed, by key."""
        return {key.strip(): value.strip() for key, _, value in (c.partition("=") for c in self.changes)}


Axis = list[Variant] | Range


def variants_of(spec: Spec, compare: str | None, grid: Overrides, random: int | None = None) -> list[Variant]:
    """Every combination of a comparison's variants and the grid's values, or `random` of them."""
    axes = _grid_axes(grid)
    if compare is not None or not axes:
        axes = {"": _comparison(spec, compare)} | axes
    if random is not None:
        return _drawn(axes, random, spec.seed)
    lists = {key: axis for key, axis in axes.items() if isinstance(axis, list)}
    if ranges := [key for key in axes if key not in lists]:
        raise InputError(f"--grid {ranges[0]}: a range needs --random, with the number of variants to draw.")
    if (count := math.prod(map(len, lists.values()))) > MAX_VARIANTS:
        raise InputError(
            f"That is {count:,} variants, and a sweep may have {MAX_VARIANTS}. Draw some with --random."
        )
    return [_combined(parts) for parts in product(*lists.values())]


def _drawn(axes: Mapping[str, Axis], count: int, seed: int) -> list[Variant]:
    """The first distinct draws of a sequence that `count` has no part in."""
    if not (isinstance(count, Integral) and 1 <= count <= MAX_VARIANTS):
        raise InputError(f"--random needs a whole number from 1 to {MAX_VARIANTS}.")
    # Python keeps `random()` the same from version to version, so a sweep continues after an upgrade.
    chances = {key: Random(f"{seed} {key}") for key in axes}
    found: dict[Variant, None] = {}
    for _ in range(_MOST_DRAWS):
        found[_combined([_at(chances[key].random(), key, axis) for key, axis in axes.items()])] = None
        if len(found) == count:
            return list(found)
    raise InputError(f"--random {count}: these values make only {len(found)} different variants.")


def _at(share: float, key: str, axis: Axis) -> Variant:
    return axis[int(share * len(axis))] if isinstance(axis, list) else _setting(key, axis(share))


def _setting(key: str, value: str) -> Variant:
    return Variant(f"{key}={value}", (f"{key}={value}",))


def _combined(parts: Sequence[Variant]) -> Variant:
    return Variant(",".join(part.name for part in parts), tuple(c for part in parts for c in part.changes))


def as_arguments(overrides: Overrides) -> list[str]:
    """Overrides as `key=value`, a form that keeps their order where a key comes twice."""
    if isinstance(overrides, Mapping):
        return [f"{key}={_typed(value)}" for key, value in overrides.items()]
    return [overrides] if isinstance(overrides, str) else list(overrides)


def _comparison(spec: Spec, name: str | None) -> list[Variant]:
    offered = spec.comparisons
    if name is None and len(offered) != 1:
        named = f"--compare and one of {some(offered, 20)}; or " if offered else ""
        raise InputError(f"Say what to vary: {named}--grid 'key=[a, b]'.")
    name = next(iter(offered)) if name is None else name
    if name not in offered:
        raise InputError(f"The spec has no comparison '{name}'. {suggest(name, offered)}")
    if not offered[name]:
        raise InputError(f"comparisons.{name} has no variants.")
    return [Variant(*each) for each in offered[name].items()]


def _grid_axes(grid: Overrides) -> dict[str, Axis]:
    if isinstance(grid, Mapping):
        given = [(key, _listed(key, values)) for key, values in grid.items()]
    else:
        given = [_parsed(written) for written in as_arguments(grid)]
    axes: dict[str, Axis] = {}
    for key, values in given:
        if key in axes or not (callable(values) or 0 < len(values) == len(set(values))):
            raise InputError(f"--grid {key}: give the key once, with one or more values that differ.")
        axes[key] = values if callable(values) else [_setting(key, value) for value in values]
    return axes


def _listed(key: str, values: Any) -> list[str] | Range:
    if isinstance(values, str) and (drawn := range_of(key, values)):
        return drawn
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"grid: {key} needs a list of values, {_OR_RANGE}.")
    return [_typed(value) for value in values]


def _parsed(written: str) -> tuple[str, list[str] | Range]:
    """Each value keeps its text, so that it is read as any override is: `no` and `007` stay words."""
    import yaml

    key, _, text = (part.strip() for part in written.partition("="))
    if key and (drawn := range_of(key, text)):
        return key, drawn
    try:
        listed = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        listed = None
    if not (key and isinstance(listed, yaml.SequenceNode)):
        raise InputError(f"--grid '{written}': write a key and a list, as in 'seed=[0, 1, 2]', {_OR_RANGE}.")
    return key, [text[item.start_mark.index : item.end_mark.index] for item in listed.value]


def _typed(value: Any) -> str:
    """Text that an override reads as this value."""
    if isinstance(value, str | os.PathLike):
        text = str(value)
        is_word = text[:1].isalpha() and text[-1].isalnum() and text.lower() != "null"
        return text if is_word else "'" + text.replace("'", "''") + "'"
    return json.dumps(
        value, ensure_ascii=False, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v)
    )
