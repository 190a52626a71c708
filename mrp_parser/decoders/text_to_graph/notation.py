"""A graph as a sequence of symbols.

The walk is depth-first from the top. A *node* symbol gives a word and a label: the new vertex's
kind, and the arc that leads to it. Its children follow, then an *end*. A *reference* adds an arc to
a vertex that is already written. A last end closes the graph. "Owls want to hunt":

    _v@want  ARG1 _n@Owls  BV-of udef_q@Owls ) )  ARG2 _v@hunt  ARG1 #1 ) ) )
"""

from heapq import heappop, heappush
from typing import Literal, NamedTuple

from mrp_parser.decoders.biaffine.hosts import Hosted
from mrp_parser.frameworks.units import is_remote
from mrp_parser.graphs.skeleton import Arc, Kind, Role

Use = Literal["end", "root", "child", "reference"]


class Label(NamedTuple):
    """A root has no arc, and a reference no kind. The first root is the top."""

    use: Use
    kind: Kind = None
    role: Role = None
    is_inverse: bool = False  # whether the arc leads to the open vertex, and not from it

    def __str__(self) -> str:
        role = "" if self.use == "root" else f"{self.role or ''}{'-of' * self.is_inverse}"
        return f"{role} {self.kind or ''}".strip()


class Symbol(NamedTuple):
    label: Label
    place: int = 0  # a node's word, or the number of the node that is referred to


END = Symbol(Label("end"))


def most_symbols(length: int) -> int:
    """For so many words, not counting ends. It bounds the output, whatever the weights."""
    return 20 + 3 * length


def write(gold: Hosted) -> tuple[list[Symbol], list[int]]:
    """The symbols, and the vertices in their order. Loops, and what has no room, are left out."""
    return _Writer(gold).run()


class _Link(NamedTuple):
    """An arc, as it is seen from one end."""

    arc: Arc
    other: int
    is_inverse: bool


class _Writer:
    def __init__(self, gold: Hosted) -> None:
        self._skeleton, self._hosts = gold
        self._links: list[list[_Link]] = [[] for _ in self._hosts]
        for arc in dict.fromkeys(self._skeleton.arcs):
            if arc.source != arc.target:
                self._links[arc.source].append(_Link(arc, arc.target, False))
                self._links[arc.target].append(_Link(arc, arc.source, True))
        self._reached_by: dict[int, Arc | None] = {}  # the spanning forest
        self._numbers: dict[int, int] = {}
        self._symbols: list[Symbol] = []
        self._room = most_symbols(self._skeleton.length)

    def run(self) -> tuple[list[Symbol], list[int]]:
        for root in *self._skeleton.tops[:1], *range(len(self._hosts)):
            if root not in self._reached_by and self._room:
                self._span(root)
                self._write_node(root, Label("root", self._skeleton.vertices[root].kind))
        return [*self._symbols, END], list(self._numbers)

    def _span(self, root: int) -> None:
        """Arguments are reached before modifiers, so that a subtree is mostly a phrase."""
        # Each has the order of preference, then the vertex, and the link among its parent's.
        waiting = [((False, False, 0, 0), root, -1, 0)]
        while waiting:
            (*_, depth, _), vertex, parent, index = heappop(waiting)
            if vertex in self._reached_by:
                continue
            self._reached_by[vertex] = self._links[parent][index].arc if parent >= 0 else None
            for index, (arc, other, is_inverse) in enumerate(self._links[vertex]):
                distance = abs(self._hosts[other] - self._hosts[vertex])
                order = is_remote(arc.role), is_inverse, depth + 1, distance
                heappush(waiting, (order, other, vertex, index))

    def _write_node(self, vertex: int, label: Label) -> None:
        """An arc outside the forest is written at the later of its ends."""
        number = self._numbers[vertex] = len(self._numbers)
        self._write(Symbol(label, self._hosts[vertex]))
        for arc, other, is_inverse in sorted(self._links[vertex], key=lambda link: link.other):
            if not self._room or arc == self._reached_by[vertex]:
                continue
            if arc == self._reached_by[other]:
                kind = self._skeleton.vertices[other].kind
                self._write_node(other, Label("child", kind, arc.role, is_inverse))
            elif self._numbers.get(other, number) < number:
                self._write(
                    Symbol(Label("reference", None, arc.role, is_inverse), self._numbers[other])
                )
        self._symbols.append(END)

    def _write(self, symbol: Symbol) -> None:
        self._symbols.append(symbol)
        self._room -= 1
