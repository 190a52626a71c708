"""The links and the index of a DMRS, from the edges of a full graph.

A parser labels each edge by itself, so its labels can contradict each other. They are mended
here, in such a way that a grammar's own analyses stay as they are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.meaning import BV, EQ, HEQ, MOD, NEQ, SCOPES, H, scope_of

RESTRICTION = "RSTR"  # DMRS's name for BV


class Link(NamedTuple):
    source: int
    target: int
    role: str
    scope: str

    @property
    def is_scopal_argument(self) -> bool:
        return self.scope in (H, HEQ) and self.role != RESTRICTION


def links(graph: Graph) -> list[Link]:
    """Raises `ValueError` for an edge without a label."""
    bound = _bound_nodes(graph)
    found: dict[tuple[int, str | int], Link] = {}
    for link in _each_by_itself(graph, bound):
        # A role has one argument, but a node can share its scope with several others.
        found.setdefault((link.source, link.target if link.role == MOD else link.role), link)
    return _agreeing(list(found.values()), graph)


def _bound_nodes(graph: Graph) -> dict[int, int]:
    """The node that each quantifier binds. In an MRS, no two can bind the same."""
    edges = [edge for edge in graph.edges if edge.label == BV]
    quantifiers = {edge.source for edge in edges}
    bound: dict[int, int] = {}
    taken = set(quantifiers)
    for source, target, *_ in edges:
        if source not in bound and target not in taken:
            bound[source] = target
            taken.add(target)
    return bound


def _each_by_itself(graph: Graph, bound: Mapping[int, int]) -> Iterator[Link]:
    modifications = {edge[:2] for edge in graph.edges if edge.label == MOD}
    for edge in graph.edges:
        source, target, scope = edge.source, edge.target, scope_of(edge)
        if not edge.label:
            raise ValueError(f"edge {source} -> {target} needs a label")
        if source == target:
            continue
        if edge.label == BV and bound.get(source) == target:
            yield Link(source, target, RESTRICTION, HEQ if scope == HEQ else H)
        elif edge.label in (MOD, BV, RESTRICTION):
            yield Link(source, target, MOD, EQ)
        elif scope is None and edge.label == "ARG1" and (source, target) in modifications:
            continue  # predicate modification, which is how plain EDS spells that MOD link
        elif target in bound and scope not in (H, HEQ):
            yield Link(source, target, MOD, EQ)  # a quantifier has no variable to be an argument
        else:
            yield Link(source, target, edge.label.upper(), scope if scope in SCOPES else NEQ)


def _agreeing(links: list[Link], graph: Graph) -> list[Link]:
    """EQ links make the scopes, and the others give way where they contradict these."""
    scopes = _scopes(links, graph)
    nouns = {link.target for link in links if link.role == RESTRICTION}
    holes = Counter(scopes[link.target] for link in links if link.scope in (H, HEQ))
    holes.update(scopes[top] for top in graph.tops)
    below: dict[int, set[int]] = defaultdict(set)
    mended = []
    for link in links:
        outer, inner, scope = scopes[link.source], scopes[link.target], link.scope
        if link.is_scopal_argument:
            # A noun's scope is its quantifier's restriction, and no scope fills two holes.
            is_taken = link.target in nouns or (scope == HEQ and holes[inner] > 1)
            if is_taken or outer in _reachable(inner, below):
                holes[inner] -= 1
                scope = NEQ
            else:
                below[outer].add(inner)
        mended.append(link._replace(scope=EQ if scope == NEQ and outer == inner else scope))
    return mended


def _scopes(links: list[Link], graph: Graph) -> dict[int, int]:
    """For each node, one that stands for all the nodes that EQ links join it to."""
    joined: dict[int, set[int]] = defaultdict(set)
    for link in (link for link in links if link.scope == EQ):
        joined[link.source].add(link.target)
        joined[link.target].add(link.source)
    scopes: dict[int, int] = {}
    for node in graph.nodes:
        if node.id not in scopes:
            scopes |= dict.fromkeys(_reachable(node.id, joined), node.id)
    return scopes


def index(graph: Graph, links: list[Link]) -> int | None:
    """The main event, which a full graph does not record. Mostly it is the top.

    It lies below an operator such as "perhaps", and is the conjunction of conjoined clauses.
    """
    labels = {node.id: node.label or "" for node in graph.nodes}
    tenses = {node.id: dict(node.properties).get("TENSE", "untensed") for node in graph.nodes}
    clauses = {(link.source, link.role): link.target for link in links if link.is_scopal_argument}
    conjunctions = {
        link.target: link.source
        for link in links
        if link.scope == EQ and link.role in ("ARG1", "ARG2")
        if labels[link.source].endswith(("_c", "implicit_conj"))
    }
    if not graph.tops:
        return None
    event = graph.tops[0]
    while event not in conjunctions and tenses[event] == "untensed" and (event, "ARG1") in clauses:
        if (event, "ARG2") in clauses and labels[event] != "subord":
            break  # a word that joins two clauses, such as "if", is an event itself
        event = clauses[event, "ARG1"]
    return conjunctions.get(event, event)


def _reachable(start: int, neighbours: Mapping[int, set[int]]) -> set[int]:
    seen, agenda = {start}, [start]
    while agenda:
        new = neighbours.get(agenda.pop(), set()) - seen
        seen |= new
        agenda += new
    return seen
