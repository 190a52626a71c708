"""Mends a candidate whose supertags do not give as many quantifiers as nouns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import compress, count

from mrp_parser.decoders.biaffine.hosts import Supertag
from mrp_parser.decoders.decoder import GUESS, Candidate, PartScores
from mrp_parser.graphs.meaning import BV
from mrp_parser.graphs.skeleton import Arc, Kind, Vertex


def silent_quantifiers(
    supertags: Iterable[Supertag], quantifiers: Collection[Kind], nouns: Collection[Kind]
) -> dict[Kind, Kind]:
    """For each kind of noun, the abstract quantifier that shares most supertags with it."""
    silent = {kind for kind in quantifiers if kind and not kind.startswith("_")}
    counts: dict[Kind, Counter[Kind]] = defaultdict(Counter)
    for supertag in supertags:
        for noun in filter(nouns.__contains__, supertag):
            counts[noun].update(kind for kind in supertag if kind in silent)
    return {noun: max(found, key=found.__getitem__) for noun, found in counts.items() if found}


def with_every_noun_bound(candidate: Candidate, quantifiers: Mapping[Kind, Kind]) -> Candidate:
    """`quantifiers` are the `silent_quantifiers`. Each that is added has its noun's span."""
    skeleton, log_probability, parts = candidate
    bound = {arc.target for arc in skeleton.arcs if arc.role == BV}
    vertices, arcs = list[Vertex](), list[Arc]()
    for noun, (kind, spans, _) in enumerate(skeleton.vertices):
        if kind in quantifiers and noun not in bound:
            arcs.append(Arc(len(skeleton.vertices) + len(vertices), noun, BV))
            vertices.append(Vertex(quantifiers[kind], spans))
    if not vertices:
        return candidate
    completed = skeleton._replace(
        vertices=(*skeleton.vertices, *vertices), arcs=(*skeleton.arcs, *arcs)
    )
    guessed = parts and PartScores(*([*scores, *[GUESS] * len(vertices)] for scores in parts))
    return Candidate(completed, log_probability, guessed)


def without_idle_quantifiers(candidate: Candidate, quantifiers: Collection[Kind]) -> Candidate:
    """Drops each that binds nothing, unless it is the top or may hold the graph together."""
    skeleton, log_probability, parts = candidate
    needed = {arc.source for arc in skeleton.arcs if arc.role == BV}.union(skeleton.tops)
    degrees = Counter(end for arc in skeleton.arcs for end in (arc.source, arc.target))
    keeps_vertex = [
        vertex.kind not in quantifiers or index in needed or degrees[index] > 1
        for index, vertex in enumerate(skeleton.vertices)
    ]
    if all(keeps_vertex):
        return candidate
    keeps_arc = [keeps_vertex[arc.source] and keeps_vertex[arc.target] for arc in skeleton.arcs]
    rest = skeleton.only(list(compress(count(), keeps_vertex)))
    if parts:
        masks = keeps_vertex, keeps_arc, keeps_vertex
        parts = PartScores(*map(list, map(compress, parts, masks)))
    return Candidate(rest, log_probability, parts)
