"""HIT-SCIR's transition system for EDS (Che et al. 2019), with its static oracle.

Tokens pass through the buffer and are dropped. A node is started in front of its
first token, meets the nodes on the stack, joins them, and is ended at its last
token. s0 is the top of the stack and b0 the front of the buffer. "Owls hunt":

    START(udef_q) SHIFT START(_n) RIGHT-EDGE(BV) SHIFT END PASS END REDUCE DROP
    START(_v) LEFT-EDGE(ARG1) TOP REDUCE SHIFT END REDUCE DROP

The preconditions are stricter than the original's, so that every parse ends with
one span on each node, no edge twice, and at most one top.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mrp_parser.transitions.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.transitions.state import NOTHING, State
from mrp_parser.transitions.system import (
    ActionSet,
    Label,
    Move,
    Oracle,
    RuleOracle,
    TransitionSystem,
    Wish,
    first_action,
)

# Stops a model that keeps starting nodes from filling the graph with them.
MAX_NODES_PER_TOKEN = 64


class Start(Move):
    """Put a new node, starting at the token b0, in front of b0."""

    name, labelled_by, optional = "START", "kind", True

    def allowed(self, state: State) -> bool:
        if state.b0 in state.vertices:
            return False
        earlier = len(state.origins) - MAX_NODES_PER_TOKEN
        return earlier < state.length or state.origins[earlier] != state.b0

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


class _Edge(Move):
    """Add an edge between two nodes, unless it is there already."""

    labelled_by, optional = "role", True

    @abstractmethod
    def ends(self, state: State) -> tuple[int, int]:
        """The source and the target."""

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING and state.b0 in state.vertices

    def barred_labels(self, state: State) -> Iterable[Label]:
        return state.labels.get(self.ends(state), ())

    def apply(self, state: State, label: Label) -> int:
        source, target = self.ends(state)
        state.add_arc(source, target, label)
        return source


class LeftEdge(_Edge):
    name = "LEFT-EDGE"

    def ends(self, state: State) -> tuple[int, int]:
        return state.b0, state.s0


class RightEdge(_Edge):
    name = "RIGHT-EDGE"

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.b0


class SelfEdge(_Edge):
    name = "SELF-EDGE"

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.s0


class Top(Move):
    """Make the node b0 the top."""

    name = "TOP"

    def allowed(self, state: State) -> bool:
        return not state.tops and state.b0 in state.vertices

    def apply(self, state: State, label: Label) -> None:
        state.tops.append(state.b0)


class Shift(Move):
    """Restore the parked nodes, then move the node b0 to the stack."""

    name = "SHIFT"

    def allowed(self, state: State) -> bool:
        return state.b0 in state.vertices

    def apply(self, state: State, label: Label) -> None:
        state.restore()
        state.stack.push(state.buffer.pop())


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
        if not state.buffer.items:
            for node in list(state.unanchored):
                state.add_span(node, Span(state.origins[node], token))


class Pass(Move):
    """Park s0."""

    name, optional = "PASS", True

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING

    def apply(self, state: State, label: Label) -> None:
        state.parked.push(state.stack.pop())


class Reduce(Move):
    """Discard s0, once it has ended."""

    name = "REDUCE"

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING and state.s0 not in state.unanchored

    def apply(self, state: State, label: Label) -> None:
        state.stack.pop()


START, END, TOP = Start(), End(), Top()
LEFT_EDGE, RIGHT_EDGE, SELF_EDGE = LeftEdge(), RightEdge(), SelfEdge()
SHIFT, DROP, PASS, REDUCE = Shift(), Drop(), Pass(), Reduce()


class EdsSystem(TransitionSystem):
    name = "eds"
    moves = (START, END, LEFT_EDGE, RIGHT_EDGE, SELF_EDGE, TOP, SHIFT, DROP, PASS, REDUCE)

    def oracle(self, gold: Skeleton) -> Oracle:
        return EdsOracle(self, gold)


class EdsOracle(RuleOracle):
    """Takes the first legal action that the gold graph calls for.

    Nodes start in the order of their first tokens, wider ones first. What the
    budget rules out is left unbuilt, and the rest of the graph still follows.
    """

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system)
        self._gold = gold
        self._last = [vertex.spans[0].last for vertex in gold.vertices]
        # By first token, the vertices that have not started yet; the next one is at the end.
        self._unstarted: dict[int, list[int]] = defaultdict(list)
        for vertex in sorted(range(len(self._last)), key=lambda v: (self._last[v], -v)):
            self._unstarted[gold.vertices[vertex].spans[0].first].append(vertex)
        self._unbuilt: list[list[Arc]] = [[] for _ in gold.vertices]
        for arc in dict.fromkeys(gold.arcs):
            if arc.label in system.roles:
                for vertex in {arc.source, arc.target}:
                    self._unbuilt[vertex].append(arc)
        self._ending: dict[int, list[int]] = defaultdict(list)  # nodes, by their last token
        self._vertex_of: dict[int, int] = {}
        self._node_of: dict[int, int] = {}

    def gold_vertex(self, item: int) -> Vertex:
        return self._gold.vertices[self._vertex_of[item]]

    def right_actions(self, state: State) -> ActionSet:
        right = super().right_actions(state)
        move, label = self.system.actions[first_action(right)]
        if move is START:
            node, vertex = len(state.origins), self._unstarted[state.reached].pop()
            self._vertex_of[node], self._node_of[vertex] = vertex, node
            self._ending[self._last[vertex]].append(node)
        elif move is DROP:
            # What the budget has kept from ending is due at the next token.
            self._ending[state.b0 + 1] += state.unanchored.intersection(self._ending[state.b0])
        elif isinstance(move, _Edge):
            source, target = map(self._vertex_of.__getitem__, move.ends(state))
            for vertex in {source, target}:
                self._unbuilt[vertex].remove(Arc(source, target, label))
        return right

    def wishes(self, state: State) -> Iterator[Wish]:
        """The oracle's rules, in order. The preconditions decide among them."""
        token = state.reached
        s0, b0 = self._vertex_of.get(state.s0), self._vertex_of.get(state.b0)

        if s0 is not None:
            for source, target, label in self._unbuilt[s0]:
                if source == target:
                    yield SELF_EDGE, label
                elif source == b0:
                    yield LEFT_EDGE, label
                elif target == b0:
                    yield RIGHT_EDGE, label
        if b0 in self._gold.tops:
            yield TOP, None
        if s0 is not None and not self._unbuilt[s0]:
            yield REDUCE, None

        if b0 is not None:
            for source, target, _ in self._unbuilt[b0]:
                if self._node_of.get(target if source == b0 else source) in state.stack.items:
                    yield PASS, None
            yield SHIFT, None
            return

        if self._unstarted[token]:
            yield START, self._gold.vertices[self._unstarted[token][-1]].kind
        if s0 is not None and self._last[s0] <= token:
            yield END, None
        if not state.unanchored.isdisjoint(self._ending[token]):
            yield PASS, None
        yield DROP, None
