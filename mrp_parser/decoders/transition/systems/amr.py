"""HIT-SCIR's transition system for AMR (Che et al. 2019, after Liu et al. 2018).

A token is dropped, or merged with the next ones and confirmed as a concept, which can
spawn others with the same span. Constants are concepts too, so names and dates need no
move of their own. "Owls don't hunt":

    CONFIRM SHIFT DROP CONFIRM(-) SHIFT
    CONFIRM(:frame) LEFT-EDGE(polarity) TOP REDUCE LEFT-EDGE(ARG0) REDUCE SHIFT
"""

from collections.abc import Iterator

from mrp_parser.decoders.transition.state import State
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

# As in the original. It stops a model that keeps spawning concepts.
MAX_CONCEPTS_PER_SPAN = 20


def _span(state: State) -> Span:
    """The token b0 with those that have been merged into it."""
    buffer = state.buffer.elements
    return Span(state.b0, (buffer[-2] if len(buffer) > 1 else state.length) - 1)


def _push_concept(state: State, kind: Label, span: Span) -> int:
    concept = state.add_node(kind, origin=span.first)
    state.add_span(concept, span)
    state.buffer.push(concept)
    return concept


class Drop(Move):
    """Discard the token b0."""

    name = "DROP"

    def allowed(self, state: State) -> bool:
        return state.b0 not in state.vertices

    def apply(self, state: State, label: Label) -> None:
        state.buffer.pop()


class Merge(Move):
    """Let the token b0 stand for the next one too."""

    name = "MERGE"

    def allowed(self, state: State) -> bool:
        return state.b0 not in state.vertices and len(state.buffer.elements) > 1

    def apply(self, state: State, label: Label) -> None:
        first, _ = state.buffer.pop(), state.buffer.pop()
        state.buffer.push(first)


class Confirm(nodes.NodeMove):
    """Turn the token b0 into a concept."""

    name = "CONFIRM"

    def allowed(self, state: State) -> bool:
        return state.b0 not in state.vertices

    def apply(self, state: State, label: Label) -> int:
        span = _span(state)
        state.buffer.pop()
        return _push_concept(state, label, span)


class NewNode(nodes.NodeMove):
    """Put a concept with the same span in front of the concept b0, which has spawned none."""

    name = "NEWNODE"

    def allowed(self, state: State) -> bool:
        is_newest = state.b0 == len(state.origins) - 1 and state.b0 in state.vertices
        return is_newest and self.has_room(state, state.reached, MAX_CONCEPTS_PER_SPAN)

    def apply(self, state: State, label: Label) -> int:
        return _push_concept(state, label, state.vertices[state.b0].spans[0])


class Reduce(nodes.Reduce):
    """Discard s0, once it has an edge."""

    def allowed(self, state: State) -> bool:
        return state.s0 in state.incoming or state.s0 in state.outgoing


class Cache(nodes.Pass):
    """Move s0 to the list, so that the concept b0 can meet the one beneath."""

    name = "CACHE"

    def allowed(self, state: State) -> bool:
        return state.b0 in state.vertices and len(state.stack.elements) > 1


DROP, MERGE, CONFIRM, NEWNODE = Drop(), Merge(), Confirm(), NewNode()
LEFT_EDGE, RIGHT_EDGE, CACHE, REDUCE = nodes.LeftEdge(), nodes.RightEdge(), Cache(), Reduce()
_MEETING = nodes.MeetingMoves(LEFT_EDGE, RIGHT_EDGE, CACHE, REDUCE)


class AmrSystem(TransitionSystem):
    name = "amr"
    frameworks = ("amr",)
    moves = (DROP, MERGE, CONFIRM, NEWNODE, LEFT_EDGE, RIGHT_EDGE, TOP, SHIFT, CACHE, REDUCE)

    def buildable(self, gold: Skeleton) -> Skeleton:
        return gold._replace(arcs=tuple(arc for arc in gold.arcs if arc.source != arc.target))

    def oracle(self, gold: Skeleton) -> Oracle:
        return AmrOracle(self, self.buildable(gold))


class AmrOracle(nodes.NodeOracle):
    """Expects spans that are equal or apart. A span's first vertex is the one to be confirmed."""

    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        uncreated = self.uncreated[state.reached]
        if uncreated:
            yield NEWNODE, self.next_kind(state)
        yield from self.meeting(state, _MEETING)
        if uncreated:
            if _span(state).last < self.last[uncreated[-1]]:
                yield MERGE, None
            yield CONFIRM, self.next_kind(state)
        yield DROP, None
