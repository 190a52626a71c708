"""What CoNLL-U and SDP share: a row for each token, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sized
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats.io import files, record
from mrp_parser.graphs.graph import Value

NOTHING = "_"


class Block(NamedTuple):
    """The lines of one sentence."""

    number: int
    header: str  # the latest before it, which says what the columns are; empty if there is none
    line: int
    text: str


def blocks(path: str, encoding: str | None, header: re.Pattern[str]) -> Iterator[Block]:
    for (number, latest), run in groupby(_lines(path, encoding, header), key=itemgetter(0)):
        yield Block(number, latest, *record.joined(line for _, line in run))


def _lines(
    path: str, encoding: str | None, header: re.Pattern[str]
) -> Iterator[tuple[tuple[int, str], files.Numbered]]:
    sentence, previous, latest = 0, -1, ""
    for number, line in files.filled_lines(path, encoding):
        if header.match(line):  # files joined with `cat` have several
            latest = line
        else:
            sentence += number > previous + 1
            previous = number
            yield (sentence, latest), (number, line)


def lines(text: str, path: str, first: int) -> list[tuple[int, str]]:
    """The numbered lines of a record."""
    files.check_text(text, path, first)
    return list(enumerate(text.split("\n"), first))


def require_words(words: Sized) -> None:
    """A sentence without rows would be lost among the blank lines."""
    if not words:
        raise InputError("the sentence has no words")


def cells(line: str) -> list[str]:
    """Editors and spreadsheets leave spaces and tabs at the end of a row."""
    return line.rstrip(" \t").split("\t")


def cell(value: Value | None) -> str:
    text = NOTHING if value in (None, "") else str(value)
    return one_line(text, forbidden="\t\n\r")


def one_line(text: str, forbidden: str = "\n\r") -> str:
    if any(character in text for character in forbidden):
        raise ValueError(f"{text[:40]!r} holds a tab or a line break")
    return text


def refuse_others(what: str, found: Iterable[str], known: Iterable[str]) -> None:
    if others := sorted(set(found).difference(known)):
        raise ValueError(f"the format has no place for the {what} {others[0]!r}")
