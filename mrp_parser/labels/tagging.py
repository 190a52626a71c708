"""Labels and properties for the vertices of finished skeletons.

Tagging comes after decoding, so it sees each vertex's kind, span and arcs. For each tag it picks
a rule of that tag's lexicon. This module asks the network's head "rules" and makes the choice;
`mrp_parser.networks.tagger` is that head. With a grammar, `mrp_parser.labels.predicates` chooses
the predicates from the same scores.
"""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy
from more_itertools import flatten, sliced

from mrp_parser.arrays import Flags, Floats, Ids, columns, flags, log_softmax
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton, Vertex
from mrp_parser.labels.grammar import Grammar
from mrp_parser.labels.lexicon import Lexicon
from mrp_parser.labels.predicates import Context, PredicateChoice, contexts, is_lexical
from mrp_parser.network import EncodedBatch

HEAD = "rules"
NO_WORD = -1  # at the ends of a vertex without a span

# Each has a score for each of thousands of rules, and these should stay in the cache.
_VERTICES_AT_ONCE = 128


class TagQuery(NamedTuple):
    """The vertices that have a choice for one tag, and what its lexicon knows of them."""

    vertices: Ids  # rows of the `RuleQuery`
    # For each piece of evidence: which of `vertices` it is about, and for which rule.
    evidence_rows: Ids
    evidence_rules: Ids
    # (evidence, 4): whether these words took the rule; whether it gives a known value; and the
    # logarithms of both frequencies.
    evidence: Floats


class RuleQuery(NamedTuple):
    """The answer has, for each tag, scores of shape (its vertices, its rules)."""

    ends: Ids  # (vertices, 2): the first and the last word
    structure: Flags  # (vertices, `Tagging.structure`)
    tags: list[TagQuery]


class RuleTargets(NamedTuple):
    query: RuleQuery
    allowed: list[Flags]  # for each tag: (its vertices, its rules)
    rules: list[Ids]  # for each tag, the right rule of each of its vertices


class Tagged(NamedTuple):
    skeleton: Skeleton
    log_probabilities: list[float]  # for each vertex, of all its tags together


class _Unsettled(NamedTuple):
    """A vertex whose kind does not settle its tags."""

    kind: Kind
    words: str
    tags: Mapping[str, str]
    ends: tuple[int, int]
    structure: int  # a set, as bits
    context: Context | None  # for a grammar


class Tagging:
    def __init__(
        self,
        kinds: Sequence[Kind],
        roles: Sequence[Role],
        lexicons: Mapping[str, Lexicon],
        grammars: Mapping[str, Grammar] = MappingProxyType({}),
    ) -> None:
        """`grammars` has, for a tag whose values are predicates, the grammar that they obey."""
        self.lexicons = lexicons
        self._choices = {tag: PredicateChoice(grammars[tag], lexicons[tag]) for tag in grammars}
        # The facts about a vertex that the network is told.
        self.structure = [
            *(("kind", kind) for kind in kinds),
            *(("outgoing", role) for role in roles),
            *(("incoming", role) for role in roles),
        ]
        bits = {fact: 1 << index for index, fact in enumerate(self.structure)}
        self._kind_bits = {kind: bits["kind", kind] for kind in kinds}
        self._role_bits = {role: (bits["outgoing", role], bits["incoming", role]) for role in roles}
        self._settled = {k: tags for k in kinds if (tags := self._settled_tags(k)) is not None}

    def _settled_tags(self, kind: Kind) -> dict[str, str] | None:
        """The tags of a kind that has the same ones whatever its words, such as `udef_q`."""
        if self._choices and is_lexical(kind):
            return None
        tags = {}
        for tag, lexicon in self.lexicons.items():
            rule = lexicon.only_rules.get(kind)
            if rule is None or rule.edit:
                return None
            if rule.prefix is not None:
                tags[tag] = rule.prefix
        return tags

    def tag(
        self, batch: EncodedBatch, sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]
    ) -> list[Tagged]:
        """There is one skeleton for each sentence of the batch."""
        by_sentence = list(self._unsettled(sentences, skeletons))
        runs = by_sentence if batch.keeps_apart else [list(flatten(by_sentence))]
        parts = (part for run in runs for part in sliced(run, _VERTICES_AT_ONCE))
        choices = (choice for part in parts for choice in self._choose(batch, part))
        tagged = []
        for skeleton in skeletons:
            vertices, scores = [], []
            for kind, spans, _ in skeleton.vertices:
                tags, score = (self._settled[kind], 0.0) if kind in self._settled else next(choices)
                vertices.append(Vertex(kind, spans, tags))
                scores.append(score)
            tagged.append(Tagged(skeleton._replace(vertices=tuple(vertices)), scores))
        return tagged

    def _choose(
        self, batch: EncodedBatch, vertices: Sequence[_Unsettled]
    ) -> Iterator[tuple[dict[str, str], float]]:
        """Each vertex's tags, and their log-probability."""
        undecided = [
            [row for row, vertex in enumerate(vertices) if vertex.kind not in lexicon.only_rules]
            for lexicon in self.lexicons.values()
        ]
        query, allowed = self._query(vertices, undecided)
        tags: list[dict[str, str]] = [{} for _ in vertices]
        totals = [0.0] * len(vertices)
        for tag, rows, scores, fitting in zip(
            self.lexicons, undecided, batch.score(HEAD, query), allowed, strict=True
        ):
            log_probabilities = log_softmax(scores, fitting)
            for row, (value, score) in enumerate(
                self._values(tag, vertices, rows, log_probabilities)
            ):
                totals[row] += score
                if value is not None:
                    tags[row][tag] = value
        return zip(tags, totals, strict=True)

    def _values(
        self,
        tag: str,
        vertices: Sequence[_Unsettled],
        rows: Sequence[int],
        log_probabilities: Floats,
    ) -> Iterator[tuple[str | None, float]]:
        """Each vertex's value and its log-probability. Only those in `rows` have scores."""
        lexicon, choice = self.lexicons[tag], self._choices.get(tag)
        places = {row: place for place, row in enumerate(rows)}
        best = log_probabilities.argmax(axis=1).tolist()
        scores = log_probabilities.max(axis=1).tolist()
        for row, (kind, words, *_, context) in enumerate(vertices):
            place = places.get(row)
            if choice and context and is_lexical(kind):
                of_rules = None if place is None else log_probabilities[place]
                yield choice.choose(kind, words, context, of_rules)
            elif place is None:
                yield lexicon.value(kind, words, lexicon.only_rules[kind]), 0.0
            else:
                yield lexicon.value(kind, words, lexicon.rules[best[place]]), scores[place]

    def targets(
        self, sentences: Sequence[Sentence], golds: Sequence[Skeleton], are_counted: bool
    ) -> RuleTargets:
        """A value that no rule reaches is left out.

        `are_counted` says that the lexicons were learned from these very sentences.
        """
        vertices = list(flatten(self._unsettled(sentences, golds)))
        rules = [_right_rules(lexicon, tag, vertices) for tag, lexicon in self.lexicons.items()]
        query, allowed = self._query(vertices, list(map(list, rules)), rules if are_counted else ())
        right = [numpy.array(list(by_row.values()), numpy.int64) for by_row in rules]
        return RuleTargets(query, allowed, right)

    def _unsettled(
        self, sentences: Sequence[Sentence], skeletons: Sequence[Skeleton]
    ) -> Iterator[list[_Unsettled]]:
        """Those of each sentence."""
        start = 0  # the sentence's first word in the batch
        for sentence, skeleton in zip(sentences, skeletons, strict=True):
            structures = [self._kind_bits[vertex.kind] for vertex in skeleton.vertices]
            for source, target, role in skeleton.arcs:
                outgoing, incoming = self._role_bits.get(role, (0, 0))
                structures[source] |= outgoing
                structures[target] |= incoming
            around = (
                contexts(skeleton, sentence.tokens) if self._choices else [None] * len(structures)
            )
            own = []
            for vertex, structure, context in zip(
                skeleton.vertices, structures, around, strict=True
            ):
                kind, spans, tags = vertex
                if kind not in self._settled:
                    ends = NO_WORD, NO_WORD
                    if spans:
                        ends = start + spans[0].first, start + spans[-1].last
                    words = sentence.words(vertex)
                    own.append(_Unsettled(kind, words, tags, ends, structure, context))
            yield own
            start += len(sentence.tokens)

    def _query(
        self,
        vertices: Sequence[_Unsettled],
        rows_by_tag: Sequence[list[int]],
        counted_by_tag: Sequence[Mapping[int, int]] = (),
    ) -> tuple[RuleQuery, list[Flags]]:
        """The query for some rows in each tag, and the rules that fit each of those."""
        tags, allowed = [], []
        for place, (lexicon, rows) in enumerate(
            zip(self.lexicons.values(), rows_by_tag, strict=True)
        ):
            counted = counted_by_tag[place] if counted_by_tag else {}
            tags.append(_tag_query(lexicon, vertices, rows, counted))
            fitting = [lexicon.options(*vertices[row][:2]).rules for row in rows]
            allowed.append(flags(fitting, len(lexicon.rules)))
        ends = columns([vertex.ends for vertex in vertices], 2).T
        structure = flags([vertex.structure for vertex in vertices], len(self.structure))
        return RuleQuery(ends, structure, tags), allowed


def _right_rules(lexicon: Lexicon, tag: str, vertices: Sequence[_Unsettled]) -> dict[int, int]:
    """By row, for the vertices that have a choice."""
    return {
        row: rule
        for row, (kind, words, tags, *_) in enumerate(vertices)
        if kind not in lexicon.only_rules
        and (rule := lexicon.rule_for(kind, words, tags.get(tag))) is not None
    }


def _tag_query(
    lexicon: Lexicon, vertices: Sequence[_Unsettled], rows: list[int], counted: Mapping[int, int]
) -> TagQuery:
    """`counted` has, by row, the vertex's own rule, which is taken out of the evidence again.

    A word that occurs once then looks unseen, and the network learns what to do with those.
    """
    evidence = []
    for place, row in enumerate(rows):
        kind, words, *_ = vertices[row]
        own_rule = counted.get(row)
        own_value = None if own_rule is None else lexicon.rules[own_rule].apply(words)
        for rule, value, rule_frequency, value_frequency in lexicon.options(kind, words).evidence:
            if own_rule is not None:
                rule_frequency = max(rule_frequency - (rule == own_rule), 0)
                value_frequency = max(value_frequency - (value == own_value), 0)
            # A fixed rule is listed only because these words took it.
            if rule_frequency or (value_frequency and lexicon.rules[rule].edit):
                evidence.append((place, rule, rule_frequency, value_frequency))
    table = columns(evidence, 4)
    frequencies = table[2:].T.astype(numpy.float32)
    features = numpy.hstack([numpy.sign(frequencies), numpy.log1p(frequencies)])
    return TagQuery(numpy.array(rows, numpy.int64), table[0], table[1], features)
