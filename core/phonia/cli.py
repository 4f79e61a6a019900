"""The `phonia` command. Every subcommand comes from a plugin."""

import argparse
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
from phonia.components.trials import load_plugin
from phonia.errors import InputError

_INTERRUPTED = 130  # typer's exit status after Ctrl-C
_GRACE_S = 0.5
_PLUGIN_HELP = "Every command takes --plugin FILE.py, which runs that file and adds its components."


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
    for problem in registry().problems:
        print(f"Warning: {problem}", file=sys.stderr)
    try:
        rest = _load_plugins(sys.argv[1:] if arguments is None else arguments)
        _app()(arguments if rest is None else rest, prog_name="phonia")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _load_plugins(arguments: Sequence[str]) -> list[str] | None:
    """The other arguments, or None without `--plugin`. typer cannot do it: the file may add the command."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--plugin", action="append", default=[])
    try:
        found, rest = parser.parse_known_args(arguments)
    except argparse.ArgumentError:
        raise InputError("--plugin needs the name of a Python file.") from None
    for file in found.plugin:
        load_plugin(file)
    return rest if found.plugin else None


def _app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        epilog=_PLUGIN_HELP,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in registry().commands:
        app.command(command.__name__.removesuffix("_").replace("_", "-"), epilog=_PLUGIN_HELP)(command)
    return app
