"""How strongly spelling alone ties a concept or a constant to some words.

A weight says how much likelier the words are as the label's than as nobody's.

>>> matches("give-up-07", None, ["she", "gave", "up"])
{1: Match(weight=600.0, last=2)}
"""

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mrp_parser.graphs.graph import Token
from mrp_parser.labels import numerals

EXACT, INFLECTED, LISTED, DERIVED, ALIKE, HINTED = 2000.0, 1500.0, 600.0, 300.0, 60.0, 6.0

_SENSE = re.compile(r"(?<=.)-\d\d+$")
XML_TAG = re.compile(r"""</?[A-Za-z][\w-]*(?:\s+[\w:-]+="[^"<>]*")*\s*/?>""")
_MARKUP = re.compile(rf"{XML_TAG.pattern}|@(?=[-/:]@)|(?<=@[-/:])@")  # ISI writes B @-@ Raf
_ENDING = re.compile(r"e?[sd]|ing|e?n|e?r|e?st|ly|ness")
_NEGATING = ("un", "in", "im", "ir", "il", "dis", "non")
_LONGEST_MATCH = 12  # in tokens

# Closed classes, whose spelling tells nothing. All other irregular forms are learned.
_LISTED = {
    "i": "me my mine myself",
    "you": "your yours yourself",
    "he": "him his himself",
    "she": "her hers herself",
    "it": "its itself",
    "we": "us our ourselves",
    "they": "them their themselves",
    "this": "these",
    "that": "those",
    "amr-unknown": "what who whom whose which where when why how",
    "contrast-01": "but however",
    "possible-01": "can could may",
    "cause-01": "because",
    "polarity -": "not n't no never without",
}
_HINTED = {
    "and": ", ; /",
    "cause-01": "so for since therefore thus",
    "multi-sentence": ". ; ! ? : --",
    "amr-unknown": "?",
    "mode interrogative": "?",
}
_TIMES = {"once": "one", "twice": "two"}
_PLURAL = re.compile(r"(?:(?<=\d)|(?<=hundred)|(?<=thousand)|(?<=illion))s$")


class Match(NamedTuple):
    weight: float
    last: int


def fold(text: str) -> str:
    """`text` in lower case and without accents."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text).replace("’", "'")
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return text.lower()


def words_of(text: str, tokens: Sequence[Token]) -> list[str]:
    """The folded tokens. Those of markup are empty, so that `<i>` is not the pronoun."""
    markup = {at for mark in _MARKUP.finditer(text) for at in range(*mark.span())}
    return ["" if token.start in markup else fold(token.form) for token in tokens]


def entry(label: str, role: str | None) -> str:
    """What a part is listed under. A constant, which has a `role`, differs from a concept."""
    return label if role is None else f"{role.rstrip('0123456789')} {label}"


def matches(label: str, role: str | None, words: Sequence[str]) -> dict[int, Match]:
    """The best match that starts at each word. All is folded."""
    lemma = _SENSE.sub("", label) if role is None else label
    if role == "month" and (value := numerals.number(lemma)):
        months = " ".join(word for word in words if numerals.month(word) == value)
        if months:
            return _positions(words, months, EXACT)
    key = entry(label, role)
    found = _positions(words, _HINTED.get(key, ""), HINTED)
    found.pop(len(words) - 1 if key in ("and", "multi-sentence") else -1, None)
    found |= _positions(words, _LISTED.get(key, ""), LISTED)
    if role == "polarity":
        return found
    pieces = lemma.split("-")
    for first, word in enumerate(words):
        weight = max(likeness(lemma, word), likeness(pieces[0], word) * 0.3)
        if weight and first not in found:
            found[first] = Match(weight, first)
        if (last := _split_word(lemma, words, first)) is not None:
            found[first] = Match(10 * EXACT, last)
        elif len(pieces) > 1 and (match := _phrase(pieces, words, first)):
            found[first] = match
    if role is not None and lemma[:1].isdigit() and (value := numerals.number(lemma)):
        found |= _numbers(value, words)
    return found


def spells(lemma: str, word: str) -> bool:
    return likeness(lemma, word) >= INFLECTED


def is_negated(concept: str, word: str) -> bool:
    """Whether `word` holds both `concept` and its negation, as "unhappy" does."""
    lemma = _SENSE.sub("", concept)
    if word.endswith("less"):
        return word != lemma and _likeness(lemma, word[:-4]) >= DERIVED
    return _likeness(lemma, word) < DERIVED <= _negated_likeness(lemma, word)


@lru_cache(maxsize=1 << 16)
def likeness(lemma: str, word: str) -> float:
    if weight := _likeness(lemma, word) or min(_negated_likeness(lemma, word), DERIVED):
        return weight
    return ALIKE if min(len(lemma), len(word)) > 3 and (lemma in word or word in lemma) else 0.0


def _negated_likeness(lemma: str, word: str) -> float:
    if not word.startswith(_NEGATING) or len(lemma) < 3:
        return 0.0
    return max(_likeness(lemma, word.removeprefix(prefix)) for prefix in _NEGATING)


def _likeness(lemma: str, word: str) -> float:
    if not lemma or lemma[0] != word[:1]:
        return 0.0
    if lemma == word:
        return EXACT
    if lemma[0].isdigit():
        return ALIKE if word.startswith(lemma) and word[len(lemma)].isalpha() else 0.0
    if len(lemma) < 3:
        inflected = word in (lemma + "es", lemma + "ing", lemma + "ne") or word == "ups"
        return DERIVED if inflected else 0.0
    for stem in (lemma, lemma + lemma[-1], lemma.removesuffix("e"), re.sub("y$", "i", lemma)):
        if len(stem) > 2 and word.startswith(stem) and _ENDING.fullmatch(word, len(stem)):
            return INFLECTED
    shared = len(os.path.commonprefix([lemma, word]))
    if shared >= 4 and shared >= 0.6 * min(len(lemma), len(word)):
        return DERIVED
    if len(word) > 2 and _consonants(lemma) == _consonants(word):  # come, came
        return ALIKE
    if shared >= 3:
        return ALIKE if shared >= min(len(lemma), len(word)) - 1 else HINTED
    return 0.0


def _consonants(word: str) -> str:
    return re.sub("[aeiou]", "", word)


def _positions(words: Sequence[str], listed: str, weight: float) -> dict[int, Match]:
    wanted = listed.split()
    return {at: Match(weight, at) for at, word in enumerate(words) if word in wanted}


def _phrase(pieces: Sequence[str], words: Sequence[str], first: int) -> Match | None:
    """The pieces of a concept such as `at-least` in a row, with or without hyphens."""
    weight, last = likeness(pieces[0], words[first]), first
    if not weight:
        return None
    for piece in pieces[1:]:
        last += 2 if last + 1 < len(words) and words[last + 1] == "-" else 1
        if last >= len(words) or likeness(piece, words[last]) < DERIVED:
            return None
    return Match(10 * weight, last)


def _split_word(lemma: str, words: Sequence[str], first: int) -> int | None:
    """Where `lemma` ends, if it is spelled by several tokens from `first` on."""
    if not lemma or lemma[0] != words[first][:1] or lemma == words[first]:
        return None
    wanted, spelled = re.sub(r"[-\s]", "", lemma), ""
    for last in range(first, min(first + _LONGEST_MATCH, len(words))):
        spelled += words[last].replace("-", "")
        if spelled == wanted:
            return last
        if not wanted.startswith(spelled):
            break
    return None


def _numbers(value: str, words: Sequence[str]) -> dict[int, Match]:
    """The runs of words that make `value`, such as "2.5 million", "forty - four" or "1990s"."""
    words, found = [_TIMES.get(word) or _PLURAL.sub("", word) for word in words], {}
    for first in (at for at, word in enumerate(words) if numerals.number(word)):
        for last in range(first, min(first + _LONGEST_MATCH, len(words))):
            if numerals.number(" ".join(words[first : last + 1])) == value:
                found[first] = Match(EXACT, last)
                break
    return found
