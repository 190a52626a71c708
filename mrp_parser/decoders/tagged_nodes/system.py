"""List-based arc-eager over vertices in place of words, with a dynamic oracle.

The vertices are in the buffer from the start, in the order of their hosts. "Owls hunt" has `_n`,
`udef_q` and `_v`:

    NO-SHIFT LEFT-PASS(BV) NO-SHIFT NO-REDUCE LEFT-REDUCE(ARG1) NO-SHIFT

A vertex has each role once, and is bound once.
"""

from collections.abc import Iterable

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import Label, Oracle
from mrp_parser.decoders.transition.systems import list_arc_eager as lists
from mrp_parser.decoders.transition.systems.list_arc_eager import NO_PASS, NO_REDUCE, NO_SHIFT
from mrp_parser.graphs.meaning import BV
from mrp_parser.graphs.skeleton import Arc, Role, Skeleton


def _barred_roles(state: State, source: int, target: int) -> list[Role]:
    roles = [arc.role for arc in state.outgoing.get(source, ())]
    return roles + [BV for arc in state.incoming.get(target, ()) if arc.role == BV]


class _ArcThen(lists.ArcThen):
    def allowed(self, state: State) -> bool:
        return state.s0 != NOTHING

    def barred_labels(self, state: State) -> Iterable[Label]:
        return _barred_roles(state, *self.ends(state))


_ARC_MOVES = lists.ArcMoves.of(_ArcThen)


class VertexSystem(lists.ListArcEager):
    name = "tagged_nodes"
    moves = (NO_SHIFT, NO_REDUCE, NO_PASS, *_ARC_MOVES)
    has_root = False
    has_dynamic_oracle = True

    def oracle(self, gold: Skeleton) -> Oracle:
        return _DynamicOracle(self, gold._replace(tops=()), _ARC_MOVES)


class _DynamicOracle(lists.ListOracle):
    """The static oracle's rules, for the arcs that can still be built.

    Building one gold arc never rules out another, so those rules lose none that is within reach
    (Goldberg and Nivre 2013).
    """

    def unbuilt(self, state: State, word: int) -> list[Arc]:
        return [arc for arc in super().unbuilt(state, word) if _is_within_reach(state, arc)]


def _is_within_reach(state: State, arc: Arc) -> bool:
    earlier, later = sorted(arc[:2])
    if later < state.b0 or arc.role in _barred_roles(state, arc.source, arc.target):
        return False
    if earlier >= state.b0 or earlier in state.stack.elements:
        return True
    return later > state.b0 and earlier in state.list.elements
