"""From a graph to an AM tree: for the graph itself, or for one with fewer arcs.

A blob *needs* the words at the far ends of its arcs. Starting at the top, all that is needed is
attached by Apply, each word below the lowest one through which all need for it passes. What is left
modifies a word that it needs, and brings its own needs along. An arc is dropped if it closes a
cycle of needs, or if a modifier needs a word for which its head has no source.

Until the tree stands, a source is known by the word that will fill it.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, count

from mrp_parser.decoders.am.algebra import (
    APPLY,
    EMPTY,
    JOIN,
    MODIFY,
    Attachment,
    End,
    Fragment,
    Operation,
    Source,
    Tree,
)
from mrp_parser.decoders.am.blobs import blobs_of
from mrp_parser.decoders.am.heuristics import Heuristics
from mrp_parser.decoders.biaffine.hosts import Hosted

_Requests = dict[int, list[int]]  # a type: for each source, those that it requests


def decompose(gold: Hosted, heuristics: Heuristics) -> Tree:
    """Its evaluation has the vertices of `gold`, in their order."""
    return _Decomposition(gold, heuristics).tree()


class _Decomposition:
    def __init__(self, gold: Hosted, heuristics: Heuristics) -> None:
        self._gold, self._heuristics = gold, heuristics
        self._blobs = blobs_of(gold, heuristics)
        self._needs = {word: blob.outer_arcs for word, blob in self._blobs.items()}
        self._needed_by: dict[int, list[int]] = {word: [] for word in self._blobs}
        for word, needs in self._needs.items():
            for other in needs:
                self._needed_by[other].append(word)
        self._order: list[int] = []  # the words that are attached, each after its head
        self._heads: dict[int, tuple[int, str]] = {}  # with the operation's name
        self._types: dict[int, _Requests] = {}  # of those words' fragments

    def tree(self) -> Tree:
        hosts, done = self._gold.hosts, 0
        for start in self._starts([hosts[top] for top in self._gold.skeleton.tops[:1]]):
            self._attach(start)
            while done < len(self._order):
                while (modifier := self._next_modifier(self._order[done])) is not None:
                    self._attach(modifier)
                done += 1
        return self._named()

    def _starts(self, tops: list[int]) -> Iterator[int]:
        """A word of each piece of the graph. If there is one that none needs, it is that."""
        unneeded = [word for word, others in self._needed_by.items() if not others]
        return (word for word in (*tops, *unneeded, *self._blobs) if word not in self._types)

    def _next_modifier(self, head: int) -> int | None:
        """One that needs `head`, or the lowest above several such, as in "big and red"."""
        covered, distances = Counter[int](), Counter[int]()
        for needer in self._needed_by[head]:
            if needer in self._types:
                continue
            above = {needer: 0}
            for word in (queue := [needer]):
                for other in self._needed_by[word]:
                    if other not in above and other not in self._types:
                        above[other] = above[word] + 1
                        queue.append(other)
            covered.update(above.keys())
            distances.update(above)
        return max(covered, key=lambda word: (covered[word], -distances[word]), default=None)

    def _attach(self, start: int) -> None:
        """The word, and all that it needs of those that are not yet attached."""
        words = self._needs_first(start)
        outside = [other for word in words for other in self._needs[word] if other in self._types]
        available: _Requests = {}
        if outside:
            head = max(outside, key=lambda h: sum(o == h or o in self._types[h] for o in outside))
            self._heads[start], available = (head, MODIFY), self._types[head] | {head: []}
        elif self._order:
            self._heads[start] = self._order[0], JOIN
        for word in reversed(words):
            for other in list(self._needs[word]):
                if other in self._types and other not in available:
                    del self._needs[word][other]
                elif other not in self._types:
                    lowest = self._heads[other][0] if other in self._heads else word
                    self._heads[other] = self._above_both(lowest, word), APPLY
        for word in words:
            sources = self._types[word] = {}
            for other in self._needs[word]:
                sources |= {needed: available[needed] for needed in (other, *available[other])}
            # To those that need it, it is a source that requests what its subtree leaves open.
            available[word] = [s for s in sources if self._heads.get(s) != (word, APPLY)]
        self._order += reversed(words)

    def _needs_first(self, start: int) -> list[int]:
        """The unattached words that `start` leads to, each after those that it needs."""
        finished: dict[int, None] = {}

        def visit(word: int, path: set[int]) -> None:
            for other in list(self._needs[word]):
                if other in path:
                    del self._needs[word][other]
                elif other not in finished and other not in self._types:
                    visit(other, path | {other})
            finished[word] = None

        visit(start, {start})
        return list(finished)

    def _above_both(self, first: int, second: int) -> int:
        """The lowest word that is each of them, or an ancestor."""
        ancestors = {first}
        while first in self._heads:
            ancestors.add(first := self._heads[first][0])
        while second not in ancestors:
            second = self._heads[second][0]
        return second

    def _named(self) -> Tree:
        """From the root down, since a source that is passed up has its head's name for it."""
        fragments, attachments = [EMPTY] * self._gold.skeleton.length, {}
        names: dict[int, dict[int, str]] = {}
        for word in self._order:
            head, operation = self._heads.get(word, (word, JOIN))
            inherited = {
                source: name
                for source, name in names.get(head, {}).items()
                if source in self._types[word]
            }
            names[word] = self._with_own_names(word, inherited)
            fragments[word] = self._fragment(word, names[word])
            if word in self._heads:
                source = names[head][word] if operation == APPLY else names[word].get(head, "")
                attachments[word] = Attachment(head, Operation(operation, source))
        return Tree(fragments, attachments)

    def _with_own_names(self, word: int, names: dict[int, str]) -> dict[int, str]:
        for source in [*self._needs[word], *self._types[word]]:
            if source not in names:
                wanted = self._wanted_name(word, source)
                stem = f"{wanted}." if wanted[-1].isdigit() else wanted  # op1.2 is not op12
                options = chain([wanted], (f"{stem}{number}" for number in count(2)))
                names[source] = next(name for name in options if name not in names.values())
        return names

    def _wanted_name(self, word: int, source: int) -> str:
        """By the word's own arc to it, or else by that of a word that it needs."""
        while source not in self._needs[word]:
            word = next(other for other in self._needs[word] if source in self._types[word][other])
        arc = self._needs[word][source][0]
        return self._heuristics.source(arc.role, self._gold.skeleton.vertices[arc.source].kind)

    def _fragment(self, word: int, names: dict[int, str]) -> Fragment:
        vertices, root, inner_arcs, outer_arcs = self._blobs[word]

        def end(vertex: int) -> End:
            return (
                vertex - vertices.start if vertex in vertices else names[self._gold.hosts[vertex]]
            )

        arcs = [*inner_arcs, *(arc for arcs in outer_arcs.values() for arc in arcs)]
        sources = (
            Source(names[source], tuple(sorted(map(names.__getitem__, request))))
            for source, request in self._types[word].items()
        )
        return Fragment(
            tuple(self._gold.skeleton.vertices[vertex].kind for vertex in vertices),
            root - vertices.start,
            tuple(sorted(((end(s), end(t), role) for s, t, role in arcs), key=repr)),
            tuple(sorted(sources)),
        )
