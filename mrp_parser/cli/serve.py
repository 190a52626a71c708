"""The `serve` subcommand."""

import argparse

from mrp_parser.cli import common, model_options
from mrp_parser.errors import UsageError, importing_for
from mrp_parser.parsing import loading
from mrp_parser.server.limits import Limits

_LAST_PORT = 65535


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="where to listen (default: %(default)s, this machine)"
    )
    parser.add_argument(
        "--port", type=common.at_least(0), default=8080, help="default: %(default)s; 0 finds one"
    )
    model_options.add(parser)


def run(args: argparse.Namespace) -> int:
    if args.port > _LAST_PORT:
        raise UsageError(f"--port must be from 0 to {_LAST_PORT}, not {args.port}")
    settings = model_options.settings(args)
    with importing_for("serve"):
        from mrp_parser.server import listening

    with listening.listen(args.host, args.port) as listener:
        is_local = listening.is_loopback(listener)
        if not is_local:
            common.warn("anyone who can reach this machine can use the server, without a password")
        server = listening.server(loading.load(settings), args.host if is_local else None, Limits())
        print(f"Listening on {listening.address(listener)}", flush=True)
        server.run([listener])
    return 0
