"""What a DMRS adds to an EDS: each node's variable, each edge's scope label, and the MOD links.

Like tags, they are chosen for finished skeletons, and so for every decoder alike. This module asks
the network's head "additions"; `mrp_parser.networks.additions` is that head.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy
from more_itertools import constrained_batches

from mrp_parser.arrays import Flags, Ids, best_allowed, columns
from mrp_parser.graphs.graph import Additions, NamedValues
from mrp_parser.graphs.meaning import BV, SCOPES, TYPE
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton
from mrp_parser.network import EncodedBatch

HEAD = "additions"
SCOPE_LABELS = (None, *SCOPES)  # an edge that is no DMRS link has none
UNKNOWN = -1  # a target that is left out of the loss

# A MOD link leads to one of this many vertices on either side, in the order of their spans.
_REACH = 32
OFFSETS = numpy.array([0, *range(-_REACH, 0), *range(1, _REACH + 1)])  # 0 stands for no link

# A quantifier has no variable, and binds one of type x, which nothing else has.
_FREE, _QUANTIFIER, _BOUND = range(3)
_PART_BY_TYPE: dict[object, int] = {None: _QUANTIFIER, "x": _BOUND}

_VERTICES_AT_ONCE = 1024


class AdditionQuery(NamedTuple):
    """Some skeletons, whose vertices are numbered on from one to the next.

    The answer has scores for the variables (vertices, variables), for the scope labels (arcs,
    `SCOPE_LABELS`) and for the MOD links (vertices, `OFFSETS`).
    """

    ends: Ids  # (2, vertices): the first and the last word
    kinds: Ids  # (vertices,)
    arcs: Ids  # (3, arcs): source, target and role
    neighbours: Ids  # (vertices, OFFSETS): the vertex that lies so far off
    is_neighbour: Flags  # whether there is one


class AdditionTargets(NamedTuple):
    """A right column for each row of the answer."""

    query: AdditionQuery
    variables: Ids
    scopes: Ids
    modifications: Ids


class _Placed(NamedTuple):
    row: int  # of its sentence
    start: int  # its first word in the batch
    skeleton: Skeleton


def variables_of(sentences: Iterable[Sentence]) -> list[NamedValues]:
    """The combinations of a type and properties that occur in full graphs."""
    additions = filter(None, (sentence.graph.additions for sentence in sentences))
    return list(dict.fromkeys(v for own in additions for v in own.variables.values()))


class AdditionTagging:
    """A variable is chosen whole, so that its type and its properties always go together."""

    def __init__(
        self, kinds: Mapping[Kind, int], roles: Mapping[Role, int], variables: Sequence[NamedValues]
    ) -> None:
        self.kinds = kinds
        self.roles = roles
        self.variables = variables
        self._variable_ids = {variable: index for index, variable in enumerate(variables)}
        # By a vertex's part in a binding. Where the corpus has no such variable, any will do.
        types = numpy.array([_PART_BY_TYPE.get(dict(own).get(TYPE), _FREE) for own in variables])
        fits = types == numpy.array([_FREE, _QUANTIFIER, _BOUND])[:, None]
        self._variables_by_part = fits | ~fits.any(axis=1, keepdims=True)

    def add(
        self, batch: EncodedBatch, sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]
    ) -> list[Additions]:
        """For each sentence of the batch. A vertex's number is its node's id."""
        found = [Additions({}, {}, ()) for _ in skeletons]
        placed = _placed(sentences, skeletons)
        room = 1 if batch.keeps_apart else _VERTICES_AT_ONCE
        for group in constrained_batches(placed, room, get_len=_size, strict=False):
            query = self._query(group)
            variables, scopes, links = batch.score(HEAD, query)
            offsets = best_allowed(links, query.is_neighbour)
            modified = query.neighbours[numpy.arange(len(offsets)), offsets].tolist()
            chosen_variables = iter(
                best_allowed(variables, self._allowed_variables(query)).tolist()
            )
            chosen_scopes = iter(scopes.argmax(axis=1).tolist())
            earlier = 0
            for row, _, (_, vertices, arcs, _) in group:
                own = range(len(vertices))
                labels = {
                    (arc.source, arc.target, arc.role): SCOPE_LABELS[next(chosen_scopes)]
                    for arc in arcs
                }
                targets = (modified[earlier + vertex] - earlier for vertex in own)
                found[row] = Additions(
                    variables={vertex: self.variables[next(chosen_variables)] for vertex in own},
                    scopes={arc: label for arc, label in labels.items() if label},
                    modifications=tuple((s, t) for s, t in enumerate(targets) if s != t),
                )
                earlier += len(vertices)
        return found

    def _allowed_variables(self, query: AdditionQuery) -> Flags:
        """(vertices, variables)"""
        sources, targets, roles = query.arcs
        is_binding = roles == self.roles.get(BV, UNKNOWN)
        parts = numpy.full(len(query.kinds), _FREE)
        parts[targets[is_binding]] = _BOUND
        parts[sources[is_binding]] = _QUANTIFIER
        allowed: Flags = self._variables_by_part[parts]
        return allowed

    def targets(
        self, sentences: Sequence[Sentence], golds: Sequence[Skeleton]
    ) -> AdditionTargets | None:
        """Only full graphs count, so a corpus without additions does not teach leaving them out."""
        placed = [p for p in _placed(sentences, golds) if sentences[p.row].graph.additions]
        if not placed:
            return None
        variables, scopes, modified = list[int](), list[int](), list[int]()
        for row, _, gold in placed:
            graph = sentences[row].graph
            assert graph.additions
            ids = [node.id for node in graph.nodes]
            numbers = {node: number for number, node in enumerate(ids, len(modified))}
            links = dict(graph.additions.modifications)
            for node in ids:
                variables.append(self._variable_ids.get(graph.additions.variables[node], UNKNOWN))
                modified.append(numbers[links.get(node, node)])
            for source, target, role in gold.arcs:
                label = graph.additions.scopes.get((ids[source], ids[target], role))
                scopes.append(SCOPE_LABELS.index(label) if label in SCOPE_LABELS else UNKNOWN)
        query = self._query(placed)
        is_right = (query.neighbours == numpy.array(modified)[:, None]) & query.is_neighbour
        offsets = numpy.where(is_right.any(axis=1), is_right.argmax(axis=1), UNKNOWN)
        return AdditionTargets(
            query, numpy.array(variables), numpy.array(scopes, numpy.int64), offsets
        )

    def _query(self, placed: Sequence[_Placed]) -> AdditionQuery:
        vertices, arcs = list[tuple[int, ...]](), list[tuple[int, ...]]()
        for row, start, skeleton in placed:
            earlier = len(vertices)
            for kind, spans, _ in skeleton.vertices:
                vertices.append(
                    (start + spans[0].first, start + spans[-1].last, self.kinds[kind], row)
                )
            # A role of a validation graph can be unknown.
            arcs += [(earlier + s, earlier + t, self.roles.get(r, 0)) for s, t, r in skeleton.arcs]
        first, last, kinds, rows = columns(vertices, 4)
        return AdditionQuery(
            numpy.stack([first, last]),
            kinds,
            columns(arcs, 3),
            *_neighbours(first, last, kinds, rows),
        )


def _placed(sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]) -> Iterator[_Placed]:
    """Those that have vertices."""
    start = 0
    for row, (sentence, skeleton) in enumerate(zip(sentences, skeletons, strict=True)):
        if skeleton.vertices:
            yield _Placed(row, start, skeleton)
        start += len(sentence.tokens)


def _size(placed: _Placed) -> int:
    return len(placed.skeleton.vertices)


def _neighbours(first: Ids, last: Ids, kinds: Ids, rows: Ids) -> tuple[Ids, Flags]:
    """Decoders number the vertices differently, so they are put in an order of their own."""
    order = numpy.lexsort([kinds, last, first])
    places = numpy.argsort(order)[:, None] + OFFSETS
    neighbours = order.take(places, mode="clip")
    return neighbours, (places >= 0) & (places < len(order)) & (rows[neighbours] == rows[:, None])
