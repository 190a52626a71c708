"""Plain text, one sentence a line. It cannot hold an analysis, so it is only read."""

from collections.abc import Iterator

from mrp_parser.errors import InputError
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = (".txt",)


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    for line, text in files.lines(path, encoding):
        if text.strip():
            yield Record(path, line, text, parse_line)


def parse_line(text: str, path: str, line: int, default_id: str = "") -> Graph:
    """A graph without nodes, whose id is the line's number."""
    graph = Graph(default_id or str(line), text)
    try:
        files.check_text(text, path, line)
    except InputError as error:
        raise InputError(error.cause, path, line, graph.id) from None
    return graph
