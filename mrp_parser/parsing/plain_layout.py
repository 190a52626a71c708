"""The lines that stand apart in plain text, where Markdown sees one paragraph.

These are header lines and chat turns, which begin with a label such as "Subject:" or "alice:",
list items with markers such as "•", "a)", "[1]" or a checkbox, and a letter's greetings.
"""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from more_itertools import peekable

from mrp_parser.parsing.markdown import Piece

Other = TypeVar("Other")

_BOX = r"(\[[ xX]\]|[☐☑☒])\s"
_BULLET = re.compile(rf"\s*([-*•◦▪‣●○■]\s(\s*{_BOX})?|{_BOX})")
_NUMBER = re.compile(
    r"\s*(\(?([0-9]{1,2}|[a-z]|[ivx]{2,4})\)|[0-9]{1,2}\.|\[[0-9]{1,3}\]|\[\^\w{1,40}\]:)\s"
)
_LABEL = re.compile(
    r"""\s*+ (?: \[? [0-9][0-9:/.,\ -]{3,20} (?: [AP]M )? \]? \ + )?          # a time
        (?: < [\w.-]{1,40} >
          | \[? @? [^\W\d][\w.'’-]{0,40} (?: \ [A-Z0-9][\w.'’-]{0,40} ){0,2} \]? \ *+ : )
        \s""",
    re.VERBOSE,
)
_GREETING = re.compile(
    r"(Hi|Hello|Hey|Dear|Thanks|Best|Cheers|Sincerely|Yours|Regards|Kind)( [\w.'’-]+){0,3},"
)
_RULE = re.compile(r"\s*(([^\w\s])\2{3,}|```|~~~)\s*")
_FINISHED = re.compile(r"[.?!:;][\"'”’)]*$")
_WRAPPED = 60  # characters; a shorter line was hardly broken for its length


def apart(pieces: Iterable[Piece | Other]) -> Iterator[Piece | Other]:
    """With `is_first` set on such lines and after them, and without the markers."""
    stream = peekable(pieces)
    before, is_labelled, is_item = "", False, False
    for piece in stream:
        if not isinstance(piece, Piece):
            yield piece
            continue
        words = piece.words
        if _RULE.fullmatch(words):
            before = ""
            continue
        is_first = piece.is_first or not before or bool(_GREETING.fullmatch(before))
        # In the middle of a wrapped sentence, "12) " or "reason: " starts nothing.
        may_start = is_first or is_labelled or is_item or bool(_FINISHED.search(before[-9:]))
        marker = _BULLET.match(words) or (_NUMBER.match(words) if may_start else None)
        label = _LABEL.match(words) and (may_start or _continues_with_label(stream.peek(None)))
        goes_on = len(before) >= _WRAPPED or words.lstrip()[:1].islower()
        if is_first := bool(is_first or marker or label or (is_labelled and not goes_on)):
            is_labelled, is_item = bool(label), bool(marker)
        start, before = marker.end() if marker else 0, words.strip()
        yield Piece(piece.source, piece.offset + start, piece.text[start:], words[start:], is_first)


def _continues_with_label(piece: object) -> bool:
    return isinstance(piece, Piece) and not piece.is_first and bool(_LABEL.match(piece.words))
