"""`phonia serve`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from phonia import in_python
from phonia_plugins.serving import server


@in_python(server.serve)
def serve(
    model: Annotated[Path, typer.Argument(help="A run's model folder.")],
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token in PHONIA_TOKEN.")
    ] = server.HOST,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = server.PORT,
) -> None:
    """Answer predictions on a web page, and at POST /predict. No upload is kept."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that workers are ended in order
    try:
        server.serve(model, host=host, port=port)
    finally:
        signal.signal(signal.SIGTERM, before)
