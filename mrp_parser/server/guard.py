"""Keeps the pages of other sites, which a browser on this machine may show, from the server."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# On every response. Addresses and answers hold users' text, so none is passed on or stored.
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
        " img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
]


class Guard:
    """`name` is the one that a server on loopback was given. Without it, any name will do."""

    def __init__(self, app: ASGIApp, name: str | None) -> None:
        self._app = app
        self._name = name

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cause = self._objection(scope) if scope["type"] == "http" else None
        app = JSONResponse({"error": cause}, 403) if cause else self._app
        await app(scope, receive, send)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        # A site can point its own name at this machine, and so pass for the same origin.
        if self._name and not _is_own(headers.get("host", ""), self._name):
            return "this server answers only to localhost and to its IP address"
        # Any site may link to the page.
        if scope["path"] != "/" and _is_from_another_site(headers):
            return "pages of other sites may not call this server"
        return None


def _is_own(host: str, own_name: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", own_name.lower()) or bool(ip_address(name))
    return False


def _is_from_another_site(headers: Headers) -> bool:
    """Browsers set these headers, and a page cannot change them. Other clients send neither."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")
