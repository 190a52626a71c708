"""The tokenizer for everyday text. Forms are clean, and offsets point into the original.

>>> tokens, spaced = everyday_tokens("Im not payin' €1.2bn to kim@example.com, I cant")
>>> print(*(token.form for token in tokens))
I 'm not paying euro 1.2 billion to kim@example.com , I can't
>>> tokens[6], spaced[6]
(Token(form='billion', start=18, end=20, tags=()), True)

A trained model depends on every detail of its tokenizer, so a change here needs a new name.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import regex
from more_itertools import split_when

from mrp_parser.graphs.cleaning import AUXILIARIES, BEFORE_SIGN, CLITICS, cleaned
from mrp_parser.graphs.graph import Token
from mrp_parser.graphs.tokens import tokenize

# The treebanks have none of these signs, but their label rules make a predicate of a word.
CURRENCIES = {"€": "euro", "£": "pound", "¥": "yen", "₹": "rupee", "₽": "ruble", "¢": "cent"}

_SCALES = {
    abbreviation: scale
    for scale, abbreviations in {
        "thousand": "k",
        "million": "m mm mn mln",
        "billion": "b bn bln",
        "trillion": "tn trn",
    }.items()
    for abbreviation in abbreviations.split()
}
_SCALES_OF_ANYTHING = ("mln", "bn", "bln", "trn")  # "5m" is a length unless it is money

# Whatever can fail after a long run has a bound, so time is linear in the text.
_PATH = r"""(?: [^ <>"()] | \( [^ ()]{0,99} \) ){0,2000} (?<= [\w/=)] )"""
_DOMAINS = "com|org|net|edu|gov|info|io|co[.]uk"
_NUMBER = rf"(?: {BEFORE_SIGN} (?: [-+] \.? | \. ) )? \d++ (?: [.,] \d++ )*+"
_TOKEN = regex.compile(
    rf"""
      [a-z]++ (?= [ ] | $ )                                       # most words, quickly
    | (?: [a-z]{{3,8}} :// | mailto: | www\. ) (?= [\w/] ) {_PATH}
    | \w (?: [\w+-] | \. (?= \w ) ){{0,63}}+ @ [\w-]{{1,63}}+ (?: \. \w [\w-]{{0,62}}+ ){{1,9}}
    | (?: \w [\w-]{{0,62}}+ \. ){{1,4}} (?-i: {_DOMAINS} | {_DOMAINS.upper()} ) \b
      (?: \. (?-i: [a-z]{{2}} ) \b )? (?: / {_PATH} )?
    | (?<! \w ) @ \p{{L}} \w*
    | (?: \d{{4}} [-/] \d\d? [-/] \d\d? (?: T \d\d : \d\d (?: : \d\d )? Z? )?
        | \d\d? [-/] \d\d? [-/] (?: \d\d ){{1,2}}
        | (?: \+? \d - )? \d{{3}} - \d{{3}} - \d{{4}}                  # a telephone number
      ) (?! \w | [-/] \d )
    | \d\d? (?: : \d\d ){{1,2}} (?: [ap]m )? (?! \w | [.,] \d )
    | (?<= \p{{Sc}} ) {_NUMBER} (?= (?: {"|".join(_SCALES)} ) \b )
    | {_NUMBER} (?: (?= (?: {"|".join(_SCALES_OF_ANYTHING)} ) \b ) | / \d++ (?! [\w/] ) | \w* )
    | \w++ (?<= \w n ) 't (?! \w )                                # a negated auxiliary is one word
    | (?<= [\w.)] ) ' (?: {CLITICS} ) \b
    | \w+
    | -{{2,}}
    | [^ ] \p{{M}}*
    """,
    regex.VERBOSE | regex.IGNORECASE,
)

_NEGATIONS = {f"{auxiliary}nt" for auxiliary in AUXILIARIES.split("|")}
_BEFORE_NOUN = {"the", "his", "its", "my", "our", "their", "your"}
# Those that are no other word without the apostrophe, as "its", "well" and "shed" are.
_CONTRACTIONS = {
    contraction.replace("'", ""): contraction.index("'")
    for contraction in regex.findall(
        r"\S+",
        """i'm i've you're you've you'll you'd he's she's we've they're they've they'll they'd
        it'll that's that'll there's here's what's where's who's how's
        could've should've would've must've might've""",
    )
}
# Likewise without the g. With an apostrophe in its place, any word will do.
_COMMON_WITHOUT_G = frozenset(
    regex.findall(
        r"\S+",
        """anythin everythin nothin somethin mornin evenin askin bein bringin buyin callin changin
        checkin chillin comin cookin cryin dancin doin dreamin drinkin drivin dyin eatin fallin
        feelin fightin fishin fixin flyin freakin fuckin gettin givin goin hangin happenin havin
        helpin hittin holdin hopin hurtin jokin jumpin keepin kickin kiddin killin knowin laughin
        learnin leavin lettin listenin livin lookin losin lovin lyin makin meetin messin missin
        movin payin pickin playin pullin pushin puttin rainin readin ridin rockin rollin runnin
        sayin seein sellin sendin shoppin singin sittin sleepin smokin speakin standin startin
        stayin swimmin takin talkin tellin thinkin tryin turnin usin waitin walkin wantin watchin
        wearin winnin wishin wonderin workin writin""",
    )
)
_ENDS_IN_IN = regex.compile(r"\p{Ll}{2,20}in|\p{Lu}{2,20}IN")  # "Dunkin'" is a name


class SpacedTokens(NamedTuple):
    tokens: list[Token]
    spaced: list[bool]  # for each, whether a space precedes it in the clean text


class _Word(NamedTuple):
    """A token whose offsets point into the clean text."""

    form: str
    start: int
    end: int
    spaced: bool


def everyday_tokens(text: str) -> SpacedTokens:
    clean = cleaned(text)
    words = [
        _Word(match[0], start, end, not start or clean.text[start - 1] == " ")
        for match in _TOKEN.finditer(clean.text)
        for start, end in [match.span()]
    ]

    def are_apart(left: _Word, right: _Word) -> bool:
        """The parts of one character, such as "℃", must share a token."""
        return clean.ends[left.end - 1] <= clean.starts[right.start]

    tokens, spaced = [], []
    for parts in split_when(_spelled_out(_with_final_g(words)), are_apart):
        form = sys.intern("".join([part.form for part in parts]))
        tokens.append(Token(form, clean.starts[parts[0].start], clean.ends[parts[-1].end - 1]))
        spaced.append(parts[0].spaced)
    if not tokens:  # a text that is not blank has a token, even if none is visible
        tokens = tokenize(text)
        spaced = [True] * len(tokens)
    return SpacedTokens(tokens, spaced)


def _with_final_g(words: list[_Word]) -> list[_Word]:
    """Gives "going" for "goin" and "goin'", unless the apostrophe closes a quotation."""
    restored: list[_Word] = []
    in_quotation = False
    for previous, word in zip([None, *words], words, strict=False):
        # Within a sentence, "Makin" is a name.
        if word.form.lower() in _COMMON_WITHOUT_G and not (previous and word.form.istitle()):
            word = word._replace(form=_with_g(word.form))
        elif word.form == "'":
            if word.spaced or not previous or previous.form in '"([':
                in_quotation = True
            elif in_quotation:
                in_quotation = False
            elif previous.form.lower() in _COMMON_WITHOUT_G or _ENDS_IN_IN.fullmatch(previous.form):
                restored[-1] = previous._replace(form=_with_g(previous.form), end=word.end)
                continue
        restored.append(word)
    return restored


def _with_g(form: str) -> str:
    return form + ("G" if form.isupper() else "g")


def _spelled_out(words: list[_Word]) -> Iterator[_Word]:
    """With apostrophes put back, and with currencies and scales as words."""
    forms = [word.form.lower() for word in words] + ["", ""]  # also serves before the first
    for index, word in enumerate(words):
        form, before = forms[index], forms[index - 1]
        if form in _NEGATIONS and not _is_cant_or_wont(before, form, forms[index + 1]):
            yield word._replace(form=f"{word.form[:-1]}'{word.form[-1]}")
        elif form in _CONTRACTIONS and before != "-" and word.form != "IM":
            cut = _CONTRACTIONS[form]
            yield word._replace(form=word.form[:cut], end=word.start + cut)
            yield _Word("'" + word.form[cut:], word.start + cut, word.end, spaced=False)
        elif form in CURRENCIES:
            yield word._replace(form=CURRENCIES[form], spaced=word.spaced or before[-1:].isdigit())
        elif form in _SCALES and before[-1:].isdigit() and _is_scale(word, forms[index - 2]):
            yield word._replace(form=_SCALES[form], spaced=True)
        else:
            yield word


def _is_cant_or_wont(before: str, form: str, after: str) -> bool:
    """As in "the cant of lawyers", "as is his wont" and "wont to sing"."""
    return (form in ("cant", "wont") and before in _BEFORE_NOUN) or (form, after) == ("wont", "to")


def _is_scale(word: _Word, before_number: str) -> bool:
    is_money = before_number == "$" or before_number in CURRENCIES
    return word.form.lower() in _SCALES_OF_ANYTHING or (is_money and not word.spaced)
