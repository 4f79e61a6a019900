"""Recurrent layers as single operators. torch would unroll them, slowly and for the traced length only."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from onnxscript.function_libs.torch_lib.ops.core import aten_gru, aten_lstm
from torch import Tensor
from torch.overrides import TorchFunctionMode

_OPTIONS = "Tensor[] params, bool biases, int layers, float dropout, bool train, bool both, bool batch_first"


def _outputs(values: Tensor, state: Tensor, *options: Any) -> Tensor:
    *_, both, _ = options
    return values.new_empty(*values.shape[:2], state.shape[2] * (2 if both else 1))


def _define(name: str, schema: str, shapes: Callable[..., Any]) -> Any:
    torch.library.define(f"phonia::{name}", schema)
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


class WholeRecurrence(TorchFunctionMode):
    """While it is active, `nn.LSTM` and `nn.GRU` call those operators."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        whole = _LSTM if func is torch.lstm else _GRU if func is torch.gru else func
        return whole(*args, **(kwargs or {}))
