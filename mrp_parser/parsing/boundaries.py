"""Where the sentences of a paragraph start.

>>> sentence_starts("Dr. Ito said no. Ben left.")
[0, 17]
"""

import re

# sentencex takes any space for one byte, and panics on a wider one, as in "vitamin C\u00a0."
_UNSAFE = re.compile(r"[^\S\x00-\x7f]|[\ud800-\udfff]")
# It takes these for abbreviations, though they are more often a sentence's last word.
_WORDS = r"[Mm]e|[Nn]o|May|[Aa]rt|ill|fig|miss|Fed|SEC|Ken|Bart|ID|OK|ok|etc"
_MISSED = re.compile(
    rf"""(?<![\w.]) (?: {_WORDS} ) \. \s++ (?= ["“]? (?! [IVX]{{2,}}\b ) [A-Z] )
       | \b me \. \s++ (?= \w )""",
    re.VERBOSE,
)
# Without it a line is rarely two sentences, and with it rarely one.
_CLEAR_END = re.compile(r"(?<![\w.])[a-z]{4,}+[.?!] +[A-Z][a-z ]")


def sentence_starts(text: str) -> list[int]:
    """Only cuts are taken from the library, so no text can be lost or changed."""
    from sentencex import get_sentence_boundaries

    found = get_sentence_boundaries("en", _UNSAFE.sub(" ", text))
    missed = (match.end() for match in _MISSED.finditer(text))
    return sorted({0, *(sentence["start_index"] for sentence in found), *missed})


def has_several_sentences(text: str) -> bool:
    return bool(_CLEAR_END.search(text)) and len(sentence_starts(text)) > 1
