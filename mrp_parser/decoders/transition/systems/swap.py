"""The swap system (Nivre 2009), which builds any tree by sorting its words as it parses.

Arcs join s0 and s1, the element beneath it. SWAP returns s1 to the buffer, until the words
are in an order in which no arcs cross. The oracle swaps as late as it can (Nivre,
Kuhlmann and Hall 2009), which takes far fewer swaps.
"""

from collections.abc import Iterator

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import (
    Label,
    Move,
    MoveAndLabel,
    Oracle,
    TransitionSystem,
)
from mrp_parser.decoders.transition.systems import words
from mrp_parser.decoders.transition.systems.trees import TreeOracle, TreeSystem
from mrp_parser.graphs.skeleton import Skeleton


class LeftArc(words.ArcMove):
    """Add s0 -> s1, and discard s1."""

    name = "LEFT-ARC"

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.s1

    def rearrange(self, state: State) -> None:
        top, _ = state.stack.pop(), state.stack.pop()
        state.stack.push(top)


class RightArc(words.ArcMove):
    """Add s1 -> s0, and discard s0."""

    name = "RIGHT-ARC"

    def ends(self, state: State) -> tuple[int, int]:
        return state.s1, state.s0

    def rearrange(self, state: State) -> None:
        state.stack.pop()


class RootArc(RightArc):
    """Make the last word left the top."""

    name, labelled_by = "RIGHT-ARC(ROOT)", None

    def allowed(self, state: State) -> bool:
        return state.b0 == NOTHING and state.s1 == words.root(state)


class Swap(Move):
    """Return s1 to the buffer, if it precedes s0 in the sentence."""

    name, optional = "SWAP", True

    def allowed(self, state: State) -> bool:
        return NOTHING < state.s1 < state.s0  # the root's number is above every word's

    def apply(self, state: State, label: Label) -> None:
        top = state.stack.pop()
        state.buffer.push(state.stack.pop())
        state.stack.push(top)


SHIFT, LEFT_ARC, RIGHT_ARC, ROOT_ARC, SWAP = words.Shift(), LeftArc(), RightArc(), RootArc(), Swap()


class SwapSystem(TreeSystem):
    name = "swap"
    moves = (SHIFT, LEFT_ARC, RIGHT_ARC, ROOT_ARC, SWAP)
    only_projective, uses_s1 = False, True

    def is_final(self, state: State) -> bool:
        return state.b0 == NOTHING and len(state.stack.elements) <= 1

    def oracle(self, gold: Skeleton) -> Oracle:
        return SwapOracle(self, gold)


class SwapOracle(TreeOracle):
    def __init__(self, system: TransitionSystem, gold: Skeleton) -> None:
        super().__init__(system, gold)
        self._rank = {word: rank for rank, word in enumerate(self._projective_order())}
        self._component = self._projective_components()

    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        s0, s1, b0 = state.s0, state.s1, state.b0
        if self.heads[s1] == s0 and self.has_its_dependents(state, s1):
            yield LEFT_ARC, self.roles[s1]
        if self.heads[s0] == s1 and self.has_its_dependents(state, s0):
            yield ROOT_ARC, None
            yield RIGHT_ARC, self.roles[s0]
        in_disorder = words.is_word(state, s1) and self._rank[s1] > self._rank[s0]
        if in_disorder and (b0 == NOTHING or self._component[b0] != self._component[s0]):
            yield SWAP, None
        yield SHIFT, None

    def _projective_order(self) -> Iterator[int]:
        """Each word between its left and its right dependents."""
        agenda = [(top, False) for top in self.gold.tops]
        while agenda:
            word, is_due = agenda.pop()
            if is_due:
                yield word
            else:
                family = sorted([word, *self.dependents[word]], reverse=True)
                agenda += [(member, member == word) for member in family]

    def _projective_components(self) -> list[int]:
        """For each word, the head of the largest subtree around it that needs no swap."""
        lacking, stack, joined = list(map(len, self.dependents)), [], []
        for word in range(self.gold.length):
            stack.append(word)
            while len(stack) > 1:
                left, right = stack[-2:]
                head, dependent = (right, left) if self.heads[left] == right else (left, right)
                if self.heads[dependent] != head or lacking[dependent]:
                    break
                lacking[head] -= 1
                joined.append(dependent)
                stack[-2:] = [head]
        component = list(range(self.gold.length))
        for dependent in reversed(joined):
            component[dependent] = component[self.heads[dependent]]
        return component
