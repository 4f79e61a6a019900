"""Users' text as one line of YAML, which every reader takes for that text. It is safe in a comment too."""

import json
import re
from collections.abc import Mapping

_PLAIN = re.compile(r"(\.\.?/|[^\W\d])([\w./+ -]*\w)?")
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def inline(value: object) -> str:
    """Text, a number, or a list or mapping of them."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{inline(key)}: {inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return '"' + "".join(map(_escaped, value)) + '"'


def comments(text: str) -> list[str]:
    """A message, as lines of comment."""
    return ["# " + "".join(c if c.isprintable() else "?" for c in line) for line in text.splitlines()]


def _escaped(character: str) -> str:
    """By number, since a spec takes the named escapes for slips in a Windows path."""
    if character.isprintable():
        return f"\\{character}" if character in '"\\' else character
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"
