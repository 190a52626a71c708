"""Graphs as the trees that PENMAN notation spells, in the form that the Penman library has them.

    (h / hunt-01 :ARG0 (o / owl :mod (o2 / old)) :polarity -)

As in the MRP shared tasks, an edge keeps the role and direction that it was written with, and has
its plain role in `normal` if that is another. A constant is a property, whatever its role.
"""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats import strict_json
from mrp_parser.graphs.graph import Edge, Graph, Node, Value

Tree = tuple[str | None, list[tuple[str, Any]]]  # a variable, and roles with their targets

MAX_DEPTH = 400  # the Penman library recurses, and fails near 500
TOO_DEEP = f"the graph is nested more than {MAX_DEPTH} levels deep"
ALIGNMENTS, WIKI = "alignments", "wiki"  # keys in the metadata

_SYMBOL = re.compile(r'[^\s"()/:~#\0][^\s"()/:~\0]*')
_BARE_CONSTANT = re.compile(r"[-+]|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_MARKED = re.compile(r'(".*"|[^~]*)(?:~(?:[a-z]\.?)?([0-9]{1,9}(?:,[0-9]{1,9})*))?', re.DOTALL)
_PLAIN_PREPOSITIONS = {"prep-on-behalf-of", "prep-out-of", "prep-instead-of", "prep-in-front-of"}


class Content(NamedTuple):
    nodes: tuple[Node, ...]  # numbered in the order of their definitions, so the top is 0
    edges: tuple[Edge, ...]
    metadata: dict[str, Any]


def is_symbol(text: str) -> bool:
    """Whether a concept can go without quotes, and whether a role can be written at all."""
    return bool(_SYMBOL.fullmatch(text))


def quote(text: str) -> str:
    """A string that holds any text. Unlike Penman's own, it keeps letters readable."""
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", quoted)


def unquote(atom: str) -> str:
    if not atom.startswith('"'):
        return atom
    if "\\" not in atom and atom.endswith('"'):
        return atom[1:-1]
    try:
        return str(strict_json.loads(atom))
    except InputError:  # a backslash that escapes nothing, as in "C:\docs"
        return atom[1:-1]


def normal(role: str) -> str | None:
    """The plain role of an inverted one. The shared tasks count `consist-of` as inverted."""
    if role == "mod":
        return "domain"
    is_inverted = role.endswith("-of") and role not in _PLAIN_PREPOSITIONS
    return role.removesuffix("-of") or None if is_inverted else None


def content(tree: Tree) -> Content:
    """What a tree says. Raises `InputError` with only the cause."""
    if tree[0] is None:
        return Content((), (), {})
    definitions = _definitions(tree)
    ids = {variable: index for index, variable in enumerate(definitions)}
    nodes, edges, alignments, wiki = [], [], [], {}
    for index, (variable, branches) in enumerate(definitions.items()):
        label, properties = None, []
        aligned: dict[str, Any] = {}
        for role, target in branches:
            name = role[1:].partition("~")[0]
            if target is None or role != "/" and not name:
                raise InputError(f"a concept, role or value is missing at {role[:40]!r}")
            atom, tokens = _unmarked(target if isinstance(target, str) else target[0])
            if role == "/":
                if label is not None:
                    raise InputError(f"the variable {variable[:40]!r} is defined twice")
                label = unquote(atom)
                aligned |= {"label": tokens} if tokens else {}
            elif atom in ids:
                edges.append(Edge(index, ids[atom], name, (), normal(name)))
            elif name == WIKI and str(index) not in wiki:
                wiki[str(index)] = unquote(atom)
            else:
                properties.append((name, unquote(atom)))
                if tokens:
                    aligned.setdefault("properties", []).append(name)
                    aligned.setdefault("values", []).append(tokens)
        nodes.append(Node(index, label, (), tuple(properties)))
        alignments += [{"id": index, **aligned}] if aligned else []
    metadata = {key: value for key, value in ((ALIGNMENTS, alignments), (WIKI, wiki)) if value}
    return Content(tuple(nodes), tuple(edges), metadata)


def _definitions(top: Tree) -> dict[str, list[tuple[str, Any]]]:
    """Each variable's branches, from all its brackets: `(c)` may refer to `(c / cat)`."""
    definitions: dict[str, list[tuple[str, Any]]] = {}
    stack = [(top, 1)]
    while stack:
        tree, depth = stack.pop()
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if tree[0] is None:
            raise InputError("a node has no variable")
        definitions.setdefault(tree[0], []).extend(tree[1])
        stack += [(below, depth + 1) for _, below in tree[1][::-1] if isinstance(below, tuple)]
    return definitions


def _unmarked(target: str) -> tuple[str, list[int]]:
    """`owl~e.0,1` as the atom and its tokens."""
    if "~" not in target:
        return target, []
    if not (match := _MARKED.fullmatch(target)):
        raise InputError(f"the alignment of {target[:40]!r} is not a token's number")
    return match[1], [int(index) for index in match[2].split(",")] if match[2] else []


def layout(graph: Graph) -> Tree:
    """A tree that turns few edges round. Raises `ValueError` if none holds the whole graph."""
    if not graph.nodes:
        return None, []
    if len(graph.tops) != 1:
        raise ValueError(f"PENMAN needs one top, and there are {len(graph.tops)}")
    variables = _variables(graph)
    trees: dict[int, Tree] = {
        node.id: (variables[node.id], branches) for node, branches in _atoms(graph, variables)
    }
    leading_to = _spanning_edges(graph)
    for index, edge in enumerate(graph.edges):
        source, target, role = edge.source, edge.target, _role_of(edge)
        if leading_to.get(index) == source:
            source, target, role = target, source, _inverse(role)
        value = trees[target] if index in leading_to else variables[target]
        trees[source][1].append((":" + role, value))
    return trees[graph.tops[0]]


def _variables(graph: Graph) -> dict[int, str]:
    variables, seen = {}, Counter[str]()
    for node in graph.nodes:
        letter = (re.findall("[a-z]", (node.label or "").lower()) or "x")[0]
        seen[letter] += 1
        variables[node.id] = letter + (str(seen[letter]) if seen[letter] > 1 else "")
    return variables


def _atoms(graph: Graph, variables: dict[int, str]) -> Iterator[tuple[Node, list[tuple[str, Any]]]]:
    """Each node with the branches for its concept and constants."""
    taken = set(variables.values())
    markers, wiki = _annotations(graph.metadata)

    def constant(name: str, value: Value) -> str:
        text = str(value)
        # PyDelphin takes quotes for a part of any value but these two.
        symbolic = name not in ("carg", "lnk") if graph.framework == "eds" else name == "mode"
        is_number = graph.framework != "eds" and _BARE_CONSTANT.fullmatch(text)
        is_bare = is_number or symbolic and is_symbol(text) and text not in taken
        return text if is_bare else quote(text)

    for node in graph.nodes:
        if node.anchors:
            raise ValueError(f"PENMAN has no place for the anchor of node {node.id}")
        branches = []
        if node.label is not None:
            concept = node.label if is_symbol(node.label) else quote(node.label)
            branches.append(("/", concept + markers.pop((node.id, None), "")))
        link = [(WIKI, wiki[node.id])] if node.id in wiki else []
        for name, value in *link, *node.properties:
            atom = constant(name, value) + markers.pop((node.id, name), "")
            branches.append((":" + _checked(name), atom))
        yield node, branches


def _annotations(
    metadata: Mapping[str, Any],
) -> tuple[dict[tuple[int, str | None], str], dict[int, str]]:
    """The alignment markers by node and property, and the links to Wikipedia by node."""
    try:
        markers = {
            (node["id"], name): "~e." + ",".join(f"{abs(index):d}" for index in tokens)
            for node in metadata.get(ALIGNMENTS, ())
            for name, tokens in (
                (None, node.get("label")),
                *zip(node.get("properties", ()), node.get("values", ()), strict=True),
            )
            if tokens
        }
        return markers, {int(node): title for node, title in metadata.get(WIKI, {}).items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        cause = f'its field "{ALIGNMENTS}" or "{WIKI}" is not as reading PENMAN leaves it'
        raise ValueError(cause) from None


def _role_of(edge: Edge) -> str:
    if edge.attributes:
        raise ValueError(f"PENMAN has no place for the attribute {edge.attributes[0][0]!r}")
    role = _checked(edge.label or "")
    if edge.normal not in (None, normal(role)):
        raise ValueError(f"the role {role!r} would not be read as the inverse of {edge.normal!r}")
    return role


def _inverse(role: str) -> str:
    """The role that says the same from the other end."""
    plain = normal(role)
    inverse = plain or role + "-of"
    if normal(inverse) != (None if plain else role):
        raise ValueError(f"the role {role!r} has no inverse, which its place in the tree needs")
    return _checked(inverse)


def _checked(role: str) -> str:
    if not is_symbol(role) or role == "instance":
        raise ValueError(f"{role[:40]!r} cannot be a role in PENMAN")
    return role


def _spanning_edges(graph: Graph) -> dict[int, int]:
    """The node that each edge of a spanning tree leads to, by the edge's position."""
    forward, backward = defaultdict(list), defaultdict(list)
    for index, edge in enumerate(graph.edges):
        forward[edge.source].append((index, edge.target))
        backward[edge.target].append((index, edge.source))
    leading_to, reached = {}, set()
    ahead, behind = deque([(-1, graph.tops[0], 1)]), deque[tuple[int, int, int]]()
    while ahead or behind:
        index, node, depth = (ahead or behind).popleft()
        if node in reached:
            continue
        if depth > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        reached.add(node)
        leading_to[index] = node
        ahead.extend((*step, depth + 1) for step in forward[node])
        behind.extend((*step, depth + 1) for step in backward[node])
    for lost in (node for node in graph.nodes if node.id not in reached):
        raise ValueError(
            f"PENMAN needs a connected graph, and node {lost.id} is apart from the top"
        )
    return leading_to
