"""Left-Attach and Right-Attach (Sagae and Tsujii 2008), for several heads per word.

Arcs join s0 and s1, the element beneath it. LEFT-ARC and RIGHT-ARC discard the dependent, and
the two ATTACH moves keep it. The system builds the graphs whose arcs do not cross, with at
most one arc between two words. In "Owls want to hunt", "Owls" has two heads:

    SHIFT SHIFT TOP LEFT-ATTACH(ARG1) SHIFT REDUCE SHIFT RIGHT-ATTACH(ARG2) REDUCE
    SHIFT LEFT-ARC(ARG1) REDUCE

The original hangs tops and headless words from a root, whose arcs cross many others. TOP
and REDUCE take its place here.
"""

from collections.abc import Iterator

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import Label, Move, MoveAndLabel, Oracle
from mrp_parser.decoders.transition.systems import swap, words
from mrp_parser.graphs.skeleton import Arc, Skeleton


class _FirstArc(words.ArcMove):
    """An arc between words that have none yet."""

    def allowed(self, state: State) -> bool:
        s0, s1 = state.s0, state.s1
        return s1 != NOTHING and (s0, s1) not in state.roles and (s1, s0) not in state.roles


class LeftArc(_FirstArc, swap.LeftArc):
    pass


class RightArc(_FirstArc, swap.RightArc):
    pass


class LeftAttach(_FirstArc):
    """Add s0 -> s1."""

    name, optional = "LEFT-ATTACH", True

    def ends(self, state: State) -> tuple[int, int]:
        return state.s0, state.s1


class RightAttach(_FirstArc):
    """Add s1 -> s0, and return s0 to the buffer."""

    name, optional = "RIGHT-ATTACH", True

    def ends(self, state: State) -> tuple[int, int]:
        return state.s1, state.s0

    def rearrange(self, state: State) -> None:
        state.buffer.push(state.stack.pop())


class Top(Move):
    """Make s0 a top."""

    name = "TOP"

    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING and state.s0 not in state.tops

    def apply(self, state: State, label: Label) -> None:
        state.tops.append(state.s0)


SHIFT, REDUCE, TOP = words.Shift(), words.Reduce(), Top()
LEFT_ARC, RIGHT_ARC = LeftArc(), RightArc()
LEFT_ATTACH, RIGHT_ATTACH = LeftAttach(), RightAttach()


class AttachSystem(words.WordSystem):
    name = "attach"
    frameworks = words.GRAPHS_OVER_WORDS
    moves = (SHIFT, REDUCE, TOP, LEFT_ARC, RIGHT_ARC, LEFT_ATTACH, RIGHT_ATTACH)
    has_root, uses_s1 = False, True

    def is_final(self, state: State) -> bool:
        return state.b0 == state.s0 == NOTHING

    def buildable(self, gold: Skeleton) -> Skeleton:
        """Of two arcs that cross or join the same words, the shorter or the earlier stays."""
        kept: dict[tuple[int, int], Arc] = {}
        for arc in sorted(gold.arcs, key=lambda arc: abs(arc.source - arc.target)):
            left, right = sorted(arc[:2])
            crosses = any(a < left < b < right or left < a < right < b for a, b in kept)
            if left != right and arc.role in self.roles and not crosses:
                kept.setdefault((left, right), arc)
        return gold._replace(arcs=tuple(kept.values()))

    def oracle(self, gold: Skeleton) -> Oracle:
        return AttachOracle(self, gold)


class AttachOracle(words.WordOracle):
    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        s0, s1 = state.s0, state.s1
        if s0 in self.gold.tops:
            yield TOP, None
        unbuilt = self.unbuilt(state, s0)
        for head, dependent, label in unbuilt:
            if dependent == s1:
                yield LEFT_ARC if len(self.unbuilt(state, s1)) == 1 else LEFT_ATTACH, label
            elif head == s1:
                yield RIGHT_ARC if len(unbuilt) == 1 else RIGHT_ATTACH, label
        if not unbuilt:
            yield REDUCE, None
        yield SHIFT, None
