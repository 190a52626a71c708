"""The parser state (S, L, B, E, V) that every transition system works on.

Stack, list and buffer hold *elements*. In a sentence of n tokens, elements 0 to n - 1
are the tokens, and the nodes that actions create are numbered on from n.
"""

import copy
from collections.abc import Iterable

from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

NOTHING = -1  # in place of the top of an empty structure


class Pile:
    """A stack of elements that knows how far down it has changed.

    `elements[:kept]` are as they were when an observer last set `kept`, so keeping
    up with a pile costs no more than the moves made on it.
    """

    __slots__ = ("elements", "kept")

    def __init__(self, elements: Iterable[int] = (), kept: int = 0) -> None:
        self.elements = list(elements)
        self.kept = kept

    def push(self, element: int) -> None:
        self.elements.append(element)

    def pop(self) -> int:
        element = self.elements.pop()
        if self.kept > len(self.elements):
            self.kept -= 1
        return element

    def __copy__(self) -> "Pile":
        return Pile(self.elements, self.kept)


class State:
    def __init__(self, length: int) -> None:
        self.length = length
        self.stack = Pile()
        self.list = Pile()  # stack elements set aside so that b0 can meet deeper ones
        self.buffer = Pile(reversed(range(length)))
        self.vertices: dict[int, Vertex] = {}
        self.unanchored: set[int] = set()  # the nodes that have no span yet
        self.arcs: list[Arc] = []
        self.tops: list[int] = []
        # Each element's token: itself, or the one at which it was created.
        self.origins = list(range(length))
        # Each element's arcs, oldest first.
        self.outgoing: dict[int, tuple[Arc, ...]] = {}
        self.incoming: dict[int, tuple[Arc, ...]] = {}
        self.roles: dict[tuple[int, int], tuple[str | None, ...]] = {}  # by source and target
        # For two elements, the number of arcs when they were last swapped.
        self.swaps: dict[tuple[int, int], int] = {}
        self.reached = 0  # the furthest token that has been at the front of the buffer
        self.ended = NOTHING  # the last token of the latest span
        self.spent = 0  # optional moves made
        self.spent_earlier = 0  # those before that token was reached
        self.settle()

    def settle(self) -> None:
        """Note the top of the stack and the front of the buffer, which every precondition reads."""
        stack, buffer = self.stack.elements, self.buffer.elements
        self.s0 = stack[-1] if stack else NOTHING
        self.b0 = buffer[-1] if buffer else NOTHING
        if buffer and self.origins[self.b0] > self.reached:
            self.reached, self.spent_earlier = self.origins[self.b0], self.spent

    @property
    def s1(self) -> int:
        """The element beneath the top of the stack."""
        return self.stack.elements[-2] if len(self.stack.elements) > 1 else NOTHING

    def add_node(self, kind: str | None, origin: int, will_have_span: bool = True) -> int:
        element = len(self.origins)
        self.origins.append(origin)
        self.vertices[element] = Vertex(kind)
        if will_have_span:
            self.unanchored.add(element)
        return element

    def add_span(self, node: int, span: Span) -> None:
        kind, spans, _ = self.vertices[node]
        self.vertices[node] = Vertex(kind, (*spans, span))
        self.unanchored.discard(node)
        self.ended = span.last

    def add_arc(self, source: int, target: int, role: str | None) -> None:
        self.arcs.append(arc := Arc(source, target, role))
        self.outgoing[source] = (*self.outgoing.get(source, ()), arc)
        self.incoming[target] = (*self.incoming.get(target, ()), arc)
        self.roles[source, target] = (*self.roles.get((source, target), ()), role)

    def restore(self) -> None:
        """Return the list's elements to the stack, in their original order."""
        self.stack.elements += reversed(self.list.elements)
        self.list.elements.clear()
        self.list.kept = 0

    def skeleton(self) -> Skeleton:
        """The graph built so far, with vertices in the order of their creation."""
        position = {element: index for index, element in enumerate(self.vertices)}
        return Skeleton(
            self.length,
            tuple(self.vertices.values()),
            tuple([Arc(position[s], position[t], role) for s, t, role in self.arcs]),
            tuple(position[top] for top in self.tops),
        )

    def fork(self) -> "State":
        """An independent copy. Containers hold immutable values, so one level is enough."""
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin
