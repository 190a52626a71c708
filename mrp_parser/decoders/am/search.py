"""From the network's scores to well-typed trees, and their graphs.

A beam holds the best tree, and those that follow from forcing one other fragment or head.
"""

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Floats, columns, log_softmax, top_k
from mrp_parser.decoders.am.algebra import Tree, evaluate
from mrp_parser.decoders.am.fixed_tree import WordScores, best_heads, best_tree
from mrp_parser.decoders.am.lexicon import FragmentLexicon
from mrp_parser.decoders.am.queries import FRAGMENTS, HEADS, OPERATIONS, WordQuery
from mrp_parser.decoders.beam import width_and_margin
from mrp_parser.decoders.biaffine.choices import Change, cheapest_changes
from mrp_parser.decoders.decoder import Candidate, PartScores, Search
from mrp_parser.network import EncodedBatch

_FRAGMENTS_TRIED = 6  # for each word
_EMPTY = 0  # the id of that fragment
_RULED_OUT = 1e4  # taken from the options that a change passes over


class _Scores(NamedTuple):
    """The log-probabilities of a segment."""

    fragments: Floats  # (words, fragments)
    heads: Floats  # (words, words)


class _Untyped(NamedTuple):
    """A tree that has its heads, and lacks its fragments and operations."""

    words: range
    scores: _Scores
    heads: dict[int, int]


def search_trees(
    batch: EncodedBatch, segments: Sequence[range], lexicon: FragmentLexicon, search: Search
) -> list[list[Candidate]]:
    """For segments that follow each other in the batch."""
    beams = [
        [_with_heads(words, variant) for variant in _variants(scores, *width_and_margin(search))]
        for words, scores in zip(segments, _scores(batch, segments), strict=True)
    ]
    pairs = [
        (words[dependent], words[head])
        for beam in beams
        for words, _, heads in beam
        for dependent, head in heads.items()
    ]
    (answer,) = batch.score(OPERATIONS, columns(pairs, 2).T)
    operations = iter(log_softmax(answer).tolist())
    found = [
        [_typed(tree, list(islice(operations, len(tree.heads))), lexicon) for tree in beam]
        for beam in beams
    ]
    return [sorted(beam, key=lambda candidate: -candidate.log_probability) for beam in found]


def _scores(batch: EncodedBatch, segments: Sequence[range]) -> Iterator[_Scores]:
    first, query = segments[0].start, WordQuery.of(segments)
    fragments = log_softmax(batch.score(FRAGMENTS, numpy.arange(first, segments[-1].stop))[0])
    heads = log_softmax(batch.score(HEADS, query)[0], query.allowed_heads())
    for words, padded in zip(segments, heads, strict=True):
        own = fragments[words.start - first : words.stop - first]
        yield _Scores(own, padded[: len(words), : len(words)])


def _variants(scores: _Scores, width: int, margin: float) -> Iterator[_Scores]:
    yield scores
    if width == 1:
        return
    # The head of a word without vertices does not matter.
    matters = numpy.ones(len(scores.heads), bool), scores.fragments.argmax(axis=1) != _EMPTY
    changes = [
        (change, field)
        for field, table, rows in zip(scores._fields, scores, matters, strict=True)
        for change in cheapest_changes(table, table.argmax(axis=1), len(table) + width, margin)
        if rows[change.choice]
    ]
    for change, field in nsmallest(width - 1, changes):
        yield scores._replace(**{field: _forced(getattr(scores, field), change)})


def _forced(scores: Floats, change: Change) -> Floats:
    forced = scores.copy()
    forced[change.choice] -= _RULED_OUT
    forced[change.choice, change.option] = scores[change.choice, change.option]
    return forced


def _with_heads(words: range, scores: _Scores) -> _Untyped:
    used = numpy.flatnonzero(scores.fragments.argmax(axis=1) != _EMPTY).tolist()
    return _Untyped(words, scores, best_heads(scores.heads, used))


def _typed(untyped: _Untyped, operations: list[list[float]], lexicon: FragmentLexicon) -> Candidate:
    """`operations` has the scores of each word that has a head."""
    words, scores, heads = untyped
    best, ids = (part.tolist() for part in top_k(scores.fragments[list(heads)], _FRAGMENTS_TRIED))
    by_word = {
        word: WordScores(
            [(lexicon.fragments[n], s) for n, s in zip(own_ids, own, strict=True) if n != _EMPTY],
            dict(zip(lexicon.operations, own_operations, strict=True)),
        )
        for word, own_ids, own, own_operations in zip(heads, ids, best, operations, strict=True)
    }
    tree, of_fragments = best_tree(len(words), heads, by_word)
    of_attachments = {word: float(scores.heads[word, head]) for word, head in heads.items()}
    for word, (_, operation) in tree.attachments.items():
        of_attachments[word] += by_word[word].operations[operation]
    of_unused = float(numpy.delete(scores.fragments[:, _EMPTY], list(heads)).sum())
    return _candidate(tree, of_fragments, of_attachments, of_unused)


def _candidate(
    tree: Tree, fragments: dict[int, float], attachments: dict[int, float], unused: float
) -> Candidate:
    """The other arguments are log-probabilities: by word, and of all words without vertices."""
    skeleton, builders = evaluate(tree)
    nearby = {word: fragments[word] + attachments[word] for word in fragments}
    total = sum(nearby.values()) + unused
    for word, (head, _) in tree.attachments.items():
        nearby[head] += attachments[word]
    hosts = [vertex.spans[0].first for vertex in skeleton.vertices]
    parts = PartScores(
        [fragments[host] for host in hosts],
        [fragments[keeper] + attachments[builder] for keeper, builder in builders],
        [nearby[host] for host in hosts],
    )
    return Candidate(skeleton, total, parts)
