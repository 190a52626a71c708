"""The `search` subcommand."""

import argparse
import json
from collections.abc import Iterator

from mrp_parser import formats
from mrp_parser.cli import common, graph_files
from mrp_parser.errors import MrpParserError, printable
from mrp_parser.extraction import matching, patterns
from mrp_parser.extraction.matching import Match
from mrp_parser.extraction.phrases import spans_of
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.graphs.graph import Graph

_MOST_GIVEN_UP = 10  # graphs, after which the pattern is to blame
_SAMPLE = 200  # graphs, whose roles and properties may explain why nothing was found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pattern", metavar="PATTERN", help="such as '(v / _buy_v_* :ARG2 x)'")
    parser.add_argument("files", nargs="*", metavar="FILE", help="the graphs (default: stdin)")
    common.add_input_format(parser)
    common.add_encoding(parser)
    parser.add_argument("-o", "--output", metavar="OUT", help="the file to write (default: stdout)")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument(
        "--to",
        dest="output_format",
        choices=formats.OUTPUTS,
        help="write the graphs that match (default: by OUT's suffix, or their marked sentences)",
    )
    shown.add_argument(
        "--bindings", action="store_true", help="write each match's nodes as a line of JSON"
    )


def run(args: argparse.Namespace) -> int:
    pattern, output = patterns.read(args.pattern), args.output or files.STANDARD_STREAM
    args.files = args.files or [files.STANDARD_STREAM]
    files.refuse_overwriting(output, *args.files)
    format = _graph_format(args, output)
    bad = BadItems(common.report, common.warn)
    several = len(args.files) > 1
    opened = [graph_files.records(f, args.input_format, args.encoding, several) for f in args.files]
    graphs = graph_files.with_files(graph_files.outcomes(opened), bad, several, not format)
    found = _found(pattern, graphs, bad)
    if format:
        formats.write((graph for graph, *_ in found), output, format, bad.blame_latest, common.warn)
        return common.status(bad)
    with files.output(output) as stream:
        for graph, file, matches in found:
            stream.write((_bindings if args.bindings else _marked)(graph, file, matches).encode())
            if output == files.STANDARD_STREAM:
                stream.flush()
    return common.status(bad)


def _graph_format(args: argparse.Namespace, output: str) -> str | None:
    is_named = formats.format_by_suffix(output) in formats.OUTPUTS and not args.bindings
    if args.output_format or is_named:
        return formats.output_format(output, args.output_format)
    files.check_writable(output)
    return None


def _found(
    pattern: patterns.Pattern, graphs: Iterator[tuple[Graph, str | None]], bad: BadItems
) -> Iterator[tuple[Graph, str | None, list[Match]]]:
    searched = matched = given_up = 0
    names: set[str] = set()
    for graph, file in graphs:
        if (searched := searched + 1) <= _SAMPLE and not matched:
            names |= matching.names_in(graph)
        try:
            matches = matching.find(pattern, graph)
        except matching.TooCostly as error:
            bad.blame_latest(error)
            if (given_up := given_up + 1) == _MOST_GIVEN_UP:
                cause = f"the pattern was too costly for {given_up} graphs, so the search stops"
                raise MrpParserError(cause) from None
            continue
        if matches:
            matched += 1
            yield graph, file, matches
    if not searched:
        # Raised before the output is complete, so that an earlier one stays.
        raise MrpParserError("the input gave no graph to search")
    if not matched:
        common.warn(f"no match in {common.counted(searched, 'graph')}{_hint(pattern, names)}")


def _hint(pattern: patterns.Pattern, names: set[str]) -> str:
    for branch in pattern.branches:
        if not any(map(branch.inverse or branch.role, names)):
            return f"; they seem to have no role or property :{branch.name}"
    return ""


def _marked(graph: Graph, file: str | None, matches: list[Match]) -> str:
    """The sentence, with brackets around the words of the matches' nodes."""
    text = graph.input or ""
    ids = {node for match in matches for node in match.values()}
    merged: list[list[int]] = []
    for start, end in spans_of((node for node in graph.nodes if node.id in ids), text):
        if merged and start < merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    parts, done = list[str](), 0
    for start, end in merged:
        parts += text[done:start], "[", text[start:end], "]"
        done = end
    is_named = not file or graph.id.startswith(f"{file}:")  # as a default id is
    cells = graph.id if is_named else f"{file}:{graph.id}", "".join(parts) + text[done:]
    return "\t".join(cell if cell.isprintable() else printable(cell) for cell in cells) + "\n"


def _bindings(graph: Graph, file: str | None, matches: list[Match]) -> str:
    nodes = graph.walk()
    lines = (
        {"id": graph.id, "bindings": {name: nodes[node].to_json() for name, node in match.items()}}
        for match in matches
    )
    source = {"file": file} if file else {}
    return "".join(json.dumps(line | source, ensure_ascii=False) + "\n" for line in lines)
