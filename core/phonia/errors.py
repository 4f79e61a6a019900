"""The two ways in which input can be at fault, and the wording they share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A fault in what the user gave. Its message names the file, row or key; commands exit with 2."""


class Unusable(Exception):
    """One input that cannot be used, such as a silent recording. It costs only its own case.

    The message is the reason, as a short phrase without the path: "silent", "not audio".
    """


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk, or the like, into an `InputError` that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a misspelt `word`, or else lists the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"Choose from: {some(by_folded.values(), 20)}." if by_folded else "There are none to choose from."


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
