"""A job's results as one file, without pickle: arrays, and JSON that says how they nest."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def pack(value: object, file: IO[bytes]) -> None:
    """Takes dataclasses, tables, arrays, bytes and what JSON can hold. Raises `TypeError` for the rest."""
    arrays: dict[str, Any] = {}

    def kept(array: NDArray[Any]) -> str:
        arrays[name := str(len(arrays))] = array
        return name

    def plain(each: Any) -> Any:
        if each is None or isinstance(each, str | int | float):
            return each
        if isinstance(each, np.generic):
            return each.item()
        if isinstance(each, bytes):
            return ["bytes", kept(np.frombuffer(each, np.uint8))]
        if isinstance(each, np.ndarray):
            if each.dtype.hasobject:
                return ["objects", plain(each.ravel().tolist()), each.shape]
            return ["array", kept(each)]
        if isinstance(each, pd.DataFrame):
            columns = {name: (each[name].to_numpy(), str(each[name].dtype)) for name in each}
            return ["table", plain(columns), plain(each.index.to_numpy())]
        if is_dataclass(each):
            return [type(each).__name__, plain({f.name: getattr(each, f.name) for f in fields(each)})]
        if isinstance(each, Mapping):
            return ["dict", [[plain(key), plain(item)] for key, item in each.items()]]
        if type(each) in (tuple, list):
            return [type(each).__name__, [plain(item) for item in each]]
        raise TypeError(f"a {type(each).__name__} would not come back as it is")

    outline = json.dumps(plain(value)).encode()
    np.savez(file, allow_pickle=False, outline=np.frombuffer(outline, np.uint8), **arrays)


def unpack(file: IO[bytes], classes: Iterable[type]) -> Any:
    """Only these dataclasses are built."""
    named = {each.__name__: each for each in classes}

    def built(each: Any) -> Any:
        match each:
            case ["bytes", name]:
                return arrays[name].tobytes()
            case ["array", name]:
                return arrays[name]
            case ["objects", items, shape]:
                return np.fromiter(built(items), object).reshape(shape)
            case ["table", columns, index]:
                rows = pd.Index(built(index))
                return pd.DataFrame(
                    {n: pd.Series(v, rows, kind) for n, (v, kind) in built(columns).items()}, rows
                )
            case ["dict", pairs]:
                return {built(key): built(item) for key, item in pairs}
            case ["tuple" | "list" as kind, items]:
                return (tuple if kind == "tuple" else list)(map(built, items))
            case [name, values]:
                return named[name](**built(values))
        return each

    with np.load(file, allow_pickle=False) as arrays:
        return built(json.loads(arrays["outline"].tobytes()))
