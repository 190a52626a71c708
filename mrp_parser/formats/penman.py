"""PENMAN notation, for AMR and EDS, through the Penman library. `trees` maps it to graphs.

    # ::id 1
    # ::snt Owls hunt.
    (h / hunt-01
          :ARG0 (o / owl))

An EDS has its anchors in `:lnk`, as in PyDelphin. An AMR keeps its other fields and its tree in the
metadata, so that it is written again with its variables, nesting and alignment markers.
"""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace

import penman

from mrp_parser.errors import InputError
from mrp_parser.formats import anchoring, capacity, eds, trees
from mrp_parser.formats.ids import shared_task_id
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph, Token

SUFFIXES: tuple[str, ...] = (".amr", ".penman")
HEADER = ""
LAYOUT = "penman"  # the key in the metadata

# A field that a comment cannot hold as it is also gets an exact twin: `::snt-json "a\nb"`.
_EXACT = "-json"
_FIELD = re.compile(r"(?:^|(?<=\s))::(\S+)")
_TEXT_FIELDS = ("snt", "tok")  # these run to the end of their line, whatever they hold
_OPENING_FIELD = re.compile(r"#\s*::(id|snt)(?!\S)")
_INDENT = 6
_END = "end"
# By its spelling. A conversion writes each tree just after reading it, and need not parse it twice.
_last_read: dict[str, trees.Tree] = {}

# It logs missing concepts and values, which we refuse with their place.
logging.getLogger("penman").addHandler(logging.NullHandler())


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    return record.blocks(path, _lines(path, encoding), _parse)


def _lines(path: str, encoding: str | None) -> Iterator[tuple[int, int, str]]:
    """Neither blank lines nor brackets can be trusted to end a graph, so find where one begins."""
    item, previous, fields = 1, "", set[str]()
    for number, line in files.filled_lines(path, encoding):
        text = line.strip()
        if text.startswith("#"):
            if not _FIELD.search(text[1:]):
                continue
            opening = _OPENING_FIELD.findall(text[:20])
            begins = bool(previous or fields.intersection(opening))
        else:
            opening = []
            begins = bool(previous) and not _continues(previous, text)
        if begins:
            item, fields = item + 1, set()
        fields.update(opening)
        previous = "" if text.startswith("#") else text
        yield item, number, line


def _continues(previous: str, text: str) -> bool:
    if previous.endswith(")"):
        return text.startswith((":", ")"))
    return not text.startswith("(") or previous.rsplit(None, 1)[-1].startswith(":")


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(text, path, line)
    lines, fields = text.split("\n"), dict[str, str]()
    for index, comment in enumerate(lines):
        if comment.lstrip().startswith("#"):
            fields |= _fields(comment.lstrip()[1:])
            lines[index] = ""
    for key in [key for key in fields if key.endswith(_EXACT)]:
        fields[key.removesuffix(_EXACT)] = trees.unquote(fields.pop(key))
    try:
        return _graph(fields.get("id", default_id), fields, _tree(lines))
    except InputError as error:
        graph_id = shared_task_id(fields.get("id", default_id))
        raise InputError(error.cause, path, line + (error.line or 1) - 1, graph_id) from None


def _fields(comment: str) -> Iterator[tuple[str, str]]:
    """The Penman library would cut a sentence at any `::` in it."""
    matches = list(_FIELD.finditer(comment))
    for match, end in zip(matches, [*(m.start() for m in matches[1:]), None], strict=False):
        is_last = match[1] in _TEXT_FIELDS
        yield match[1], comment[match.end() : None if is_last else end].strip()
        if is_last:
            return


def _tree(lines: list[str]) -> penman.Tree:
    # The library stops in silence at what cannot begin a graph, so see that it gets to the end.
    try:
        found = list(penman.iterparse([*lines, f"({_END})"]))
    except RecursionError:
        raise InputError(trees.TOO_DEEP) from None
    except penman.DecodeError as error:
        if not error.lineno or error.lineno > len(lines):
            raise InputError("a bracket is not closed") from None
        rest = lines[error.lineno - 1][error.offset or 0 :]
        cause = f"broken PENMAN at {rest[:30]!r}; is a quote or a bracket not closed?"
        raise InputError(cause, line=error.lineno) from None
    if not any(lines):
        raise InputError("no graph follows the comments")
    if len(found) != 2 or found[1].node != (_END, []):
        raise InputError("text stands outside the graph; is a bracket missing, or one too many?")
    return found[0]


def _graph(name: str, fields: dict[str, str], tree: penman.Tree) -> Graph:
    nodes, edges, metadata = trees.content(tree.node)
    text, tokens = _text(fields, needs_tokens=trees.ALIGNMENTS in metadata)
    graph = Graph(name, text, "amr", nodes, edges, (0,) if nodes else (), tokens)
    has_links = any(name == "lnk" for node in nodes for name, _ in node.properties)
    if fields.get("framework") == "eds" or has_links:
        return eds.from_attributes(graph)
    spelling = _spell(tree.node, None)
    _last_read.clear()
    _last_read[spelling] = tree.node
    metadata[LAYOUT] = {"fields": fields, "tree": spelling}
    return replace(graph, id=shared_task_id(name), metadata=metadata)


def _text(fields: dict[str, str], needs_tokens: bool) -> tuple[str | None, tuple[Token, ...]]:
    text, forms = fields.get("snt"), fields.get("tok", "").split()
    if not forms:
        return text, ()
    if text and (tokens := anchoring.locate(forms, text)):
        return text, tokens
    return anchoring.spaced(forms) if needs_tokens or not text else (text, ())


def encode(graph: Graph) -> str:
    tree = _to_tree(graph)
    comments = "".join(_comments(key, value) for key, value in tree.metadata.items())
    return comments + _spell(tree.node, _INDENT) + "\n\n"


def _spell(tree: trees.Tree, indent: int | None) -> str:
    return str(penman.format(penman.Tree(tree), indent=indent))


def _comments(key: str, value: str) -> str:
    plain = " ".join(value.replace("\0", " ").splitlines()).strip()
    if key not in _TEXT_FIELDS:
        plain = _FIELD.sub(lambda match: ": " + match[0][1:], plain)
    comment = f"# ::{key} {plain}".rstrip() + "\n"
    if plain == value and "::" not in value:
        return comment
    exact = trees.quote(value).replace("::", r"\u003a\u003a")
    return f"{comment}# ::{key}{_EXACT} {exact}\n"


def to_penman(graph: Graph) -> penman.Graph:
    """Raises `ValueError` if PENMAN cannot hold the graph."""
    return penman.interpret(_to_tree(graph))


def _to_tree(graph: Graph) -> penman.Tree:
    capacity.check_framework("penman", graph.framework)
    if graph.framework == "eds":
        fields, tree = {"id": graph.id, "framework": "eds"}, trees.layout(eds.to_attributes(graph))
    else:
        fields, tree = _as_read(graph)
    if _text(fields, trees.ALIGNMENTS in graph.metadata) != (graph.input, graph.tokens):
        fields = {key: value for key, value in fields.items() if key not in _TEXT_FIELDS}
        if graph.input is not None:
            fields["snt"] = graph.input
        if graph.tokens:
            fields["tok"] = " ".join("".join(token.form.split()) for token in graph.tokens)
    return penman.Tree(tree, fields)


def _as_read(graph: Graph) -> tuple[dict[str, str], trees.Tree]:
    """The fields and the tree that an AMR came with, as far as they still describe it."""
    layout = graph.metadata.get(LAYOUT, {"fields": {}})
    try:
        fields = {"id": graph.id} | {key: str(value) for key, value in layout["fields"].items()}
        spelling = str(layout.get("tree", "()"))
        tree = _last_read.get(spelling) or _tree([spelling]).node
        nodes, edges, metadata = trees.content(tree)
    except (AttributeError, KeyError, TypeError, InputError):
        raise ValueError(f'its field "{LAYOUT}" is not as reading PENMAN leaves it') from None
    for key in fields:
        if key.split() != [key]:
            raise ValueError(f"{key[:40]!r} cannot name a field")
    if shared_task_id(fields["id"]) != graph.id:
        fields["id"] = graph.id
    annotations = {k: v for k, v in graph.metadata.items() if k in (trees.ALIGNMENTS, trees.WIKI)}
    if (nodes, edges, (0,), metadata) == (graph.nodes, graph.edges, graph.tops, annotations):
        return fields, tree
    fields.pop("alignments", None)  # it names branches by their places in the old tree
    return fields, trees.layout(graph)
