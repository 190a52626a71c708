"""Facts about a state that its elements' vectors do not show.

An element's vector is fixed when it is created, so it cannot say whether the node has
ended or which edges it has by now. Composition is one answer, but it chains every
step to the one before. These features are a cheap one that keeps steps independent.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Ids
from mrp_parser.decoders.transition.state import NOTHING, State
from mrp_parser.decoders.transition.system import TransitionSystem

# Small counts are told apart, and larger ones by their binary logarithm.
_BUCKET_OF = numpy.array([n if n < 6 else n.bit_length() + 3 for n in range(129)])


class Slot(NamedTuple):
    """One fact. It has `size` values, or is a count if it has no size."""

    name: str
    size: int | None = None


class SlotGroup(NamedTuple):
    """Slots, and the function that gives their values in a state, in their order."""

    slots: list[Slot]
    values: Callable[[State], tuple[int, ...]]


class StateFeatures:
    """Describes a state by a value in each slot. Each value has a row in one embedding table."""

    def __init__(self, system: TransitionSystem) -> None:
        # 0 means absent, and kind 1 is a token.
        self._kinds = {kind: index + 2 for kind, index in system.kinds.items()}
        self._roles = {role: index + 1 for role, index in system.roles.items()}
        groups = [
            SlotGroup(self._element_slots("s0"), lambda state: self._element(state, state.s0)),
            SlotGroup(self._element_slots("b0"), lambda state: self._element(state, state.b0)),
            _PROGRESS,
        ]
        if system.uses_s1:
            groups += [
                SlotGroup(self._element_slots("s1"), lambda state: self._element(state, state.s1)),
                SlotGroup([Slot("distance of s1 and s0")], _distance_of_s1),
            ]
        self._describers = [group.values for group in groups]
        slots = [slot for group in groups for slot in group.slots]
        self._counts = [column for column, slot in enumerate(slots) if slot.size is None]

        self.size = 0  # of the table
        self.slot_rows: dict[str, range] = {}
        for name, size in slots:
            start, self.size = self.size, self.size + (size or int(_BUCKET_OF[-1]) + 1)
            self.slot_rows[name] = range(start, self.size)
        self._starts = numpy.array([rows.start for rows in self.slot_rows.values()])

    def describe(self, state: State, values: list[int]) -> None:
        """Add the value of each slot to `values`."""
        for describer in self._describers:
            values += describer(state)

    def rows(self, values: list[int]) -> Ids:
        """For the values of any number of states: (states, slots), each below `size`."""
        table = numpy.fromiter(values, numpy.int64, len(values)).reshape(-1, len(self._starts))
        table[:, self._counts] = _BUCKET_OF.take(table[:, self._counts], mode="clip")
        table += self._starts
        return table

    def _element_slots(self, name: str) -> list[Slot]:
        roles = len(self._roles) + 1
        return [
            Slot(f"{name}: kind", len(self._kinds) + 2),
            Slot(f"{name}: width"),
            Slot(f"{name}: latest outgoing role", roles),
            Slot(f"{name}: outgoing role before that", roles),
            Slot(f"{name}: latest incoming role", roles),
            Slot(f"{name}: incoming role before that", roles),
        ]

    def _element(self, state: State, element: int) -> tuple[int, ...]:
        if element not in state.vertices:
            return (0, 0, 0, 0, 0, 0) if element == NOTHING else (1, 0, 0, 0, 0, 0)
        vertex, roles = state.vertices[element], self._roles
        spans = vertex.spans
        outgoing, incoming = state.outgoing.get(element, ()), state.incoming.get(element, ())
        return (
            self._kinds[vertex.kind],
            spans[-1].last - spans[0].first + 1 if spans else 0,
            roles[outgoing[-1].role] if outgoing else 0,
            roles[outgoing[-2].role] if len(outgoing) > 1 else 0,
            roles[incoming[-1].role] if incoming else 0,
            roles[incoming[-2].role] if len(incoming) > 1 else 0,
        )


def _progress(state: State) -> tuple[int, ...]:
    s0, b0, origins = state.s0, state.b0, state.origins
    return (
        0 if s0 == NOTHING or b0 == NOTHING else abs(origins[b0] - origins[s0]) + 1,
        len(state.stack.elements),
        len(state.list.elements),
        len(state.unanchored),
        state.spent - state.spent_earlier,
        1 if state.tops else 0,
    )


_PROGRESS = SlotGroup(
    [
        Slot("distance of s0 and b0"),
        Slot("depth of the stack"),
        Slot("depth of the list"),
        # A network cannot count, and without these two would miss that it is repeating itself.
        Slot("nodes without a span"),
        Slot("optional moves at this token"),
        Slot("has a top", 2),
    ],
    _progress,
)


def _distance_of_s1(state: State) -> tuple[int, ...]:
    s1, origins = state.s1, state.origins
    return (0 if s1 == NOTHING else abs(origins[state.s0] - origins[s1]) + 1,)
