"""The fixed-tree decoder (Groschwitz et al. 2018), which gives only well-typed trees.

The heads are chosen first. Then, from the leaves up, each word keeps its best *item* for each type
that its subtree can have. A word's likeliest fragment may also give up sources, at a cost. So each
subtree can have the empty type, Join can attach any such, and there always is a solution.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

import numpy
from more_itertools import map_reduce

from mrp_parser.arrays import Floats
from mrp_parser.decoders.am.algebra import (
    APPLY,
    EMPTY,
    JOIN,
    MODIFY,
    Attachment,
    Fragment,
    Operation,
    Tree,
    Type,
    after_applying,
    modifying_sources,
    requested_types,
)

_GIVING_UP = 5.0  # in log-probability, for each source
_MOST_PARTIAL_ITEMS = 32  # of one fragment. With n sources and n dependents there could be 2 ** n.


class WordScores(NamedTuple):
    """Log-probabilities."""

    fragments: Sequence[tuple[Fragment, float]]  # the likeliest, in order
    operations: Mapping[Operation, float]  # of its attachment to its head


class _Item(NamedTuple):
    score: float
    fragment: Fragment
    dependents: tuple[tuple[int, Operation, "_Item"], ...] = ()


_Chart = dict[Type, _Item]


def best_heads(scores: Floats, words: Sequence[int]) -> dict[int, int]:
    """The best tree over some of the words. The root is its own head, in `scores` too."""
    from ufal.chu_liu_edmonds import chu_liu_edmonds  # the slim distribution lacks it

    if not words:
        return {}
    root = max(words, key=lambda word: scores[word, word])
    order = [root, *(word for word in words if word != root)]
    heads, _ = chu_liu_edmonds(scores[numpy.ix_(order, order)].astype(numpy.float64))
    return {word: order[max(head, 0)] for word, head in zip(order, heads, strict=True)}


def best_tree(
    length: int, heads: Mapping[int, int], scores: Mapping[int, WordScores]
) -> tuple[Tree, dict[int, float]]:
    """Over the words that have `heads`. It also gives each one's score for its fragment."""
    dependents = map_reduce(heads, lambda word: None if heads[word] == word else heads[word])
    roots = dependents.get(None, [])
    for word in (top_down := roots[:]):
        top_down += dependents.get(word, ())
    options = {word: _with_fewer_sources(scores[word].fragments) for word in top_down}
    charts: dict[int, _Chart] = {}
    for word in reversed(top_down):
        below = [(d, charts[d], scores[d].operations) for d in dependents.get(word, ())]
        chart = charts[word] = {}
        for fragment, score in options[word].items():
            for type_, item in _items(_Item(score, fragment), below):
                if type_ not in chart or item.score > chart[type_].score:
                    chart[type_] = item

    fragments, attachments = [EMPTY] * length, {}
    for word, item in (chosen := [(root, charts[root][()]) for root in roots]):
        fragments[word] = item.fragment
        for dependent, operation, its_item in item.dependents:
            attachments[dependent] = Attachment(word, operation)
            chosen.append((dependent, its_item))
    return Tree(fragments, attachments), {word: options[word][fragments[word]] for word in heads}


def _with_fewer_sources(options: Sequence[tuple[Fragment, float]]) -> dict[Fragment, float]:
    best, score = options[0]
    names = [source.name for source in best.type]
    lesser = {best.without([name]): score - _GIVING_UP for name in names}
    return {best.without(names): score - _GIVING_UP * len(names)} | lesser | dict(options)


def _items(
    bare: _Item, below: Sequence[tuple[int, _Chart, Mapping[Operation, float]]]
) -> Iterator[tuple[Type, _Item]]:
    """The best way to attach all dependents to a fragment, for each set of sources they fill."""
    own_type, partial = bare.fragment.type, {frozenset[str](): bare}
    for dependent, chart, scores in below:
        ways = _ways_to_attach(own_type, chart, scores)
        extended: dict[frozenset[str], _Item] = {}
        for filled, (score, fragment, attached) in partial.items():
            for its_score, operation, its_item in ways:
                fills = {operation.source} if operation.name == APPLY else set()
                known = extended.get(filled | fills)
                if filled.isdisjoint(fills) and (not known or score + its_score > known.score):
                    step = dependent, operation, its_item
                    extended[filled | fills] = _Item(score + its_score, fragment, (*attached, step))
        partial = extended
        if len(partial) > _MOST_PARTIAL_ITEMS:
            kept = nlargest(_MOST_PARTIAL_ITEMS, partial, key=lambda filled: extended[filled].score)
            partial = {filled: extended[filled] for filled in kept}
    for filled, item in partial.items():
        if (left := after_applying(own_type, filled)) is not None:
            yield left, item


def _ways_to_attach(
    head: Type, chart: _Chart, scores: Mapping[Operation, float]
) -> list[tuple[float, Operation, _Item]]:
    """The best that fills no source of the head, and one for each source that it can fill."""

    def way(operation: Operation, item: _Item) -> tuple[float, Operation, _Item]:
        return item.score + scores[operation], operation, item

    beside = [way(Operation(JOIN), chart[()])]
    for type_, item in chart.items():
        beside += [way(Operation(MODIFY, name), item) for name in modifying_sources(head, type_)]
    filling = (
        way(Operation(APPLY, name), chart[requested])
        for name, requested in requested_types(head).items()
        if requested in chart
    )
    return [max(beside, key=itemgetter(0)), *filling]
