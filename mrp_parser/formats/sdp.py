"""The format of the SemEval 2015 task on semantic dependency parsing (Oepen et al. 2015).

    #SDP 2015
    #1
    1   Owls  owl   NNS  -  -  n:x    ARG1
    2   hunt  hunt  VBP  +  +  v:e-i  _
    3   .     _     .    -  -  _      _

After id, form, lemma and POS come the marks for a top and for a predicate, the frame, and a
column of arguments for each predicate. A file names neither its text, which becomes the
tokens joined by spaces, nor whether it is DM or PSD, so its framework is "sdp".
The files of 2014 have no frame, and some files have a syntactic head and relation after the POS.
An EDS is written as the DM that follows from it.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats import capacity, tables
from mrp_parser.formats.io.record import Record
from mrp_parser.formats.tables import NOTHING
from mrp_parser.graphs import dm
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, Token
from mrp_parser.graphs.tokens import tokens_around

SUFFIXES: tuple[str, ...] = (".sdp",)
HEADER = "#SDP 2015\n"

_HEADER = re.compile(r"\s*#SDP 201[45]\s*$")
_FORM, _LEMMA, _POS = range(1, 4)
_PROPERTIES = "pos", "frame"
_OWN_LABELS = {
    "dm": re.compile(r"ARG[1-4]|BV|compound|poss|loc|mwe|_\w+_c"),
    "psd": re.compile(r"[A-Z]+(-arg|\.member)|RSTR|APP"),
    "pas": re.compile(r"[a-z]+_(ARG[1-4]|MOD)"),
}


class _Layout(NamedTuple):
    """Where a sentence's columns are, after id, form, lemma and POS."""

    top: int  # the mark for a predicate follows it
    arguments: int
    tags: dict[str, int]


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    for number, header, line, text in tables.blocks(path, encoding, _HEADER):
        yield Record(path, line, text, partial(_parse, "2015" in header), str(number))


def _parse(has_frames: bool, text: str, path: str, line: int, default_id: str) -> Graph:
    lines = tables.lines(text, path, line)
    graph_id = (text.startswith("#") and lines.pop(0)[1][1:].strip()) or default_id
    rows = [[cell or NOTHING for cell in tables.cells(text)] for _, text in lines]
    try:
        tables.require_words(rows)
        layout, predicates = _layout(rows, has_frames)
        for index, ((number, _), row) in enumerate(zip(lines, rows, strict=True)):
            if cause := _fault(row, index + 1, layout, len(predicates)):
                raise InputError(cause, line=number)
    except InputError as error:
        raise InputError(error.cause, path, error.line or line, graph_id) from None

    edges = [
        Edge(source, target, label)
        for target, row in enumerate(rows)
        for source, label in zip(predicates, row[layout.arguments :], strict=True)
        if label != NOTHING
    ]
    tops = [index for index, row in enumerate(rows) if row[layout.top] == "+"]
    tokens, start = [], 0
    for row in rows:
        tags = ((name, row[at]) for name, at in layout.tags.items() if row[at] != NOTHING)
        end = start + len(row[_FORM])
        tokens.append(Token(row[_FORM], start, end, (("lemma", row[_LEMMA]), *tags)))
        start = end + 1
    return over_tokens(graph_id, " ".join(token.form for token in tokens), tokens, edges, tops)


def over_tokens(
    graph_id: str, text: str | None, tokens: list[Token], edges: list[Edge], tops: list[int]
) -> Graph:
    """`edges` and `tops` count tokens. A token is a node if it is a top or has an edge."""
    nodes = []
    for index in sorted({*tops, *(end for edge in edges for end in edge[:2])}):
        form, start, end, tags = tokens[index]
        lemma = str(dict(tags).get("lemma", NOTHING))
        properties = tuple(tag for tag in tags if tag[0] in _PROPERTIES)
        label = form if lemma == NOTHING else lemma
        nodes.append(Node(index, label, (Anchor(start, end),), properties))
    return Graph(graph_id, text, "sdp", tuple(nodes), tuple(edges), tuple(tops), tuple(tokens))


def _layout(rows: list[list[str]], has_frames: bool) -> tuple[_Layout, list[int]]:
    """With the rows that are predicates. Where no header promises frames, the width tells."""
    top, tags = _POS + 1, {"pos": _POS}
    if not _are_marks(rows[0], top) and _are_marks(rows[0], top + 2):
        top, tags = top + 2, tags | {"head": top, "deprel": top + 1}
    predicates = [index for index, row in enumerate(rows) if row[top + 1 :][:1] == ["+"]]
    frame = top + 2
    if has_frames or max(map(len, rows)) > frame + len(predicates):
        return _Layout(top, frame + 1, tags | {"frame": frame}), predicates
    return _Layout(top, frame, tags), predicates


def _are_marks(row: list[str], top: int) -> bool:
    return len(row) > top + 1 and {row[top], row[top + 1]} <= {"+", "-"}


def _fault(row: list[str], position: int, layout: _Layout, predicates: int) -> str | None:
    if row[0] != str(position):
        return f"the row should start with {position} and a tab; is a blank line missing?"
    if len(row) != layout.arguments + predicates:
        needed = f"{layout.arguments} columns and one for each of the {predicates} predicates"
        return f"a row needs {needed}, and has {len(row)}"
    if not _are_marks(row, layout.top):
        return f"columns {layout.top + 1} and {layout.top + 2} must be + or -"
    return None


def framework_by_labels(graph: Graph) -> str | None:
    """The framework that an edge's label gives away, if one does."""
    labels = (edge.label or "" for edge in graph.edges)
    return next(
        (n for label in labels for n, own in _OWN_LABELS.items() if own.fullmatch(label)), None
    )


def encode(graph: Graph) -> str:
    if graph.framework == "eds":
        graph = dm.from_eds(graph)
    capacity.check_framework("sdp", graph.framework)
    tokens = graph.tokens or tokens_around(graph)
    tables.require_words(tokens)
    names = (name for node in graph.nodes for name, _ in node.properties)
    tables.refuse_others("property", names, _PROPERTIES)
    indices: dict[tuple[Anchor, ...], int] = {
        (Anchor(token.start, token.end),): index for index, token in enumerate(tokens)
    }
    index_of = {node.id: indices.pop(node.anchors, -1) for node in graph.nodes}
    if -1 in index_of.values():
        raise ValueError("each node must be anchored in one token of its own")
    labels = {(index_of[edge.source], index_of[edge.target]): edge.label for edge in graph.edges}
    if len(labels) < len(graph.edges) or None in labels.values():
        raise ValueError("each edge needs a label, and a source and target of its own")

    nodes = {index_of[node.id]: node for node in graph.nodes}
    predicates = dict.fromkeys(sorted({source for source, _ in labels}))
    lines = ["#" + tables.one_line(graph.id)]
    for index, token in enumerate(tokens):
        node, tags = nodes.get(index), dict(token.tags)
        if node:
            was_blank = tags.get("lemma") == NOTHING and node.label == token.form
            tags = {"lemma": NOTHING if was_blank else node.label or "", **dict(node.properties)}
        marks = [
            "+" if mark else "-" for mark in (node and node.id in graph.tops, index in predicates)
        ]
        row = [index + 1, token.form, tags.get("lemma"), tags.get("pos"), *marks, tags.get("frame")]
        row += [labels.get((source, index)) for source in predicates]
        lines.append("\t".join(map(tables.cell, row)))
    return "\n".join(lines) + "\n\n"
