"""The `mrp-parser` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`, which returns the exit
status. Only the chosen one is imported, so that none pays for another's libraries.
"""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from mrp_parser import __version__
from mrp_parser.cli import common
from mrp_parser.errors import MrpParserError, UsageError

# Each subcommand's name, which is also its module's, and its summary.
COMMANDS = {
    "parse": "Parse text into graphs.",
    "facts": "List who did what to whom, from text or from parsed graphs.",
    "search": "Find the graphs that match a pattern.",
    "serve": "Parse over HTTP, with a page to try it on.",
    "convert": "Write graphs in another format, or draw them.",
    "score": "Compare a parser's graphs with gold ones.",
    "report": "Write a web page about where a parser's graphs differ from gold ones.",
    "validate": "Check that a file holds well-formed graphs.",
    "oracle": "Write the graphs that the oracle's actions rebuild, or show those actions.",
    "init": "Copy editable training configs and sample data into a folder.",
    "corpus": "Build the standard splits of a public treebank from your copy of it.",
    "study": "Train several parsers on one treebank, and compare them.",
    "ensemble": "Join trained models into one that is more accurate, and slower.",
    "export": "Make a biaffine model parse faster, and without torch.",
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
    argv = sys.argv[1:] if argv is None else argv
    args = _parser(argv).parse_args(argv)
    # By default Python would stop on the spot, and leave its temporary files and workers behind.
    on_termination = signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    try:
        status: int = args.run(args)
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


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="mrp-parser", description="Parse text into semantic graphs.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    # No option before the subcommand takes a value, so the first such word is the subcommand.
    chosen = next((word for word in argv if word in COMMANDS), None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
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
