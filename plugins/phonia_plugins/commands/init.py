"""`phonia init` and `phonia schema`."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from phonia import in_python, registry, some
from phonia_plugins.commands.run import Overrides
from phonia_plugins.commands.terminal import say
from phonia_plugins.starting import starter
from phonia_plugins.starting.schema import schema_text, spec_schema, write_schema

_for_shell = subprocess.list2cmdline if os.name == "nt" else shlex.join


@in_python(starter.init)
def init(
    path: Annotated[Path, typer.Argument(help="A corpus's folder, a table, or a folder for each class.")],
    overrides: Overrides = None,
    out: Annotated[Path, typer.Option(help="The spec's file, which must be new.")] = starter.DEFAULT_OUT,
    recipe: Annotated[
        str | None, typer.Option(help="The recipe to extend, such as lungs; by default the data's, or voice.")
    ] = None,
) -> None:
    """Write a short, commented spec for your table or corpus. It takes target= and dataset.KEY=."""
    file = starter.init(path, out=out, recipe=recipe, overrides=overrides or ())
    say(file.read_text(encoding="utf-8"))
    say(f"Wrote {file}. Next, look for problems in the recordings, and then train:\n")
    say("  " + _for_shell(["phonia", "check", str(file)]))
    say("  " + _for_shell(["phonia", "run", str(file), "--out", str(file.with_name(f"{file.stem}-run"))]))
    if files := dict.fromkeys(entry.package for entry in registry().entries if entry.source):
        say(f"\nGive each of them --plugin again, for {some(files)}.")


@in_python(spec_schema)
def schema(
    out: Annotated[Path | None, typer.Option(help="The file to write or refresh; by default print.")] = None,
) -> None:
    """Give the JSON Schema of a spec, with every installed plugin, for an editor's completion."""
    if out is None:
        print(schema_text())
    else:
        write_schema(out)
        say(f"Wrote {out}.")
