"""Signals that stay in the cache, so that a corpus need not fit in memory."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonia.components.signals import Signal
from phonia.errors import InputError


class _Place(NamedTuple):
    file: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class MappedSignal(Signal):
    """Each read of `values` maps its file anew. A system allows too few lasting maps for a large corpus."""

    __slots__ = ("_held",)
    _held: _Place | NDArray[Any]

    @property
    def values(self) -> NDArray[Any]:
        return _mapped(self._held) if isinstance(self._held, _Place) else self._held

    @values.setter
    def values(self, values: NDArray[Any]) -> None:
        object.__setattr__(self, "_held", values)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return MappedSignal, (self._held, self.rate, self.names, self.unit, self.notes)


def left_in(file: Path, signal: Signal) -> Signal:
    """The same signal, without its values in memory. They are the file's last bytes."""
    place: Any = _Place(str(file), signal.values.shape, signal.values.dtype)
    return MappedSignal(place, signal.rate, signal.names, signal.unit, signal.notes)


def _mapped(place: _Place) -> NDArray[Any]:
    import torch

    try:
        # Unlike numpy's, this map keeps no file open. It is private, so nothing can write to the cache.
        whole = torch.from_file(place.file, False, Path(place.file).stat().st_size, dtype=torch.uint8).numpy()
        size = math.prod(place.shape) * place.dtype.itemsize
        return whole[-size:].view(place.dtype).reshape(place.shape)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{place.file} left the cache while it was in use. The same command continues from here."
        ) from error
