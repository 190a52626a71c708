"""Small vocabularies over words: case and spacing, ending, lemma and part of speech."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import regex

_CLASSES = regex.compile(r"(?<X>\p{Lu}+)|(?<x>\p{L}[\p{Ll}\p{Lo}\p{M}]*)|(?<d>\d+)|(?<p>.)")


class Word(NamedTuple):
    form: str
    follows_space: bool
    # These two come from a companion file.
    lemma: str | None = None
    pos: str | None = None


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
