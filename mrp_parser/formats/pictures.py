"""Graphs as pictures, which `drawing` makes. They are only written."""

import os
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote

from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io import files
from mrp_parser.graphs.graph import Graph

FORMATS = ("dot", "svg", "png")
_LONGEST_NAME = 200


def encode(graph: Graph, format: str) -> bytes:
    from mrp_parser import drawing

    if format == "png":
        return drawing.png(graph)
    return ((drawing.svg if format == "svg" else drawing.dot)(graph).rstrip("\n") + "\n").encode()


def is_folder(path: str) -> bool:
    return path != files.STANDARD_STREAM and (path.endswith(("/", os.sep)) or os.path.isdir(path))


def write(pictures: Iterable[tuple[Graph, bytes]], path: str, format: str) -> None:
    """A file for each graph in a folder, or else one file, which only in DOT can hold several."""
    if is_folder(path):
        with files.folder(path) as folder:
            seen = Counter[str]()
            for graph, picture in pictures:
                (folder / f"{_file_name(graph.id, seen)}.{format}").write_bytes(picture)
        return
    parts = (picture for _, picture in pictures)
    with files.output(path) as stream:
        first = next(parts, b"")
        if format != "dot" and next(parts, None):
            advice = "choose a graph (convert --id), or write to a folder (-o pictures/)"
            raise MrpParserError(f"{path}: {format.upper()} holds one graph; {advice}")
        stream.write(first)
        stream.writelines(parts)


def _file_name(graph_id: str, seen: Counter[str]) -> str:
    """An id is any text, but a name must stay in its folder, be visible, and be no other's."""
    name = quote(graph_id, safe="", errors="replace")[:_LONGEST_NAME]
    if not name[:1].isalnum():
        name = "_" + name
    seen[name.lower()] += 1  # some file systems ignore case
    return name if seen[name.lower()] == 1 else f"{name}+{seen[name.lower()]}"
