"""HIT-SCIR's transition system for EDS (Che et al. 2019), with its static oracle.

Tokens pass through the buffer and are dropped. A node is started in front of its
first token, meets the nodes on the stack, joins them, and is ended at its last
token. s0 is the top of the stack and b0 the front of the buffer. "Owls hunt":

    START(udef_q) SHIFT START(_n) RIGHT-EDGE(BV) SHIFT END PASS END REDUCE DROP
    START(_v) LEFT-EDGE(ARG1) TOP REDUCE SHIFT END REDUCE DROP

The preconditions are stricter than the original's, so that every parse ends with
one span on each node, no role twice from one node, and at most one top.
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from more_itertools import unique_everseen

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import (
    Label,
    Move,
    MoveAndLabel,
    Oracle,
    TransitionSystem,
)
from mrp_parser.decoders.transition.systems import nodes
from mrp_parser.decoders.transition.systems.nodes import SHIFT, TOP
from mrp_parser.graphs.skeleton import Skeleton, Span

# Stops a model that keeps starting nodes from filling the graph with them. One gold graph in
# 5,000 has more, for a long quotation or title.
MAX_NODES_PER_TOKEN = 16


class Start(nodes.NodeMove):
    """Put a new node, starting at the token b0, in front of b0.

    At each token, all nodes start before any ends. A model that could start one afterwards
    would, after a mistake, build the token's nodes again and again.
    """

    name = "START"

    def allowed(self, state: State) -> bool:
        b0 = state.b0
        if b0 in state.vertices or b0 == state.ended:
            return False
        return self.has_room(state, b0, MAX_NODES_PER_TOKEN)

    def apply(self, state: State, label: Label) -> int:
        node = state.add_node(label, origin=state.b0)
        state.buffer.push(node)
        return node


class End(Move):
    """End the span of s0 at the token b0."""

    name = "END"

    def allowed(self, state: State) -> bool:
        return state.s0 in state.unanchored and state.b0 not in state.vertices

    def apply(self, state: State, label: Label) -> int:
        state.add_span(state.s0, Span(state.origins[state.s0], state.b0))
        return state.s0


class SelfEdge(nodes.EdgeMove):
    name = "SELF-EDGE"

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.s0


class Drop(Move):
    """Discard the token b0, then restore. The last token ends the nodes that are still open.

    Barring the move until they have ended would leave a model that has overlooked one with
    no action that it wants, and it then starts nodes until the budget is spent.
    """

    name = "DROP"

    def allowed(self, state: State) -> bool:
        return state.b0 not in state.vertices

    def apply(self, state: State, label: Label) -> None:
        token = state.buffer.pop()
        state.restore()
        if not state.buffer.elements:
            for node in list(state.unanchored):
                state.add_span(node, Span(state.origins[node], token))


START, END, DROP, PASS, REDUCE = Start(), End(), Drop(), nodes.Pass(), nodes.Reduce()
LEFT_EDGE, RIGHT_EDGE = nodes.LeftEdge(one_per_role=True), nodes.RightEdge(one_per_role=True)
SELF_EDGE = SelfEdge(one_per_role=True)
_MEETING = nodes.MeetingMoves(LEFT_EDGE, RIGHT_EDGE, PASS, REDUCE)


class EdsSystem(TransitionSystem):
    name = "eds"
    frameworks = ("eds",)
    moves = (START, END, LEFT_EDGE, RIGHT_EDGE, SELF_EDGE, TOP, SHIFT, DROP, PASS, REDUCE)

    def buildable(self, gold: Skeleton) -> Skeleton:
        return gold._replace(
            arcs=tuple(unique_everseen(gold.arcs, key=attrgetter("source", "role")))
        )

    def oracle(self, gold: Skeleton) -> Oracle:
        return EdsOracle(self, self.buildable(gold))


class EdsOracle(nodes.NodeOracle):
    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system, gold)
        self._ending: dict[int, list[int]] = defaultdict(list)  # nodes, by their last token

    def note(self, state: State, move: Move, label: Label) -> None:
        super().note(state, move, label)
        if move is START:
            node = len(state.origins)
            self._ending[self.last[self.vertex_of[node]]].append(node)
        elif move is DROP:
            # What the budget has kept from ending is due at the next token.
            self._ending[state.b0 + 1] += state.unanchored.intersection(self._ending[state.b0])

    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        """The oracle's rules, in order. The preconditions decide among them."""
        token, s0 = state.reached, self.vertex_of.get(state.s0)
        if s0 is not None:
            yield from ((SELF_EDGE, a.role) for a in self.unbuilt[s0] if a.source == a.target)
        yield from self.meeting(state, _MEETING)
        if self.uncreated[token]:
            yield START, self.next_kind(state)
        if s0 is not None and self.last[s0] <= token:
            yield END, None
        if not state.unanchored.isdisjoint(self._ending[token]):
            yield PASS, None
        yield DROP, None
