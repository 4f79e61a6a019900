"""Bytes to text, for tables and specs."""

import re
from pathlib import Path

from phonia.errors import InputError

_PLAIN = re.compile(rb"[\t\n\r -~]+")


def read_text(path: Path, if_binary: str, save_as: str) -> str:
    """A file in UTF-8, UTF-16 or a code page. `if_binary` continues a sentence that starts with its name."""
    data = path.read_bytes()
    if _PLAIN.fullmatch(data):  # the detector takes 50 ms to load
        return data.decode("ascii")
    import chardet

    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=len(data) + 1
    )
    if found["encoding"] is None:
        raise InputError(f"{path.name} {if_binary}")
    try:
        return data.decode(found["encoding"])
    except UnicodeError:
        raise InputError(f"{path.name} is not in one text encoding. Save it as '{save_as}'.") from None
