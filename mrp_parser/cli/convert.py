"""Write graphs in another format, or draw them."""

import argparse
from collections.abc import Iterator
from dataclasses import replace

from mrp_parser import formats, validation
from mrp_parser.cli import common
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import anchoring, files, sdp
from mrp_parser.graph import Graph, same_framework


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input",
        metavar="IN",
        help="a file of graphs, a DELPH-IN profile, a folder of UCCA XML, or - for stdin",
    )
    common.add_input_format(parser)
    common.add_output(parser)
    parser.add_argument(
        "--framework",
        choices=sorted(validation.FLAVORS),
        help="take only this framework's graphs; for SDP, say which it holds",
    )
    parser.add_argument(
        "--id", action="append", default=[], help="take only this graph; can be repeated"
    )
    parser.add_argument(
        "--text",
        metavar="FILE",
        help="the sentences, for formats that lack them: an id, a tab and the text on each line",
    )


def run(args: argparse.Namespace) -> int:
    if args.output is None and args.output_format is None:
        raise MrpParserError("name a format with --to, or an output with -o")
    output = files.STANDARD_STREAM if args.output is None else args.output
    files.refuse_overwriting(output, *filter(None, (args.input, args.text)))
    conversion = _Conversion(args)
    formats.write(conversion.graphs(), output, args.output_format, conversion.refuse)
    if conversion.has_text and formats.format_of(output, args.output_format) == "eds":
        common.report("mrp-parser: warning: native EDS has no place for the text; eds-json has")
    return conversion.bad.status()


class _Conversion:
    def __init__(self, args: argparse.Namespace) -> None:
        self.bad = common.BadItems()
        self.has_text = False
        self._args = args
        self._texts = _texts(args.text) if args.text else None
        self._sdp_framework = args.framework or "sdp"

    def graphs(self) -> Iterator[Graph]:
        args, found = self._args, set()
        for self._record in common.graph_records(args.input, args.input_format):
            with self.bad.skipping(self._record):
                graph = self._record.graph()
                if self._is_wanted(graph):
                    graph = self._completed(graph)
                    found.add(graph.id if args.id else "")
                    self.has_text |= graph.input is not None
                    yield graph
        # Raised here, these keep an earlier output.
        for missing in (name for name in args.id if name not in found):
            raise InputError(f"has no good graph with the id {missing!r}", args.input)
        if not found:
            raise InputError(f"has no {args.framework or 'good'} graphs", args.input)

    def refuse(self, error: InputError) -> None:
        """Graphs are written one by one, so the one at fault is the latest read."""
        self.bad.add(InputError(error.cause, self._record.path, self._record.line, error.graph_id))

    def _is_wanted(self, graph: Graph) -> bool:
        ids, framework = self._args.id, self._args.framework or graph.framework
        return same_framework(graph.framework, framework) and (not ids or graph.id in ids)

    def _completed(self, graph: Graph) -> Graph:
        """With what MRP needs and other formats leave unsaid."""
        if graph.framework == "sdp":
            if self._sdp_framework == "sdp":
                self._sdp_framework = sdp.framework_by_labels(graph) or "sdp"
            graph = replace(graph, framework=self._sdp_framework)
        if self._texts is None:
            return graph
        if graph.id not in self._texts:
            raise InputError(f"{self._args.text} has no text for it", graph_id=graph.id)
        return anchoring.with_text(graph, self._texts[graph.id])


def _texts(path: str) -> dict[str, str]:
    texts: dict[str, str] = {}
    for number, line in files.filled_lines(path):
        files.check_text(line, path, number)
        graph_id, tab, text = line.partition("\t")
        if not tab or texts.setdefault(graph_id.strip(), text) != text:
            raise InputError("each line needs an id of its own, a tab and a text", path, number)
    return texts
