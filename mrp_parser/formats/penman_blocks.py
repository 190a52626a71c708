"""Where each graph of a PENMAN file begins, even if some are broken.

Neither blank lines nor brackets can be trusted alone: a graph may hold blank lines or lack them
around it, and a parser may leave brackets open. So the file is cut wherever a graph could begin,
and a piece rejoins the one before it if it cannot stand alone. A broken graph is then one item,
and the others keep their numbers.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats.io import files, record

FIELD = re.compile(r"(?:^|(?<=\s))::(\S+)")
STRING = r'"(?:[^"\\\n]|\\.)*+"'

_OPENING_FIELD = re.compile(r"#\s*::(id|snt)(?!\S)")
_UMR = re.compile(r"#\s*(?::: snt[0-9]|sentence level graph:)")
_STRING_OR_COMMENT = re.compile(rf"{STRING}|#(?<!\S#)(?:\s|::).*")


class _Piece(NamedTuple):
    line: int
    text: str
    follows_gap: bool

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def awaits_value(self) -> bool:
        return self.text.rsplit(None, 1)[-1].startswith(":") and self.text.rstrip()[-1] != ")"


def open_brackets(text: str) -> int:
    """How many more are opened than closed."""
    bare = _STRING_OR_COMMENT.sub("", text)
    return bare.count("(") - bare.count(")")


def lines(path: str, encoding: str | None = None) -> Iterator[tuple[int, int, str]]:
    """For `record.blocks`. It counts each piece as one line, so the numbers leave out the rest."""
    item = depth = inner_lines = 0
    first = previous = None
    for piece in _pieces(path, encoding):
        opened = open_brackets(piece.text)
        if not (first and previous and _continues(piece, opened, first, previous, depth)):
            item, depth, inner_lines, first = item + 1, 0, 0, piece
        yield item, piece.line - inner_lines, piece.text
        previous, depth, inner_lines = piece, depth + opened, inner_lines + piece.text.count("\n")


def _continues(piece: _Piece, opened: int, first: _Piece, previous: _Piece, depth: int) -> bool:
    """`depth` brackets are open since the `first` piece of the graph, and `piece` adds `opened`."""
    if piece.text.lstrip().startswith("#"):
        return False
    if not piece.follows_gap and piece.indent > first.indent and (depth > 0 or opened < 0):
        return True
    is_unfinished = opened > 0 or piece.awaits_value
    return previous.awaits_value and (opened < 0 or is_unfinished and not piece.follows_gap)


def _pieces(path: str, encoding: str | None) -> Iterator[_Piece]:
    for (_, follows_gap), run in groupby(_cut(path, encoding), key=itemgetter(0)):
        yield _Piece(*record.joined(line[1:] for line in run), follows_gap)


def _cut(path: str, encoding: str | None) -> Iterator[tuple[tuple[int, bool], int, str]]:
    """Each line, after the number of its piece and whether a gap precedes that piece."""
    piece, previous, last, fields = (1, False), "", 0, set[str]()
    for number, line in files.filled_lines(path, encoding):
        text, follows_gap = line.strip(), number > last + 1
        opening = []
        if text[0] == "#":
            if _UMR.match(text):
                cause = "is UMR, whose word tables, alignments and document graphs are not read"
                raise InputError(cause, path, number)
            if not FIELD.search(text[1:]):
                continue
            opening = _OPENING_FIELD.findall(text[:20])
            begins = bool(previous or fields.intersection(opening))
        elif previous and text[0] not in ":)":
            begins = text[0] == "(" or previous[-1] == ")" or follows_gap
        else:
            begins = False
        if begins:
            piece, fields = (piece[0] + 1, follows_gap), set()
        fields.update(opening)
        previous, last = "" if text[0] == "#" else text, number
        yield piece, number, line
