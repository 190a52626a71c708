"""The parser state (S, L, B, E, V) that every transition system works on.

Stack, list and buffer hold *items*. In a sentence of n tokens, items 0 to n - 1
are the tokens, and the nodes that actions create are numbered on from n.
"""

import copy
from collections.abc import Iterable

from mrp_parser.transitions.skeleton import Arc, Skeleton, Vertex


class Pile:
    """A stack of items that knows how far down it has changed.

    `items[:kept]` are as they were when an observer last set `kept`, so keeping
    up with a pile costs no more than the moves made on it.
    """

    __slots__ = ("items", "kept")

    def __init__(self, items: Iterable[int] = (), kept: int = 0) -> None:
        self.items = list(items)
        self.kept = kept

    @property
    def top(self) -> int | None:
        return self.items[-1] if self.items else None

    def push(self, item: int) -> None:
        self.items.append(item)

    def pop(self) -> int:
        item = self.items.pop()
        self.kept = min(self.kept, len(self.items))
        return item

    def __copy__(self) -> "Pile":
        return Pile(self.items, self.kept)


class State:
    def __init__(self, length: int) -> None:
        self.length = length
        self.stack = Pile()
        self.parked = Pile()  # the list: stack items set aside so that b0 can meet deeper ones
        self.buffer = Pile(reversed(range(length)))
        self.vertices: dict[int, Vertex] = {}
        self.arcs: list[Arc] = []
        self.tops: list[int] = []
        # Each item's token: itself, or the one at which it was created.
        self.origins = list(range(length))
        # Each item's arcs, oldest first.
        self.outgoing: dict[int, tuple[Arc, ...]] = {}
        self.incoming: dict[int, tuple[Arc, ...]] = {}
        self.reached = 0  # the furthest token that has been at the front of the buffer
        self.spent = 0  # optional moves made

    def is_token(self, item: int | None) -> bool:
        return item is not None and item < self.length

    def is_node(self, item: int | None) -> bool:
        return item is not None and item >= self.length

    def add_node(self, kind: str | None, origin: int) -> int:
        item = len(self.origins)
        self.origins.append(origin)
        self.vertices[item] = Vertex(kind)
        return item

    def add_arc(self, arc: Arc) -> None:
        self.arcs.append(arc)
        self.outgoing[arc.source] = (*self.outgoing.get(arc.source, ()), arc)
        self.incoming[arc.target] = (*self.incoming.get(arc.target, ()), arc)

    def restore(self) -> None:
        """Return the parked items to the stack, in their original order."""
        while self.parked.items:
            self.stack.push(self.parked.pop())

    def skeleton(self) -> Skeleton:
        """The graph built so far, with vertices in the order of their creation."""
        position = {item: index for index, item in enumerate(self.vertices)}
        return Skeleton(
            self.length,
            tuple(self.vertices.values()),
            tuple(Arc(position[arc.source], position[arc.target], arc.label) for arc in self.arcs),
            tuple(position[top] for top in self.tops),
        )

    def fork(self) -> "State":
        """An independent copy. Containers hold immutable values, so one level is enough."""
        twin = copy.copy(self)
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        return twin
