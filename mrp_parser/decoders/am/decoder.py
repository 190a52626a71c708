"""The decoder of the AM parser."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy
from more_itertools import constrained_batches

from mrp_parser.arrays import Ids
from mrp_parser.decoders.am.algebra import Fragment, evaluate, type_text
from mrp_parser.decoders.am.decomposition import decompose
from mrp_parser.decoders.am.heuristics import HEURISTICS
from mrp_parser.decoders.am.lexicon import FragmentLexicon
from mrp_parser.decoders.am.search import search_trees
from mrp_parser.decoders.biaffine.hosts import Hosted
from mrp_parser.decoders.biaffine.segments import NONE
from mrp_parser.decoders.decoder import Candidate, Decoder, Search, kinds_and_roles
from mrp_parser.decoders.hosting.decoder import (
    Derivation,
    HostingDecoder,
    as_in_gold,
    gold_segments,
    has_phrases,
)
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton
from mrp_parser.network import EncodedBatch

logger = logging.getLogger(__name__)

_WORDS_AT_ONCE = 1024  # each has a score for each fragment


class Decisions(NamedTuple):
    """For each word of a segment, with `NONE` where there is nothing to learn."""

    fragments: Ids
    heads: Ids
    operations: Ids


@Decoder.register("am")
class AmDecoder(HostingDecoder):
    """`heuristics` names the framework whose table it follows."""

    frameworks = tuple(HEURISTICS)

    def __init__(
        self,
        kinds: Sequence[Kind],
        roles: Sequence[Role],
        heuristics: str,
        has_phrases: bool = False,
        fragments: Iterable[Sequence[Any]] = (),
    ) -> None:
        super().__init__(kinds, roles, has_phrases)
        self._framework, self._heuristics = heuristics, HEURISTICS[heuristics]
        self.lexicon = FragmentLexicon(map(Fragment.from_json, fragments))

    @classmethod
    def fit(cls, system: str, framework: Framework, golds: Sequence[Skeleton]) -> Self:
        return cls([None], [], framework.name).extended(golds)

    def extended(self, golds: Sequence[Skeleton]) -> Self:
        parts = [part for gold in golds for _, part in gold_segments(gold)]
        skeletons = [part.skeleton for part in parts]
        found = [decompose(part, self._heuristics).fragments for part in parts]
        lexicon = self.lexicon.with_commonest(chain.from_iterable(found))
        if lacking := sum(not lexicon.fragment_ids.keys() >= set(own) for own in found):
            logger.warning(
                f"am keeps {len(lexicon.fragments):,} fragments. {lacking:,} of the {len(found):,}"
                " training trees have a rarer one, which it does not learn."
            )
        return type(self)(
            *kinds_and_roles([*golds, *skeletons], self.kinds, self.roles),
            self._framework,
            self.has_phrases or has_phrases(skeletons),
            lexicon.fragments,
        )

    def to_json(self) -> dict[str, Any]:
        own = {"heuristics": self._framework, "fragments": self.lexicon.fragments}
        return super().to_json() | own

    def derive(self, gold: Hosted) -> Derivation:
        tree = decompose(gold, self._heuristics)
        fragments = [self.lexicon.fragment_ids.get(own, NONE) for own in tree.fragments]
        heads = [word if own.kinds else NONE for word, own in enumerate(tree.fragments)]
        operations = [NONE] * len(heads)
        for word, (head, operation) in tree.attachments.items():
            heads[word] = head
            operations[word] = self.lexicon.operation_ids.get(operation, NONE)
        built = as_in_gold(evaluate(tree).skeleton, gold, range(len(gold.hosts)))
        return Derivation(Decisions(*numpy.array([fragments, heads, operations])), built)

    def trace(self, gold: Skeleton, words: Sequence[str]) -> Iterator[tuple[str, ...]]:
        yield "word", "nodes", "type", "operation", "head"
        for segment, part in gold_segments(gold):
            fragments, attachments = decompose(part, self._heuristics)
            for word, (kinds, _, _, type_) in enumerate(fragments):
                attachment = "ROOT" if kinds else "IGNORE", ""
                if word in attachments:
                    head, operation = attachments[word]
                    attachment = str(operation), words[segment[head]]
                nodes = " ".join(kind or "·" for kind in kinds)
                yield words[segment[word]], nodes, type_text(type_) if kinds else "", *attachment

    def search(
        self, batch: EncodedBatch, segments: Sequence[range], search: Search
    ) -> list[list[Candidate]]:
        groups = constrained_batches(segments, _WORDS_AT_ONCE, strict=False)
        return [
            beam for group in groups for beam in search_trees(batch, group, self.lexicon, search)
        ]
