"""Measures' names and values, as a figure or a page shows them."""

import math

_UNITS = {"hz": "Hz", "db": "dB", "percent": "%", "s": "s", "ms": "ms", "us": "µs", "semitones": "semitones"}
_CAPITALS = "f0 f1 f2 f3 hnr snr cpps avqi egg sd iqr cq rap ddp dda ppq5 apq3 apq5 apq11"
_SPELT = {word: word.upper() for word in _CAPITALS.split()}
_SPELT |= {"degg": "dEGG", "qci": "Qci", "qdelta": "Q\N{GREEK CAPITAL LETTER DELTA}", "ic": "Ic"}


def title_of(name: str) -> str:
    """`F0 mean (Hz)` for `f0_mean_hz`."""
    words = name.split("_")
    unit = f" ({_UNITS[words.pop()]})" if len(words) > 1 and words[-1] in _UNITS else ""
    return (
        " ".join([_SPELT.get(words[0], words[0].capitalize()), *(_SPELT.get(w, w) for w in words[1:])]) + unit
    )


def figures(value: float, like: float | None = None) -> str:
    """To three figures of `like`, or of itself, and never fewer than its whole part."""
    size = abs(like or value)
    decimals = min(max(2 - math.floor(math.log10(size)), 0), 6) if size else 0
    return f"{value:z.{decimals}f}".replace("-", "\N{MINUS SIGN}")


def shown(name: str, value: float) -> str:
    """A measure's value, or a dash for NaN."""
    if value != value:
        return "\N{EN DASH}"
    return f"{value:.0f}" if name.endswith(("_count", "_cycles")) else figures(value, min(abs(value), 99))
