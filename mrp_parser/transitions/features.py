"""Facts about a state that its items' vectors do not show.

An item's vector is fixed when it is created, so it cannot say whether the node has
ended or which edges it has by now. Composition is one answer, but it chains every
step to the one before. These features are a cheap one that keeps steps independent.
"""

from itertools import accumulate

from mrp_parser.transitions.state import State
from mrp_parser.transitions.system import TransitionSystem

_BUCKETS = 12


def _bucket(count: int) -> int:
    """Small counts exactly, larger ones by their binary logarithm."""
    return count if count < 6 else min(count.bit_length() + 3, _BUCKETS - 1)


class StateFeatures:
    """Describes a state by `slots` numbers below `size`, which index one embedding table."""

    def __init__(self, system: TransitionSystem) -> None:
        # 0 means absent, and kind 1 is a token.
        self._kinds = {kind: index + 2 for kind, index in system.kinds.items()}
        self._roles = {role: index + 1 for role, index in system.roles.items()}
        per_item = [len(self._kinds) + 2, _BUCKETS, *[len(self._roles) + 1] * 4]
        sizes = [*per_item, *per_item, _BUCKETS, _BUCKETS, _BUCKETS, 2]
        *self._offsets, self.size = accumulate(sizes, initial=0)
        self.slots = len(sizes)

    def __call__(self, state: State) -> list[int]:
        s0, b0 = state.stack.top, state.buffer.top
        distance = 0 if s0 is None or b0 is None else abs(state.origins[b0] - state.origins[s0]) + 1
        values = (
            *self._describe(state, s0),
            *self._describe(state, b0),
            _bucket(distance),
            _bucket(len(state.stack.items)),
            _bucket(len(state.parked.items)),
            bool(state.tops),
        )
        return [offset + value for offset, value in zip(self._offsets, values, strict=True)]

    def _describe(self, state: State, item: int | None) -> tuple[int, ...]:
        """Kind, width, and the roles of the last two outgoing and the last two incoming edges."""
        if item is None:
            return 0, 0, 0, 0, 0, 0
        vertex, roles = state.vertices.get(item), self._roles
        spans = vertex.spans if vertex else ()
        outgoing, incoming = state.outgoing.get(item, ()), state.incoming.get(item, ())
        return (
            self._kinds[vertex.kind] if vertex else 1,
            _bucket(spans[-1].last - spans[0].first + 1) if spans else 0,
            roles[outgoing[-1].label] if outgoing else 0,
            roles[outgoing[-2].label] if len(outgoing) > 1 else 0,
            roles[incoming[-1].label] if incoming else 0,
            roles[incoming[-2].label] if len(incoming) > 1 else 0,
        )
