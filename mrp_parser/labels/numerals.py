"""English numbers and months, as AMR and EDS spell them: in digits.

>>> [digits(words) for words in ("Twenty-five", "1,250", "3.5 million", "fifth", "Sept.", "owl")]
['25', '1250', '3500000', '5', '9', '']
"""

import re
from decimal import Decimal
from math import inf

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_MONTHS = "january february march april may june july august september october november december"
_SCALES = {"dozen": 12, "hundred": 100} | {
    word: 1000**power
    for power, word in enumerate(("thousand", "million", "billion", "trillion"), 1)
}
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_MONTH_NUMBERS = {
    name[:length]: str(place)
    for place, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
_IRREGULAR_ORDINALS = {
    **{"first": "one", "second": "two", "third": "three", "fifth": "five"},
    **{"eighth": "eight", "ninth": "nine", "twelfth": "twelve"},
}
_FIGURE = re.compile(r"([0-9]{1,3}(?:,[0-9]{3}){1,5}|[0-9]{1,18})(\.[0-9]{1,9})?(?:st|nd|rd|th)?")


def digits(words: str) -> str:
    """The number that the words spell, or their month's, or nothing."""
    return month(words.lower()) or number(words.lower())


def month(word: str) -> str:
    return _MONTH_NUMBERS.get(word.rstrip("."), "")


def number(words: str) -> str:
    """Like `month`, it expects lower case."""
    sign = "-" * bool(re.match("-[0-9]", words))
    parts = [part for part in re.split(r"[ -]", words) if part not in ("", "a", "and", ",")]
    total = group = Decimal(0)  # `group` is the part below the last thousand, million, ...
    room = scale = inf  # what the next value and the next large scale must stay below
    for index, part in enumerate(parts):
        word = _IRREGULAR_ORDINALS.get(part) or re.sub("ieth$", "y", part).removesuffix("th")
        if not index and (figure := _FIGURE.fullmatch(part)):
            group, room = Decimal(figure[1].replace(",", "") + (figure[2] or "")), 0
        elif _VALUES.get(word, inf) < room:
            group, room = group + _VALUES[word], 10 if _VALUES[word] >= 20 else 0
        elif _SCALES.get(word, inf) < scale:
            group, room = (group if group or not room else Decimal(1)) * _SCALES[word], 100
            if _SCALES[word] >= 1000:
                total, group, scale = total + group, Decimal(0), _SCALES[word]
        else:
            return ""
    return f"{sign}{(total + group).normalize():f}" if parts else ""
