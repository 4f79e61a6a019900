"""Who may ask. It is decided from the headers, before any of the body is read."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Collection
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([^:]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:;"
    " media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """By its spelling alone, since another site can point its own name at this machine."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True, repr=False)
class Gate:
    """With a token, lets in whoever has it. Without, only this machine's programs and the server's page."""

    app: ASGIApp
    token: str | None
    public: Collection[str]
    """Paths that say nothing of the model, so that the page can ask for the token."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] != "lifespan" else None
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if self.token:  # a browser never adds it by itself, so another site's page cannot borrow it
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scope["path"] in self.public or (scheme.lower() == "bearer" and _same(given, self.token)):
                return None
            detail = "This server needs its token, in the header `Authorization: Bearer TOKEN`."
            return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        host = headers.get("host", "").lower()
        if not (parts := _HOST.fullmatch(host)) or not is_loopback(parts[1] or parts[2]):
            detail = "Without PHONIA_TOKEN, this server answers only at localhost or a loopback address."
            return JSONResponse({"detail": detail}, 403)
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return JSONResponse({"detail": "This server does not answer other sites' pages."}, 403)
        return None


def _same(given: str, token: str) -> bool:
    """Hashed first, so that the time does not show the token's length either."""
    return hmac.compare_digest(*(hashlib.sha256(each.encode()).digest() for each in (given, token)))
