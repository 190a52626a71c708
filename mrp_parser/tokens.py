"""Tokens that remember where in the text they stand.

>>> [token.form for token in tokenize("Kim's seven-day trip didn't cost $1,250.")]
['Kim', "'s", 'seven', '-', 'day', 'trip', "didn't", 'cost', '$', '1,250', '.']
"""

import sys
from typing import NamedTuple

import regex


class Token(NamedTuple):
    form: str
    start: int
    end: int


_TOKEN = regex.compile(
    r"""
      \d+ (?: [.,] \d+ )+ (?! \w )         # 1,250.50
    | \w+ n['’]t (?! \w )                  # a negated auxiliary is one word
    | (?<= [\w.] ) ['’] (?: s | re | ve | ll | d | m ) (?! \w )
    | \w+
    | -{2,}
    | [^\s\x1c-\x1f] \p{M}*              # the separators are space to `str.split`
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def tokenize(text: str) -> list[Token]:
    """Cut `text` into words, clitics and marks. Only white space is left out."""
    return [Token(sys.intern(match[0]), *match.span()) for match in _TOKEN.finditer(text)]
