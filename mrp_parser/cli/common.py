"""The options, checks and messages that subcommands share.

`mrp-parser --help` imports this module too, so the formats are imported only where they are used.
"""

import argparse
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from mrp_parser.errors import printable

if TYPE_CHECKING:
    from mrp_parser.formats.io.bad_items import BadItems
    from mrp_parser.graphs.meaning import View
    from mrp_parser.parsing.reading import Options


def add_input_format(parser: argparse.ArgumentParser, others: Iterable[str] = ()) -> None:
    from mrp_parser import formats

    parser.add_argument(
        "--from",
        dest="input_format",
        choices=[*formats.FORMATS, *others],
        help="the format of the input (default: by its suffix)",
    )


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        help="the encoding of input without a byte order mark, such as cp1252 (default: UTF-8)",
    )


def add_sentence_input(parser: argparse.ArgumentParser) -> None:
    """`--from`, and the options that `reading_options` gathers."""
    from mrp_parser.formats import spreadsheets

    add_input_format(parser, spreadsheets.FORMATS)
    add_encoding(parser)
    for part in "text", "id":
        parser.add_argument(
            f"--{part}-column",
            metavar="NAME",
            help=f"the column or JSON field with the {part}; without a header, a number",
        )


def reading_options(args: argparse.Namespace) -> "Options":
    from mrp_parser.formats.columns import Columns
    from mrp_parser.parsing.reading import Options

    return Options(args.encoding, Columns(args.text_column, args.id_column))


def add_output(parser: argparse.ArgumentParser) -> None:
    from mrp_parser import formats

    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: stdout)")
    parser.add_argument(
        "--to",
        dest="output_format",
        choices=formats.OUTPUTS,
        help="the format of the output (default: by its suffix, or mrp)",
    )


def add_packages(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--include-package",
        dest="packages",
        metavar="NAME",
        action="append",
        default=[],
        help="a package of your own that defines parts of the model",
    )


def add_view(parser: argparse.ArgumentParser) -> None:
    view = parser.add_mutually_exclusive_group()
    view.add_argument(
        "--properties",
        action="store_true",
        help="give EDS the tense, number and other properties of MRP 2020",
    )
    view.add_argument(
        "--full", action="store_true", help="give EDS all that an MRS holds, scope included"
    )
    parser.add_argument(
        "--erg-anchors",
        action="store_true",
        help="anchor EDS as the ERG does, without a word's punctuation",
    )


def view(args: argparse.Namespace, format: str) -> "View":
    """A format that needs full graphs has its own properties and anchors."""
    from mrp_parser import formats
    from mrp_parser.graphs.meaning import View

    if format in formats.FULL_FORMATS:
        return View()
    return View(args.properties, args.full, args.erg_anchors)


def at_least(least: int) -> Callable[[str], int]:
    """The type of an option that takes a whole number."""

    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return number


def status(bad: "BadItems") -> int:
    """The exit status. A last line gives the count, which long output would hide."""
    if bad.count:
        report(f"mrp-parser: {counted(bad.count, 'bad item')} left out")
    return 1 if bad.count else 0


def report(message: str) -> None:
    print(printable(message), file=sys.stderr)


def warn(message: str) -> None:
    report(f"mrp-parser: warning: {message}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
