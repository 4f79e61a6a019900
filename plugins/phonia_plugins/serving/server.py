"""`phonia.serve`."""

from __future__ import annotations

import gc
import os
import socket
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import phonia
from phonia import InputError
from phonia_plugins.serving import limits

if TYPE_CHECKING:
    from starlette.types import ASGIApp
    from uvicorn import Server

HOST, PORT = "127.0.0.1", 8000
_GRACE_S = 5


def serve(model: str | os.PathLike[str], *, host: str = HOST, port: int = PORT) -> None:
    """Answer predictions over HTTP, and on a page, until interrupted. Raises `InputError`.

    Args:
        model: A model's folder, or its run's.
        host: The address to listen on. Any but loopback needs the environment variable `PHONIA_TOKEN`.
        port: 0 takes any that is free.
    """
    try:
        import python_multipart  # noqa: F401 - the others would miss it only at the first upload
        import uvicorn  # noqa: F401

        from phonia_plugins.serving.app import app_for
    except ModuleNotFoundError as error:
        raise InputError("Serving needs FastAPI. Install it with: pip install 'phonia[serve]'") from error

    token, folder = _token_for(host), Path(model).resolve()
    with listening(host, port) as listener:
        app = app_for(phonia.load(model), (folder.parent if folder.name == "model" else folder).name, token)
        gc.freeze()  # a full collection would walk all of torch, in the middle of a request
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Serving at {address} for research use. Ctrl-C stops it.", flush=True)
        if token:
            print("It asks for the token. It encrypts nothing: put TLS in front of it.", flush=True)
        with suppress(KeyboardInterrupt):
            server_of(app).run([listener])


def server_of(app: ASGIApp) -> Server:
    """It logs no request."""
    from uvicorn import Config, Server

    return Server(
        Config(
            app,
            ws="none",
            log_level="error",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_S,
        )
    )


def listening(host: str, port: int) -> socket.socket:
    """Raises `InputError`."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        why = str(getattr(error, "strerror", None) or error).partition(" (while")[0].rstrip(".")
        raise InputError(
            f"Cannot listen on {host}, port {port}: {why}. Choose another with --port or --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms
    return listener


def _token_for(host: str) -> str | None:
    from phonia_plugins.serving.gate import is_loopback

    token = os.environ.get("PHONIA_TOKEN", "").strip()
    how = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
    if not token and not is_loopback(host):
        raise InputError(f"Other machines may reach '{host}', so PHONIA_TOKEN must hold a token. {how}")
    if token and not (len(token) >= limits.SHORTEST_TOKEN and token.isascii() and token.isprintable()):
        raise InputError(f"PHONIA_TOKEN needs at least {limits.SHORTEST_TOKEN} characters, in ASCII. {how}")
    return token or None
