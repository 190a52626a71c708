"""List-based arc-eager (Choi and McCallum 2013), HIT-SCIR's system for DM and PSD.

Each step makes two decisions about s0 and b0: their arc (LEFT is b0 -> s0, RIGHT is
s0 -> b0, or NO arc), and whether to REDUCE s0, to PASS it to the list, or to SHIFT b0 once
the list is back on the stack. "Owls want to hunt":

    NO-SHIFT LEFT-PASS(ARG1) RIGHT-SHIFT(ROOT) NO-SHIFT NO-REDUCE RIGHT-PASS(ARG2)
    LEFT-REDUCE(ARG1) NO-SHIFT

The original builds one arc between two words. LEFT-STAY and RIGHT-STAY add more, so the
system builds every graph without loops.
"""

from collections.abc import Iterable, Iterator
from typing import ClassVar, NamedTuple

from mrp_parser.decoders.transition.state import State
from mrp_parser.decoders.transition.system import Label, Move, MoveAndLabel, Oracle
from mrp_parser.decoders.transition.systems import words
from mrp_parser.graphs.skeleton import Skeleton


class NoShift(words.Shift):
    name = "NO-SHIFT"

    def apply(self, state: State, label: Label) -> None:
        state.restore()
        super().apply(state, label)


class NoReduce(words.Reduce):
    name = "NO-REDUCE"


class NoPass(words.Reduce):
    name, optional = "NO-PASS", True

    def apply(self, state: State, label: Label) -> None:
        state.list.push(state.stack.pop())


class ArcThen(words.ArcMove):
    """Add an arc that is not there yet, then make the move `then`, if there is one."""

    def __init__(self, name: str, then: Move | None) -> None:
        self.name, self._then = name, then
        self._leftward = name.startswith("LEFT")
        self.optional = then is None or then.optional

    def allowed(self, state: State) -> bool:
        return state.s0 != words.root(state)

    def ends(self, state: State) -> tuple[int, int]:
        return (state.b0, state.s0) if self._leftward else (state.s0, state.b0)

    def barred_labels(self, state: State) -> Iterable[Label]:
        return state.roles.get(self.ends(state), ())

    def rearrange(self, state: State) -> None:
        if self._then:
            self._then.apply(state, None)


class RootShift(ArcThen):
    labelled_by = None

    def allowed(self, state: State) -> bool:
        return state.s0 == words.root(state)


NO_SHIFT, NO_REDUCE, NO_PASS = NoShift(), NoReduce(), NoPass()


class ArcMoves(NamedTuple):
    left_reduce: ArcThen
    left_pass: ArcThen
    left_stay: ArcThen
    right_shift: ArcThen
    right_pass: ArcThen
    right_stay: ArcThen

    @classmethod
    def of(cls, move: type[ArcThen]) -> "ArcMoves":
        return cls(
            *(move("LEFT-REDUCE", NO_REDUCE), move("LEFT-PASS", NO_PASS), move("LEFT-STAY", None)),
            *(move("RIGHT-SHIFT", NO_SHIFT), move("RIGHT-PASS", NO_PASS), move("RIGHT-STAY", None)),
        )


ARC_MOVES = ArcMoves.of(ArcThen)
ROOT_SHIFT = RootShift("RIGHT-SHIFT(ROOT)", NO_SHIFT)


class ListArcEager(words.WordSystem):
    name = "list_arc_eager"
    frameworks = words.GRAPHS_OVER_WORDS
    moves: ClassVar[tuple[Move, ...]] = (NO_SHIFT, NO_REDUCE, NO_PASS, ROOT_SHIFT, *ARC_MOVES)

    def buildable(self, gold: Skeleton) -> Skeleton:
        arcs = (a for a in gold.arcs if a.source != a.target and a.role in self.roles)
        return gold._replace(arcs=tuple(dict.fromkeys(arcs)))

    def oracle(self, gold: Skeleton) -> Oracle:
        return ListOracle(self, gold, ARC_MOVES)


class ListOracle(words.WordOracle):
    def __init__(self, system: ListArcEager, gold: Skeleton, arc_moves: ArcMoves) -> None:
        super().__init__(system, gold)
        self._arc_moves = arc_moves

    def preferences(self, state: State) -> Iterator[MoveAndLabel]:
        s0, b0, moves = state.s0, state.b0, self._arc_moves
        is_top, unbuilt = b0 in self.gold.tops, self.unbuilt(state, b0)
        # Both ends of an arc are s0 and b0, or one is deeper, or one is later in the buffer.
        here = [arc for arc in unbuilt if s0 in arc[:2]]
        goes_deeper = is_top or any(min(arc[:2]) < s0 for arc in unbuilt)
        left_for_s0 = len(self.unbuilt(state, s0))

        if is_top:
            yield ROOT_SHIFT, None
        for head, _, label in here:
            if len(here) > 1:
                yield moves.left_stay if head == b0 else moves.right_stay, label
            elif head == b0:
                yield moves.left_reduce if left_for_s0 == 1 else moves.left_pass, label
            else:
                yield moves.right_pass if goes_deeper else moves.right_shift, label
        if goes_deeper:
            yield NO_PASS if left_for_s0 else NO_REDUCE, None
        yield NO_SHIFT, None
