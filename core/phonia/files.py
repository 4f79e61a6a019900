"""Writing a result, so that a stop or a full disk leaves the earlier one."""

import os
from pathlib import Path

from phonia.errors import writing


def write_whole(path: Path, content: bytes) -> None:
    """Make or replace a file, whole or not at all. Raises `InputError`."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
