"""From a model to an ONNX graph."""

from collections.abc import Mapping, Sequence
from typing import Any

import onnx
import torch
from onnxscript import optimizer
from torch import nn
from torch.export import Dim, ExportedProgram
from torch.fx.experimental import _config as shape_settings

from phonia_plugins.exporting import recurrence, translations

OPSET = 18
_TRACED_SECONDS = 3
_STRIPPED = ("doc_string", "metadata_props", "value_info")
"""The exporter puts stack traces, with their paths, in the first two. The last is worked out on loading."""


def trace(module: nn.Module, rates: Sequence[int]) -> ExportedProgram:
    """The module's operators, for waveforms of any lengths. The settings are `torch.onnx.export`'s own."""
    waveforms = tuple(torch.zeros(_TRACED_SECONDS * rate + 1 + 2 * n) for n, rate in enumerate(rates))
    with shape_settings.patch(backed_size_oblivious=True), recurrence.as_operators():  # type: ignore[attr-defined]
        return torch.export.export(
            module,
            waveforms,
            dynamic_shapes=(tuple({0: Dim.DYNAMIC} for _ in rates),),
            prefer_deferred_runtime_asserts_over_guards=True,
        )


def to_onnx(program: ExportedProgram, inputs: Sequence[str], outputs: Sequence[str]) -> onnx.ModelProto:
    """The graph with its weights, and with nothing about the machine that made it."""
    converted = torch.onnx.export(
        program,
        input_names=inputs,
        output_names=outputs,
        opset_version=OPSET,
        custom_translation_table=translations.TRANSLATIONS | recurrence.TRANSLATIONS,
        optimize=False,  # its rewriting would drop `+ 1e-10` as adding nothing
        verbose=False,
    )
    assert converted is not None
    optimizer.fold_constants(converted.model)
    optimizer.remove_unused_nodes(converted.model)
    graph: onnx.ModelProto = converted.model_proto
    _strip(graph)
    for given in graph.graph.input:
        given.type.tensor_type.shape.dim[0].dim_param = given.name.replace("waveform", "samples", 1)
    return graph


def broken_assumptions(program: ExportedProgram, lengths: Sequence[int]) -> frozenset[str]:
    """What tracing took to be true of the waveforms' lengths, and is not true of these."""
    inputs = [node for node in program.graph.nodes if node.name in program.graph_signature.user_inputs]
    known = {
        node.meta["val"].shape[0].node.expr: length for node, length in zip(inputs, lengths, strict=True)
    }
    broken = {str(size) for size, length in known.items() if length not in program.range_constraints[size]}
    for node in program.graph.find_nodes(op="call_function", target=torch.ops.aten._assert_scalar.default):
        claim = getattr(node.args[0], "meta", {}).get("val")
        if isinstance(claim, torch.SymBool) and claim.node.expr.free_symbols <= known.keys():
            broken |= set() if _holds(claim.node.expr, known) else {node.name}
    return frozenset(broken)


def _holds(claim: Any, known: Mapping[Any, int]) -> bool:
    try:
        return bool(claim.xreplace(known))
    except ZeroDivisionError:
        return False


def _strip(message: Any) -> None:
    for field, value in message.ListFields():
        if field.name in _STRIPPED:
            message.ClearField(field.name)
        elif field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                _strip(part)
