"""How checks compare results, control chance and word a failure."""

import dataclasses
import json
import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar
from unittest import SkipTest

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from phonia import State

T = TypeVar("T")
TOLERANCE = 1e-5
"""Absolute, and relative as well: fp32 cannot hold a value of 200 dB to 1e-5."""


def require(condition: object, complaint: str) -> None:
    """Fail unless `condition` holds."""
    if not condition:
        raise AssertionError(complaint)


def arrays(value: Any, path: str = "result") -> dict[str, NDArray[Any]]:
    """A copy of everything inside a value, by its path."""
    if isinstance(value, pd.DataFrame):
        value = value.to_csv()
    elif isinstance(value, torch.Tensor):
        value = value.detach().cpu().numpy()
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if not isinstance(value, Mapping):
        return {path: np.array(value)}
    return {at: leaf for key, part in value.items() for at, leaf in arrays(part, f"{path}.{key}").items()}


def difference(one: Any, other: Any, tolerance: float = TOLERANCE) -> str | None:
    """The first way in which two values differ, if they do."""
    ones, others = arrays(one), arrays(other)
    if unmatched := ones.keys() ^ others.keys():
        return f"only one has {min(unmatched)}"
    for path, a in ones.items():
        b = others[path]
        if a.shape != b.shape:
            return f"{path} has the shapes {a.shape} and {b.shape}"
        if a.dtype.kind == b.dtype.kind == "f":
            if not np.allclose(a, b, rtol=tolerance, atol=tolerance, equal_nan=True):
                return f"{path} differs by up to {np.abs(a - b).max():.3g}"
        elif not np.array_equal(a, b):
            return f"{path} differs"
    return None


def require_same(one: Any, other: Any, complaint: str, tolerance: float = TOLERANCE) -> None:
    """Fail, saying where, unless two values agree."""
    found = difference(one, other, tolerance)
    require(found is None, f"{complaint}: {found}")


def require_finite(value: Any) -> None:
    """Fail if a value holds a NaN or an infinity."""
    for path, leaf in arrays(value).items():
        require(leaf.dtype.kind != "f" or np.isfinite(leaf).all(), f"{path} is not finite")


@contextmanager
def untouched(*inputs: Any) -> Iterator[None]:
    """Fail if the block changes `inputs`."""
    before = arrays(inputs, "input")
    yield
    require_same(before, arrays(inputs, "input"), "it changes its input in place", tolerance=0)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators of torch, numpy and Python for a block, and then put them back."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            random.seed(seed)
            np.random.seed(seed)  # noqa: NPY002
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def require_repeatable(compute: Callable[..., Any], *inputs: Any, seeds: tuple[int, int] = (1, 2)) -> None:
    """Fail unless `compute(*inputs)` gives one result under both global seeds."""
    results = []
    for seed in seeds:
        with seeded(seed):
            results.append(arrays(compute(*inputs)))
    source = "the seed does not control" if seeds[0] == seeds[1] else "it was not handed"
    require_same(results[0], results[1], f"it depends on chance that {source}", tolerance=0)


def through_json(state: State) -> State:
    """A fitted state as a saved model gives it back."""
    try:
        restored: State = json.loads(json.dumps(state, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise AssertionError(f"what `fit` returns cannot be saved as JSON: {error}") from error
    return restored


def fitting(candidates: Iterable[T], attempt: Callable[[T], object], *advice: str) -> list[T]:
    """The candidates that `attempt` does not refuse with a `ValueError`. There must be one."""
    accepted, refusals = [], []
    for candidate in candidates:
        try:
            attempt(candidate)
            accepted.append(candidate)
        except ValueError as error:
            refusals.append(f"{candidate}: {error}")
    require(accepted, "\n".join(["no example input fits it.", *refusals, *advice]))
    return accepted


def gpu() -> str:
    """The device to compare with the CPU. Skips the check where there is none."""
    if not torch.cuda.is_available():
        raise SkipTest("no CUDA device, so agreement with the CPU was not checked")
    return "cuda"
