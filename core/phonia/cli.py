"""The `phonia` command. Every subcommand comes from a plugin."""

import gc
import io
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.metadata import version
from typing import Annotated

import typer

from phonia.components.registry import registry
from phonia.errors import InputError

_INTERRUPTED = 130  # typer's exit status after Ctrl-C
_GRACE_S = 0.5


def _show_version(asked: bool) -> None:
    if asked:
        print(f"phonia {version('phonia')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Detect voice and respiratory disorders from audio, EGG and medical records.

    A research tool, not a medical device.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A fault in the user's input gives one message and exit status 2."""
    with _as_whole_process() if arguments is None else nullcontext():
        _run(arguments)


@contextmanager
def _as_whole_process() -> Iterator[None]:
    """Start and end quickly, in ways that would be rude within someone else's program."""
    # A full collection walks all that torch and scipy have imported, and frees next to nothing.
    gc.set_threshold(10_000, 10, 10)
    # By default torch's threads spin so long for each other that they crawl when another program has a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    try:
        yield
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:  # Python would wait for a thread that is busy with a recording
            sys.stdout.flush()
            deadline = threading.Timer(_GRACE_S, os._exit, [_INTERRUPTED])
            deadline.daemon = True
            deadline.start()
        raise
    finally:
        gc.freeze()  # spares the collections at exit


def _run(arguments: Sequence[str] | None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe cannot hold every label
            stream.reconfigure(errors="backslashreplace")
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in registry().commands:
        app.command(command.__name__.removesuffix("_").replace("_", "-"))(command)
    for problem in registry().problems:
        print(f"Warning: {problem}", file=sys.stderr)
    try:
        app(arguments, prog_name="phonia")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
