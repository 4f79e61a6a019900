"""`phonia.export`."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import phonia
from phonia import InputError, write_whole, writing

if TYPE_CHECKING:
    from phonia import Model

_EXTRA = ("array_api_compat", "onnx", "onnxruntime", "onnxscript")


class Exported(NamedTuple):
    """What `export` wrote."""

    path: Path
    rates: dict[str, int]
    """Each input's samples a second, by its name in the graph."""
    difference: float
    """The largest that the check found between the file's answer and the model's."""
    more_exact: tuple[str, ...]
    """The steps that the file computes in fp32, and `predict` in bf16 where the CPU has it."""


def export(model: "Model | str | os.PathLike[str]", *, out: str | os.PathLike[str]) -> Exported:
    """Write a model, or a model's folder, as one ONNX file that goes from waveforms to the answer.

    Raises `InputError`, and writes nothing, unless onnxruntime gives the model's own answers from it.
    """
    if not all(map(find_spec, _EXTRA)):
        raise InputError("Exporting needs ONNX. Install it with: pip install 'phonia[export]'")
    path = Path(out)
    _require_replaceable(path)
    opened = phonia.load(model) if isinstance(model, str | os.PathLike) else model

    from phonia_plugins.exporting.building import checked_graph

    content, rates, difference = checked_graph(opened)
    _require_replaceable(path)  # again, since that took a while
    write_whole(path, content)
    steps = (node.step for branch in opened.spec.branches.values() for node in branch.chain().nodes)
    return Exported(path, rates, difference, tuple(dict.fromkeys(s.name for s in steps if s.in_fp32() != s)))


def _require_replaceable(path: Path) -> None:
    if path.suffix.lower() != ".onnx":
        raise InputError(f"--out {path}: the file's name must end in .onnx.")
    with writing(path):
        if path.exists() and not (path.is_file() and _is_onnx(path)):
            raise InputError(f"{path} is there already, and is not an ONNX model. Choose another name.")


def _is_onnx(path: Path) -> bool:
    import onnx
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

    try:
        found = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        return False
    return bool(found.ir_version and found.graph.output)
