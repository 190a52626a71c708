"""A beam search in three stages: the supertags, then the arcs and the top, then the spans.

A stage asks the network about all hypotheses of a batch, and gives each its best decisions. The
rest of a beam is filled with variants that change a few of those. A hypothesis that falls a margin
behind the best is dropped.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy
from more_itertools import constrained_batches, map_reduce, unique_everseen

from mrp_parser.arrays import Floats, Ids, log_softmax
from mrp_parser.decoders.biaffine import constraints
from mrp_parser.decoders.biaffine.choices import Change, cheapest_changes, cheapest_sets
from mrp_parser.decoders.biaffine.constraints import Binding
from mrp_parser.decoders.biaffine.queries import (
    ARCS,
    SPANS,
    SUPERTAGS,
    ArcQuery,
    VertexQuery,
    query_groups,
)
from mrp_parser.decoders.biaffine.segments import NONE, Segment, word_ranges
from mrp_parser.decoders.biaffine.supertags import Supertags
from mrp_parser.decoders.decoder import Search
from mrp_parser.network import EncodedBatch

# In log-probability. Where the runners-up are wanted too, they are followed further.
_MARGIN, _WIDE_MARGIN = 3.0, 12.0
_WORDS_AT_ONCE = 1024  # each has a score for each of a thousand supertags
_TOP = -1  # among the choices of the second stage
_UNSCORED = numpy.empty(0, numpy.float32)


class Hypothesis(NamedTuple):
    """A segment, with the log-probability of each decision that has been made."""

    segment: Segment
    score: float  # their sum, less any penalty
    supertag_scores: Floats  # (words,)
    target_scores: Floats = _UNSCORED  # (vertices, roles)
    span_scores: Floats = _UNSCORED  # (vertices, 2)

    def in_reading_order(self) -> "Hypothesis":
        """Its vertices by their first word, the wider first, and a quantifier before its noun."""
        segment = self.segment
        if not len(segment.hosts):
            return self
        # A supertag lists a noun before its silent quantifier.
        order = numpy.lexsort(
            [-numpy.arange(len(segment.hosts)), -segment.spans[:, 1], segment.spans[:, 0]]
        )
        places = numpy.append(order.argsort(), NONE)  # so that `NONE` stays itself
        reordered = segment._replace(
            hosts=segment.hosts[order],
            numbered_kinds=segment.numbered_kinds[order],
            targets=places[segment.targets[order]],
            top=int(places[segment.top]),
            spans=segment.spans[order],
        )
        return self._replace(
            segment=reordered,
            target_scores=self.target_scores[order],
            span_scores=self.span_scores[order],
        )


class Options(NamedTuple):
    """A hypothesis with a stage's best decisions, and the changes that could be made to those."""

    best: Hypothesis
    changes: Sequence[Change] = ()


# Gives None if the changes break a constraint.
_Apply = Callable[[Hypothesis, Sequence[Change]], Hypothesis | None]


class BeamSearch:
    """Each segment has a beam of its own, and is known by its first word."""

    ARC_ROOM = 1  # the size of a query about arcs, as `query_groups` takes it

    def __init__(
        self, batch: EncodedBatch, supertags: Supertags, binding: Binding | None, search: Search
    ) -> None:
        self._batch = batch
        self._supertags = supertags
        self._binding = binding
        self._search = search
        self._widths: dict[int, int] = {}  # by segment, once the sentences are cut
        self._openers: set[int] = set()  # the segments that open a sentence
        self._margin = _WIDE_MARGIN if search.n_best else _MARGIN
        # Other supertags often win once their arcs are scored. Other arcs and spans serve a list.
        self._varies_pointers = bool(search.n_best)

    def run(self, sentences: Sequence[range]) -> dict[int, list[Hypothesis]]:
        """The beam of each segment, the best first, by its first word.

        `sentences` are ranges of the batch's words.
        """
        tagged = self._fill(self._supertag_options(sentences), self._change_supertags)
        linked = self._fill(
            self._options(tagged, self.arc_options, self.ARC_ROOM), self._change_arcs
        )
        if not self._varies_pointers:  # the spans hardly ever change which hypothesis is best
            linked = list(unique_everseen(linked, lambda hypothesis: hypothesis.segment.start))
        finished = self._fill(self._options(linked, self._span_options), _change_spans)
        return map_reduce(finished, lambda hypothesis: hypothesis.segment.start)

    def _width(self, segment_count: int) -> int:
        """Of the beams of one sentence.

        They hold twice as many hypotheses as a list needs, since several can be one graph. Segments
        share that number, since their runners-up combine.
        """
        return max(self._search.beam, 2 * math.ceil((self._search.n_best or 0) / segment_count))

    def _changes(self, segment: Segment, scores: Floats, chosen: Ids) -> list[Change]:
        """As many as its beam has room for. `scores` have one more axis, for the options."""
        by_choice = scores.reshape(chosen.size, -1)
        room = self._widths[segment.start] - 1
        return cheapest_changes(by_choice, chosen.ravel(), room, self._margin)

    def _fill(self, options: Iterable[Options], apply: _Apply) -> list[Hypothesis]:
        """The hypotheses of all beams after a stage."""
        hypotheses: list[Hypothesis] = []
        for start, beam in map_reduce(options, lambda option: option.best.segment.start).items():
            width = self._widths[start]
            hypotheses += islice(self._variants(beam, width, apply), width)
        return hypotheses

    def _variants(self, beam: Sequence[Options], width: int, apply: _Apply) -> Iterator[Hypothesis]:
        """In order, and built only when they are asked for."""
        variants = [
            (best.score - cost, best, chosen)
            for best, changes in beam
            for cost, chosen in cheapest_sets(changes, width, self._margin)
        ]
        variants.sort(key=itemgetter(0), reverse=True)
        floor = max(option.best.score for option in beam) - self._margin
        for score, best, changes in variants:
            if score < floor:
                return
            variant = apply(best, changes) if changes else best
            if variant is not None:
                yield variant._replace(score=score)

    def _options(
        self,
        hypotheses: Sequence[Hypothesis],
        stage: Callable[[list[Hypothesis]], Iterable[Options]],
        room: int = 1,
    ) -> Iterator[Options]:
        """A hypothesis without vertices leaves nothing to decide."""
        yield from (Options(h) for h in hypotheses if not len(h.segment.hosts))
        beams = map_reduce(hypotheses, lambda hypothesis: hypothesis.segment.start).values()
        for together in beams if self._batch.keeps_apart else [hypotheses]:
            for rows in query_groups([hypothesis.segment for hypothesis in together], room):
                yield from stage([together[row] for row in rows])

    # The first stage.

    def _supertag_options(self, sentences: Sequence[range]) -> Iterator[Options]:
        room = 1 if self._batch.keeps_apart else _WORDS_AT_ONCE
        for group in constrained_batches(filter(None, sentences), room, strict=False):
            first = group[0].start
            (answer,) = self._batch.score(SUPERTAGS, numpy.arange(first, group[-1].stop))
            scores = log_softmax(answer)
            for sentence in group:
                own = scores[sentence.start - first : sentence.stop - first]
                yield from self._tagged_segments(sentence.start, own)

    def _tagged_segments(self, start: int, scores: Floats) -> Iterator[Options]:
        """Of the sentence that begins at `start`. `scores` are (words, supertags)."""
        best, best_scores = scores.argmax(axis=1), scores.max(axis=1)
        ranges = word_ranges(self._supertags.vertex_counts[best])
        self._openers.add(start)
        for words in ranges:
            rows = slice(words.start, words.stop)
            segment = self._supertags.segment(start + words.start, best[rows])
            self._widths[segment.start] = self._width(len(ranges))
            hypothesis = Hypothesis(segment, float(best_scores[rows].sum()), best_scores[rows])
            yield Options(hypothesis, self._changes(segment, scores[rows], best[rows]))

    def _change_supertags(self, hypothesis: Hypothesis, changes: Sequence[Change]) -> Hypothesis:
        start, supertags, *_ = hypothesis.segment
        supertags, scores = _changed(supertags, hypothesis.supertag_scores, changes)
        return Hypothesis(self._supertags.segment(start, supertags), hypothesis.score, scores)

    # The second stage.

    def arc_options(self, group: list[Hypothesis]) -> Iterator[Options]:
        query = VertexQuery.of([hypothesis.segment for hypothesis in group])
        targets, tops = self._batch.score(ARCS, query)
        by_row = query.target_log_probabilities(targets), log_softmax(tops, query.is_vertex)
        for hypothesis, scores, top_scores in zip(group, *by_row, strict=True):
            count = len(hypothesis.segment.hosts)
            unpadded = numpy.concatenate([scores[:count, :, :count], scores[:count, :, NONE:]], 2)
            yield self._with_arcs(hypothesis, unpadded, top_scores)

    def _with_arcs(self, hypothesis: Hypothesis, scores: Floats, top_scores: Floats) -> Options:
        """`scores` are (vertices, roles, vertices + 1)."""
        binding = self._binding and self._binding.among(hypothesis.segment.numbered_kinds)
        targets, top = constraints.coherent_targets(scores, binding), int(top_scores.argmax())
        chosen = _scores_of(targets, scores)
        penalty = binding.penalty(targets) if binding else 0.0
        best = hypothesis._replace(
            segment=hypothesis.segment._replace(targets=targets, top=top),
            score=hypothesis.score + float(chosen.sum() + top_scores[top]) - penalty,
            target_scores=chosen,
        )
        if not self._varies_pointers:
            return Options(best)
        changes = self._changes(best.segment, scores, targets)
        # A sentence keeps only its first top, so another in a later segment is the same graph.
        if best.segment.start in self._openers:
            other_tops = self._changes(best.segment, top_scores, numpy.array([top]))
            changes += [change._replace(choice=_TOP) for change in other_tops]
        return Options(best, changes)

    def _change_arcs(self, hypothesis: Hypothesis, changes: Sequence[Change]) -> Hypothesis | None:
        segment = hypothesis.segment
        top = next((change.option for change in changes if change.choice == _TOP), segment.top)
        others = [change for change in changes if change.choice != _TOP]
        targets, scores = _changed(segment.targets, hypothesis.target_scores, others)
        targets[targets == len(targets)] = NONE  # the last column of the scores
        binding = self._binding and self._binding.among(segment.numbered_kinds)
        if not constraints.is_as_coherent(targets, segment.targets, binding):
            return None
        changed = segment._replace(targets=targets, top=top)
        return hypothesis._replace(segment=changed, target_scores=scores)

    # The third stage.

    def _span_options(self, group: list[Hypothesis]) -> Iterator[Options]:
        query = ArcQuery.of([hypothesis.segment for hypothesis in group])
        (answer,) = self._batch.score(SPANS, query)
        scores = log_softmax(answer, query.vertices.allowed_ends())
        for hypothesis, padded in zip(group, scores, strict=True):
            yield self._with_spans(hypothesis, padded[: len(hypothesis.segment.hosts)])

    def _with_spans(self, hypothesis: Hypothesis, scores: Floats) -> Options:
        """`scores` are (vertices, 2, words)."""
        spans, chosen = scores.argmax(axis=2), scores.max(axis=2)
        best = hypothesis._replace(
            segment=hypothesis.segment._replace(spans=spans),
            score=hypothesis.score + float(chosen.sum()),
            span_scores=chosen,
        )
        if not self._varies_pointers:
            return Options(best)
        return Options(best, self._changes(best.segment, scores, spans))


def _change_spans(hypothesis: Hypothesis, changes: Sequence[Change]) -> Hypothesis:
    spans, scores = _changed(hypothesis.segment.spans, hypothesis.span_scores, changes)
    return hypothesis._replace(segment=hypothesis.segment._replace(spans=spans), span_scores=scores)


def _changed(decisions: Ids, scores: Floats, changes: Iterable[Change]) -> tuple[Ids, Floats]:
    """Copies of both. A choice is a place in the flattened arrays."""
    decisions, scores = decisions.copy(), scores.copy()
    for cost, choice, option in changes:
        decisions.flat[choice] = option
        scores.flat[choice] -= cost
    return decisions, scores


def _scores_of(targets: Ids, scores: Floats) -> Floats:
    vertices, roles = targets.shape
    return scores[numpy.arange(vertices)[:, None], numpy.arange(roles), targets]
