"""Words as a network reads them, and their features: shape, ending, lemma and part of speech."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import regex

from mrp_parser.graphs.sentence import Sentence

_CLASSES = regex.compile(r"(?<X>\p{Lu}+)|(?<x>\p{L}[\p{Ll}\p{Lo}\p{M}]*)|(?<d>\d+)|(?<p>.)")


class Word(NamedTuple):
    form: str
    follows_space: bool
    # These two come from a companion file.
    lemma: str | None = None
    pos: str | None = None


# Encoders cannot take an empty sequence. The parser never looks at this word.
PLACEHOLDER = Word(".", follows_space=True)


@lru_cache(maxsize=1 << 14)
def shape(word: str) -> str:
    """`Xx` for Kim, `X` for IBM, `dpd` for 1.5."""
    return "".join(str(match.lastgroup) for match in _CLASSES.finditer(word[:12]))[:4]


WORD_FEATURES: dict[str, Callable[[Word], str]] = {
    # A shape also tells "a - b" from "a-b".
    "shape": lambda word: shape(word.form) if word.follows_space else "+" + shape(word.form),
    "suffix": lambda word: word.form[-3:].lower(),
    "lemma": lambda word: (word.lemma or word.form).lower(),
    "pos": lambda word: (word.pos or "_").lower(),
}


class FeatureIds(NamedTuple):
    """One of the `WORD_FEATURES`, with its vocabulary."""

    feature: str
    ids: Mapping[str, int]
    unknown: int

    def of(self, words: Iterable[Word]) -> list[int]:
        value, ids, unknown = WORD_FEATURES[self.feature], self.ids, self.unknown
        return [ids.get(value(word), unknown) for word in words]


def words_of(sentence: Sentence, has_spacing: bool) -> list[Word]:
    """Unless the framework `has_spacing`, a space precedes every word."""
    tokens = sentence.tokens
    spaced = sentence.spaced or [
        not (has_spacing and place and tokens[place - 1].end == token.start)
        for place, token in enumerate(tokens)
    ]
    return [Word(token.form, not n or spaced[n]) for n, token in enumerate(tokens)]
