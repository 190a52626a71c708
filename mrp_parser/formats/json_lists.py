"""Files that hold a JSON list of graphs or sentences.

PyDelphin puts a whole corpus on one line, so graphs are found by their braces and not by lines.
"""

import re
from collections.abc import Iterable, Iterator

from mrp_parser.errors import InputError
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.files import Numbered
from mrp_parser.formats.io.record import STRING, Record, RecordParser

FRAME = "[\n", ",\n", "\n]\n"  # before, between and after the graphs
# How a list begins, or an object that is spread over lines. Neither JSON Lines nor prose does.
OPENING = re.compile(rf'\s*(\[\s*(\{{\s*("|$)|{STRING}\s*(,|\]\s*$)|\]?\s*$)|\{{\s*$)')

_MAX_DEPTH = 32
_STRING = re.compile(STRING)
_ITEM = re.compile(r"[^\s,\[\]\ufeff]|\[\[")  # anything but the list's own marks
_GRAPH = re.compile(r'\{\s*+"(?:id|input|text|top|nodes)"')  # where to go on after a bad item
_OVERLAP = 100  # so that the end of a window cuts no match in two
_UP_TO_BRACE = re.compile(r'(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+")*+')


class _Window:
    """A part of a file, which reaches as far past `start` as the longest graph may."""

    def __init__(self, pieces: Iterable[Numbered]) -> None:
        self.text, self.start, self.line, self.is_last = "", 0, 1, False
        self._pieces = (piece for _, piece in pieces)

    def move(self, end: int) -> None:
        self.line += self.text.count("\n", self.start, end)
        self.start = end
        if not self.is_last and (size := len(self.text) - end) <= files.MAX_SIZE:
            # Reading further than the limit needs keeps the copying linear.
            enough, ahead = 1.25 * files.MAX_SIZE, [self.text[end:]]
            self.text, self.start = "", 0
            while size <= enough and (piece := next(self._pieces, "")):
                ahead.append(piece)
                size += len(piece)
            self.text, self.is_last = "".join(ahead), size <= enough

    def find(self, pattern: re.Pattern[str]) -> bool:
        """Move to the next match, if the file has one."""
        while not (match := pattern.search(self.text, self.start)) and not self.is_last:
            self.move(max(0, len(self.text) - _OVERLAP))
        self.move(match.start() if match else len(self.text))
        return bool(match)


def lines_or_list(path: str, pieces: Iterator[Numbered], parse: RecordParser) -> Iterator[Record]:
    """The items of JSON Lines, or else of a list, which may hold strings too."""
    first, pieces = files.peek(pieces, 1)
    if first and OPENING.match(first[0][1]):
        yield from records(path, pieces, parse, with_strings=True)
    else:
        for line, text in files.filled(files.lines_of(pieces)):
            yield Record(path, line, text, parse)


def records(
    path: str, pieces: Iterable[Numbered], parse: RecordParser, with_strings: bool = False
) -> Iterator[Record]:
    window, number = _Window(pieces), 0
    while window.find(_ITEM):
        number += 1
        try:
            string = _STRING.match(window.text, window.start) if with_strings else None
            end = string.end() if string else _end_of_graph(window.text, window.start)
        except InputError as error:
            end, item = None, record.refused(error.cause, path, window.line)
        else:
            text = window.text[window.start : end]
            item = Record(path, window.line, text, parse, str(number))
        yield item
        window.move(end or window.start + 1)
        if end is None:
            window.find(_GRAPH)


def _end_of_graph(text: str, start: int) -> int:
    limit, depth, at = min(len(text), start + files.MAX_SIZE), 0, start
    if text[start] != "{":
        raise InputError(
            f"broken JSON: a graph must be an object, not {text[start : start + 20]!r}"
        )
    while at < limit and text[at] != '"':
        depth += 1 if text[at] == "{" else -1
        if not depth:
            return at + 1
        if depth > _MAX_DEPTH:
            raise InputError("the JSON is nested too deeply")
        at = _UP_TO_BRACE.match(text, at + 1, limit).end()  # type: ignore[union-attr]
    raise InputError(
        f"broken JSON: a quote or a brace is not closed within {files.MAX_SIZE:,} characters"
    )
