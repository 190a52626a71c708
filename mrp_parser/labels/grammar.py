"""The vocabulary of a DELPH-IN grammar: its predicates, their roles, and the words they belong to.

A grammar's semantic interface (SEM-I) lists the predicates, and `irregs.tab` the irregular forms.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from string import ascii_lowercase
from typing import Any, NamedTuple, Self

from mrp_parser.formats.redwoods import unknown_word
from mrp_parser.labels import english
from mrp_parser.labels.english import key

UNKNOWN = "unknown"  # the sense of a word that the grammar lacks

_SURFACE = re.compile(r"_(.+?)_([a-z])(?:_([^_]+))?")
_OPEN_CLASSES = ("n", "v", "a")
_NEGATIVE_PREFIX = "non"  # which becomes `neg`, not a predicate of its own
_MIN_STEM = 2
_MAX_WORDS = 6
_MIN_LIKENESS = 0.82  # of a misspelt word and its lemma

# The notations of EDS and MRS cannot spell these in a predicate.
_RESERVED = str.maketrans(dict.fromkeys("_:,<>()[]{}", " "))


class Surface(NamedTuple):
    """The parts of a predicate that comes from a word: `_look_v_up`. Others are abstract."""

    lemma: str
    part_of_speech: str
    sense: str | None

    @classmethod
    def of(cls, predicate: str) -> Self | None:
        match = _SURFACE.fullmatch(predicate)
        return cls(*match.groups()) if match else None

    @property
    def is_prefix(self) -> bool:
        """Such as `_re-_a_again`."""
        return self.lemma.endswith("-") and self.part_of_speech == "a"


class Synopsis(NamedTuple):
    """One way to use a predicate."""

    type: str  # of its own variable: x for a thing, e for an event
    required: Sequence[str]  # roles
    optional: Sequence[str]


@dataclass(frozen=True, eq=False)
class Grammar:
    """The fields are JSON values that need no work at loading, since they have many entries."""

    # By the key of the lemma, or by the whole abstract predicate: predicates and their places in
    # `synopses`, as in "_bite_n_of 4 _bite_v_1 17".
    entries: Mapping[str, str]
    synopses: Sequence[Sequence[Sequence[Any]]]
    irregular: Mapping[str, Mapping[str, Sequence[str]]]  # by part of speech and form: lemmas
    prefixes: Sequence[str]

    def __contains__(self, predicate: str) -> bool:
        return predicate in self._entries(entry_key(predicate))

    def synopses_of(self, predicate: str) -> list[Synopsis]:
        place = self._entries(entry_key(predicate)).get(predicate)
        return [] if place is None else [Synopsis(*fields) for fields in self.synopses[int(place)]]

    @cached_property
    def roles(self) -> frozenset[str]:
        uses = (Synopsis(*fields) for synopses in self.synopses for fields in synopses)
        return frozenset(role for use in uses for role in (*use.required, *use.optional))

    def predicates_for(self, words: str, part_of_speech: str) -> list[str]:
        """The predicates of which the words are a form."""
        return [
            predicate
            for lemma in self._lemmas(words, part_of_speech)
            for predicate in self._entries(lemma)
            if (surface := Surface.of(predicate)) and surface.part_of_speech == part_of_speech
        ]

    def splits(self, words: str) -> list[tuple[str, str]]:
        """The ways to read the words as a prefix and a stem: "re" and "built"."""
        whole = key(words)
        return [
            (prefix, whole.removeprefix(prefix))
            for prefix in (*self.prefixes, _NEGATIVE_PREFIX)
            if whole.startswith(prefix) and len(whole) - len(prefix) >= _MIN_STEM
        ]

    def unknown_predicate(self, words: str, part_of_speech: str) -> str:
        """For words that have no predicate with this part of speech: `_message_v_unknown`."""
        text = "+".join(words.lower().translate(_RESERVED).split()) or "+"
        start = text.rstrip(ascii_lowercase)
        lemma = start + self._guess_lemma(text[len(start) :], part_of_speech)
        return f"_{lemma}_{part_of_speech}_{UNKNOWN}"

    def belongs(self, predicate: str, words: str, has_prefix: bool = False) -> bool:
        """Whether the words can have this predicate, even if it is not in the grammar.

        `has_prefix` says that a prefix of the words has a node of its own.
        """
        surface = Surface.of(predicate)
        if surface is None:
            return True
        if not any(map(str.isalnum, words)):
            # Only the lexicon knows what a symbol stands for.
            return surface.sense != UNKNOWN or key(surface.lemma) == key(words)
        splits = self.splits(words)
        if surface.is_prefix and any(key(surface.lemma) == prefix for prefix, _ in splits):
            return True
        stems = [stem for _, stem in splits if has_prefix]
        return any(self._is_form(surface, form) for form in (words, *stems))

    def _is_form(self, surface: Surface, words: str) -> bool:
        lemma, whole, part_of_speech = key(surface.lemma), key(words), surface.part_of_speech
        if lemma == whole != "" or lemma in self._lemmas(words, part_of_speech):
            return True
        if surface.sense == UNKNOWN:
            if surface == Surface.of(self.unknown_predicate(words, part_of_speech)):
                return True
            # The treebanks' own lemmas are guesses too: `_genotyp_v_unknown`.
            return whole.startswith(lemma[:-1]) and len(whole) - len(lemma) <= len("ming")
        if self._shares_word(surface, words):
            return True
        if part_of_speech not in _OPEN_CLASSES and whole.startswith(lemma) and len(lemma) > 1:
            return True  # "something", "nobody"
        if part_of_speech != "v" and _is_clipped(whole, lemma):
            return True
        if self.predicates_for(words, part_of_speech):
            return False
        is_abbreviation = part_of_speech != "v" and _abbreviates(whole.removesuffix("s"), lemma)
        return is_abbreviation or self._is_misspelt(words, lemma, part_of_speech)

    def _shares_word(self, surface: Surface, words: str) -> bool:
        """An anchor can cover part of a lemma, "to" of `in+order+to`, or more: "and then"."""
        ours, theirs = english.word_keys(words), english.word_keys(surface.lemma)
        if len(ours) > _MAX_WORDS:
            return False
        lemmas = (self._word_lemmas(word, surface.part_of_speech) for word in ours)
        return any(lemma in theirs for of_word in lemmas for lemma in of_word)

    def _is_misspelt(self, words: str, lemma: str, part_of_speech: str) -> bool:
        forms = self._lemmas(words, part_of_speech)
        return any(
            form[:1] == lemma[:1] and SequenceMatcher(None, form, lemma).ratio() >= _MIN_LIKENESS
            for form in forms
        )

    def _lemmas(self, words: str, part_of_speech: str) -> list[str]:
        """As keys. Any one of the words may be inflected, as in "runners-up"."""
        parts = english.word_keys(words)
        lemmas = list(self._word_lemmas("".join(parts), part_of_speech))
        for place, part in enumerate(parts if 1 < len(parts) <= _MAX_WORDS else ()):
            before, after = "".join(parts[:place]), "".join(parts[place + 1 :])
            lemmas += [before + lemma + after for lemma in self._word_lemmas(part, part_of_speech)]
        lemmas += [other for lemma in lemmas for other in english.other_spellings(lemma)]
        return list(dict.fromkeys(filter(None, lemmas)))

    def _word_lemmas(self, word: str, part_of_speech: str) -> Iterator[str]:
        irregular = self.irregular.get(part_of_speech, {})
        for form in {word: None, english.without_negation(word): None}:
            yield from irregular.get(form, ())
            yield from english.listed_lemmas(form, part_of_speech)
            yield form
            yield from english.regular_lemmas(form, part_of_speech)

    def _guess_lemma(self, word: str, part_of_speech: str) -> str:
        """Where the grammar knows the lemma as another part of speech or stem, that decides."""
        if part_of_speech not in ("n", "v"):
            return word
        readings = [("", word), *self.splits(word)]
        for prefix, stem in readings:
            if lemmas := self.irregular.get(part_of_speech, {}).get(stem):
                return prefix + lemmas[0]
        if not (tag := english.inflection(word, part_of_speech)):
            return word
        for prefix, stem in readings:
            for lemma in english.regular_lemmas(stem, part_of_speech):
                if len(lemma) > _MIN_STEM and lemma in self.entries:
                    return prefix + lemma
        return unknown_word(f"_{word}/{tag}_u_unknown").split("_")[1]

    def _entries(self, name: str) -> dict[str, str]:
        fields = self.entries.get(name, "").split()
        return dict(zip(fields[::2], fields[1::2], strict=True))

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


def entry_key(predicate: str) -> str:
    surface = Surface.of(predicate)
    return key(surface.lemma) if surface else predicate


def _is_clipped(word: str, lemma: str) -> bool:
    """As "photos" is from "photograph"."""
    word = word.removesuffix("s") or word
    return lemma.startswith(word) and len(lemma) >= 2 * len(word)


def _abbreviates(word: str, lemma: str) -> bool:
    """As "Mr" does "mister": the first letter, and some others in their order."""
    letters = iter(lemma)
    return word[:1] == lemma[:1] and all(letter in letters for letter in word)
