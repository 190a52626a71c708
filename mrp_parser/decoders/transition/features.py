"""Facts about a state that its items' vectors do not show.

An item's vector is fixed when it is created, so it cannot say whether the node has
ended or which edges it has by now. Composition is one answer, but it chains every
step to the one before. These features are a cheap one that keeps steps independent.
"""

import numpy
from numpy.typing import NDArray

from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import TransitionSystem

Ids = NDArray[numpy.int64]

# Small counts are told apart, and larger ones by their binary logarithm.
_BUCKET_OF = numpy.array([n if n < 6 else n.bit_length() + 3 for n in range(129)])
_COUNT = 0  # in place of a slot's size


class StateFeatures:
    """Describes a state by `slots` numbers, which `rows` turns into rows of one embedding table."""

    def __init__(self, system: TransitionSystem) -> None:
        # 0 means absent, and kind 1 is a token.
        self._kinds = {kind: index + 2 for kind, index in system.kinds.items()}
        self._roles = {role: index + 1 for role, index in system.roles.items()}
        per_item = [len(self._kinds) + 2, _COUNT, *[len(self._roles) + 1] * 4]
        self._uses_s1 = system.uses_s1
        for_s1 = [*per_item, _COUNT] if system.uses_s1 else []
        sizes = numpy.array([*per_item, *per_item, *[_COUNT] * 5, 2, *for_s1])
        (self._counts,) = numpy.nonzero(sizes == _COUNT)
        sizes[self._counts] = _BUCKET_OF[-1] + 1
        self._offsets = sizes.cumsum() - sizes
        self.slots, self.size = len(sizes), int(sizes.sum())

    def describe(self, state: State, values: list[int]) -> None:
        """Add the state's slots to `values`."""
        s0, b0, origins = state.s0, state.b0, state.origins
        values += self._describe_item(state, s0)
        values += self._describe_item(state, b0)
        values += (
            0 if s0 == NOTHING or b0 == NOTHING else abs(origins[b0] - origins[s0]) + 1,
            len(state.stack.items),
            len(state.parked.items),
            # A network cannot count, and would miss that it is repeating itself.
            len(state.unanchored),
            state.spent - state.spent_earlier,
            1 if state.tops else 0,
        )
        if self._uses_s1:
            s1 = state.s1
            values += self._describe_item(state, s1)
            values.append(0 if s1 == NOTHING else abs(origins[s0] - origins[s1]) + 1)

    def rows(self, values: list[int]) -> Ids:
        """For the values of any number of states: (states, slots), each below `size`."""
        table = numpy.fromiter(values, numpy.int64, len(values)).reshape(-1, self.slots)
        table[:, self._counts] = _BUCKET_OF.take(table[:, self._counts], mode="clip")
        table += self._offsets
        return table

    def _describe_item(self, state: State, item: int) -> tuple[int, ...]:
        """Kind, width, and the roles of the last two outgoing and the last two incoming edges."""
        if item not in state.vertices:
            return (0, 0, 0, 0, 0, 0) if item == NOTHING else (1, 0, 0, 0, 0, 0)
        vertex, roles = state.vertices[item], self._roles
        spans = vertex.spans
        outgoing, incoming = state.outgoing.get(item, ()), state.incoming.get(item, ())
        return (
            self._kinds[vertex.kind],
            spans[-1].last - spans[0].first + 1 if spans else 0,
            roles[outgoing[-1].label] if outgoing else 0,
            roles[outgoing[-2].label] if len(outgoing) > 1 else 0,
            roles[incoming[-1].label] if incoming else 0,
            roles[incoming[-2].label] if len(incoming) > 1 else 0,
        )
