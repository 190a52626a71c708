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
from mrp_parser.formats import anchoring, capacity, eds, full_graphs, penman_blocks, trees
from mrp_parser.formats.ids import shared_task_id
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.formats.penman_blocks import FIELD, STRING
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Graph, Token

SUFFIXES: tuple[str, ...] = (".amr", ".penman", ".umr")
HEADER = ""
LAYOUT = "penman"  # the key in the metadata

Fields = dict[
    str, str | list[str]
]  # a list for one that is stated on several lines, as `::node` is

# A field that a comment cannot hold as it is also gets an exact twin: `::snt-json "a\nb"`.
_EXACT = "-json"
_TEXT_FIELDS = ("snt", "tok")  # these run to the end of their line, whatever they hold
_TABULAR_FIELDS = ("node", "root", "edge")
_SINGLE_FIELDS = ("id", "framework", *_TEXT_FIELDS)
_STRING_OR_HASH = re.compile(rf'{STRING}|(:[^\s"():]++\s++|/\s++)(#[^\s"()~]*)')
_DMRS_ROLE = re.compile(r".+-(?:N?EQ|H|HEQ)")
_INDENT = 6
_END = "end"
# By its spelling. A conversion writes each tree just after reading it, and need not parse it twice.
_last_read: dict[str, trees.Tree] = {}

# It logs missing concepts and values, which we refuse with their place.
logging.getLogger("penman").addHandler(logging.NullHandler())


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    return record.blocks(path, penman_blocks.lines(path, encoding), _parse)


def is_unnamed(graph: Graph) -> bool:
    """Whether an AMR came without `::id`, so that its id is only its number in the file."""
    layout = graph.metadata.get(LAYOUT)
    fields = layout.get("fields") if isinstance(layout, dict) else None
    return isinstance(fields, dict) and "id" not in fields and graph.id.isdecimal()


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(text, path, line)
    lines, stated = text.split("\n"), list[tuple[str, str]]()
    for index, content in enumerate(lines):
        if "#" not in content:
            continue
        if content.lstrip().startswith("#"):
            stated += _fields(content.lstrip()[1:])
            lines[index] = ""
        else:
            lines[index] = _STRING_OR_HASH.sub(_quoted_hash, content)
    fields = _gathered(stated)
    name = str(fields.get("id", default_id))
    try:
        return _graph(name, fields, _tree(lines))
    except InputError as error:
        place = line + (error.line or 1) - 1
        raise InputError(error.cause, path, place, shared_task_id(name)) from None


def _quoted_hash(match: re.Match[str]) -> str:
    """The Penman library would take `:value #win` for the start of a comment."""
    return match[1] + trees.quote(match[2]) if match[2] else match[0]


def _gathered(stated: list[tuple[str, str]]) -> Fields:
    values: dict[str, list[str]] = {}
    for key, value in stated:
        if key.endswith(_EXACT):
            values.setdefault(key.removesuffix(_EXACT), [""])[-1] = trees.unquote(value)
        else:
            values.setdefault(key, []).append(value)
    return {
        key: found if len(found) > 1 and key not in _SINGLE_FIELDS else found[-1]
        for key, found in values.items()
    }


def _fields(comment: str) -> Iterator[tuple[str, str]]:
    """The Penman library would cut a sentence at any `::` in it."""
    matches = list(FIELD.finditer(comment))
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


def _graph(name: str, fields: Fields, tree: penman.Tree) -> Graph:
    nodes, edges, metadata = trees.content(tree.node)
    text, tokens = _text(fields, needs_tokens=trees.ALIGNMENTS in metadata)
    graph = Graph(name, text, "amr", nodes, edges, (0,) if nodes else (), tokens)
    names = {name for node in nodes for name, _ in node.properties}
    if fields.get("framework") != "eds" and _is_dmrs(graph, names):
        return _from_dmrs(tree, name, text)
    if fields.get("framework") == "eds" or "lnk" in names:
        return eds.from_attributes(graph)
    spelling = _spell(tree.node, None)
    _last_read.clear()
    _last_read[spelling] = tree.node
    metadata[LAYOUT] = {"fields": fields, "tree": spelling}
    return replace(graph, id=shared_task_id(name), metadata=metadata)


def _is_dmrs(graph: Graph, properties: set[str]) -> bool:
    roles = (edge.normal or edge.label or "" for edge in graph.edges)
    return "cvarsort" in properties or "lnk" in properties and any(map(_DMRS_ROLE.fullmatch, roles))


def _from_dmrs(tree: penman.Tree, graph_id: str, text: str | None) -> Graph:
    from delphin.codecs import dmrspenman

    try:
        dmrs = dmrspenman.from_triples(penman.interpret(tree).triples)
    except (KeyError, ValueError):
        cause = 'broken DMRS: it has links such as :ARG1-NEQ, and anchors such as :lnk "<0:4>"'
        raise InputError(cause) from None
    for node in dmrs.nodes:
        if not node.predicate:
            raise InputError("broken DMRS: a node has no predicate")
        node.predicate = trees.unquote(node.predicate)
        node.properties = {name.upper(): value for name, value in node.properties.items()}
    return meaning.plain(full_graphs.from_dmrs(dmrs, graph_id, text))


def _text(fields: Fields, needs_tokens: bool) -> tuple[str | None, tuple[Token, ...]]:
    text = str(fields["snt"]) if "snt" in fields else None
    forms = str(fields.get("tok", "")).split()
    if not forms:
        return text, ()
    if text and (tokens := anchoring.locate(forms, text)):
        return text, tokens
    return anchoring.spaced(forms) if needs_tokens or not text else (text, ())


def encode(graph: Graph) -> str:
    fields, tree = _to_tree(graph)
    comments = "".join(_comments(key, value) for key, value in _stated(fields))
    return comments + _spell(tree, _INDENT) + "\n\n"


def _stated(fields: Fields) -> Iterator[tuple[str, str]]:
    for key, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            yield key, str(value)


def _spell(tree: trees.Tree, indent: int | None) -> str:
    return str(penman.format(penman.Tree(tree), indent=indent))


def _comments(key: str, value: str) -> str:
    plain = " ".join(value.replace("\0", " ").splitlines()).strip()
    if key not in _TEXT_FIELDS:
        plain = FIELD.sub(lambda match: ": " + match[0][1:], plain)
    # Aligners such as JAMR part all the columns of `::node` by tabs, the first included.
    space = "\t" if key in _TABULAR_FIELDS and "\t" in plain else " "
    comment = f"# ::{key}{space}{plain}".rstrip() + "\n"
    if plain == value and "::" not in value:
        return comment
    exact = trees.quote(value).replace("::", r"\u003a\u003a")
    return f"{comment}# ::{key}{_EXACT} {exact}\n"


def to_penman(graph: Graph) -> penman.Graph:
    """Raises `ValueError` if PENMAN cannot hold the graph."""
    fields, tree = _to_tree(graph)
    return penman.interpret(penman.Tree(tree, dict(_stated(fields))))


def _to_tree(graph: Graph) -> tuple[Fields, trees.Tree]:
    fields: Fields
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
    return fields, tree


def _as_read(graph: Graph) -> tuple[Fields, trees.Tree]:
    """The fields and the tree that an AMR came with, as far as they still describe it."""
    layout = graph.metadata.get(LAYOUT, {"fields": {}})
    try:
        fields: Fields = {"id": graph.id, **layout["fields"]}
        spelling = str(layout.get("tree", "()"))
        tree = _last_read.get(spelling) or _tree([spelling]).node
        nodes, edges, metadata = trees.content(tree)
    except (AttributeError, KeyError, TypeError, InputError):
        raise ValueError(f'its field "{LAYOUT}" is not as reading PENMAN leaves it') from None
    for key in fields:
        if key.split() != [key]:
            raise ValueError(f"{key[:40]!r} cannot name a field")
    if shared_task_id(str(fields["id"])) != graph.id:
        fields["id"] = graph.id
    annotations = {k: v for k, v in graph.metadata.items() if k in (trees.ALIGNMENTS, trees.WIKI)}
    if (nodes, edges, (0,), metadata) == (graph.nodes, graph.edges, graph.tops, annotations):
        return fields, tree
    fields.pop("alignments", None)  # it names branches by their places in the old tree
    return fields, trees.layout(graph)
