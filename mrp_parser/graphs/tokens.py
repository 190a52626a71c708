"""Tokens that remember where in the text they stand.

>>> [token.form for token in tokenize("Kim's seven-day trip didn't cost $1,250.")]
['Kim', "'s", 'seven', '-', 'day', 'trip', "didn't", 'cost', '$', '1,250', '.']
>>> [token.form for token in treebank_tokens("Mr. Kim's seven-day trip didn't end.")]
['Mr.', 'Kim', "'s", 'seven-day', 'trip', 'did', "n't", 'end', '.']
"""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter

import regex

from mrp_parser.graphs.graph import Anchor, Graph, Token

_CLITIC = r"['’] (?: s | re | ve | ll | d | m ) \b"
_TOKEN = regex.compile(
    rf"""
      \d+ (?: [.,] \d+ )+ (?! \w )         # 1,250.50
    | \w+ n['’]t (?! \w )                  # a negated auxiliary is one word
    | (?<= [\w.] ) {_CLITIC}
    | \w+
    | -{{2,}}
    | [^\s\x1c-\x1f] \p{{M}}*              # the separators are space to `str.split`
    """,
    regex.VERBOSE | regex.IGNORECASE,
)

_TREEBANK_TOKEN = r"""
      (?: https?:// | www\. ) \S{{0,2000}} [\w/]
    | [\w.+-]{{1,64}} @ [\w-]+ (?: \. [\w-]+ )+
    | (?: \p{{L}}{{1,2}} \. ){{2,}}                            # U.S.
    | (?-i: \p{{Lu}} \p{{Ll}}{{0,4}} ) \. (?= \W{{0,9}} \w )   # Corp., unless the text ends there
    | (?-i: \p{{Lu}}+ ) \$
    | \w+ (?= n['’]t \b ) | n['’]t \b | can (?= not \b ) | (?<= [\w.] ) {clitic}
    | {clitic} (?! ['’] )                                    # in text that is tokenized already
    | \w+ (?: (?: [{joiners}] | (?<= \d ) [.,:/] (?= \d ) | (?! {clitic} ) ['’] ) \w+ )*
    | -{{2,}} | \.{{2,}} | [!?]{{2,99}} | \*{{2,99}} | [:;] -? [()] (?! \w )
    | [^\s\x1c-\x1f] \p{{M}}*
"""
_JOINING_HYPHENS, _SPLITTING_HYPHENS = (
    regex.compile(_TREEBANK_TOKEN.format(clitic=_CLITIC, joiners=joiners), _TOKEN.flags)
    for joiners in ("-/&", "&")
)


def tokenize(text: str) -> list[Token]:
    """Cut `text` into words, clitics and marks. Only white space is left out."""
    return _tokens(_TOKEN.finditer(text))


def treebank_tokens(text: str, split_hyphens: bool = False) -> list[Token]:
    """After the Penn Treebank, whose later parts split words at hyphens and slashes."""
    return _tokens((_SPLITTING_HYPHENS if split_hyphens else _JOINING_HYPHENS).finditer(text))


def tokens_around(graph: Graph) -> list[Token]:
    """The anchors of a graph over words as tokens, with treebank tokens in the gaps."""
    text, tokens, done = graph.input or "", [], 0
    for start, end in sorted(anchor for node in graph.nodes for anchor in node.anchors):
        if start >= done and text[start:end].strip():
            tokens += _tokens(_JOINING_HYPHENS.finditer(text, done, start))
            tokens.append(Token(text[start:end], start, end))
            done = end
    return tokens + _tokens(_JOINING_HYPHENS.finditer(text, done))


def tokens_under(anchor: Anchor, tokens: Sequence[Token]) -> range:
    """The tokens that the anchor touches. If there are none, the range starts at the next one."""
    first = bisect_right(tokens, anchor.start, key=attrgetter("end"))
    return range(first, bisect_left(tokens, anchor.end, key=attrgetter("start")))


def _tokens(matches: Iterable[regex.Match[str]]) -> list[Token]:
    return [Token(sys.intern(match[0]), *match.span()) for match in matches]
