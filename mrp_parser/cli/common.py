"""The options, checks and messages that subcommands share."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mrp_parser import formats
from mrp_parser.errors import InputError, printable
from mrp_parser.graph import Graph


class BadItems:
    """Names each bad item on stderr and counts it, so that the rest of a corpus goes on."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, error: InputError) -> None:
        report(str(error))
        self.count += 1

    @contextmanager
    def skipping(self, record: formats.Record) -> Iterator[None]:
        """An `InputError` ends only this block, and is blamed on `record`."""
        try:
            yield
        except InputError as error:
            line = error.line or record.line
            self.add(InputError(error.cause, record.path, line, error.graph_id))

    def graphs(self, records: Iterable[formats.Record]) -> Iterator[Graph]:
        for record in records:
            with self.skipping(record):
                yield record.graph()

    def status(self) -> int:
        """The exit status. A last line gives the count, which long output would hide."""
        if self.count:
            report(f"mrp-parser: {counted(self.count, 'bad item')} left out")
        return 1 if self.count else 0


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
        choices=formats.OUTPUTS,
        help="the format of the output (default: by its suffix)",
    )


def graph_records(path: str, format: str | None) -> Iterator[formats.Record]:
    """The records of a file that must hold graphs, and not just sentences."""
    for record in formats.records(path, format):
        if record.parse is formats.text.parse_line:
            raise InputError(
                "plain text holds no graphs; if it has some, name their format with --from", path
            )
        yield record


def report(message: str) -> None:
    print(printable(message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
