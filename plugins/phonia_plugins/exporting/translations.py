"""torch operators whose usual translation to ONNX fails, or is too far from torch's result."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from onnxscript import opset18

aten = torch.ops.aten
op: Any = opset18  # its annotations leave out the plain numbers that it takes


def _amax(values: Any, dim: Sequence[int] = (), keepdim: bool = False) -> Any:
    return op.ReduceMax(values, list(dim) or None, keepdims=keepdim)


def _amin(values: Any, dim: Sequence[int] = (), keepdim: bool = False) -> Any:
    return op.ReduceMin(values, list(dim) or None, keepdims=keepdim)


def _remainder(values: Any, divisor: Any) -> Any:
    divisor = op.CastLike(divisor, values)
    if values.dtype.is_integer():
        return op.Mod(values, divisor)
    return op.Sub(values, op.Mul(op.Floor(op.Div(values, divisor)), divisor))


def _asinh(values: Any) -> Any:
    """onnxruntime has none for float64."""
    size = op.Abs(values)
    root = op.Sqrt(op.Add(op.Mul(size, size), op.CastLike(1.0, values)))
    return op.Mul(op.Sign(values), op.Log(op.Add(size, root)))


TRANSLATIONS: dict[Any, Callable[..., Any]] = {
    aten.amax.default: _amax,
    aten.amin.default: _amin,
    aten.asinh.default: _asinh,
    aten.remainder.Scalar: _remainder,
}
