"""The `mrp-parser` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`, which returns the exit
status. The first line of its docstring is its help.
"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from mrp_parser import __version__
from mrp_parser.cli import (
    common,
    convert,
    corpus,
    ensemble,
    init,
    oracle,
    parse,
    report,
    score,
    validate,
)
from mrp_parser.errors import MrpParserError, UsageError

COMMANDS = {
    "parse": parse,
    "convert": convert,
    "score": score,
    "report": report,
    "validate": validate,
    "oracle": oracle,
    "init": init,
    "corpus": corpus,
    "ensemble": ensemble,
}

FAILURE = 1
USAGE = 2
# As a shell reports a program ended by SIGINT, SIGPIPE and SIGTERM.
INTERRUPTED = 130
BROKEN_PIPE = 141
TERMINATED = 143


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        common.report(f"{self.prog}: {message} (see {self.prog} --help)")
        self.exit(USAGE)


def main(argv: Sequence[str] | None = None) -> int:
    _replace_closed_streams()
    args = _parser().parse_args(argv)
    # By default Python would stop on the spot, and leave its temporary files and workers behind.
    on_termination = signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    try:
        status: int = COMMANDS[args.command].run(args)
        sys.stdout.flush()
    except MrpParserError as error:
        common.report(f"mrp-parser: {error}")
        status = USAGE if isinstance(error, UsageError) else FAILURE
    except KeyboardInterrupt:
        common.report("mrp-parser: interrupted")
        status = INTERRUPTED
    except OSError as error:
        # Named files raise our own errors, which leaves only the standard streams.
        common.report(f"mrp-parser: cannot write the output: {error.strerror or error}")
        status = BROKEN_PIPE if isinstance(error, BrokenPipeError) else FAILURE
    finally:
        signal.signal(signal.SIGTERM, on_termination)
    _drain_stdout()
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="mrp-parser", description="Parse text into semantic graphs.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser


def _replace_closed_streams() -> None:
    """Python makes them None. Opened the wrong way round, stdin and stdout fail only if used."""
    for name, flags, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))


def _drain_stdout() -> None:
    """Leave nothing unwritten, or Python would report the same failure again as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
