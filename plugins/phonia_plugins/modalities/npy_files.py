"""NumPy's .npy files, read as a header and plain numbers. Nothing is unpickled."""

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from phonia import Unusable

MAX_VALUES = 25_000_000
LARGEST = 1e12
"""A larger value's square would soon overflow in a network."""
_HEADER_BYTES = 10_240  # numpy refuses a longer one
_REAL_KINDS = "biuf"


@dataclass(frozen=True, slots=True)
class Header:
    """What a file holds, known to be all there."""

    steps: int
    width: int
    """A file with only one axis has one step."""
    dtype: np.dtype[Any]
    by_columns: bool
    offset: int


def read_header(path: Path) -> Header:
    """Raises `Unusable`."""
    try:
        if not path.is_file():
            raise Unusable("not a file" if path.exists() else "missing file")
        with path.open("rb") as file:
            start, size = io.BytesIO(file.read(_HEADER_BYTES)), path.stat().st_size
    except OSError as error:
        raise Unusable(f"unreadable: {error.strerror}") from error
    shape, by_columns, dtype = _parsed(start)
    if dtype.hasobject:
        raise Unusable("holds Python objects, which are never unpickled")
    if dtype.kind not in _REAL_KINDS:
        raise Unusable(f"holds {dtype.name} values, not real numbers")
    if (count := math.prod(shape)) > MAX_VALUES:
        raise Unusable(f"declares more than the limit of {MAX_VALUES:,} values")
    if not count:
        raise Unusable("empty")
    if spare := size - start.tell() - count * dtype.itemsize:
        raise Unusable("truncated" if spare < 0 else "holds more than the one array that it declares")
    axes = [length for length in shape if length > 1]
    if len(axes) > 2:
        raise Unusable(f"has the shape {shape}, not (width,) or (steps, width)")
    steps, width = shape if len(shape) == 2 else [1, 1, *axes][-2:]
    return Header(steps, width, dtype, by_columns, start.tell())


def _parsed(start: io.BytesIO) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    if not start.getvalue().startswith(npy.MAGIC_PREFIX):
        raise Unusable("not a .npy file" if start.getvalue() else "empty")
    readers = {1: npy.read_array_header_1_0, 2: npy.read_array_header_2_0, 3: npy.read_array_header_2_0}
    try:
        shape, by_columns, dtype = readers[npy.read_magic(start)[0]](start)
    except Exception as error:  # numpy passes on whatever Python's parser raises
        raise Unusable("has a damaged header") from error
    if any(length < 0 for length in shape):
        raise Unusable("has a damaged header")
    return tuple(map(int, shape)), by_columns, dtype


def read_values(path: Path) -> NDArray[np.float32]:
    """Finite numbers, not all zero, of shape (width, steps). Raises `Unusable`."""
    header = read_header(path)
    try:
        stored = np.fromfile(path, header.dtype, header.steps * header.width, offset=header.offset)
        stored = stored.reshape((header.steps, header.width), order="F" if header.by_columns else "C")
    except (OSError, ValueError) as error:
        raise Unusable("changed while it was being read") from error
    if not np.isfinite(stored).all():
        raise Unusable("holds NaN or infinite values")
    if max(float(stored.max()), -float(stored.min())) > LARGEST:
        raise Unusable(f"holds values beyond the limit of {LARGEST:g}")
    values = np.ascontiguousarray(stored.T, np.float32)
    if not values.any():
        raise Unusable("all zeros")
    return values
