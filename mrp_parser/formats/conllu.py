"""CoNLL-U, the format of Universal Dependencies. `dependencies` says how a graph holds it.

    # sent_id = 1
    # text = Owls hunt.
    1   Owls  owl   NOUN   NNS  Number=Plur  2  nsubj  2:nsubj  _
    2   hunt  hunt  VERB   VBP  _            0  root   0:root   SpaceAfter=No
    3   .     .     PUNCT  .    _            2  punct  2:punct  _

A word's MISC goes with its token, as do the columns that only CoNLL-U Plus and CoNLL-X have.
Comments and multiword ranges go into the metadata.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from conllu import TokenList
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_id_value, parse_line

from mrp_parser.errors import InputError
from mrp_parser.formats import capacity, conllu_comments, conllu_semantics, percolation, tables
from mrp_parser.formats.io.record import Record, RecordParser
from mrp_parser.formats.tables import NOTHING
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.dependencies import EMPTY, TAGS, Dependency
from mrp_parser.graphs.graph import Anchor, Graph, NamedValues, Node, Token, same_framework

SUFFIXES: tuple[str, ...] = (".conllu", ".conll", ".conllup", ".conllx")
HEADER = ""
LAYOUT = "conllu"  # the key in the metadata

# The other columns stay text, so that they are written again as they were.
_PARSERS = {field: DEFAULT_FIELD_PARSERS[field] for field in ("id", "head")}
_BLANK: dict[str, Any] = dict.fromkeys(DEFAULT_FIELDS, NOTHING) | {"head": None}
_COLUMNS = re.compile(r"#\s*global\.columns\s*=")
_CONLL_X = *DEFAULT_FIELDS[:-2], "phead", "pdeprel"  # a projective tree, in place of DEPS and MISC
_PDEPREL = re.compile(r"[^_=][^=]*")
_RELATION = re.compile(r"\t[0-9]")  # which a HEAD and DEPS begin with
_NO_SPACE = "SpaceAfter=No"


class _Row(NamedTuple):
    line: int
    cells: dict[str, Any]

    @property
    def kind(self) -> str:
        """ "-" for a range, "." for an empty node, and "" for a word."""
        return self.cells["id"][1] if isinstance(self.cells["id"], tuple) else ""


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    """The first sentence with relations tells whether the file holds syntax or semantics."""
    is_semantic = None
    for number, header, line, text in tables.blocks(path, encoding, _COLUMNS):
        parse = partial(_parse, _columns(header, path, line))
        record = Record(path, line, text, parse, str(number))
        if is_semantic is None and _RELATION.search(text):
            with suppress(InputError):
                is_semantic = conllu_semantics.is_semantic(record.graph())
        yield record._replace(parse=partial(_semantic, parse)) if is_semantic else record


def _columns(header: str, path: str, line: int) -> tuple[str, ...]:
    """CoNLL-U Plus names them in a header."""
    columns = tuple(header.partition("=")[2].lower().split()) if header else DEFAULT_FIELDS
    if not {"id", "form"} <= set(columns) or len(set(columns)) < len(columns):
        raise InputError("global.columns must name ID and FORM, and no column twice", path, line)
    return columns


def _semantic(parse: RecordParser, text: str, path: str, line: int, default_id: str) -> Graph:
    return conllu_semantics.to_sdp(parse(text, path, line, default_id))


def _parse(columns: tuple[str, ...], text: str, path: str, line: int, default_id: str) -> Graph:
    lines = tables.lines(text, path, line)
    # Where ID is not the first column, a row can begin with the word "#".
    opening = re.compile("#" if columns[0] == "id" else r"#[^\t]*$")
    comments = [text for _, text in lines if opening.match(text)]
    stated = conllu_comments.stated(comments)
    graph_id = stated.get("sent_id", default_id)
    try:
        rows = [_row(columns, text, number) for number, text in lines if not opening.match(text)]
        tables.require_words([row for row in rows if not row.kind])
        _check_order(rows)
        return _graph(graph_id, stated.get("text"), comments, rows)
    except InputError as error:
        raise InputError(error.cause, path, error.line or line, graph_id) from None


def _row(columns: tuple[str, ...], text: str, line: int) -> _Row:
    cells = [cell or NOTHING for cell in tables.cells(text)]
    if len(cells) != len(columns):
        cause = f"a row needs {len(columns)} columns between tabs, and has {len(cells)}"
        raise InputError(cause, line=line)
    if columns == DEFAULT_FIELDS and cells[-2].isdecimal() and _PDEPREL.fullmatch(cells[-1]):
        columns = _CONLL_X
    try:
        return _Row(line, _BLANK | parse_line("\t".join(cells), columns, _PARSERS))
    except (ParseException, ValueError):
        named = dict(zip(columns, cells, strict=True))
        word, head = named["id"][:20], named.get("head", NOTHING)[:20]
        cause = f"the ID {word!r} or the HEAD {head!r} is not well formed"
        raise InputError(cause, line=line) from None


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
            others = _filled(row, *(field for field in row.cells if field not in _BLANK))
            tokens.append(Token(form, *(anchor := next(unused)), (*misc, *others)))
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
    if LAYOUT in graph.metadata and same_framework(graph.framework, "sdp"):
        graph = conllu_semantics.from_sdp(graph)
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


def with_id_and_text(graph: Graph) -> Graph:
    """For a new analysis of a sentence that may have been read without those comments."""
    layout = graph.metadata.get(LAYOUT)
    with suppress(AttributeError, KeyError, TypeError):  # a damaged field is refused on writing
        if layout:
            layout = {**layout, "comments": conllu_comments.completed(layout["comments"], graph)}
            return replace(graph, metadata={**graph.metadata, LAYOUT: layout})
    return graph


def _layout(graph: Graph) -> tuple[list[str], dict[int, list[Any]]]:
    """The comments, and the multiword ranges by their first words."""
    if LAYOUT not in graph.metadata:
        return conllu_comments.completed([], graph), {}
    try:
        layout = graph.metadata[LAYOUT]
        comments = ["#" + line.removeprefix("#") for line in layout["comments"]]
        ranges = {first: rest for first, *rest in layout["ranges"]}
        return conllu_comments.updated(comments, graph), ranges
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
