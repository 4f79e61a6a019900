"""A variant as the run that it stands for."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import phonia
from phonia import InputError, Spec, SpecSource
from phonia_plugins.sweeping.variants import Variant

LONGEST_NAME = 60
MODEL, PREDICTIONS = "model", "sweep-predictions.csv"
_TAKEN = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|sweep(-folds.*)?)(\..*)?|metrics\.json")


@dataclass(frozen=True, eq=False)
class Trial:
    """A variant that has been checked against its data."""

    variant: Variant
    overrides: Sequence[str]
    """Those of every variant, and then its own."""
    spec: Spec
    folder: Path


def checked(variant: Variant, source: SpecSource, shared: Sequence[str], out: Path) -> Trial:
    """Raises `InputError`, with the variant's name."""
    overrides = [*shared, *variant.changes]
    with blaming(variant):
        spec = phonia.validate(source, overrides=overrides)
    return Trial(variant, overrides, spec, out / folder_name(variant.name))


@contextmanager
def blaming(variant: Variant) -> Iterator[None]:
    """Say in which variant a fault lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Variant '{variant.name}': {error}") from None


def folder_name(name: str) -> str:
    """A name that any system accepts. One that had to change gets a hash, so that no two are alike."""
    safe = re.sub(r"[^a-z0-9_.,=+-]+", "-", name.lower())[:LONGEST_NAME].strip(".-") or "variant"
    if _TAKEN.fullmatch(safe):
        safe = f"_{safe}"
    digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
    return safe if safe == name and name not in (MODEL, PREDICTIONS) else f"{safe}-{digest}"
