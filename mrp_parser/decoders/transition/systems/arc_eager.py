"""Arc-eager (Nivre 2003), which adds each arc of a projective tree as early as it can.

    SHIFT LEFT-ARC(nsubj) RIGHT-ARC(ROOT) RIGHT-ARC(obj)

builds "Owls hunt mice". The top stays on the stack, so there is no second one. A word can
be left without a head, and the framework then attaches it to the top.

A move's `cost` is the number of gold arcs that could still be built and that it rules out,
its label aside. The dynamic oracle (Goldberg and Nivre 2012) accepts every move without
cost, in any state, and the static one takes the first of them.
"""

from collections.abc import Iterator

from mrp_parser.decoders.transition.state import State
from mrp_parser.decoders.transition.system import ActionSet, MoveAndLabel, Oracle
from mrp_parser.decoders.transition.systems import words
from mrp_parser.decoders.transition.systems.trees import TreeOracle, TreeSystem
from mrp_parser.graphs.skeleton import Skeleton


def _in_buffer(state: State, element: int) -> bool:
    return state.b0 <= element < state.length


def _dependents_in_buffer(state: State, gold: TreeOracle) -> int:
    """Of s0."""
    return sum(word >= state.b0 for word in gold.dependents[state.s0])


def _dependents_on_stack(state: State, gold: TreeOracle) -> int:
    """Of b0, and still without a head. A word leaves the stack only with one."""
    dependents = gold.dependents[state.b0]
    return sum(w < state.b0 and w not in state.incoming and w not in state.tops for w in dependents)


def _head_on_stack(state: State, gold: TreeOracle) -> bool:
    """Of b0. A top hides the root for good."""
    head = gold.heads[state.b0]
    return not state.tops if head == words.root(state) else head in state.stack.elements


class LeftArc(words.ArcMove):
    """Add b0 -> s0, and discard s0, which must have had no head."""

    name = "LEFT-ARC"

    def allowed(self, state: State) -> bool:
        s0 = state.s0
        return words.is_word(state, s0) and s0 not in state.incoming and s0 not in state.tops

    def ends(self, state: State) -> tuple[int, int]:
        return state.b0, state.s0

    def rearrange(self, state: State) -> None:
        state.stack.pop()

    def cost(self, state: State, gold: TreeOracle) -> int:
        head = gold.heads[state.s0]
        return (head != state.b0 and _in_buffer(state, head)) + _dependents_in_buffer(state, gold)


class RightArc(words.ArcMove):
    """Add s0 -> b0, and move b0 to the stack."""

    name = "RIGHT-ARC"

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.b0

    def rearrange(self, state: State) -> None:
        state.stack.push(state.buffer.pop())

    def cost(self, state: State, gold: TreeOracle) -> int:
        head = gold.heads[state.b0]
        loses_head = head != state.s0 and (_in_buffer(state, head) or _head_on_stack(state, gold))
        return loses_head + _dependents_on_stack(state, gold)


class RootArc(RightArc):
    name, labelled_by = "RIGHT-ARC(ROOT)", None

    def allowed(self, state: State) -> bool:
        return state.s0 == words.root(state)

    def cost(self, state: State, gold: TreeOracle) -> int:
        return super().cost(state, gold) + (gold.gold.tops[0] > state.b0)


class Shift(words.Shift):
    def cost(self, state: State, gold: TreeOracle) -> int:
        return _head_on_stack(state, gold) + _dependents_on_stack(state, gold)


class Reduce(words.Reduce):
    """Discard s0, once another word is its head."""

    def allowed(self, state: State) -> bool:
        return state.s0 in state.incoming

    def cost(self, state: State, gold: TreeOracle) -> int:
        return _dependents_in_buffer(state, gold)


MOVES = LeftArc(), RightArc(), RootArc(), Shift(), Reduce()


class ArcEager(TreeSystem):
    name = "arc_eager"
    moves = MOVES

    def oracle(self, gold: Skeleton) -> Oracle:
        return StaticOracle(self, gold)


class DynamicArcEager(ArcEager):
    name = "arc_eager_dynamic"
    has_dynamic_oracle = True

    def oracle(self, gold: Skeleton) -> Oracle:
        return DynamicOracle(self, gold)


class StaticOracle(TreeOracle):
    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        """The actions without cost."""
        for move in MOVES:
            if not move.allowed(state) or move.cost(state, self):
                continue
            if not (move.labelled_by and isinstance(move, words.ArcMove)):
                yield move, None
                continue
            head, word = move.ends(state)
            # A word that cannot get its own head any more may take any, with any label.
            for label in [self.roles[word]] if self.heads[word] == head else self.system.roles:
                yield move, label


class DynamicOracle(StaticOracle):
    def right_actions(self, state: State) -> ActionSet:
        return sum(
            1 << self.system.action_ids[preference] for preference in self.preferences(state)
        )
