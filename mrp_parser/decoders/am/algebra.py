"""The AM algebra: fragments of graphs, their types, and the operations that combine them.

A *source* is a named gap in a fragment. Its *request* names the sources that its filler must
still have. "Owls want to hunt":

>>> owls = Fragment(("_n",))
>>> hunt = Fragment(("_v",), arcs=((0, "S", "ARG1"),), type=(Source("S"),))
>>> control = Source("O", request=("S",)), Source("S")
>>> want = Fragment(("_v",), arcs=((0, "S", "ARG1"), (0, "O", "ARG2")), type=control)
>>> below = {0: Attachment(1, Operation(APPLY, "S")), 3: Attachment(1, Operation(APPLY, "O"))}
>>> sorted(map(tuple, evaluate(Tree([owls, want, EMPTY, hunt], below)).skeleton.arcs))
[(1, 0, 'ARG1'), (1, 2, 'ARG2'), (2, 0, 'ARG1')]
"""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from more_itertools import map_reduce

from mrp_parser.graphs.skeleton import Arc, Kind, Role, Skeleton, Span, Vertex

# Apply puts the dependent's root in a source of the head. Modify puts the head's root in a source
# of the dependent. Join sets a finished graph beside the head, since a graph can be in pieces.
APPLY, MODIFY, JOIN = "APP", "MOD", "JOIN"


class IllTyped(ValueError):
    """A tree that does not evaluate."""


class Source(NamedTuple):
    name: str
    request: tuple[str, ...] = ()  # in order, with all that those sources request in turn


Type = tuple[Source, ...]  # in order, with every source that one of them requests
End = int | str  # of an arc in a fragment: one of its vertices, or a source


class Fragment(NamedTuple):
    """The part of a graph that belongs to one word."""

    kinds: tuple[Kind, ...]
    root: int = 0
    arcs: tuple[tuple[End, End, Role], ...] = ()
    type: Type = ()

    def without(self, names: Collection[str]) -> "Fragment":
        """With neither these sources nor their arcs."""
        arcs = tuple(arc for arc in self.arcs if arc[0] not in names and arc[1] not in names)
        sources = (
            Source(name, tuple(other for other in request if other not in names))
            for name, request in self.type
            if name not in names
        )
        return self._replace(arcs=arcs, type=tuple(sources))

    @classmethod
    def from_json(cls, data: Sequence[Any]) -> "Fragment":
        kinds, root, arcs, sources = data
        type_ = tuple(Source(name, tuple(request)) for name, request in sources)
        return cls(tuple(kinds), root, tuple(map(tuple, arcs)), type_)


EMPTY = Fragment(())  # of a word that the tree ignores


class Operation(NamedTuple):
    name: str
    source: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.source}".strip()


class Attachment(NamedTuple):
    head: int
    operation: Operation


class Tree(NamedTuple):
    """Its root is the one word that has vertices and no attachment."""

    fragments: Sequence[Fragment]  # by word
    attachments: Mapping[int, Attachment]  # by dependent


def type_text(type_: Type) -> str:
    """As in `[O[S], S]`."""
    names = (f"{name}[{', '.join(request)}]" if request else name for name, request in type_)
    return f"[{', '.join(names)}]"


@lru_cache(1 << 14)
def requested_types(head: Type) -> Mapping[str, Type]:
    """For each source, the type of the dependents that Apply can put there."""
    return {name: tuple(s for s in head if s.name in request) for name, request in head}


@lru_cache(1 << 14)
def after_applying(head: Type, names: frozenset[str]) -> Type | None:
    """None if a source must wait, because one that stays open requests it."""
    rest = tuple(source for source in head if source.name not in names)
    return None if any(names.intersection(source.request) for source in rest) else rest


@lru_cache(1 << 14)
def modifying_sources(head: Type, dependent: Type) -> tuple[str, ...]:
    """Those at which `dependent` can modify `head`. Its others merge with the head's."""
    requested = {name for source in dependent for name in source.request}
    return tuple(
        source.name
        for source in dependent
        if not source.request
        and source.name not in requested
        and all(other in head for other in dependent if other != source)
    )


class Evaluation(NamedTuple):
    skeleton: Skeleton  # each vertex has its word as its span
    # For each arc, the word whose fragment has it, and the one whose attachment completed it.
    builders: list[tuple[int, int]]


def evaluate(tree: Tree) -> Evaluation:
    """Raises `IllTyped` unless each operation is defined, and no source is left."""
    return _Evaluator(tree).run()


class _LooseArc(NamedTuple):
    """An arc of a word's fragment with one end at a source. The other is a vertex of the graph."""

    word: int
    ends: tuple[End, End]
    role: Role


class _Evaluator:
    def __init__(self, tree: Tree) -> None:
        self._fragments, self._attachments = tree
        self._dependents = map_reduce(tree.attachments, lambda word: tree.attachments[word].head)
        self._starts = list(accumulate((len(own.kinds) for own in tree.fragments), initial=0))
        self._arcs: list[Arc] = []
        self._builders: list[tuple[int, int]] = []

    def run(self) -> Evaluation:
        words = [word for word, fragment in enumerate(self._fragments) if fragment.kinds]
        roots = [word for word in words if word not in self._attachments]
        reached = roots[:1]
        for word in reached:
            reached += self._dependents.get(word, ())
        if sorted(reached) != words:
            raise IllTyped("the words with vertices do not form one tree")
        if roots and (left := self._subtree(roots[0])[0]):
            raise IllTyped(f"the sources {type_text(left)} are left")
        vertices = (Vertex(k, (Span(w, w),)) for w in words for k in self._fragments[w].kinds)
        tops = tuple(map(self._root, roots))
        skeleton = Skeleton(len(self._fragments), tuple(vertices), tuple(self._arcs), tops)
        return Evaluation(skeleton, self._builders)

    def _root(self, word: int) -> int:
        return self._starts[word] + self._fragments[word].root

    def _subtree(self, word: int) -> tuple[Type, list[_LooseArc]]:
        """Modifiers come first, so each dependent meets the word's own type."""
        own_type, loose = self._fragments[word].type, self._own_arcs(word)
        fillers: dict[str, int] = {}
        for dependent in self._dependents.get(word, ()):
            its_type, its_loose = self._subtree(dependent)
            name, source = operation = self._attachments[dependent].operation
            if name == APPLY and source not in fillers:
                is_defined = requested_types(own_type).get(source) == its_type
                fillers[source] = dependent
            elif name == MODIFY:
                is_defined = source in modifying_sources(own_type, its_type)
                its_loose = self._fill(its_loose, source, word, dependent)
            else:
                is_defined = name == JOIN and not its_type
            if not is_defined:
                types = f"{type_text(own_type)} and {type_text(its_type)}"
                raise IllTyped(f"{operation} is not defined for {types}")
            loose += its_loose
        if (left := after_applying(own_type, frozenset(fillers))) is None:
            raise IllTyped(f"a source of {type_text(own_type)} is filled while it is requested")
        for source, dependent in fillers.items():
            loose = self._fill(loose, source, dependent, dependent)
        return left, loose

    def _own_arcs(self, word: int) -> list[_LooseArc]:
        """Those within the fragment are added, and the loose ones returned."""

        def in_graph(end: End) -> End:
            return self._starts[word] + end if isinstance(end, int) else end

        arcs = self._fragments[word].arcs
        return self._add([_LooseArc(word, (in_graph(s), in_graph(t)), r) for s, t, r in arcs], word)

    def _fill(
        self, loose: list[_LooseArc], name: str, filler: int, builder: int
    ) -> list[_LooseArc]:
        """Put the root of the word `filler` in a source."""
        root = self._root(filler)
        filled = [
            _LooseArc(word, (root if s == name else s, root if t == name else t), role)
            for word, (s, t), role in loose
        ]
        return self._add(filled, builder)

    def _add(self, arcs: list[_LooseArc], builder: int) -> list[_LooseArc]:
        loose = []
        for arc in arcs:
            source, target = arc.ends
            if isinstance(source, int) and isinstance(target, int):
                self._arcs.append(Arc(source, target, arc.role))
                self._builders.append((arc.word, builder))
            else:
                loose.append(arc)
        return loose
