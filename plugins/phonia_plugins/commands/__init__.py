"""Subcommands. Each is a thin call into the Python API."""

from collections.abc import Callable

from phonia_plugins.commands.cache import cache
from phonia_plugins.commands.check import check
from phonia_plugins.commands.compare import compare
from phonia_plugins.commands.demo import demo
from phonia_plugins.commands.evaluate import evaluate
from phonia_plugins.commands.export import export
from phonia_plugins.commands.init import init, schema
from phonia_plugins.commands.listing import list_
from phonia_plugins.commands.measure import measure
from phonia_plugins.commands.predict import predict
from phonia_plugins.commands.run import run, validate
from phonia_plugins.commands.serve import serve
from phonia_plugins.commands.sweep import sweep

COMMANDS: list[Callable[..., None]] = [
    demo,
    check,
    init,
    run,
    predict,
    evaluate,
    export,
    serve,
    sweep,
    compare,
    measure,
    validate,
    list_,
    schema,
    cache,
]
