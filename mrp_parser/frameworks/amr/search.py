"""The search for one sentence's alignment, by belief propagation.

The parts that no rule ties to another form a tree. Each stands at a token, near its parent,
and either has that word as its own or is silent. Parts compete for words.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrp_parser.errors import importing_for
from mrp_parser.frameworks.amr import spelling
from mrp_parser.frameworks.amr.parts import Alignment, Part, Parts
from mrp_parser.graphs.graph import Graph, Token
from mrp_parser.graphs.skeleton import Span

Array = NDArray[np.float64]

REACH = 40  # in tokens; all longer distances are equally likely
_SHARING = 0.01  # what is left of a word's weight once another part has it
_SURE = 0.8


class Branch(NamedTuple):
    """A link of the tree, between two rows."""

    parent: int
    child: int
    role: str


class Weights(NamedTuple):
    """What a model says of a sentence."""

    own: Array  # (rows, tokens): that the token is the row's word
    silent: Array  # (rows, 1): that the row has no word
    distance: Callable[[str], Array]  # by role, from -REACH to REACH


class AlignmentSearch:
    def __init__(self, graph: Graph, tokens: Sequence[Token], given: Mapping[Part, Span]) -> None:
        self.words = spelling.words_of(graph.input or "", tokens)
        self._parts = parts = Parts(graph)
        self._given = given
        heads = self._find_heads()
        self.rows = [part for part, head in heads.items() if part == head]
        numbers = {part: row for row, part in enumerate(self.rows)}
        self._row_of = {part: numbers[head] for part, head in heads.items()}
        # A re-entrancy says least about nearness, so it comes last.
        links = sorted(parts.links, key=lambda link: link is not parts.above[link.target][0])
        self._links = [
            Branch(self._row_of[source], self._row_of[target], role.replace("snt", "op"))
            for source, target, role in parts.name_links() + links
        ]
        self.branches = self._span_tree()
        self.entries: list[str] = []
        self.spelled = np.zeros((len(self.rows), len(tokens)))
        self._phrases: dict[tuple[int, int], int] = {}
        for row, part in enumerate(self.rows):
            role = None if part[1] is None else parts.role(part)
            self.entries.append(spelling.entry(parts.labels[part], role))
            for first, match in spelling.matches(parts.labels[part], role, self.words).items():
                self.spelled[row, first] = match.weight
                if match.last > first:
                    self._phrases[row, first] = match.last
        self._vacancy = np.ones_like(self.spelled)

    def _find_heads(self) -> dict[Part, Part]:
        """For each part, the one whose span it takes."""
        hosts: dict[Part, Part] = {}

        def head(part: Part) -> Part:
            while part in hosts:
                part = hosts[part]
            return part

        for part in self._parts.labels:
            host = None if part in self._given else self._parts.host(part, self.words)
            if host is not None and head(host) != part:
                hosts[part] = head(host)
        return {part: head(part) for part in self._parts.labels}

    def _span_tree(self) -> list[Branch]:
        """The earliest links that form a tree, parents first."""
        with importing_for("aligning AMR"):
            from scipy.cluster.hierarchy import DisjointSet  # slow to import

        trees = DisjointSet(range(len(self.rows)))
        around: list[list[Branch]] = [[] for _ in self.rows]
        for parent, child, role in self._links:
            if trees.merge(parent, child):
                around[parent].append(Branch(parent, child, role))
                around[child].append(Branch(child, parent, "^" + role))
        branches, seen = [], set()
        for root in range(len(self.rows)):
            waiting = [] if root in seen else [root]
            while waiting:
                seen.add(row := waiting.pop())
                below = [branch for branch in around[row] if branch.child not in seen]
                branches += below
                waiting += [branch.child for branch in below]
        return branches

    def beliefs(self, weights: Weights) -> Array:
        """How likely each token is each row's own word. Every call refines the last."""
        own = weights.own * (self._vacancy + _SHARING)
        places = self._places(own + weights.silent, weights.distance)
        beliefs = places * own / (own + weights.silent)
        # A row's claim to a word is its odds there, had it no rivals.
        claims = beliefs / (1 + 1e-9 - beliefs) / (self._vacancy + _SHARING)
        for (row, first), last in self._phrases.items():
            claims[row, first + 1 : last + 1] += claims[row, first]
        self._vacancy = 1 / (1 + np.maximum(claims.sum(0) - claims, 0))
        return beliefs

    def _places(self, local: Array, distance: Callable[[str], Array]) -> Array:
        """The marginals of the tree: inside, then outside."""
        places = local / local.sum(1, keepdims=True)
        upward = []
        for parent, child, role in reversed(self.branches):
            upward.append(_spread(places[child], distance(role)[::-1]))
            joint = places[parent] * upward[-1]
            places[parent] = joint / joint.sum()
        for parent, child, role in self.branches:
            joint = places[child] * _spread(places[parent] / upward.pop(), distance(role))
            places[child] = joint / joint.sum()
        return places

    def best_spans(self, weights: Weights) -> Alignment:
        """Settle the surest rows first, and let them guide the others."""
        own, silent = weights.own.copy(), weights.silent.copy()
        spans: dict[int, Span] = {}
        taken: dict[int, Span] = {}

        def settle(row: int, span: Span) -> None:
            spans[row] = span
            taken.update(dict.fromkeys(range(span.first, span.last + 1), span))
            own[row], silent[row] = 0, 1e-9
            own[row, span.first] = 1e9

        for row, part in enumerate(self.rows):
            if part in self._given:
                settle(row, self._given[part])
        current = Weights(own, silent, weights.distance)
        waiting = [row for row in range(len(self.rows)) if row not in spans]
        self.beliefs(current)
        while waiting:
            if_taken = _SHARING / (self._vacancy + _SHARING)
            beliefs = self.beliefs(current)
            best, quiet = beliefs.max(1), 1 - beliefs.sum(1)
            waiting.sort(key=lambda row: -best[row])
            count = max(sum(best[row] > _SURE for row in waiting), (len(waiting) + 2) // 3)
            for row in waiting[:count]:
                first = int(beliefs[row].argmax())
                if beliefs[row, first] > quiet[row]:
                    settle(row, self._span(row, first, taken))
                    beliefs[:, first] *= if_taken[:, first]
            waiting = waiting[count:]
        self._prefer_first_mentions(spans, taken, weights.own)
        self._place_silent_rows(spans, weights.own)
        start = taken.get(0, Span(0, 0))
        return {part: spans.get(row, start) for part, row in self._row_of.items()}

    def _span(self, row: int, first: int, taken: Mapping[int, Span]) -> Span:
        last = self._phrases.get((row, first), first)
        if any(token in taken for token in range(first, last + 1)):
            last = first
        return taken.get(first, Span(first, last))

    def _prefer_first_mentions(
        self, spans: dict[int, Span], taken: dict[int, Span], own: Array
    ) -> None:
        for row, span in spans.items():
            part = self.rows[row]
            if part in self._given or len(self._parts.above.get(part, ())) < 2:
                continue
            earlier = np.flatnonzero(own[row, : span.first] >= spelling.LISTED)
            if (first := next((int(at) for at in earlier if at not in taken), None)) is not None:
                spans[row] = span = self._span(row, first, taken)
                taken.update(dict.fromkeys(range(span.first, span.last + 1), span))

    def _place_silent_rows(self, spans: dict[int, Span], own: Array) -> None:
        """Each takes a neighbour's span: one whose word suits it too, or else its first child's."""
        below: list[list[int]] = [[] for _ in self.rows]
        above: list[list[int]] = [[] for _ in self.rows]
        for source, target, _ in self._links:
            below[source].append(target)
            above[target].append(source)

        def place(row: int, neighbours: list[int]) -> None:
            near = [spans[other] for other in neighbours if other in spans]
            if near and row not in spans:
                spans[row] = max(
                    near, key=lambda span: max(own[row, span.first], spelling.ALIKE - 1)
                )

        for parent, child, _ in reversed(self.branches):
            if child in spans:
                place(parent, below[parent] + above[parent])
        for _, child, _ in self.branches:
            place(child, below[child] + above[child])


def _spread(places: Array, distance: Array) -> Array:
    """Where a neighbour stands, given where a row stands and how far apart they tend to be."""
    far = distance[0]
    near = np.convolve(places, distance - far)[REACH:-REACH]
    return near + far * places.sum()
