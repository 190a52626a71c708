"""What CoNLL-U and SDP share: a row for each token, and a blank line after each sentence."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

from mrp_parser.formats import files
from mrp_parser.formats.record import Record
from mrp_parser.graph import Graph, Value

NOTHING = "_"


def records(
    path: str, parse: Callable[[str, str, str, int], Graph], header: str | None = None
) -> Iterator[Record]:
    """`parse` gets a sentence's number, for want of an id, before the usual arguments."""
    # Files joined with `cat` keep their byte order marks and their headers.
    lines = ((number, line.removeprefix("\ufeff")) for number, line in files.lines(path))
    runs = groupby(lines, key=lambda line: line[1].strip() not in ("", header))
    blocks = (list(run) for is_block, run in runs if is_block)
    for number, block in enumerate(blocks, 1):
        text = "\n".join(line for _, line in block)
        yield Record(path, block[0][0], text, partial(parse, str(number)))


def lines(text: str, path: str, first: int) -> list[tuple[int, str]]:
    """The numbered lines of a record."""
    numbered = list(enumerate(text.split("\n"), first))
    for number, line in numbered:
        files.check_utf8(line, path, number)
    return numbered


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
