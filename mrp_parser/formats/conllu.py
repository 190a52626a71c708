"""CoNLL-U, the format of Universal Dependencies. `dependencies` says how a graph holds it.

    # sent_id = 1
    # text = Owls hunt.
    1   Owls  owl   NOUN   NNS  Number=Plur  2  nsubj  2:nsubj  _
    2   hunt  hunt  VERB   VBP  _            0  root   0:root   SpaceAfter=No
    3   .     .     PUNCT  .    _            2  punct  2:punct  _

A word's MISC goes with its token. Comments and multiword ranges go into the metadata.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from conllu import TokenList
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_id_value, parse_line

from mrp_parser.errors import InputError
from mrp_parser.formats import capacity, percolation, tables
from mrp_parser.formats.io.record import Record
from mrp_parser.formats.tables import NOTHING
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.dependencies import EMPTY, TAGS, Dependency
from mrp_parser.graphs.graph import Anchor, Graph, NamedValues, Node, Token

SUFFIXES: tuple[str, ...] = (".conllu", ".conll")
HEADER = ""
LAYOUT = "conllu"  # the key in the metadata

# The other columns stay text, so that they are written again as they were.
_PARSERS = {field: DEFAULT_FIELD_PARSERS[field] for field in ("id", "head")}
_COMMENT = re.compile(r"#\s*(sent_id|text)\s*= ?(.*)", re.DOTALL)
_NO_SPACE = "SpaceAfter=No"


class _Row(NamedTuple):
    line: int
    cells: dict[str, Any]

    @property
    def kind(self) -> str:
        """ "-" for a range, "." for an empty node, and "" for a word."""
        return self.cells["id"][1] if isinstance(self.cells["id"], tuple) else ""


def records(path: str) -> Iterator[Record]:
    return tables.records(path, _parse)


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    lines = tables.lines(text, path, line)
    comments = [text for _, text in lines if text.startswith("#")]
    stated = {match[1]: match[2] for match in map(_COMMENT.match, comments) if match}
    graph_id = stated.get("sent_id", "").strip() or default_id
    try:
        rows = [_row(text, number) for number, text in lines if not text.startswith("#")]
        tables.require_words([row for row in rows if not row.kind])
        _check_order(rows)
        return _graph(graph_id, stated.get("text"), comments, rows)
    except InputError as error:
        raise InputError(error.cause, path, error.line or line, graph_id) from None


def _row(text: str, line: int) -> _Row:
    cells = tables.cells(text)
    if len(cells) != len(DEFAULT_FIELDS):
        raise InputError(f"a row needs 10 columns between tabs, and has {len(cells)}", line=line)
    try:
        row = parse_line("\t".join(cell or NOTHING for cell in cells), DEFAULT_FIELDS, _PARSERS)
    except (ParseException, ValueError):
        cause = f"the ID {cells[0][:20]!r} or the HEAD {cells[6][:20]!r} is not well formed"
        raise InputError(cause, line=line) from None
    return _Row(line, row)


def _check_order(rows: list[_Row]) -> None:
    word = empty = covered = 0
    words = sum(not row.kind for row in rows)
    for row in rows:
        found = row.cells["id"]
        if row.kind == "-":
            in_order, covered = covered < found[0] == word + 1 and found[2] <= words, found[2]
        elif row.kind == ".":
            empty += 1
            in_order = found == (word, ".", empty)
        else:
            word, empty = word + 1, 0
            in_order = found == word
        if not in_order:
            raise InputError("the ID is out of order; is a blank line missing?", line=row.line)


def _graph(graph_id: str, text: str | None, comments: list[str], rows: list[_Row]) -> Graph:
    surface = list(_surface(rows))
    anchors = _anchors(surface, text) if text else None
    if not text or not anchors:
        spaced = (t["form"] + " " * (_NO_SPACE not in t["misc"].split("|")) for t, _ in surface)
        text = "".join(spaced).removesuffix(" ")
        anchors = _anchors(surface, text) or []

    nodes, tokens, unused = list[Node](), list[Token](), iter(anchors)
    node_rows = [row for row in rows if row.kind != "-"]
    for row in node_rows:
        form, tags, misc = row.cells["form"], _filled(row, *TAGS), _filled(row, "misc")
        if row.kind:
            nodes.append(Node(len(nodes), form, (), (EMPTY, *tags, *misc)))
        else:
            tokens.append(Token(form, *(anchor := next(unused)), misc))
            nodes.append(Node(len(nodes), form, (anchor,), tags))
    ranges = [
        [*row.cells["id"][::2], *(row.cells[field] for field in ("form", "feats", "misc"))]
        for row in rows
        if row.kind == "-"
    ]
    layout = {LAYOUT: {"comments": comments, "ranges": ranges}}
    graph = Graph(graph_id, text, "ud", tuple(nodes), tokens=tuple(tokens), metadata=layout)
    return dependencies.with_dependencies(graph, *_dependencies(node_rows))


def _filled(row: _Row, *fields: str) -> NamedValues:
    return tuple((field, row.cells[field]) for field in fields if row.cells[field] != NOTHING)


def _surface(rows: list[_Row]) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each row that stands in the text, with the forms of its words."""
    forms, covered = [row.cells["form"] for row in rows if not row.kind], 0
    for row in rows:
        if row.kind == "-":
            first, _, covered = row.cells["id"]
            yield row.cells, forms[first - 1 : covered]
        elif not row.kind and row.cells["id"] > covered:
            yield row.cells, [row.cells["form"]]


def _anchors(surface: list[tuple[dict[str, Any], list[str]]], text: str) -> list[Anchor] | None:
    """For each word, or None if the tokens do not spell the text."""
    anchors, end = [], 0
    for token, forms in surface:
        start = end
        while not text.startswith(token["form"], start):
            if not text[start : start + 1].isspace():
                return None
            start += 1
        end = start + len(token["form"])
        if "".join(forms) != token["form"]:  # as in French "du" for "de le"
            anchors += [Anchor(start, end)] * len(forms)
            continue
        for form in forms:
            anchors.append(Anchor(start, start := start + len(form)))
    return None if text[end:].strip() else anchors


def _dependencies(rows: list[_Row]) -> tuple[list[Dependency], list[Dependency]]:
    nodes: dict[Any, int | None] = {0: None} | {row.cells["id"]: n for n, row in enumerate(rows)}
    basic, enhanced = [], []
    for node, (line, cells) in enumerate(rows):
        try:
            if cells["head"] is not None:
                label = None if cells["deprel"] == NOTHING else cells["deprel"]
                basic.append(Dependency(nodes[cells["head"]], node, label))
            for relation in cells["deps"].split("|") if cells["deps"] != NOTHING else ():
                head, label = relation.split(":", 1)
                enhanced.append(Dependency(nodes[parse_id_value(head)], node, label))
        except KeyError:
            raise InputError("HEAD or DEPS names a word that is not there", line=line) from None
        except (ParseException, ValueError):
            raise InputError("DEPS is not a list such as 2:obj|5:nsubj", line=line) from None
    return basic, enhanced


def encode(graph: Graph) -> str:
    capacity.check_framework("conllu", graph.framework)
    if graph.framework == "ucca":
        graph = percolation.from_ucca(graph)
    tables.require_words(dependencies.words(graph))
    comments, ranges = _layout(graph)
    rows = []
    for row in _node_rows(graph):
        if row["id"] in ranges:
            last, form, feats, misc = ranges[row["id"]]
            rows.append({"id": (row["id"], "-", last), "form": form, "feats": feats, "misc": misc})
        rows.append(row)
    table: Any = [
        {
            field: row["id"] if field == "id" else tables.cell(row.get(field))
            for field in DEFAULT_FIELDS
        }
        for row in rows
    ]
    return "".join(tables.one_line(line) + "\n" for line in comments) + TokenList(table).serialize()


def _layout(graph: Graph) -> tuple[list[str], dict[int, list[Any]]]:
    """The comments, and the multiword ranges by their first words."""
    if LAYOUT not in graph.metadata:
        return [f"# sent_id = {graph.id}", f"# text = {graph.input or ''}"], {}
    try:
        layout = graph.metadata[LAYOUT]
        comments = ["#" + line.removeprefix("#") for line in layout["comments"]]
        return comments, {first: rest for first, *rest in layout["ranges"]}
    except (AttributeError, KeyError, TypeError):
        raise ValueError(f'its field "{LAYOUT}" is not as reading CoNLL-U leaves it') from None


def _node_rows(graph: Graph) -> list[dict[str, Any]]:
    known = *TAGS, "misc", EMPTY[0], dependencies.ROOT, dependencies.ENHANCED_ROOT
    tables.refuse_others("property", (n for node in graph.nodes for n, _ in node.properties), known)
    rows: dict[int, dict[str, Any]] = {}
    places: dict[int | None, tuple[int, int]] = {None: (0, 0)}  # word, and empty node after it
    word = empty = 0
    for node in graph.nodes:
        word, empty = (word, empty + 1) if EMPTY in node.properties else (word + 1, 0)
        places[node.id] = word, empty
        rows[node.id] = {"id": _spell(word, empty), "form": node.label, **dict(node.properties)}
    for node, misc in zip(dependencies.words(graph), _miscellany(graph), strict=True):
        rows[node.id].setdefault("misc", misc)

    for head, dependent, label in dependencies.basic(graph):
        if "head" in rows[dependent]:
            raise ValueError(f"word {rows[dependent]['id']} has two heads in the basic tree")
        rows[dependent] |= {"head": _spell(*places[head]), "deprel": label}
    relations = defaultdict(list)
    for head, dependent, label in dependencies.enhanced(graph):
        relations[dependent].append((places[head], label or NOTHING))
    for dependent, pairs in relations.items():
        rows[dependent]["deps"] = "|".join(f"{_spell(*at)}:{label}" for at, label in sorted(pairs))
    return list(rows.values())


def _spell(word: int, empty: int) -> int | str:
    return f"{word}.{empty}" if empty else word


def _miscellany(graph: Graph) -> list[Any]:
    """Each word's MISC: what it was read with, or else whether a space follows it."""
    words, text = dependencies.words(graph), graph.input or ""
    if LAYOUT in graph.metadata and len(graph.tokens) == len(words):
        return [dict(token.tags).get("misc") for token in graph.tokens]
    ends = (word.anchors[-1].end if word.anchors else len(text) for word in words)
    return [_NO_SPACE if text[end : end + 1].strip() else None for end in ends]
