"""The JSON Schema of a spec as it is written, for editors. `phonia validate` checks what it cannot."""

import json
from pathlib import Path
from typing import Any

from phonia import InputError, writing

SCHEMA_FILE = "phonia.schema.json"
_HEAD = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A phonia spec"}
"""Draft 7 is the one that every editor reads."""


def spec_schema() -> dict[str, Any]:
    """The JSON Schema of a spec, or of a part that extends another, with every installed component."""
    from phonia_plugins.starting.schema_generator import AsWritten

    return _HEAD | AsWritten().spec()


def schema_text() -> str:
    """The same as JSON."""
    return json.dumps(spec_schema(), indent=1)


def write_schema(file: Path) -> None:
    """Write it, in place of nothing but an earlier one."""
    text = schema_text()
    with writing(file):
        if file.exists() and not _is_schema(file):
            raise InputError(f"{file} is there already, and is not a schema of phonia's. Choose another.")
        file.write_text(text + "\n", encoding="utf-8")


def _is_schema(file: Path) -> bool:
    with file.open("rb") as stream:
        return json.dumps(_HEAD["title"]).encode() in stream.read(200)
