"""The socket, and Uvicorn on it."""

import socket
from ipaddress import ip_address

import uvicorn

from mrp_parser.errors import MrpParserError
from mrp_parser.parsing.parser import Parser
from mrp_parser.server import app, guard
from mrp_parser.server.limits import Limits

_SHUTDOWN_SECONDS = 5  # for the requests that are under way


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        advice = "choose another --host or --port"
        raise MrpParserError(f"cannot listen on {host}, port {port}: {cause}; {advice}") from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def server(parser: Parser, name: str | None, limits: Limits) -> uvicorn.Server:
    """`name` is for `Guard`."""
    config = uvicorn.Config(
        app.create(parser, name, limits),
        access_log=False,  # addresses hold users' sentences
        log_config=None,
        headers=guard.HEADERS,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)
