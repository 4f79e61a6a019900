"""Time one row at one size."""

import json
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from side_by_side.processes import measured, phonia

from .data import made

STATES = ("cold", "warm")


@dataclass(frozen=True)
class Timed:
    cases: int | None
    cli: list[float]
    """Seconds, cold and warm."""
    python: list[float]
    peak_bytes: int
    peak_unmapped_bytes: int


def timed(title, row, cases):
    data = made(row.maker, cases) if row.maker else None
    title += f", {cases:,} cases" if data else ""

    def filled(text, out):
        return text.replace("OUT", out).replace("DATA", str(data))

    with tempfile.TemporaryDirectory() as name:
        folder, python = Path(name), []
        for cache in ("cli-cache", "python-cache") if row.cache else ():
            shutil.copytree(data / row.cache, folder / cache)
        cli = [
            phonia(f"{title}, {state}", [filled(each, state) for each in row.arguments], folder, "cli-cache")
            for state in STATES
        ]
        if row.call:
            calls = [filled(row.call, f"python-{state}") for state in STATES]
            command = [sys.executable, "-P", Path(__file__).with_name("calls.py"), *calls]
            measured(f"Python: {title}, both", command, folder, PHONIA_CACHE=str(folder / "python-cache"))
            python = json.loads((folder / "seconds.json").read_text())
    return Timed(
        cases if data else None,
        [each.seconds for each in cli],
        python,
        max(each.peak_bytes for each in cli),
        max(each.peak_unmapped_bytes for each in cli),
    )
