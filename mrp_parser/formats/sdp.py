"""The format of the SemEval 2015 task on semantic dependency parsing (Oepen et al. 2015).

    #SDP 2015
    #1
    1   Owls  owl   NNS  -  -  n:x    ARG1
    2   hunt  hunt  VBP  +  +  v:e-i  _
    3   .     _     .    -  -  _      _

After id, form, lemma and POS come the marks for a top and for a predicate, the frame, and a
column of arguments for each predicate. A file names neither its text, which becomes the
tokens joined by spaces, nor whether it is DM or PSD, so its framework is "sdp".
An EDS is written as the DM that follows from it.
"""

import re
from collections.abc import Iterator

from mrp_parser.errors import InputError
from mrp_parser.formats import capacity, tables
from mrp_parser.formats.io.record import Record
from mrp_parser.formats.tables import NOTHING
from mrp_parser.graphs import dm
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, Token
from mrp_parser.graphs.tokens import tokens_around

SUFFIXES: tuple[str, ...] = (".sdp",)
HEADER = "#SDP 2015\n"

_FORM, _LEMMA, _POS, _TOP, _PREDICATE, _FRAME, _ARGUMENTS = range(1, 8)
_PROPERTIES = {"pos": _POS, "frame": _FRAME}
_OWN_LABELS = {
    "dm": re.compile(r"ARG[1-4]|BV|compound|poss|loc|mwe|_\w+_c"),
    "psd": re.compile(r"[A-Z]+(-arg|\.member)|RSTR|APP"),
    "pas": re.compile(r"[a-z]+_(ARG[1-4]|MOD)"),
}


def records(path: str) -> Iterator[Record]:
    return tables.records(path, _parse, HEADER.strip())


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    lines = tables.lines(text, path, line)
    graph_id = (text.startswith("#") and lines.pop(0)[1][1:].strip()) or default_id
    rows = [[cell or NOTHING for cell in tables.cells(text)] for _, text in lines]
    predicates = [index for index, row in enumerate(rows) if row[_PREDICATE:][:1] == ["+"]]
    try:
        tables.require_words(rows)
        for index, ((number, _), row) in enumerate(zip(lines, rows, strict=True)):
            if cause := _fault(row, index + 1, len(predicates)):
                raise InputError(cause, line=number)
    except InputError as error:
        raise InputError(error.cause, path, error.line or line, graph_id) from None

    edges = [
        Edge(source, target, label)
        for target, row in enumerate(rows)
        for source, label in zip(predicates, row[_ARGUMENTS:], strict=True)
        if label != NOTHING
    ]
    tops = [index for index, row in enumerate(rows) if row[_TOP] == "+"]
    in_graph = {*tops, *(end for edge in edges for end in edge[:2])}
    nodes, tokens, start = [], [], 0
    for index, row in enumerate(rows):
        form, lemma = row[_FORM], row[_LEMMA]
        tags = tuple((name, row[at]) for name, at in _PROPERTIES.items() if row[at] != NOTHING)
        anchor = Anchor(start, start + len(form))
        tokens.append(Token(form, *anchor, (("lemma", lemma), *tags)))
        if index in in_graph:
            nodes.append(Node(index, form if lemma == NOTHING else lemma, (anchor,), tags))
        start = anchor.end + 1
    text = " ".join(token.form for token in tokens)
    return Graph(graph_id, text, "sdp", tuple(nodes), tuple(edges), tuple(tops), tuple(tokens))


def _fault(row: list[str], position: int, predicates: int) -> str | None:
    if row[0] != str(position):
        return f"the row should start with {position} and a tab; is a blank line missing?"
    if len(row) != _ARGUMENTS + predicates:
        needed = f"{_ARGUMENTS} columns and one for each of the {predicates} predicates"
        return f"a row needs {needed}, and has {len(row)}"
    if not {row[_TOP], row[_PREDICATE]} <= {"+", "-"}:
        return "columns 5 and 6 must be + or -"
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
