"""What CoNLL-U and SDP share: a row for each token, and a blank line after each sentence."""

from collections.abc import Iterable, Iterator, Sized

from mrp_parser.errors import InputError
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Value

NOTHING = "_"


def records(path: str, parse: record.RecordParser, header: str | None = None) -> Iterator[Record]:
    return record.blocks(path, _lines(path, header), parse)


def _lines(path: str, header: str | None) -> Iterator[tuple[int, int, str]]:
    sentence, previous = 0, -1
    for number, line in files.filled_lines(path):
        if line.strip() != header:  # files joined with `cat` repeat it
            sentence += number > previous + 1
            previous = number
            yield sentence, number, line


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
