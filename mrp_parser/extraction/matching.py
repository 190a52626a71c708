"""Finding a pattern in a graph, by backtracking over its branches within a limit of steps."""

from collections.abc import Iterator

from mrp_parser.errors import InputError
from mrp_parser.extraction.patterns import Branch, Pattern
from mrp_parser.extraction.walking import NodeView, Walk
from mrp_parser.graphs.graph import Graph

MAX_STEPS = 20_000  # for a graph, and
STEPS_FOR_AN_EDGE = 100  # more for each of its edges, so that size alone is no fault
TEXT = "text"  # a property of every anchored node

Match = dict[str, NodeView]  # by variable


class TooCostly(InputError):
    """The search of one graph was given up."""


def find(pattern: Pattern, graph: Graph) -> list[Match]:
    """Different variables get different nodes."""
    # Most graphs lack one of the labels, which is much quicker to see than to search them.
    labels = [node.label or "" for node in graph.nodes]
    if not all(any(map(test, labels)) for test in pattern.labels.values()):
        return []
    return _Search(pattern, graph).matches()


class _Search:
    def __init__(self, pattern: Pattern, graph: Graph) -> None:
        self._pattern = pattern
        self._walk = Walk(graph)
        self._steps_left = MAX_STEPS + STEPS_FOR_AN_EDGE * len(graph.edges)
        self._bound: Match = {}

    def matches(self) -> list[Match]:
        found = {}  # two edges between the same nodes give one match
        for node in self._walk.nodes.values():
            if self._fits(self._pattern.root, node):
                self._bound = {self._pattern.root: node}
                for _ in self._from_branch(0):
                    found[tuple(self._bound.items())] = dict(self._bound)
        return list(found.values())

    def _from_branch(self, index: int) -> Iterator[None]:
        """Yields whenever the variables are bound so that all later branches hold."""
        if index == len(self._pattern.branches):
            yield
            return
        branch, bound = self._pattern.branches[index], self._bound
        source = bound[branch.source]
        self._spend(1 + len(source.outgoing) + len(source.incoming))
        if branch.value and _has_property(source, branch):
            yield from self._from_branch(index + 1)
            return
        for node in _neighbours(source, branch):
            if branch.target is None:
                if branch.value and branch.value(node.label):
                    yield from self._from_branch(index + 1)
                    return
            elif branch.target in bound:
                if bound[branch.target] is node:
                    yield from self._from_branch(index + 1)
                    return
            elif self._fits(branch.target, node) and node not in bound.values():
                bound[branch.target] = node
                yield from self._from_branch(index + 1)
                del bound[branch.target]

    def _fits(self, variable: str, node: NodeView) -> bool:
        test = self._pattern.labels.get(variable)
        return test is None or test(node.label)

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            cause = "the pattern takes too many steps here; give it more labels, or fewer roles"
            raise TooCostly(cause, graph_id=self._walk.graph.id)


def _has_property(node: NodeView, branch: Branch) -> bool:
    values = [value for name, value in node.properties.items() if branch.role(name)]
    if branch.name.lower() == TEXT and node.text is not None:
        values.append(node.text)
    return branch.value is not None and any(map(branch.value, map(str, values)))


def _neighbours(node: NodeView, branch: Branch) -> list[NodeView]:
    found = [link.node for link in node.outgoing if branch.role(link.role)]
    if branch.inverse:
        found += [link.node for link in node.incoming if branch.inverse(link.role)]
    return found


def names_in(graph: Graph) -> set[str]:
    """All that a pattern's roles can match there."""
    nodes = Walk(graph).nodes.values()
    roles = {link.role for node in nodes for link in node.outgoing}
    return {TEXT, *roles, *(name for node in nodes for name in node.properties)}
