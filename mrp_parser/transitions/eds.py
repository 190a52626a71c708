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
from mrp_parser.transitions.state import State
from mrp_parser.transitions.system import Action, ActionSet, Label, Move, Oracle, TransitionSystem

# Stops a model that keeps starting nodes from filling the graph with them.
MAX_NODES_PER_TOKEN = 64


def _is_open(state: State, item: int | None) -> bool:
    return item is not None and not state.vertices[item].spans


def _at_last_token(state: State) -> bool:
    return state.buffer.top == state.length - 1


class Start(Move):
    """Put a new node, starting at the token b0, in front of b0."""

    name, labelled_by, optional = "START", "kind", True

    def allowed(self, state: State) -> bool:
        token = state.buffer.top
        earlier = len(state.origins) - MAX_NODES_PER_TOKEN
        return state.is_token(token) and (earlier < state.length or state.origins[earlier] != token)

    def apply(self, state: State, label: Label) -> int:
        node = state.add_node(label, origin=state.buffer.items[-1])
        state.buffer.push(node)
        return node


class End(Move):
    """End the span of s0 at the token b0."""

    name = "END"

    def allowed(self, state: State) -> bool:
        return state.is_token(state.buffer.top) and _is_open(state, state.stack.top)

    def apply(self, state: State, label: Label) -> int:
        node = state.stack.items[-1]
        span = Span(state.origins[node], state.buffer.items[-1])
        state.vertices[node] = Vertex(state.vertices[node].kind, (span,))
        return node


class _Edge(Move):
    """Add an edge between two nodes, unless it is there already."""

    labelled_by, optional = "role", True

    @abstractmethod
    def ends(self, state: State) -> tuple[int, int]:
        """The source and the target."""

    def allowed(self, state: State) -> bool:
        return bool(state.stack.items) and state.is_node(state.buffer.top)

    def barred_labels(self, state: State) -> Iterable[Label]:
        source, target = self.ends(state)
        return [arc.label for arc in state.outgoing.get(source, ()) if arc.target == target]

    def apply(self, state: State, label: Label) -> int:
        source, target = self.ends(state)
        state.add_arc(Arc(source, target, label))
        return source


class LeftEdge(_Edge):
    name = "LEFT-EDGE"

    def ends(self, state: State) -> tuple[int, int]:
        return state.buffer.items[-1], state.stack.items[-1]


class RightEdge(_Edge):
    name = "RIGHT-EDGE"

    def ends(self, state: State) -> tuple[int, int]:
        return state.stack.items[-1], state.buffer.items[-1]


class SelfEdge(_Edge):
    name = "SELF-EDGE"

    def allowed(self, state: State) -> bool:
        return bool(state.stack.items)

    def ends(self, state: State) -> tuple[int, int]:
        return state.stack.items[-1], state.stack.items[-1]


class Top(Move):
    """Make the node b0 the top."""

    name = "TOP"

    def allowed(self, state: State) -> bool:
        return not state.tops and state.is_node(state.buffer.top)

    def apply(self, state: State, label: Label) -> None:
        state.tops.append(state.buffer.items[-1])


class Shift(Move):
    """Restore the parked nodes, then move the node b0 to the stack."""

    name = "SHIFT"

    def allowed(self, state: State) -> bool:
        return state.is_node(state.buffer.top)

    def apply(self, state: State, label: Label) -> None:
        state.restore()
        state.stack.push(state.buffer.pop())


class Drop(Move):
    """Discard the token b0, then restore. The last token waits until every node has ended."""

    name = "DROP"

    def allowed(self, state: State) -> bool:
        if _at_last_token(state):
            return not any(_is_open(state, node) for node in reversed(state.stack.items))
        return state.is_token(state.buffer.top)

    def apply(self, state: State, label: Label) -> None:
        state.buffer.pop()
        state.restore()


class Pass(Move):
    """Park s0, unless that takes away its last chance to end."""

    name, optional = "PASS", True

    def allowed(self, state: State) -> bool:
        node = state.stack.top
        return node is not None and not (_at_last_token(state) and _is_open(state, node))

    def apply(self, state: State, label: Label) -> None:
        state.parked.push(state.stack.pop())


class Reduce(Move):
    """Discard s0, once it has ended."""

    name = "REDUCE"

    def allowed(self, state: State) -> bool:
        node = state.stack.top
        return node is not None and not _is_open(state, node)

    def apply(self, state: State, label: Label) -> None:
        state.stack.pop()


START, END, TOP = Start(), End(), Top()
LEFT_EDGE, RIGHT_EDGE, SELF_EDGE = LeftEdge(), RightEdge(), SelfEdge()
SHIFT, DROP, PASS, REDUCE = Shift(), Drop(), Pass(), Reduce()


class EdsSystem(TransitionSystem):
    moves = (START, END, LEFT_EDGE, RIGHT_EDGE, SELF_EDGE, TOP, SHIFT, DROP, PASS, REDUCE)

    def oracle(self, gold: Skeleton) -> Oracle:
        return EdsOracle(self, gold)


class EdsOracle(Oracle):
    """Takes the first legal action that the gold graph calls for.

    Nodes start in the order of their first tokens, wider ones first. What the
    budget rules out is left unbuilt, and the rest of the graph still follows.
    """

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        self._system = system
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
        self._vertex_of: dict[int, int] = {}
        self._node_of: dict[int, int] = {}

    def gold_vertex(self, item: int) -> Vertex:
        return self._gold.vertices[self._vertex_of[item]]

    def right_actions(self, state: State, legal: ActionSet) -> list[int]:
        ids = self._system.action_ids
        action = next(action for action in self._wishes(state) if legal >> ids[action] & 1)
        if action.move is START:
            node, vertex = len(state.origins), self._unstarted[state.reached].pop()
            self._vertex_of[node], self._node_of[vertex] = vertex, node
        elif isinstance(action.move, _Edge):
            source, target = (self._vertex_of[node] for node in action.move.ends(state))
            for vertex in {source, target}:
                self._unbuilt[vertex].remove(Arc(source, target, action.label))
        return [ids[action]]

    def _wishes(self, state: State) -> Iterator[Action]:
        """The oracle's rules, in order. The preconditions decide among them."""
        stack, token = state.stack.items, state.reached
        s0 = self._vertex_of[stack[-1]] if stack else None
        b0 = self._vertex_of.get(state.buffer.items[-1])

        if s0 is not None:
            for move, ends in (LEFT_EDGE, (b0, s0)), (RIGHT_EDGE, (s0, b0)), (SELF_EDGE, (s0, s0)):
                for arc in self._unbuilt[s0]:
                    if arc[:2] == ends:
                        yield Action(move, arc.label)
        if b0 in self._gold.tops:
            yield Action(TOP)
        if s0 is not None and not self._unbuilt[s0]:
            yield Action(REDUCE)

        if b0 is not None:
            partners = (end for arc in self._unbuilt[b0] for end in arc[:2] if end != b0)
            if any(self._node_of.get(partner) in stack for partner in partners):
                yield Action(PASS)
            yield Action(SHIFT)
            return

        if self._unstarted[token]:
            yield Action(START, self._gold.vertices[self._unstarted[token][-1]].kind)
        if s0 is not None and self._last[s0] <= token:
            yield Action(END)
        if any(self._last[self._vertex_of[n]] <= token and _is_open(state, n) for n in stack):
            yield Action(PASS)
        yield Action(DROP)
        # At the last token with the budget spent, s0 makes way for the open nodes beneath it.
        yield Action(REDUCE)
