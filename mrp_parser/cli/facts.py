"""The `facts` subcommand."""

import argparse
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from mrp_parser import formats
from mrp_parser.cli import common, graph_files, parse
from mrp_parser.errors import InputError, MrpParserError, UsageError
from mrp_parser.extraction import tables
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.files import STANDARD_STREAM
from mrp_parser.formats.io.record import Item, Outcome

_ENCODERS = {"jsonl": tables.json_lines, "csv": tables.csv_rows}
_EDS_FORMATS = {"mrp", "eds", "eds-json", "penman", *formats.FULL_FORMATS}
_SAMPLE = 20  # items, which tell a file of graphs from one of sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parse.add_parsing_arguments(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: stdout)")
    parser.add_argument(
        "--to",
        dest="output_format",
        choices=_ENCODERS,
        help="the format of the output (default: csv for a .csv file, or jsonl)",
    )
    parser.set_defaults(write=_write, confidence=True, n_best=None)
    parser.set_defaults(properties=False, full=False, erg_anchors=False)


def run(args: argparse.Namespace) -> int:
    output = args.output or STANDARD_STREAM
    settings = parse.checked_settings(args, output)
    files.check_writable(output)
    parsed = [path for path in args.files if _holds_graphs(path, args)]
    if not parsed:
        return parse.parse_and_write(args, settings, output, "eds")
    for path in (path for path in args.files if path not in parsed):
        raise UsageError(f"{parsed[0]} has EDS graphs and {path} has none; give text or graphs")
    bad = BadItems(common.report, common.warn)
    _write(args, bad, graph_files.outcomes(args.files, args.input_format, args.encoding), output)
    return common.status(bad)


def _holds_graphs(path: str, args: argparse.Namespace) -> bool:
    """A pipe cannot be looked into, so there `--from` decides."""
    format = args.input_format or formats.format_by_suffix(path)
    if format not in _EDS_FORMATS or args.text_column:
        return False
    if not (os.path.isdir(path) or path != STANDARD_STREAM and files.is_regular(path)):
        return True
    with suppress(InputError):  # which reading it as text will name
        records = formats.graph_records(path, format, encoding=args.encoding)
        outcomes = (record.outcome() for record in islice(records, _SAMPLE))
        graphs = (outcome.graph for outcome in outcomes if isinstance(outcome, Item))
        return any(graph.framework == "eds" and graph.nodes for graph in graphs)
    return False


def _write(
    args: argparse.Namespace, bad: BadItems, outcomes: Iterable[Outcome], output: str, *_: str
) -> None:
    format = args.output_format or ("csv" if files.format_suffix(output) == ".csv" else "jsonl")
    with files.output(output) as stream:
        if format == "csv":
            # Without the byte order mark, Excel takes UTF-8 for the local code page.
            mark = "" if output == STANDARD_STREAM else "\ufeff"
            stream.write((mark + tables.csv_header()).encode())
        is_empty = True
        for graph in bad.graphs(outcomes):
            try:
                stream.write(_ENCODERS[format](graph).encode())
                is_empty = False
            except InputError as error:
                bad.blame_latest(error)
            if output == STANDARD_STREAM:
                stream.flush()  # its reader may send no more until it has this
        if is_empty:
            # Raised before the output is complete, so that an earlier one stays.
            raise MrpParserError("the input gave no EDS graph, so nothing was written")
