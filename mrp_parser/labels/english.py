"""The lemmas that an English word may have, as far as a grammar's files do not list them.

>>> "carry" in regular_lemmas("carried", "v"), "hop" in regular_lemmas("hoped", "v")
(True, False)
"""

import re
import unicodedata
from functools import lru_cache

# By part of speech: an ending, and what the lemma has in its place.
_PLURAL = [("s", ""), ("es", ""), ("ies", "y")]
_ENDINGS = {
    "n": [*_PLURAL, ("ed", ""), ("ed", "e")],  # "long-tailed"
    "v": [
        *_PLURAL,
        *((ending, rest) for ending in ("ed", "ing", "in") for rest in ("e", "")),
        *(("ied", "y"), ("ying", "ie")),
    ],
    # The grammar gives an adverb the predicate of its adjective.
    "a": [
        *((ending, rest) for ending in ("er", "est", "ly") for rest in ("e", "")),
        *(("ier", "y"), ("iest", "y"), ("ily", "y"), ("ly", "le"), ("lly", "ll"), ("ally", "")),
        ("most", ""),
    ],
}
_DOUBLING_ENDINGS = ("ed", "ing", "in", "er", "est")
_DOUBLES_ITS_END = re.compile("[^aeiou]*[aeiou][bdgklmnprt]")  # hop, but not hoop or visit
_NEGATED = re.compile(
    "(is|are|was|were|ai|do|does|did|ha[sd]|have|can?|[cw]ould|should|wo|sha|might|ought|must|need)"
    "no?t"
)

# A grammar has these in its lexicon, not among its irregular forms. They are written as keys.
_FORMS = {
    "v": {
        "be": "am is are was were been s re m ai art",
        "have": "s ve d ai",
        "can": "could ca",
        "will": "ll wo shall sha",
        "shall": "sha",
        "would": "d",
        "bear": "born",
        "go": "gonna",
        "goingto": "gonna",
        "want": "wanna",
        "haveto": "gotta",
    },
    "a": {
        "good": "better best well",
        "well": "better best",
        "bad": "worse worst",
        "far": "further furthest farther farthest",
        "old": "elder eldest",
        "okay": "ok",
        "thanks": "thx thanx",
    },
    "n": {
        "person": "people",
        "cow": "cattle",
        "missus": "mrs",
        "mister": "messrs",
        "pound": "lb lbs",
        "number": "no nos",
        "mount": "mt",
        "andcompany": "co",
    },
    "q": {"a": "an", "which": "what", "sucha": "suchan", "twice": "double", "no": "nil"},
    "p": {"a": "an", "for": "why", "until": "till til", "times": "x"},
    "c": {"minus": "less", "etc": "etcetera", "and": "n"},
    "x": {
        "if": "had were should",
        "because": "cause cos cuz",
        "until": "till til",
        "far": "further farther",
    },
}
_LEMMAS: dict[tuple[str, str], list[str]] = {}
for _part, _table in _FORMS.items():
    for _lemma, _forms in _table.items():
        for _form in _forms.split():
            _LEMMAS.setdefault((_form, _part), []).append(_lemma)

# British and American spellings. The grammar has one predicate for both, of either side.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        ("(?<=..)our", "or"),
        ("(?<=..[iy])s(?=e|ation|ing|able)", "z"),
        ("(?<=..[iy])z(?=e|ation|ing|able)", "s"),
        ("(?<=.[bt])re$", "er"),
        ("(?<=..)ogue$", "og"),
        ("(?<=...)og$", "ogue"),
        ("(?<=...)ence$", "ense"),
        ("(?<=...[aeio])ll", "l"),
        ("(?<=...)mme$", "m"),
        ("(?<=.)[ao]e(?=...)", "e"),
    ]
]
# These verbs keep their e before -ing, so as not to become another verb.
_FALSE_FORMS = {("singe", "singing"), ("swinge", "swinging"), ("dye", "dying")}
# Words that a verb can govern, and that its sense then names: `_turn_v_off`, `_rely_v_on`.
PARTICLES = frozenset(
    {"up", "out", "off", "down", "over", "away", "back", "around", "along", "together", "apart"}
    | {"aside", "forth", "forward", "ahead", "open", "home", "through"}
)
SELECTED_PREPOSITIONS = frozenset(
    {"in", "on", "for", "with", "of", "as", "from", "at", "into", "about", "against", "by", "upon"}
    | {"after", "across", "onto"}
)
_BETWEEN_WORDS = re.compile(r"[\s+/'’-]+")
_NO_LETTERS = re.compile(r"[\W_]+")


def key(text: str) -> str:
    """Only letters and digits, in lower case, so that "Ad-hoc" and `ad+hoc` are the same."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return _NO_LETTERS.sub("", unicodedata.normalize("NFKD", text).lower())


def word_keys(text: str) -> list[str]:
    """The key of each word, and of each part of one such as "e-mail" or "it's"."""
    return list(filter(None, map(key, _BETWEEN_WORDS.split(text))))


def regular_lemmas(word: str, part_of_speech: str) -> list[str]:
    """What is left of a word's key without an ending. Most of these are no words."""
    lemmas = []
    for ending, rest in _ENDINGS.get(part_of_speech, ()):
        stem = word.removesuffix(ending)
        if stem == word or not stem:
            continue
        if rest or ending not in _DOUBLING_ENDINGS:
            lemmas.append(stem + rest)
        elif not _DOUBLES_ITS_END.fullmatch(stem):
            lemmas.append(stem)
            if stem[-1] == stem[-2:-1] or stem.endswith("ick"):
                lemmas.append(stem[:-1])
    return [lemma for lemma in lemmas if (lemma, word) not in _FALSE_FORMS]


def listed_lemmas(word: str, part_of_speech: str) -> list[str]:
    """For the key of an auxiliary, a clitic or the like: "is", "ll", "best"."""
    return _LEMMAS.get((word, part_of_speech), [])


def without_negation(word: str) -> str:
    """The auxiliary in a key such as "doesnt"."""
    negated = _NEGATED.fullmatch(word)
    return negated[1] if negated else word


@lru_cache(maxsize=256)  # each of a word's candidate predicates asks for the same few
def other_spellings(lemma: str) -> list[str]:
    return [
        pattern.sub(replacement, lemma)
        for pattern, replacement in _SPELLINGS
        if pattern.search(lemma)
    ]


def inflection(word: str, part_of_speech: str) -> str | None:
    """The Penn Treebank's tag for a noun or verb that looks inflected."""
    if re.search("..[^isu]s$", word):
        return "nns"
    if part_of_speech == "v" and re.search("[aeiouy].*(?:[^e]ed|ing)$", word):
        return "vbg"
    return None
