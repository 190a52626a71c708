"""The `convert` subcommand."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from mrp_parser import formats
from mrp_parser.cli import common
from mrp_parser.errors import InputError, UsageError
from mrp_parser.formats import anchoring, profile, sdp
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.record import Item
from mrp_parser.graphs import meaning, validation
from mrp_parser.graphs.graph import Graph, same_framework


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        metavar="IN",
        help="a file of graphs, a DELPH-IN profile, a folder of UCCA XML, or - for stdin",
    )
    common.add_input_format(parser)
    common.add_encoding(parser)
    common.add_output(parser)
    parser.add_argument(
        "--framework",
        type=str.lower,
        choices=sorted(validation.FLAVORS),
        help="take only this framework's graphs; for SDP, say which it holds",
    )
    parser.add_argument(
        "--id", action="append", default=[], help="take only this graph; can be repeated"
    )
    parser.add_argument(
        "--texts",
        metavar="FILE",
        help="the sentences, for formats that lack them: an id, a tab and the text on each line",
    )
    common.add_view(parser)
    parser.add_argument(
        "--skeleton",
        metavar="PROFILE",
        help="for --to profile, the profile whose items the graphs belong to (default: IN)",
    )


def run(args: argparse.Namespace) -> int:
    output = args.output or files.STANDARD_STREAM
    files.refuse_overwriting(output, *filter(None, (args.input, args.texts, args.skeleton)))
    files.check_encoding(args.encoding)
    format = formats.output_format(output, args.output_format)
    if args.skeleton and format != "profile":
        raise UsageError("--skeleton goes with --to profile")
    skeleton = args.skeleton or (args.input if profile.is_profile(args.input) else None)
    bad = BadItems(common.report, common.warn)
    bad.write(_items(args, format, bad), output, format, skeleton)
    return common.status(bad)


def _items(args: argparse.Namespace, format: str, bad: BadItems) -> Iterator[Item]:
    """The chosen graphs, with what MRP needs and other formats leave unsaid."""
    texts = _texts(args.texts, args.encoding) if args.texts else None
    sdp_framework, found = args.framework, set()
    view, warned = common.view(args, format), False
    for record in formats.graph_records(args.input, args.input_format, encoding=args.encoding):
        with bad.skipping(record):
            graph = record.graph()
            if not _is_wanted(graph, args):
                continue
            if graph.framework == "sdp":
                sdp_framework = sdp_framework or sdp.framework_by_labels(graph)
                graph = replace(graph, framework=sdp_framework or "sdp")
            if texts is not None:
                if graph.id not in texts:
                    raise InputError(f"{args.texts} has no text for it", graph_id=graph.id)
                graph = anchoring.with_text(graph, texts[graph.id])
            if (view.full or view.properties) and not warned and _is_only_plain(graph):
                common.warn(f"{args.input} has plain EDS graphs, which hold no properties or scope")
                warned = True
            found.add(graph.id if args.id else "")
            yield Item(view.of(graph), record.path, record.line)
    # Raised here, these keep an earlier output.
    for missing in (name for name in args.id if name not in found):
        raise InputError(f"has no good graph with the id {missing!r}", args.input)
    if not found:
        raise InputError(f"has no {args.framework or 'good'} graphs", args.input)


def _is_only_plain(graph: Graph) -> bool:
    has_more = graph.additions or meaning.is_full(graph) or meaning.shows_properties(graph)
    return graph.framework == "eds" and bool(graph.nodes) and not has_more


def _is_wanted(graph: Graph, args: argparse.Namespace) -> bool:
    is_named = not args.id or graph.id in args.id
    return is_named and same_framework(graph.framework, args.framework or graph.framework)


def _texts(path: str, encoding: str | None) -> dict[str, str]:
    texts: dict[str, str] = {}
    for number, line in files.filled_lines(path, encoding):
        files.check_text(line, path, number)
        graph_id, tab, text = line.partition("\t")
        if not tab or texts.setdefault(graph_id.strip(), text) != text:
            raise InputError("each line needs an id of its own, a tab and a text", path, number)
    return texts
