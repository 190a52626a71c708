"""The decoder of the biaffine family, after Peking's tagger (Chen, Ye and Sun 2019)."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise, starmap
from typing import Any, Self

import numpy
from more_itertools import map_reduce, unique_everseen

from mrp_parser.decoders.biaffine.choices import Change, cheapest_sets
from mrp_parser.decoders.biaffine.completion import (
    silent_quantifiers,
    with_every_noun_bound,
    without_idle_quantifiers,
)
from mrp_parser.decoders.biaffine.constraints import Binding, quantifiers_and_nouns
from mrp_parser.decoders.biaffine.hosts import Supertag, hosted
from mrp_parser.decoders.biaffine.search import BeamSearch, Hypothesis
from mrp_parser.decoders.biaffine.segments import NONE, Segment, word_ranges
from mrp_parser.decoders.biaffine.supertags import Supertags
from mrp_parser.decoders.decoder import Candidate, Decoder, PartScores, Search, kinds_and_roles
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.meaning import BV
from mrp_parser.graphs.skeleton import Arc, Kind, Role, Skeleton, Span, Vertex
from mrp_parser.network import EncodedBatch


@Decoder.register("biaffine")
class BiaffineDecoder(Decoder):
    """`quantifiers` and `nouns` are the kinds that nearly always bind, and are bound."""

    frameworks = ("eds",)

    def __init__(
        self,
        kinds: Sequence[Kind],
        roles: Sequence[Role],
        supertags: Iterable[Sequence[Kind]],
        quantifiers: Sequence[Kind],
        nouns: Sequence[Kind],
    ) -> None:
        super().__init__(kinds, roles)
        self.supertags = Supertags(supertags, self.kinds)
        self.quantifiers, self.nouns = list(quantifiers), list(nouns)
        self._silent_quantifiers = silent_quantifiers(self.supertags.ids, quantifiers, nouns)
        self.binding = None
        if BV in self.roles:
            is_quantifier = [kind in quantifiers for kind, _ in self.supertags.numbered_kinds]
            is_noun = [kind in nouns for kind, _ in self.supertags.numbered_kinds]
            self.binding = Binding(self.roles[BV], numpy.array(is_quantifier), numpy.array(is_noun))

    @classmethod
    def fit(cls, system: str, framework: Framework, golds: Sequence[Skeleton]) -> Self:
        return cls(*kinds_and_roles(golds), _supertags(golds), *quantifiers_and_nouns(golds))

    def extended(self, golds: Sequence[Skeleton]) -> Self:
        quantifiers, nouns = quantifiers_and_nouns(golds)
        return type(self)(
            *kinds_and_roles(golds, self.kinds, self.roles),
            dict.fromkeys([*self.supertags.ids, *_supertags(golds)]),
            self.quantifiers + [kind for kind in quantifiers if kind not in self.kinds],
            self.nouns + [kind for kind in nouns if kind not in self.kinds],
        )

    def to_json(self) -> dict[str, Any]:
        own = {
            "supertags": list(self.supertags.ids),
            "quantifiers": self.quantifiers,
            "nouns": self.nouns,
        }
        return super().to_json() | own

    # Gold graphs.

    def buildable(self, gold: Skeleton) -> Skeleton:
        """It has no loops, each role once at a vertex, and one top."""
        arcs = (arc for arc in gold.arcs if arc.source != arc.target and arc.role in self.roles)
        once = unique_everseen(arcs, key=lambda arc: (arc.source, arc.role))
        return gold._replace(arcs=tuple(once), tops=gold.tops[:1])

    def targets(self, gold: Skeleton) -> list[Segment]:
        placed = hosted(self.buildable(gold))
        ranges = word_ranges(numpy.bincount(placed.hosts, minlength=gold.length))
        return [
            self.supertags.segment_of(placed.within(words), words.start, self.roles)
            for words in ranges
        ]

    def replay(self, gold: Skeleton) -> Skeleton:
        return self.with_gold_tags(self.targets(gold), gold)

    def with_gold_tags(self, segments: Iterable[Segment], gold: Skeleton) -> Skeleton:
        """The skeleton of segments that have the vertices of `gold`."""
        built = self._skeleton(segments, range(gold.length))
        pairs = zip(built.vertices, hosted(self.buildable(gold)).skeleton.vertices, strict=True)
        return built._replace(vertices=tuple(own._replace(tags=its.tags) for own, its in pairs))

    def trace(self, gold: Skeleton, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        (_, vertices, arcs, tops), hosts = hosted(self.buildable(gold))
        names = [f"{vertex.kind or ''}#{index}" for index, vertex in enumerate(vertices)]
        by_source = map_reduce(arcs, lambda arc: arc.source)
        yield "word", "node", "points at", "span"
        for index, (host, (_, ((first, last),), _)) in enumerate(zip(hosts, vertices, strict=True)):
            targets = [f"{role} {names[target]}" for _, target, role in by_source.get(index, ())]
            name = names[index] + " (top)" * (index in tops)
            span = words[first] if first == last else f"{words[first]} … {words[last]}"
            yield words[host], name, ", ".join(targets), span

    # Parsing.

    def decode(
        self, batch: EncodedBatch, framework: Framework, search: Search
    ) -> list[Iterator[Candidate]]:
        sentences = list(starmap(range, pairwise(accumulate(batch.lengths, initial=0))))
        beams = self.beam_search(batch, search).run(sentences)
        ends = [sentence.stop for sentence in sentences]
        by_sentence: list[list[list[Hypothesis]]] = [[] for _ in sentences]
        for start in sorted(beams):
            by_sentence[bisect_right(ends, start)].append(beams[start])
        return [
            self._candidates(own, sentence, search)
            for own, sentence in zip(by_sentence, sentences, strict=True)
        ]

    def beam_search(self, batch: EncodedBatch, search: Search) -> BeamSearch:
        return BeamSearch(batch, self.supertags, self.binding, search)

    def _candidates(
        self, beams: Sequence[Sequence[Hypothesis]], words: range, search: Search
    ) -> Iterator[Candidate]:
        """For one sentence, the likeliest ways to take a hypothesis from each segment's beam."""
        runners_up = [
            Change(beam[0].score - hypothesis.score, place, rank)
            for place, beam in enumerate(beams)
            for rank, hypothesis in enumerate(beam[1:], 1)
        ]
        for _, changes in cheapest_sets(runners_up, 2 * (search.n_best or 0) or 1, numpy.inf):
            ranks = {place: rank for _, place, rank in changes}
            chosen = [
                beam[ranks.get(place, 0)].in_reading_order() for place, beam in enumerate(beams)
            ]
            skeleton = self._skeleton([hypothesis.segment for hypothesis in chosen], words)
            parts = _part_scores(chosen) if search.confidence else None
            candidate = Candidate(skeleton, sum(hypothesis.score for hypothesis in chosen), parts)
            candidate = without_idle_quantifiers(candidate, self.quantifiers)
            yield with_every_noun_bound(candidate, self._silent_quantifiers)

    def _skeleton(self, segments: Iterable[Segment], words: range) -> Skeleton:
        """Of the sentence with these `words`. The first segment that has a top gives it."""
        kinds, roles = self.supertags.numbered_kinds, list(self.roles)
        vertices, arcs, tops = list[Vertex](), list[Arc](), list[int]()
        for segment in segments:
            earlier = len(vertices)
            spans = (segment.spans + segment.start - words.start).tolist()
            for kind, span in zip(segment.numbered_kinds.tolist(), spans, strict=True):
                vertices.append(Vertex(kinds[kind][0], (Span(*span),)))
            for source, targets in enumerate(segment.targets.tolist(), earlier):
                by_role = zip(roles, targets, strict=True)
                arcs += [Arc(source, earlier + t, role) for role, t in by_role if t != NONE]
            if segment.top != NONE:
                tops.append(earlier + segment.top)
        return Skeleton(len(words), tuple(vertices), tuple(arcs), tuple(tops[:1]))


def _part_scores(hypotheses: Iterable[Hypothesis]) -> PartScores:
    """A vertex's own decisions are its supertag and its span. Its arcs, in and out, are nearby."""
    vertices, arcs, nearby = list[float](), list[float](), list[float]()
    for segment, _, supertag_scores, target_scores, span_scores in hypotheses:
        if len(segment.hosts):
            own = supertag_scores[segment.hosts] + span_scores.sum(axis=1)
            is_arc = segment.targets != NONE
            incoming = numpy.bincount(segment.targets[is_arc], target_scores[is_arc], len(own))
            vertices += own.tolist()
            arcs += target_scores[is_arc].tolist()
            nearby += (own + target_scores.sum(axis=1) + incoming).tolist()
    return PartScores(vertices, arcs, nearby)


def _supertags(golds: Iterable[Skeleton]) -> list[Supertag]:
    found = chain.from_iterable(hosted(gold).supertags() for gold in golds)
    return list(dict.fromkeys([(), *found]))
