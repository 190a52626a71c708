"""The items of a file, which know their place in it before and after they are decoded."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats.io import files
from mrp_parser.formats.io.files import Numbered
from mrp_parser.graphs.graph import Graph

RecordParser = Callable[
    [str, str, int, str], Graph
]  # of a record's text, path, line and default id
STRING = r'"(?:[^"\\\n]|\\.)*+"'  # as a pattern, for JSON and for DELPH-IN's formats
_LONGEST_CLOSING = 20


class Item(NamedTuple):
    """A graph, and where it or its sentence was read."""

    graph: Graph
    path: str | None = None
    line: int | None = None

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.line, self.graph.id)


# A bad item travels in the place of its graph, so that it keeps its order and stops no other.
Outcome = Item | InputError


class Record(NamedTuple):
    path: str
    line: int  # where the item starts, counted from 1
    text: str
    parse: RecordParser
    default_id: str = ""  # for an item that states none; if empty, the line's number
    offset: int = 0  # of a line of text in its file, in code points

    def graph(self) -> Graph:
        """Decode the item, or raise `InputError`."""
        return self.parse(self.text, self.path, self.line, self.default_id)

    def outcome(self) -> Outcome:
        try:
            return Item(self.graph(), self.path, self.line)
        except InputError as error:
            return self.blamed(error)

    def blamed(self, error: InputError) -> InputError:
        """A copy with this place, and without the traceback that keeps the text in memory."""
        return InputError(error.cause, self.path, error.line or self.line, error.graph_id)

    def with_prefix(self, prefix: str) -> "Record":
        """The prefix goes only before a default id, which would repeat in another file."""
        return self._replace(default_id=f"{prefix}{self.default_id or self.line}")


def refused(cause: str, path: str, line: int) -> Record:
    """An item that is known to be bad, in its place among the good ones."""
    return Record(path, line, "", partial(_refuse, cause))


def _refuse(cause: str, text: str, path: str, line: int, default_id: str) -> Graph:
    raise InputError(cause, path, line)


def blocks(
    path: str, lines: Iterable[tuple[int, int, str]], parse: RecordParser
) -> Iterator[Record]:
    """The items that span lines. Each of `lines` is its item's number, its own, and its text."""
    for item, run in groupby(lines, key=itemgetter(0)):
        line, text = joined(line[1:] for line in run)
        yield Record(path, line, text, parse, str(item))


def delimited(
    lines: Iterable[Numbered], opening: re.Pattern[str], closing: re.Pattern[str]
) -> Iterator[tuple[int, int, str]]:
    """Filled lines, for `blocks`. Either pattern parts items, since one may be damaged."""
    item, is_closed = 0, True
    for number, line in lines:
        item += is_closed or bool(opening.match(line))
        is_closed = bool(closing.search(line.rstrip()[-_LONGEST_CLOSING:]))
        yield item, number, line


def parted(lines: Iterable[Numbered], seam: str) -> Iterator[Numbered]:
    """Each line, cut after every match of the pattern `seam` that is outside quotes.

    Unless it is asked to indent, PyDelphin writes all graphs on one line.
    """
    has_seam, string_or_seam = re.compile(seam).search, re.compile(f"{STRING}?|({seam})")
    for number, line in lines:
        start = 0
        if len(line) <= files.MAX_SIZE and has_seam(line):
            for match in string_or_seam.finditer(line):
                if match[1]:
                    yield number, line[start : match.end()]
                    start = match.end()
        yield number, line[start:]


def joined(lines: Iterable[Numbered]) -> tuple[int, str]:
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
