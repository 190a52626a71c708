"""One item of a file, located but not yet decoded."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats import files
from mrp_parser.graph import Graph


class Record(NamedTuple):
    path: str
    line: int  # where the item starts, counted from 1
    text: str
    parse: Callable[[str, str, int], Graph]

    def graph(self) -> Graph:
        """Decode the item, or raise `InputError`."""
        return self.parse(self.text, self.path, self.line)


def refused(cause: str, path: str, line: int) -> Record:
    """An item that is known to be bad, in its place among the good ones."""
    return Record(path, line, "", partial(_refuse, cause))


def _refuse(cause: str, text: str, path: str, line: int) -> Graph:
    raise InputError(cause, path, line)


def blocks(
    path: str,
    lines: Iterable[tuple[int, int, str]],
    parse: Callable[[str, str, str, int], Graph],
) -> Iterator[Record]:
    """The items that span lines. Each of `lines` is the number of its item, its own, and its text.

    `parse` gets the item's number, for want of an id, before the usual arguments.
    """
    for item, run in groupby(lines, key=itemgetter(0)):
        line, text = joined(line[1:] for line in run)
        yield Record(path, line, text, partial(parse, str(item)))


def joined(lines: Iterable[tuple[int, str]]) -> tuple[int, str]:
    """The first line's number, and the text, with empty lines in the place of skipped ones.

    It stops just past a limit, so that `files.check_text` refuses the item without delay.
    """
    first = last = size = 0
    parts = []
    for number, line in lines:
        parts.append("\n" * min(number - last, files.MAX_LINES) + line if first else line)
        first, last, size = first or number, number, size + len(parts[-1])
        if size > files.MAX_SIZE or last - first >= files.MAX_LINES:
            break
    return first or 1, "".join(parts)
