"""HIT-SCIR's transition system for UCCA (Che et al. 2019, after Hershcovich et al. 2017).

The root starts on the stack. A token joins a unit by a Terminal edge, and a unit gets
its parent from NODE or from an edge between s0 and s1. SWAP brings deeper elements together,
for discontinuous units and remote edges. "Owls hunt":

    SHIFT NODE(Terminal) SHIFT NODE(A) REDUCE SHIFT
    SHIFT NODE(Terminal) SHIFT RIGHT-EDGE(P) REDUCE RIGHT-EDGE(H) REDUCE FINISH

The preconditions put each token in one unit, and give a unit at most one primary parent,
which is never its descendant.
"""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import (
    Label,
    Move,
    MoveAndLabel,
    Oracle,
    RuleOracle,
    TransitionSystem,
)
from mrp_parser.frameworks import units
from mrp_parser.frameworks.units import is_remote
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

TERMINAL = "Terminal"
# Treebanks have 1.4. This stops a model that keeps giving parents to parents.
MAX_UNITS_PER_TOKEN = 4


def _root(state: State) -> int:
    return state.length


def _is_token(state: State, element: int) -> bool:
    return NOTHING < element < state.length


def _is_child(state: State, element: int) -> bool:
    """Whether the element can have a parent unit: it is neither a token nor the root."""
    return element > state.length


def _parent(state: State, unit: int) -> int | None:
    arcs = state.incoming.get(unit, ())
    return next((arc.source for arc in arcs if not is_remote(arc.role)), None)


class Shift(Move):
    """Move b0 to the stack, once the last token has found its unit."""

    name = "SHIFT"

    def allowed(self, state: State) -> bool:
        return state.b0 != NOTHING and not _is_token(state, state.s0)

    def apply(self, state: State, label: Label) -> None:
        state.stack.push(state.buffer.pop())


class Reduce(Move):
    """Discard the unit s0, once it has its parent."""

    name = "REDUCE"

    def allowed(self, state: State) -> bool:
        return _parent(state, state.s0) is not None

    def apply(self, state: State, label: Label) -> None:
        state.stack.pop()


class TerminalNode(Move):
    """Replace the token s0 by a unit at the front of the buffer."""

    name = f"NODE({TERMINAL})"

    def allowed(self, state: State) -> bool:
        return _is_token(state, state.s0)

    def apply(self, state: State, label: Label) -> int:
        token = state.stack.pop()
        unit = state.add_node(TERMINAL, origin=token)
        state.add_span(unit, Span(token, token))
        state.buffer.push(unit)
        return unit


class TerminalEdge(TerminalNode):
    """Add the token s0 to the unit s1, and discard it."""

    name = f"RIGHT-EDGE({TERMINAL})"

    def apply(self, state: State, label: Label) -> int:
        token = state.stack.pop()
        state.add_span(unit := state.stack.elements[-1], Span(token, token))
        return unit


class _Attachment(Move):
    """Give a unit a primary or a remote parent."""

    labelled_by = "role"

    def __init__(self, name: str, remote: bool) -> None:
        self.name, self.remote = name, remote

    def takes(self, label: Label) -> bool:
        return is_remote(label) == self.remote

    def _can_have_parent(self, state: State, element: int) -> bool:
        return _is_child(state, element) and (self.remote or _parent(state, element) is None)


class Node(_Attachment):
    """Put a new parent of the unit s0 at the front of the buffer."""

    optional = True

    def allowed(self, state: State) -> bool:
        has_room = len(state.vertices) <= MAX_UNITS_PER_TOKEN * (state.reached + 1)
        return has_room and self._can_have_parent(state, state.s0)

    def apply(self, state: State, label: Label) -> int:
        parent = state.add_node(label, state.origins[state.s0], will_have_span=False)
        state.add_arc(parent, state.s0, label)
        state.buffer.push(parent)
        return parent


class _Edge(_Attachment):
    """Add an edge between the units s0 and s1."""

    def __init__(self, name: str, remote: bool) -> None:
        super().__init__(name, remote)
        self.optional = remote

    @abstractmethod
    def ends(self, state: State) -> tuple[int, int]:
        """The parent and the child."""

    def allowed(self, state: State) -> bool:
        parent, child = self.ends(state)
        if parent not in state.vertices or not self._can_have_parent(state, child):
            return False
        if self.remote:
            return not any(map(is_remote, state.roles.get((parent, child), ())))
        ancestor: int | None = parent
        while ancestor is not None and ancestor != child:
            ancestor = _parent(state, ancestor)
        return ancestor is None

    def apply(self, state: State, label: Label) -> int:
        parent, child = self.ends(state)
        state.add_arc(parent, child, label)
        return parent


class LeftEdge(_Edge):
    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.s1


class RightEdge(_Edge):
    def ends(self, state: State) -> tuple[int, int]:
        return state.s1, state.s0


class Swap(Move):
    """Return s1 to the buffer, unless that has been tried since the last edge."""

    name, optional = "SWAP", True

    def allowed(self, state: State) -> bool:
        s1 = state.s1
        return _is_child(state, s1) and state.swaps.get((s1, state.s0)) != len(state.arcs)

    def apply(self, state: State, label: Label) -> None:
        s0, s1 = state.stack.pop(), state.stack.pop()
        state.swaps[s1, s0] = len(state.arcs)
        state.buffer.push(s1)
        state.stack.push(s0)


class Finish(Move):
    """Empty the stack. The framework hangs any unit that has no parent on the root."""

    name = "FINISH"

    def allowed(self, state: State) -> bool:
        return state.b0 == NOTHING and not _is_token(state, state.s0)

    def apply(self, state: State, label: Label) -> None:
        while state.stack.elements:
            state.stack.pop()


SHIFT, REDUCE, SWAP, FINISH = Shift(), Reduce(), Swap(), Finish()
TERMINAL_NODE, TERMINAL_EDGE = TerminalNode(), TerminalEdge()
# Each pair has the primary move, then the remote one.
NODES = Node("NODE", False), Node("REMOTE-NODE", True)
LEFT_EDGES = LeftEdge("LEFT-EDGE", False), LeftEdge("LEFT-REMOTE", True)
RIGHT_EDGES = RightEdge("RIGHT-EDGE", False), RightEdge("RIGHT-REMOTE", True)


class UccaSystem(TransitionSystem):
    """A unit's kind is the label of the edge that it was created with."""

    name = "ucca"
    frameworks = ("ucca",)
    moves = (
        *(SHIFT, REDUCE, FINISH, TERMINAL_NODE, TERMINAL_EDGE, SWAP),
        *(*NODES, *LEFT_EDGES, *RIGHT_EDGES),
    )
    uses_s1 = True

    def __init__(
        self, kinds: Sequence[Label], roles: Sequence[Label], merges: Iterable[Sequence[int]] = ()
    ) -> None:
        super().__init__(list(dict.fromkeys([None, TERMINAL, *roles])), roles, merges)

    def initial_state(self, length: int) -> State:
        state = State(length)
        if length:
            state.stack.push(state.add_node(None, origin=0, will_have_span=False))
            state.tops.append(_root(state))
            state.settle()
        return state

    def is_final(self, state: State) -> bool:
        return state.s0 == NOTHING

    def buildable(self, gold: Skeleton) -> Skeleton:
        """An unknown primary label gives way to any other, since the tree needs its edge."""
        gold = units.hierarchy(gold._replace(arcs=tuple(filter(self._has_use_for, gold.arcs))))
        other = next((role for role in self.roles if not is_remote(role)), None)
        arcs = (arc if arc.role in self.roles else arc._replace(role=other) for arc in gold.arcs)
        return gold._replace(arcs=tuple(arcs))

    def _has_use_for(self, arc: Arc) -> bool:
        return arc.role in self.roles or not is_remote(arc.role)

    def oracle(self, gold: Skeleton) -> Oracle:
        return UccaOracle(self, self.buildable(gold))


class UccaOracle(RuleOracle):
    """Builds bottom-up: a unit is attached when it is *whole*, with all its tokens and children.

    The original creates all of a word's ancestors as soon as it can, and has to swap past them.
    """

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system)
        self._owner = {
            token: index
            for index, vertex in enumerate(gold.vertices)
            for token in units.tokens_of(vertex)
        }
        self._lacks = [len(units.tokens_of(vertex)) for vertex in gold.vertices]
        self._unbuilt: dict[int, list[Arc]] = defaultdict(list)
        for arc in gold.arcs:
            self._unbuilt[arc.source].append(arc)
            self._unbuilt[arc.target].append(arc)
            self._lacks[arc.source] += not is_remote(arc.role)
        self._unit_of = dict.fromkeys(gold.tops, gold.length)
        self._vertex_of = {unit: vertex for vertex, unit in self._unit_of.items()}
        # The gold edge behind each preference in the current state.
        self._preferred_arcs: dict[MoveAndLabel, Arc] = {}

    def gold_vertex(self, element: int) -> Vertex:
        return Vertex(None)  # units have no tags

    def note(self, state: State, move: Move, label: Label) -> None:
        if isinstance(move, TerminalNode):
            vertex = self._owner[state.s0]
        elif arc := self._preferred_arcs.get((move, label)):
            vertex = arc.source
            self._unbuilt[arc.source].remove(arc)
            self._unbuilt[arc.target].remove(arc)
        else:
            return
        self._lacks[vertex] -= not is_remote(label)
        if move is TERMINAL_NODE or isinstance(move, Node):
            self._vertex_of[len(state.origins)] = vertex
            self._unit_of.setdefault(vertex, len(state.origins))

    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        s0, s1, stack = state.s0, state.s1, state.stack.elements
        self._preferred_arcs.clear()
        if _is_token(state, s0):
            owner = self._unit_of.get(self._owner[s0])
            if owner is not None:
                yield TERMINAL_EDGE if owner == s1 else SWAP, None
            yield TERMINAL_NODE, None
            return

        for arc, other in self._due(s0):
            if other is None or other == s1:
                is_child = arc.target == self._vertex_of[s0]
                moves = NODES if other is None else RIGHT_EDGES if is_child else LEFT_EDGES
                self._preferred_arcs[preference := (moves[is_remote(arc.role)], arc.role)] = arc
                yield preference
        if not self._unbuilt[vertex := self._vertex_of[s0]] and not self._lacks[vertex]:
            yield REDUCE, None
        # This sinks s0 to its partner, or lifts out an element that has something to do.
        if any(
            other is None or other in stack for element in stack for _, other in self._due(element)
        ):
            yield SWAP, None
        yield SHIFT, None
        yield FINISH, None

    def _due(self, unit: int) -> list[tuple[Arc, int | None]]:
        """The unit's edges whose time has come, each with its other end, if that exists yet."""
        vertex, due = self._vertex_of[unit], []
        for arc in self._unbuilt[vertex]:
            parent, child, label = arc
            if self._lacks[child] or (is_remote(label) and self._lacks[parent]):
                continue
            other = self._unit_of.get(parent if child == vertex else child)
            if other is not None or child == vertex:
                due.append((arc, other))
        # A remote edge comes before the parent is created, which would come between its ends.
        return sorted(due, key=lambda pair: pair[1] is None)
