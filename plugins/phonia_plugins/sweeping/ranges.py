"""The ranges that a random search draws numbers from."""

import math
import re
from collections.abc import Callable

from phonia import InputError

Range = Callable[[float], str]
"""Turns a share from 0 to below 1 into a value, as an override's text."""

_WRITTEN = re.compile(r"(log|uniform|int)\s*\((.*)\)", re.DOTALL)
_DIGITS = 4
"""Enough for a thousand values in any range, and few enough for a name."""


def range_of(key: str, text: str) -> Range | None:
    """None if the text is not meant as a range."""
    if not (found := _WRITTEN.fullmatch(text.strip())):
        return None
    number, make, needs = _KINDS[found[1]]
    try:
        low, high = map(number, found[2].split(","))
        if low < high and math.isfinite(high - low):
            make(low, high, 0)
            return lambda share: make(low, high, share)
    except (ValueError, OverflowError):
        pass
    raise InputError(f"--grid {key}: {found[1]}(low, high) needs two {needs}, the smaller first.")


def _whole(low: float, high: float, share: float) -> str:
    return str(min(low + int(share * (high - low + 1)), high))


def _uniform(low: float, high: float, share: float) -> str:
    return _short(low + share * (high - low), high - low, low, high)


def _log(low: float, high: float, share: float) -> str:
    value = math.exp((1 - share) * math.log(low) + share * math.log(high))
    return _short(value, min(value, high - low), low, high)


def _short(value: float, scale: float, low: float, high: float) -> str:
    rounded = round(value, _DIGITS - 1 - math.floor(math.log10(scale)))
    return repr(min(max(rounded, low), high))


_KINDS: dict[str, tuple[Callable[[str], float], Callable[[float, float, float], str], str]] = {
    "int": (int, _whole, "whole numbers"),
    "uniform": (float, _uniform, "numbers"),
    "log": (float, _log, "numbers above 0"),
}
