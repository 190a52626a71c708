"""Finding a pattern in a graph, by backtracking over its branches within a limit of steps.

It works on bare nodes, since a `Walk` of every graph would make a search half as slow again.
"""

from collections.abc import Sequence

from mrp_parser.errors import InputError
from mrp_parser.extraction.patterns import TEXT, Branch, Pattern
from mrp_parser.extraction.phrases import words_of
from mrp_parser.extraction.walking import oriented, properties_of
from mrp_parser.graphs.graph import Graph, Node

MAX_STEPS = 20_000  # for a graph, and
STEPS_FOR_AN_EDGE = 100  # more for each of its edges, so that size alone is no fault

Match = dict[str, int]  # a node's id for each variable


class TooCostly(InputError):
    """The search of one graph was given up."""


def find(pattern: Pattern, graph: Graph) -> list[Match]:
    """Different variables get different nodes."""
    allowed = {}
    for variable, test in pattern.labels.items():
        allowed[variable] = {node.id for node in graph.nodes if test(node.label or "")}
        if not allowed[variable]:
            return []
    return _Search(pattern, graph, allowed).matches()


def names_in(graph: Graph) -> set[str]:
    """All that a pattern's roles can match there."""
    properties = (name for node in graph.nodes for name in properties_of(node, graph))
    return {TEXT, *(oriented(edge)[2] for edge in graph.edges), *properties}


class _Search:
    def __init__(self, pattern: Pattern, graph: Graph, allowed: dict[str, set[int]]) -> None:
        self._pattern = pattern
        self._graph = graph
        self._allowed = allowed  # for each variable that has a label
        self._nodes = {node.id: node for node in graph.nodes}
        arcs = [oriented(edge) for edge in graph.edges]
        self._neighbours = [_neighbours(branch, arcs) for branch in pattern.branches]
        self._steps_left = MAX_STEPS + STEPS_FOR_AN_EDGE * len(arcs)
        self._bound: Match = {}
        self._found: list[Match] = []

    def matches(self) -> list[Match]:
        root = self._pattern.root
        allowed = self._allowed.get(root, self._nodes)
        for node in self._nodes:
            if node in allowed:
                self._bound = {root: node}
                self._extend(0)
        return self._found

    def _extend(self, index: int) -> None:
        """In every way that satisfies the branches from this one on."""
        bound = self._bound
        if index == len(self._neighbours):
            self._found.append(dict(bound))
            return
        branch = self._pattern.branches[index]
        source, target = bound[branch.source], branch.target
        neighbours = self._neighbours[index].get(source, ())
        self._steps_left -= 1 + len(neighbours)
        if self._steps_left < 0:
            cause = "the pattern takes too many steps here; give it more labels, or fewer roles"
            raise TooCostly(cause, graph_id=self._graph.id)
        if not neighbours:
            holds = branch.value and self._has_property(self._nodes[source], branch)
        elif not target:
            labels = (self._nodes[node].label or "" for node in neighbours)
            holds = branch.value and any(map(branch.value, labels))
            holds = holds or self._has_property(self._nodes[source], branch)
        elif target in bound:
            holds = bound[target] in neighbours
        else:
            allowed, taken = self._allowed.get(target, self._nodes), set(bound.values())
            for node in neighbours:
                if node in allowed and node not in taken:
                    bound[target] = node
                    self._extend(index + 1)
                    del bound[target]
            return
        if holds:
            self._extend(index + 1)

    def _has_property(self, node: Node, branch: Branch) -> bool:
        if branch.name == TEXT and (words := words_of(node, self._graph)):
            values = [words.text]
        elif node.properties or self._graph.additions:
            properties = properties_of(node, self._graph).items()
            values = [str(value) for name, value in properties if branch.role(name)]
        else:
            return False
        return branch.value is not None and any(map(branch.value, values))


def _neighbours(branch: Branch, arcs: Sequence[tuple[int, int, str]]) -> dict[int, dict[int, None]]:
    """Where the branch leads from each node, in order. Two edges to one node count once."""
    found: dict[int, dict[int, None]] = {}
    role_fits, inverse_fits = branch.role, branch.inverse
    for source, target, role in arcs:
        if role_fits(role):
            found.setdefault(source, {})[target] = None
        if inverse_fits and inverse_fits(role):
            found.setdefault(target, {})[source] = None
    return found
