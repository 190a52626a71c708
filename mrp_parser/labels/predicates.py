"""The choice of a predicate that the grammar allows, from the scores of the lexicon's rules.

The rules know only the treebank. They cannot make `_bite_v_1` of "bit", but those that would make
`_bit_v_1` or `_bid_v_1` still say that the sense `1` is likely. So the grammar lists the
candidates, and each weighs as much as the rules that give it, plus a share of all the rules with
its sense. One whose roles do not fit the vertex's arcs weighs less, as does a verb without the
particle that its sense names.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy

from mrp_parser.arrays import Floats, Ids
from mrp_parser.graphs.graph import Token
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton
from mrp_parser.labels.english import PARTICLES, SELECTED_PREPOSITIONS
from mrp_parser.labels.grammar import Grammar, Surface, Synopsis
from mrp_parser.labels.lexicon import Lexicon

_CACHED_LOOKUPS = 1 << 14
_PREFIX_KINDS, _STEM_KINDS = ("_a", "neg"), ("_n", "_v", "_a")

# Chosen on the development sets.
_SENSE_SHARE = 0.1
_LEAST_WEIGHT = 1e-3  # for a sense that no rule has
_EXTRA_ROLE = 0.02  # the vertex has an arc that the predicate cannot have
_MISSING_ROLE = 0.3  # it lacks one that the predicate requires
# A verb's sense names a word, which follows it or does not. A preposition's phrase can be left out.
_SEEN_PARTICLE, _MISSING_PARTICLE = 100.0, 0.01
_SEEN_PREPOSITION, _MISSING_PREPOSITION = 10.0, 0.3
_REACH = 5  # in words, from a verb to that word

_SELECTED = PARTICLES | SELECTED_PREPOSITIONS
_NONE = frozenset[str]()


class Context(NamedTuple):
    """What the skeleton says of a vertex."""

    roles: frozenset[Role]  # of its outgoing arcs
    has_prefix: bool  # its span has two vertices that may be a prefix and a stem: "rebuilt"
    particles: frozenset[str]  # the words without a vertex that a verb may govern: "turn it off"


class _Candidates(NamedTuple):
    predicates: Sequence[str]
    # In step: a rule, the place of a predicate, and the share of the rule's probability it gets.
    rules: Ids
    places: Ids
    shares: Floats


def contexts(skeleton: Skeleton, tokens: Sequence[Token]) -> list[Context]:
    roles: list[list[Role]] = [[] for _ in skeleton.vertices]
    for source, _, role in skeleton.arcs:
        roles[source].append(role)
    kinds = defaultdict(list)
    for kind, spans, _ in skeleton.vertices:
        if kind in _PREFIX_KINDS or kind in _STEM_KINDS:
            kinds[spans].append(kind)
    split = {
        spans
        for spans, sharing in kinds.items()
        if len(sharing) > 1 and any(kind in _PREFIX_KINDS for kind in sharing)
    }
    particles = _particles(skeleton, tokens)
    return [
        Context(frozenset(outgoing), vertex.spans in split, particles.get(number, _NONE))
        for number, (vertex, outgoing) in enumerate(zip(skeleton.vertices, roles, strict=True))
    ]


def _particles(skeleton: Skeleton, tokens: Sequence[Token]) -> dict[int, frozenset[str]]:
    """By verb. The grammar gives a particle no node, and names it in its verb's sense."""
    taken, verbs = set[int](), {}
    for number, (kind, spans, _) in enumerate(skeleton.vertices):
        for first, last in spans:
            if first == last or is_lexical(kind):
                taken.update(range(first, min(last + 1, first + _REACH)))
            if kind == "_v":
                verbs[number] = last
    return {
        number: _SELECTED.intersection(
            tokens[place].form.lower()
            for place in range(last + 1, min(last + 1 + _REACH, len(tokens)))
            if place not in taken
        )
        for number, last in verbs.items()
    }


def is_lexical(kind: Kind) -> bool:
    """Whether the predicate depends on the words. An abstract predicate is its own kind."""
    return kind is None or (len(kind) == 2 and kind.startswith("_"))


class PredicateChoice:
    def __init__(self, grammar: Grammar, lexicon: Lexicon) -> None:
        self._grammar = grammar
        self._lexicon = lexicon
        self._fixed: dict[Kind, dict[str, int]] = defaultdict(dict)  # rules by their value
        self._senses: dict[tuple[Kind, str | None], list[int]] = defaultdict(list)
        for kind, rules in lexicon.tables.kind_rules.items():
            for index in rules if is_lexical(kind) else ():
                prefix, edit, suffix = lexicon.rules[index]
                if not edit and prefix:
                    self._fixed[kind][prefix] = index
                elif surface := Surface.of(f"{prefix}stem{suffix}"):
                    self._senses[kind, surface.sense].append(index)
        self._candidates = lru_cache(_CACHED_LOOKUPS)(self._find_candidates)
        self._fits = lru_cache(_CACHED_LOOKUPS)(self._find_fits)

    def choose(
        self, kind: Kind, words: str, context: Context, log_probabilities: Floats | None
    ) -> tuple[str, float]:
        """A predicate and its log-probability, from those of the rules if the kind has several."""
        predicates, rules, places, shares = self._candidates(kind, words, context.has_prefix)
        if not predicates:
            return self._unlisted(kind, words, context, log_probabilities)
        if len(predicates) == 1:
            return predicates[0], 0.0
        given = (
            shares if log_probabilities is None else numpy.exp(log_probabilities[rules]) * shares
        )
        weights = numpy.bincount(places, given, len(predicates)) + _LEAST_WEIGHT
        weights *= self._fits(predicates, context.roles, context.particles)
        best = int(weights.argmax())
        return predicates[best], math.log(weights[best] / weights.sum())

    def _unlisted(
        self, kind: Kind, words: str, context: Context, log_probabilities: Floats | None
    ) -> tuple[str, float]:
        """The likeliest rule may undo an abbreviation or a slip. If not, the word is unknown."""
        grammar = self._grammar
        if log_probabilities is not None:
            best = int(log_probabilities.argmax())
            predicate = self._lexicon.rules[best].apply(words) or ""
            if predicate in grammar and grammar.belongs(predicate, words, context.has_prefix):
                return predicate, float(log_probabilities[best])
        return grammar.unknown_predicate(words, (kind or "_u")[1:]), 0.0

    def _find_candidates(self, kind: Kind, words: str, has_prefix: bool) -> _Candidates:
        predicates = self._predicates(kind, words, has_prefix)
        giving = defaultdict(set)
        for rule, value, *_ in self._lexicon.options(kind, words).evidence:
            giving[value].add(rule)
        rules, places, shares = [], [], []
        for place, predicate in enumerate(predicates if len(predicates) > 1 else ()):
            own = giving[predicate]
            if predicate in self._fixed[kind]:
                own.add(self._fixed[kind][predicate])
            surface = Surface.of(predicate)
            alike = self._senses.get((kind, surface.sense), []) if surface else []
            rules += [*own, *alike]
            places += [place] * (len(own) + len(alike))
            shares += [1.0] * len(own) + [_SENSE_SHARE] * len(alike)
        return _Candidates(
            predicates,
            numpy.array(rules, numpy.int64),
            numpy.array(places, numpy.int64),
            numpy.array(shares, numpy.float32),
        )

    def _predicates(self, kind: Kind, words: str, has_prefix: bool) -> tuple[str, ...]:
        """Those that these words had in training, and those that the grammar has for them."""
        grammar, evidence = self._grammar, self._lexicon.options(kind, words).evidence
        found = [value for _, value, frequency, _ in evidence if value and frequency]
        belonging = [p for p in found if grammar.belongs(p, words, has_prefix)]
        # The others are slips of the treebank, unless there is nothing else, as for "gotta".
        # And `_cover_v_1` alone would turn "uncover" into its opposite.
        if belonging or (not has_prefix and grammar.splits(words)):
            found = belonging
        if kind is not None:
            found += self._listed(kind[1:], words, has_prefix)
        else:
            # The rare kinds, nearly all of them abstract predicates, which any words can have.
            known = [value for _, value, _, frequency in evidence if value and frequency]
            found += [p for p in (*known, *self._fixed[kind]) if grammar.belongs(p, words)]
        return tuple(dict.fromkeys(found))

    def _listed(self, part_of_speech: str, words: str, has_prefix: bool) -> list[str]:
        grammar = self._grammar
        splits = grammar.splits(words) if has_prefix else []
        of_stems = [p for _, stem in splits for p in grammar.predicates_for(stem, part_of_speech)]
        listed = of_stems or grammar.predicates_for(words, part_of_speech)
        if part_of_speech != "a" or not splits:
            return listed
        # Either vertex of "unhappy" may be the prefix, but both must not have to be.
        of_prefixes = (p for prefix, _ in splits for p in grammar.predicates_for(prefix, "a"))
        stems = listed or [grammar.unknown_predicate(words, "a")]
        return [*filter(_is_prefix, of_prefixes), *stems]

    def _find_fits(
        self, predicates: Iterable[str], roles: frozenset[Role], particles: frozenset[str]
    ) -> Floats:
        arguments = self._grammar.roles.intersection(roles)
        fits = [
            max((_fit(use, arguments) for use in self._grammar.synopses_of(predicate)), default=1.0)
            * _particle_fit(predicate, particles)
            for predicate in predicates
        ]
        return numpy.array(fits, numpy.float32)

    def __reduce__(self) -> tuple[Any, ...]:
        # The caches cannot be pickled, and copies must not share them.
        return type(self), (self._grammar, self._lexicon)


def _is_prefix(predicate: str) -> bool:
    surface = Surface.of(predicate)
    return surface is not None and surface.is_prefix


def _particle_fit(predicate: str, particles: frozenset[str]) -> float:
    surface = Surface.of(predicate)
    if not (surface and surface.sense and surface.part_of_speech == "v"):
        return 1.0
    named = [word for word in re.split("[-+]", surface.sense) if word in _SELECTED]
    if not named:
        return 1.0
    if particles.intersection(named):
        return _SEEN_PARTICLE if named[0] in PARTICLES else _SEEN_PREPOSITION
    return _MISSING_PARTICLE if named[0] in PARTICLES else _MISSING_PREPOSITION


def _fit(synopsis: Synopsis, roles: frozenset[str]) -> float:
    extra = roles.difference(synopsis.required, synopsis.optional)
    # Any passive or infinitive can lack its ARG1, and a quantifier's roles are no arcs in EDS.
    missing = set(synopsis.required).difference(roles, ["ARG1", "RSTR", "BODY"])
    return _EXTRA_ROLE ** len(extra) * _MISSING_ROLE ** len(missing)
