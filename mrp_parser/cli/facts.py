"""The `facts` subcommand."""

import argparse
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, tee

from mrp_parser import formats
from mrp_parser.cli import common, graph_files, parse
from mrp_parser.errors import InputError, MrpParserError, UsageError
from mrp_parser.extraction import tables
from mrp_parser.formats import text
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.files import STANDARD_STREAM
from mrp_parser.formats.io.record import Item, Outcome, Record

_OUTPUTS = "jsonl", "csv", "tsv"
_BY_SUFFIX = {".csv": "csv", ".tsv": "tsv"} | dict.fromkeys(
    (".jsonl", ".ndjson", ".json", ".txt", ""), "jsonl"
)
_EDS_FORMATS = {"mrp", "eds", "eds-json", "penman", *formats.FULL_FORMATS}
_SAMPLE = 20  # items, which tell a file of graphs from one of sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parse.add_parsing_arguments(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: stdout)")
    parser.add_argument(
        "--to",
        dest="output_format",
        choices=_OUTPUTS,
        help="the format of the output (default: by OUT's suffix, or jsonl)",
    )
    parser.set_defaults(write=_write, confidence=True, n_best=None)
    parser.set_defaults(properties=False, full=False, erg_anchors=False)


def run(args: argparse.Namespace) -> int:
    output = args.output or STANDARD_STREAM
    settings = parse.checked_settings(args, output)
    files.check_writable(output)
    args.output_format = args.output_format or _format_by_suffix(output)
    args.begun = {}
    parsed = [path for path in args.files if _holds_graphs(path, args)]
    if not parsed:
        return parse.parse_and_write(args, settings, output, "eds")
    for path in (path for path in args.files if path not in parsed):
        raise UsageError(f"{parsed[0]} has EDS graphs and {path} has none; give text or graphs")
    bad = BadItems(common.report, common.warn)
    _write(args, bad, graph_files.outcomes([_records(path, args) for path in parsed]), output)
    return common.status(bad)


def _format_by_suffix(output: str) -> str:
    suffix = files.format_suffix(output)
    if suffix not in _BY_SUFFIX:
        cause = f"facts are not written as {suffix}; use .csv, .tsv or .jsonl, or pass --to"
        raise UsageError(f"{output}: {cause}")
    return _BY_SUFFIX[suffix]


def _holds_graphs(path: str, args: argparse.Namespace) -> bool:
    format = _stated_format(path, args)
    if args.text_column or (format not in _EDS_FORMATS if format else os.path.isdir(path)):
        return False
    if os.path.isdir(path) or path != STANDARD_STREAM and files.is_regular(path):
        with suppress(InputError):  # which reading it as text will name
            return _has_graph(_records(path, args), is_pipe=False)
        return False
    if format:
        return True
    args.begun[path], ahead = tee(parse.records_of(path, args))
    return _has_graph(ahead, is_pipe=not files.is_regular(path))


def _stated_format(path: str, args: argparse.Namespace) -> str | None:
    """None if the content must tell, as that of a pipe or a `.txt` file does."""
    by_suffix = formats.format_by_suffix(path)
    return args.input_format or (None if by_suffix == "text" else by_suffix)


def _records(path: str, args: argparse.Namespace) -> Iterator[Record]:
    if format := _stated_format(path, args):
        return graph_files.records(path, format, args.encoding, len(args.files) > 1)
    return (
        r for r in parse.records_of(path, args) if r.text.strip() or r.parse is not text.parse_line
    )


def _has_graph(records: Iterator[Record], is_pipe: bool) -> bool:
    """The writer of a pipe may wait for an answer, so there the first sentence decides."""
    for outcome in map(Record.outcome, islice(records, _SAMPLE)):
        if not isinstance(outcome, Item):
            continue
        if outcome.graph.framework == "eds":
            if outcome.graph.nodes:
                return True
        elif is_pipe and (outcome.graph.input or "").strip():
            break
    return False


def _write(
    args: argparse.Namespace, bad: BadItems, outcomes: Iterable[Outcome], output: str, *_: str
) -> None:
    format, several = args.output_format, len(args.files) > 1
    encode = tables.json_lines if format == "jsonl" else partial(tables.rows, format)
    with files.output(output) as stream:
        if format != "jsonl":
            # Without the byte order mark, Excel takes UTF-8 for the local code page.
            mark = "" if output == STANDARD_STREAM else "\ufeff"
            stream.write((mark + tables.header(format, several)).encode())
        is_empty = True
        for graph, file in graph_files.with_files(outcomes, bad, several):
            try:
                stream.write(encode(graph, file).encode())
                is_empty = False
            except InputError as error:
                bad.blame_latest(error)
            if output == STANDARD_STREAM:
                stream.flush()  # its reader may send no more until it has this
        if is_empty:
            # Raised before the output is complete, so that an earlier one stays.
            raise MrpParserError("the input gave no EDS graph, so nothing was written")
