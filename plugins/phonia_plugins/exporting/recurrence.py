"""Recurrent layers as single operators. torch would unroll them, slowly and for the traced length only."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import torch
from onnxscript.function_libs.torch_lib.ops.core import aten_gru, aten_lstm
from torch import Tensor

_OPTIONS = "Tensor[] params, bool biases, int layers, float dropout, bool train, bool both, bool batch_first"


def _outputs(values: Tensor, state: Tensor, *options: Any) -> Tensor:
    *_, both, _ = options
    return values.new_empty(*values.shape[:2], state.shape[2] * (2 if both else 1))


def _define(name: str, schema: str, shapes: Callable[..., Any]) -> Any:
    torch.library.define(f"phonia::{name}", schema)
    torch.library.impl(f"phonia::{name}", "default", getattr(torch, name))  # for other threads meanwhile
    torch.library.register_fake(f"phonia::{name}", shapes)
    return getattr(torch.ops.phonia, name).default


_LSTM = _define(
    "lstm",
    f"(Tensor values, Tensor[] states, {_OPTIONS}) -> (Tensor, Tensor, Tensor)",
    lambda values, states, *options: (_outputs(values, states[0], *options), *map(torch.empty_like, states)),
)
_GRU = _define(
    "gru",
    f"(Tensor values, Tensor state, {_OPTIONS}) -> (Tensor, Tensor)",
    lambda values, state, *options: (_outputs(values, state, *options), torch.empty_like(state)),
)
TRANSLATIONS: dict[Any, Callable[..., Any]] = {_LSTM: aten_lstm, _GRU: aten_gru}


def as_operators() -> AbstractContextManager[Any]:
    """Within it, `nn.LSTM` and `nn.GRU` call those. A `TorchFunctionMode` would not reach into loops."""
    return patch.multiple("torch._VF", lstm=_LSTM, gru=_GRU)
