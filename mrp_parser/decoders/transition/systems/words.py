"""What the systems share whose nodes are the words themselves.

Vertex i of their skeletons is token i. Where a system has a root, it starts on the stack,
and an arc from it makes a top.
"""

from abc import abstractmethod
from typing import ClassVar

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import (
    Label,
    Labelling,
    Move,
    RuleOracle,
    TransitionSystem,
)
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

GRAPHS_OVER_WORDS = ("sdp", "dm", "psd", "enhanced_ud")  # the frameworks that are not trees


class WordSystem(TransitionSystem):
    has_root: ClassVar[bool] = True

    def initial_state(self, length: int) -> State:
        state = State(length)
        state.vertices = {word: Vertex(None, (Span(word, word),)) for word in range(length)}
        if self.has_root and length:
            state.stack.push(root(state))
            state.origins.append(0)
            state.settle()
        return state


def root(state: State) -> int:
    return state.length


def is_word(state: State, element: int) -> bool:
    return NOTHING < element < state.length


class ArcMove(Move):
    """Add an arc between two words, then rearrange them."""

    labelled_by: ClassVar[Labelling] = "role"

    @abstractmethod
    def ends(self, state: State) -> tuple[int, int]:
        """The head and the dependent."""

    def rearrange(self, state: State) -> None:
        """By default, nothing moves."""

    def allowed(self, state: State) -> bool:
        head, dependent = self.ends(state)
        return is_word(state, head) and is_word(state, dependent)

    def apply(self, state: State, label: Label) -> int:
        head, dependent = self.ends(state)
        if head == root(state):
            state.tops.append(dependent)
        else:
            state.add_arc(head, dependent, label)
        self.rearrange(state)
        return head


class Shift(Move):
    """Move b0 to the stack."""

    name = "SHIFT"

    def allowed(self, state: State) -> bool:
        return state.b0 != NOTHING

    def apply(self, state: State, label: Label) -> None:
        state.stack.push(state.buffer.pop())


class Reduce(Move):
    """Discard s0."""

    name = "REDUCE"

    def allowed(self, state: State) -> bool:
        return is_word(state, state.s0)

    def apply(self, state: State, label: Label) -> None:
        state.stack.pop()


class WordOracle(RuleOracle):
    """Knows the arcs of the nearest graph that its system can build."""

    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system)
        self.gold = gold = system.buildable(gold)
        # For each word, the arcs that touch it. The last entry serves the root and NOTHING.
        self._arcs: list[list[Arc]] = [[] for _ in range(gold.length + 1)]
        for arc in gold.arcs:
            self._arcs[arc.source].append(arc)
            self._arcs[arc.target].append(arc)

    def gold_vertex(self, element: int) -> Vertex:
        return self.gold.vertices[element]

    def unbuilt(self, state: State, word: int) -> list[Arc]:
        """The arcs between `word` and other words that are still to be added."""
        return [arc for arc in self._arcs[word] if arc.role not in state.roles.get(arc[:2], ())]
