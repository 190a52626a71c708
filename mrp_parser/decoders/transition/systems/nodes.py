"""What the list-based systems share whose nodes are created: those of EDS and AMR.

A new node stands at the front of the buffer, as b0. It meets s0, the top of the stack,
and deeper nodes as those above them are passed to the list or discarded. Then it joins them.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import (
    Label,
    Move,
    MoveAndLabel,
    RuleOracle,
    TransitionSystem,
)
from mrp_parser.graphs.skeleton import Arc, Skeleton, Vertex


class NodeMove(Move):
    """Create a node."""

    labelled_by, optional = "kind", True

    @staticmethod
    def has_room(state: State, token: int, limit: int) -> bool:
        """Whether fewer than `limit` nodes have been created at the token."""
        earlier = len(state.origins) - limit
        return earlier < state.length or state.origins[earlier] != token


class EdgeMove(Move):
    """Add an edge between two nodes, unless it is there already.

    With `one_per_role`, its source must have no edge with that role to any node.
    """

    labelled_by, optional = "role", True

    def __init__(self, one_per_role: bool = False) -> None:
        self._one_per_role = one_per_role

    @abstractmethod
    def ends(self, state: State) -> tuple[int, int]:
        """The source and the target."""

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING and state.b0 in state.vertices

    def barred_labels(self, state: State) -> Iterable[Label]:
        ends = self.ends(state)
        if self._one_per_role:
            return [arc.role for arc in state.outgoing.get(ends[0], ())]
        return state.roles.get(ends, ())

    def apply(self, state: State, label: Label) -> int:
        source, target = self.ends(state)
        state.add_arc(source, target, label)
        return source


class LeftEdge(EdgeMove):
    name = "LEFT-EDGE"

    def ends(self, state: State) -> tuple[int, int]:
        return state.b0, state.s0


class RightEdge(EdgeMove):
    name = "RIGHT-EDGE"

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.b0


class Top(Move):
    """Make the node b0 the top."""

    name = "TOP"

    def allowed(self, state: State) -> bool:
        return not state.tops and state.b0 in state.vertices

    def apply(self, state: State, label: Label) -> None:
        state.tops.append(state.b0)


class Shift(Move):
    """Restore the list's nodes, then move the node b0 to the stack."""

    name = "SHIFT"

    def allowed(self, state: State) -> bool:
        return state.b0 in state.vertices

    def apply(self, state: State, label: Label) -> None:
        state.restore()
        state.stack.push(state.buffer.pop())


class Pass(Move):
    """Move s0 to the list."""

    name, optional = "PASS", True

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING

    def apply(self, state: State, label: Label) -> None:
        state.list.push(state.stack.pop())


class Reduce(Move):
    """Discard s0, once it has ended."""

    name = "REDUCE"

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING and state.s0 not in state.unanchored

    def apply(self, state: State, label: Label) -> None:
        state.stack.pop()


TOP, SHIFT = Top(), Shift()


class MeetingMoves(NamedTuple):
    """A system's own variants."""

    left_edge: LeftEdge
    right_edge: RightEdge
    pass_: Pass
    reduce: Reduce


class NodeOracle(RuleOracle):
    """Creates nodes in the order of their first tokens, wider ones first.

    What the budget rules out is left unbuilt, and the rest of the graph still follows.
    """

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system)
        self.gold = gold
        self.last = [vertex.spans[0].last for vertex in gold.vertices]
        # By first token, the vertices that have no node yet; the next one is at the end.
        self.uncreated: dict[int, list[int]] = defaultdict(list)
        for vertex in sorted(range(len(self.last)), key=lambda v: (self.last[v], -v)):
            self.uncreated[gold.vertices[vertex].spans[0].first].append(vertex)
        self.unbuilt: list[list[Arc]] = [[] for _ in gold.vertices]
        for arc in dict.fromkeys(gold.arcs):
            if arc.role in system.roles:
                for vertex in {arc.source, arc.target}:
                    self.unbuilt[vertex].append(arc)
        self.vertex_of: dict[int, int] = {}
        self._node_of: dict[int, int] = {}

    def gold_vertex(self, element: int) -> Vertex:
        return self.gold.vertices[self.vertex_of[element]]

    def note(self, state: State, move: Move, label: Label) -> None:
        if isinstance(move, NodeMove):
            node, vertex = len(state.origins), self.uncreated[state.reached].pop()
            self.vertex_of[node], self._node_of[vertex] = vertex, node
        elif isinstance(move, EdgeMove):
            source, target = map(self.vertex_of.__getitem__, move.ends(state))
            for vertex in {source, target}:
                self.unbuilt[vertex].remove(Arc(source, target, label))

    def next_kind(self, state: State) -> Label:
        return self.gold.vertices[self.uncreated[state.reached][-1]].kind

    def meeting(self, state: State, moves: MeetingMoves) -> Iterator[MoveAndLabel]:
        """The rules for s0 and b0. If b0 is a node, they end in one that is legal."""
        s0, b0 = self.vertex_of.get(state.s0), self.vertex_of.get(state.b0)
        if s0 is not None:
            for source, target, label in self.unbuilt[s0]:
                if source == b0:
                    yield moves.left_edge, label
                elif target == b0:
                    yield moves.right_edge, label
        if b0 in self.gold.tops:
            yield TOP, None
        if s0 is not None and not self.unbuilt[s0]:
            yield moves.reduce, None
        if b0 is not None:
            for source, target, _ in self.unbuilt[b0]:
                if self._node_of.get(target if source == b0 else source) in state.stack.elements:
                    yield moves.pass_, None
            yield SHIFT, None
