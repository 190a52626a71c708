"""Each vertex belongs to one word, its *host*. The kinds of a word's vertices are its *supertag*.

    word      Owls           hunt    field                   mice
    supertag  (_n, udef_q)   (_v,)   (_n, compound, udef_q)  (_n, udef_q)

A vertex over one word has that word. A quantifier or a construction over a phrase has the host of
the vertex that it is about, so that it is predicted where the reason for it stands.
"""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from mrp_parser.graphs.meaning import BV
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton, Span, Vertex

Supertag = tuple[Kind, ...]

# Keeps a supertag from filling the graph. Only a long list of names or titles has more.
MAX_VERTICES_PER_WORD = 12

_ABOUT = ("ARG2", "ARG1", "ARG")  # the roles that can say what a construction is about, in order


class Hosted(NamedTuple):
    """A skeleton whose vertices are in the order of their hosts, and there of their supertag."""

    skeleton: Skeleton
    hosts: list[int]

    def supertags(self) -> list[Supertag]:
        kinds: list[list[Kind]] = [[] for _ in range(self.skeleton.length)]
        for vertex, host in zip(self.skeleton.vertices, self.hosts, strict=True):
            kinds[host].append(vertex.kind)
        return list(map(tuple, kinds))

    def within(self, words: range) -> "Hosted":
        """As if these words were the sentence. Spans are clipped, and other vertices dropped."""
        if len(words) == self.skeleton.length:
            return self
        inside = range(bisect_left(self.hosts, words.start), bisect_left(self.hosts, words.stop))

        def clipped(vertex: Vertex) -> Vertex:
            ends = (min(max(end, words[0]), words[-1]) - words.start for end in vertex.spans[0])
            return vertex._replace(spans=(Span(*ends),))

        _, vertices, arcs, tops = self.skeleton.only(inside)
        skeleton = Skeleton(len(words), tuple(map(clipped, vertices)), arcs, tops)
        return Hosted(skeleton, [self.hosts[vertex] - words.start for vertex in inside])


def hosted(gold: Skeleton) -> Hosted:
    """Among like kinds at a word, the narrowest comes first. A word's surplus is left out."""
    hosts = _hosts(gold)

    def order(vertex: int) -> tuple[str, int]:
        kind, (span,), _ = gold.vertices[vertex]
        return kind or "", span.last - span.first

    by_host = defaultdict(list)
    for vertex in sorted(range(len(hosts)), key=order):
        by_host[hosts[vertex]].append(vertex)
    kept = [v for host in sorted(by_host) for v in by_host[host][:MAX_VERTICES_PER_WORD]]
    return Hosted(gold.only(kept), [hosts[vertex] for vertex in kept])


def _hosts(gold: Skeleton) -> list[int]:
    arguments: list[dict[Role, int]] = [{} for _ in gold.vertices]
    for source, target, role in gold.arcs:
        arguments[source].setdefault(role, target)
    spans = [vertex.spans[0] for vertex in gold.vertices]
    hosts = [span.first for span in spans]
    phrasal = [
        vertex
        for vertex, (kind, (span,), _) in enumerate(gold.vertices)
        if span.first < span.last and not (kind or "").startswith("_")
    ]
    # What a vertex is about lies within it, so the narrow ones are settled first. A quantifier
    # can be as wide as its noun.
    phrasal.sort(key=lambda v: (spans[v].last - spans[v].first, BV in arguments[v]))
    for vertex in phrasal:
        roles = (BV,) if BV in arguments[vertex] else _ABOUT
        options = (hosts[arguments[vertex][role]] for role in roles if role in arguments[vertex])
        first, last = spans[vertex]
        hosts[vertex] = next((host for host in options if first <= host <= last), first)
    return hosts
