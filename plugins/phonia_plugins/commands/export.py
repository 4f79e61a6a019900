"""`phonia export`."""

from pathlib import Path
from typing import Annotated

import typer

from phonia import in_python
from phonia_plugins.commands.terminal import say
from phonia_plugins.exporting import export as exporting


@in_python(exporting.export)
def export(
    model: Annotated[Path, typer.Argument(help="A run's model folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx", help="The file to write.")],
) -> None:
    """Write a model as one ONNX file, from waveform to probabilities."""
    exported = exporting.export(model, out=out)
    inputs = ", ".join(f"{name} at {rate:,} Hz" for name, rate in exported.rates.items())
    say(f"Wrote {exported.path}, which takes {inputs}.")
    say(f"Under onnxruntime, it was within {exported.difference:.1g} of the model on synthetic sounds.")
    if exported.more_exact:
        say(
            f"That is with {' and '.join(exported.more_exact)} in fp32. On a CPU that has bf16, `predict`"
            " uses that instead, and its probabilities can differ from the file's in the second decimal."
        )
