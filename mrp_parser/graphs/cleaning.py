"""Text as it would stand in print, with the place in the original of each of its characters.

>>> cleaned("Kim did n´t see the ﬁlm -LRB- `` Owls '' -RRB- .").text
'Kim didn\\'t see the film ("Owls").'

Each step is one pass of a pattern that never rescans a run, so time is linear in the text.
"""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple

import regex

Replacement = Callable[[regex.Match[str]], str]

# What stands before "n't".
AUXILIARIES = (
    "do|does|did|is|are|was|were|ai|have|has|had|ca|could|wo|would|sha|should|must|might|need"
)
CLITICS = "s|re|ve|ll|d|m"

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
# Sorting a run of marks takes quadratic time, hence the bound.
_UNUSUAL = regex.compile(r"[ -~]\p{M}{1,30}|[^ -~]\p{M}{0,30}")
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("‘’‚‛‹›´ʼʻʹʽˈˊˋ′‵ꞌ՚᾽᾿❛❜\x91\x92", "'")
    | dict.fromkeys("“”„‟«»″‶ʺ〝〞〟❝❞\x93\x94", '"')
    | dict.fromkeys("‐‑‒−", "-")
    | {"⁄": "/"}
)
BEFORE_SIGN = r"(?<![^ (\[=~\"'\p{Sc}])"  # elsewhere, "-" is a hyphen

_BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_BRACKET = regex.compile(f"-({'|'.join(_BRACKETS)})-", regex.IGNORECASE)
_SPACE, _SPACES = regex.compile(" "), regex.compile(" {2,}")

# Each pattern is tried only if the text has one of the strings beside it, which is much quicker.
_REPAIRS = [
    (hints, regex.compile(pattern, regex.VERBOSE), replacement)
    for hints, pattern, replacement in (
        (["` ", " ''"], r"(?<! [^ (\[] ) `{1,3} \K [ ] | [ ] (?= '' (?! \w ) )", ""),
        (["``", "''"], r"`` | ''", '"'),
        (["`"], r"`", "'"),
        (["'"], rf"(?i) (?<= \S ) [ ] (?= (?: n't | '(?:{CLITICS}) ) (?! [\w'] ) )", ""),
        (
            [" nt", "'nt", "n t", "' t", " 't"],
            rf"""\b (?i: {AUXILIARIES} ) \K
                 (?: [ '] nt | n [ ] t | n [ ]? ' [ ] t | n [ ] 't ) (?! [\w-] )""",
            "n't",
        ),
        ([" na", " ta"], r"(?: \b [Gg]on | \b [Ww]an | \b [Gg]ot ) \K [ ] (?= [nt]a \b )", ""),
        (
            [" " + mark for mark in ".,;:?!%)]}'"],
            r"(?<= \S ) [ ] (?= (?: [.,?!%)\]}]++ [\"']? | [;:'] ) (?! \S ) )",
            "",
        ),
        (["( ", "[ ", "{ "], r"(?<! [:;] -? ) [(\[{] \K [ ]", ""),
    )
]
_SPACE_IN_AMOUNT = regex.compile(r"(?<! \d [ ]? ) \p{Sc} \K [ ] (?= [-+.]? \d )", regex.VERBOSE)
_DASH_AS_SIGN = regex.compile(rf"–(?<={BEFORE_SIGN}.)(?=\p{{Sc}}?\d)")
_SIGNED_AMOUNT = regex.compile(rf"{BEFORE_SIGN}-\p{{Sc}}\K\d")
_SIGN_BEFORE_CURRENCY = regex.compile(rf"{BEFORE_SIGN}-(\p{{Sc}})(?=-\d)")


class Cleaned(NamedTuple):
    """Character i of `text` stands for `original[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def replaced(self, pattern: regex.Pattern[str], replacement: str | Replacement) -> "Cleaned":
        """Each character of a replacement stands for all that it replaces."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for match in pattern.finditer(self.text):
            new = replacement if isinstance(replacement, str) else replacement(match)
            start, end = match.span()
            if new != match[0]:
                parts += self.text[done:start], new
                starts += [*self.starts[done:start], *[self.starts[start]] * len(new)]
                ends += [*self.ends[done:start], *[self.ends[end - 1]] * len(new)]
                done = end
        if not parts:
            return self
        text = "".join(parts) + self.text[done:]
        return Cleaned(text, [*starts, *self.starts[done:]], [*ends, *self.ends[done:]])


def cleaned(text: str) -> Cleaned:
    """Its only white space is the single space."""
    clean = Cleaned(text, range(len(text)), range(1, len(text) + 1))
    if not (text.isascii() and text.isprintable()):
        clean = clean.replaced(_INVISIBLE, "").replaced(_UNUSUAL, _plain_character)
    return _with_signs_on_numbers(_untokenized(clean.replaced(_SPACES, " ")))


def _plain_character(match: regex.Match[str]) -> str:
    character = match[0].translate(_PLAIN_MARKS)  # first, since "´" would decompose
    if character[0].isspace() or unicodedata.category(character[0]) == "Cc":
        return " "
    decomposition = unicodedata.decomposition(character[0])
    if decomposition.startswith(("<super>", "<sub>")):  # 10² is not 102
        return character
    plain = unicodedata.normalize("NFKC", character).translate(_PLAIN_MARKS)
    if decomposition.startswith("<fraction>"):  # nor is 3½ 31/2
        return " " * match.string[match.start() - 1 : match.start()].isdigit() + plain
    return character if " " in plain else plain


def _untokenized(clean: Cleaned) -> Cleaned:
    """Without the spellings and the spaces that a treebank's tokenizer brings in."""
    clean = clean.replaced(_BRACKET, lambda match: _BRACKETS[match[1].upper()])
    if '" ' in clean.text or ' "' in clean.text:
        clean = _with_quotes_attached(clean)
    for hints, pattern, replacement in _REPAIRS:
        if any(hint in clean.text for hint in hints):
            clean = clean.replaced(pattern, replacement)
    return clean.replaced(_SPACE_IN_AMOUNT, "")


def _with_quotes_attached(clean: Cleaned) -> Cleaned:
    """A quotation mark between spaces opens or closes by turns."""
    padded, surplus = f" {clean.text} ", set()
    for quote, inward in zip(regex.finditer('"', clean.text), cycle((1, -1))):
        if padded.startswith(' " ', quote.start()):
            surplus.add(quote.start() + inward)
    if not surplus:
        return clean
    return clean.replaced(_SPACE, lambda space: "" if space.start() in surplus else " ")


def _with_signs_on_numbers(clean: Cleaned) -> Cleaned:
    """-$5 becomes $-5, so that the number's value has the sign."""
    clean = clean.replaced(_DASH_AS_SIGN, "-")
    if "-" not in clean.text:
        return clean
    clean = clean.replaced(_SIGNED_AMOUNT, lambda digit: "-" + digit[0])
    return clean.replaced(_SIGN_BEFORE_CURRENCY, lambda match: match[1])
