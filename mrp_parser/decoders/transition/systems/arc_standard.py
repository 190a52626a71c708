"""Arc-standard (Nivre 2008), which builds projective trees from the bottom up. "Owls hunt mice":

    SHIFT LEFT-ARC(nsubj) SHIFT RIGHT-ARC(obj) RIGHT-ARC(ROOT) SHIFT

The last word waits in the buffer until the stack is used up, so every parse ends in one tree.
"""

from collections.abc import Iterator

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import MoveAndLabel, Oracle
from mrp_parser.decoders.transition.systems import words
from mrp_parser.decoders.transition.systems.trees import TreeOracle, TreeSystem
from mrp_parser.graphs.skeleton import Skeleton


class Shift(words.Shift):
    def allowed(self, state: State) -> bool:
        return len(state.buffer.elements) > 1 or state.s0 == NOTHING


class LeftArc(words.ArcMove):
    """Add b0 -> s0, and discard s0."""

    name = "LEFT-ARC"

    def ends(self, state: State) -> tuple[int, int]:
        return state.b0, state.s0

    def rearrange(self, state: State) -> None:
        state.stack.pop()


class RightArc(words.ArcMove):
    """Add s0 -> b0, and put s0 in the place of b0."""

    name = "RIGHT-ARC"

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.b0

    def rearrange(self, state: State) -> None:
        state.buffer.pop()
        state.buffer.push(state.stack.pop())


class RootArc(RightArc):
    name, labelled_by = "RIGHT-ARC(ROOT)", None

    def allowed(self, state: State) -> bool:
        return state.s0 == words.root(state) and len(state.buffer.elements) == 1


SHIFT, LEFT_ARC, RIGHT_ARC, ROOT_ARC = Shift(), LeftArc(), RightArc(), RootArc()


class ArcStandard(TreeSystem):
    name = "arc_standard"
    moves = (SHIFT, LEFT_ARC, RIGHT_ARC, ROOT_ARC)

    def oracle(self, gold: Skeleton) -> Oracle:
        return ArcStandardOracle(self, gold)


class ArcStandardOracle(TreeOracle):
    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        s0, b0 = state.s0, state.b0
        if self.heads[s0] == b0:
            yield LEFT_ARC, self.roles[s0]
        if self.heads[b0] == s0 and self.has_its_dependents(state, b0):
            yield ROOT_ARC, None
            yield RIGHT_ARC, self.roles[b0]
        yield SHIFT, None
