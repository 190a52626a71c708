"""From a skeleton of concepts and constants to an AMR graph: connected, rooted and writable.

Constants are parsed as nodes. Saarland's rules (Donatelli et al. 2019) make properties of them:

>>> is_constant("name", "op1", "Kim"), is_constant("and", "op1", "owl")
(True, False)
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Iterator, Mapping, Sequence

from mrp_parser.formats import trees
from mrp_parser.graphs.graph import Edge, Node
from mrp_parser.graphs.skeleton import Arc

ANY_ROLE = "ARG1"  # where there must be an edge, and nothing says which
FRAME = re.compile(r".+-[0-9][0-9]")
_LITERAL = re.compile(r"[-+]?[0-9]*[.,/:]?[0-9]+(:[0-9]+)?|(https?://|www\.).*|-")
_CONSTANT_ROLE = re.compile(
    r"li|polite|mode|year[0-9]*|month|day|quarter|decade|century|era|polarity|value|timezone"
)
# These roles end in "-of" without being inverted.
_PLAIN_OF = re.compile(r"(consist|subset|prep-.*(?<!-of))-of")
_NOT_IN_CONCEPT = re.compile(r'[\s\x00-\x1f\x7f-\x9f"#()/:~\\]+')


def is_constant(source: str, role: str, target: str) -> bool:
    """Whether a leaf with no other edge is a property of its source. The first rule decides."""
    if FRAME.fullmatch(target) or target in ("amr-unknown", "truth-value"):
        return False
    if _LITERAL.fullmatch(target) or _CONSTANT_ROLE.fullmatch(role.lower()):
        return True
    if target.endswith(("-quantity", "-entity")):
        return False
    return source == "name" and re.fullmatch(r"op[0-9]+", role.lower()) is not None


def plain(source: int, target: int, role: str) -> Arc:
    """`a :ARG0-of b` as `b :ARG0 a`."""
    if role.endswith("-of") and not _PLAIN_OF.fullmatch(role):
        return Arc(target, source, role.removesuffix("-of"))
    return Arc(source, target, role)


def spell(label: str) -> str:
    """A concept, without the characters that PENMAN reserves."""
    return _NOT_IN_CONCEPT.sub("-", label).strip("-") or "thing"


def connected(
    nodes: Sequence[int], arcs: Sequence[Arc], top: int, role_of: Callable[[int], str]
) -> list[Arc]:
    """The arcs, and one from the top to each part of the graph that it does not reach."""
    neighbours = defaultdict(list)
    for source, target, _ in arcs:
        neighbours[source].append(target)
        neighbours[target].append(source)
    targets, added = {arc.target for arc in arcs}, []
    reached: set[int] = set()
    for root in top, *sorted(nodes, key=targets.__contains__):
        if root not in reached and root != top:
            added.append(Arc(top, root, role_of(root)))
        pending = [root]
        for node in pending:
            reached.add(node)
            pending += neighbours.pop(node, ())
    return [*arcs, *added]


def build(
    labels: Mapping[int, str], constants: Container[int], arcs: Sequence[Arc], top: int
) -> tuple[list[Node], list[Edge]]:
    """The nodes and edges of a connected graph. They keep the numbers that `labels` has.

    `constants` were parsed as such. The rules alone would take the name "IL-12" for a frame.
    """
    degree = Counter(end for arc in arcs for end in arc[:2])
    properties: dict[int, dict[tuple[str, str], None]] = {node: {} for node in labels}
    relations = []
    for arc in arcs:
        source, target, role = arc.source, arc.target, str(arc.role)
        is_leaf = degree[target] == 1 and target != top
        if is_leaf and (target in constants or is_constant(labels[source], role, labels[target])):
            properties[source][role, labels[target]] = None
            del properties[target]
        else:
            relations.append(arc)
    nodes = [
        Node(node, spell(labels[node]), (), tuple(sorted(pairs, key=lambda p: _order(p[0]))))
        for node, pairs in properties.items()
    ]
    edges = list(_from_top(sorted(relations, key=lambda a: _order(str(a.role))), top))
    return nodes, edges + list(_shortcuts(edges, top))


def _shortcuts(edges: Sequence[Edge], top: int) -> Iterator[Edge]:
    """Edges from the top to nodes that a parse has put deeper than PENMAN can nest."""
    children = defaultdict(list)
    for edge in edges:
        children[edge.source].append(edge.target)
    depths, pending = {top: 1}, [top]
    for node in pending:
        for child in children[node]:
            if child not in depths:
                depths[child] = depths[node] + 1
                pending.append(child)
                if depths[child] >= trees.MAX_DEPTH:
                    depths[child] = 2
                    yield Edge(top, child, ANY_ROLE)


def _order(role: str) -> tuple[str, int]:
    """ARG0 before ARG1, and op2 before op10."""
    stem = role.rstrip("0123456789")
    return stem, int(role[len(stem) :][:9] or 0)


def _from_top(arcs: Sequence[Arc], top: int) -> Iterator[Edge]:
    """The arcs as edges that lead from the top to every node. Few are inverted for that."""
    outgoing, incoming = defaultdict(list), defaultdict(list)
    for arc in arcs:
        outgoing[arc.source].append(arc)
        incoming[arc.target].append(arc)
    reached, inverted = {top}, set()
    forwards, backwards = deque([top]), deque[Arc]()
    while forwards or backwards:
        if forwards:
            backwards += incoming[node := forwards.popleft()]
            new = [arc.target for arc in outgoing[node]]
        elif (arc := backwards.popleft()).source not in reached:
            inverted.add(arc)
            new = [arc.source]
        else:
            continue
        forwards += (node for node in dict.fromkeys(new) if node not in reached)
        reached.update(new)
    for arc in arcs:
        source, target, role = arc.source, arc.target, str(arc.role)
        if arc not in inverted:
            yield Edge(source, target, role, normal=trees.normal(role))
        elif role in ("mod", "domain"):
            role = "domain" if role == "mod" else "mod"
            yield Edge(target, source, role, normal=trees.normal(role))
        else:
            yield Edge(target, source, role + "-of", normal=role)
