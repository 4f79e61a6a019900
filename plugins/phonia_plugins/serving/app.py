"""The routes."""

from __future__ import annotations

import logging
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from phonia import InputError
from phonia_plugins.serving import limits
from phonia_plugins.serving.answering import Answerer
from phonia_plugins.serving.answers import Json
from phonia_plugins.serving.describing import for_page, operation
from phonia_plugins.serving.form import Form
from phonia_plugins.serving.gate import Gate
from phonia_plugins.serving.uploads import Submission, received

if TYPE_CHECKING:
    from phonia import Model

_log = logging.getLogger("phonia")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}  # Windows' own may be wrong
_PAGE = {
    "/" if path.name == "index.html" else f"/{path.name}": path
    for path in Path(__file__).with_name("page").iterdir()
    if path.suffix in _TYPES
}


def app_for(model: Model, name: str, token: str | None) -> ASGIApp:
    """The application, with its model warm. Raises `InputError`."""
    form = Form(model)
    answerer = Answerer(model, form)
    answerer.warm()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        answerer.close()

    app = FastAPI(
        title=f"phonia: {name}",
        summary="For research use only. Not a medical device.",
        version=version("phonia"),
        docs_url=None,  # both load from other hosts
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for verb, work, summary in (
        ("predict", answerer.predict, "Predict one case"),
        ("explain", answerer.explain, "The same, with pictures and voice measures"),
    ):
        described = operation(model, form, explained=verb == "explain")
        app.post(f"/{verb}", operation_id=verb, summary=summary, openapi_extra=described)(
            _endpoint(form, work)
        )
    app.get("/model", include_in_schema=False)(_constant(JSONResponse(for_page(model, form, name))))
    for address, path in _PAGE.items():
        file = Response(path.read_bytes(), media_type=_TYPES[path.suffix])
        app.get(address, include_in_schema=False)(_constant(file))
    if token:
        schemes = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
        app.openapi().update(components=schemes, security=[{"token": []}])
    return Gate(app, token, _PAGE)


def _constant(response: Response) -> Callable[[], Awaitable[Response]]:
    async def give() -> Response:
        return Response(response.body, media_type=response.media_type)

    return give


def _endpoint(
    form: Form, work: Callable[[Submission], Awaitable[Json]]
) -> Callable[[Request], Awaitable[Response]]:
    open_requests = 0

    async def respond(request: Request) -> Response:
        nonlocal open_requests
        if open_requests >= limits.MOST_REQUESTS:
            detail = f"The server is busy with its limit of {limits.MOST_REQUESTS} requests. Try again."
            raise HTTPException(503, detail, {"Retry-After": "1"})
        open_requests += 1
        try:
            async with received(request, form) as sent:
                return JSONResponse(await work(sent))
        except HTTPException:
            raise
        except InputError as error:
            raise HTTPException(422, str(error)) from None
        except Exception as error:  # its message could hold a patient's answers
            failure = f"The model failed with {type(error).__name__}."
            _log.error("%s\n%s", failure, "".join(traceback.format_tb(error.__traceback__)))
            raise HTTPException(500, failure) from None
        finally:
            open_requests -= 1

    return respond
