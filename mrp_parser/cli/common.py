"""The options, checks and messages that subcommands share."""

import argparse
import sys
from collections.abc import Iterator

from mrp_parser import formats
from mrp_parser.errors import InputError


def add_input_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="input_format",
        choices=formats.FORMATS,
        help="the format of the input (default: by its suffix)",
    )


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write, or - for stdout")
    parser.add_argument(
        "--to",
        dest="output_format",
        choices=formats.WRITABLE,
        help="the format of the output (default: by its suffix)",
    )


def graph_records(path: str, format: str | None) -> Iterator[formats.Record]:
    """The records of a file that must hold graphs, and not just sentences."""
    for record in formats.records(path, format):
        if record.parse is formats.text.parse_line:
            raise InputError("plain text holds no graphs; if it is MRP, pass --from mrp", path)
        yield record


def printable(text: str) -> str:
    """One line, even if an id or a path holds line breaks or terminal codes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def report(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
