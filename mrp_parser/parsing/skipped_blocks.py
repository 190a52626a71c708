"""Fenced code and comments of several lines, which are skipped only if they are closed.

The Markdown library would let an unclosed one swallow the rest of the document.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from mrp_parser.formats.io.record import Item

Other = TypeVar("Other")

_MARKERS = r"(?:[\s>]|[-*+]\s|[0-9]{1,3}[.)]\s)*+"  # of the quotations and lists around a fence
_BACKTICKS, _TILDES = r"`{3,}+(?!.*`)", r"~{3,}+"
_FENCE = re.compile(f"{_MARKERS}({_BACKTICKS})")
_MARKDOWN_FENCE = re.compile(f"{_MARKERS}({_BACKTICKS}|{_TILDES})")
_COMMENT = re.compile(r"\s*+<!--(?!.*-->)")
_COMMENT_END = "-->"


class Line(NamedTuple):
    source: Item  # whose id and place the sentences that start here get
    offset: int
    text: str  # without its end


def without(lines: Iterable[Line | Other], is_markdown: bool) -> Iterator[Line | Other]:
    """A fence leaves its first marks behind, which keep the list around it open."""
    return _without_comments(_without_code(lines, _MARKDOWN_FENCE if is_markdown else _FENCE))


def _without_code(lines: Iterable[Line | Other], fence: re.Pattern[str]) -> Iterator[Line | Other]:
    held: list[Line | Other] = []
    start: Line | None = None
    marks = ""
    for line in lines:
        text = line.text if isinstance(line, Line) else ""
        found = fence.match(text)
        if start and _closes(text, marks):
            yield start
            held, start = [], None
            continue
        if start and _is_left_open(start.text, marks, text, found[1] if found else ""):
            yield from held
            held, start = [], None
        if found and not start and isinstance(line, Line):
            start, marks = line._replace(text=found[0]), found[1]
        if start:
            held.append(line)
        else:
            yield line
    yield from held


def _closes(text: str, marks: str) -> bool:
    bare = text.lstrip("> \t").rstrip()
    return bare.startswith(marks) and not bare.strip(marks[0])


def _is_left_open(start: str, marks: str, text: str, new_marks: str) -> bool:
    """Without this, a later block's fence would close it, with prose in between."""
    leaves_quotation = ">" in start and ">" not in text
    return leaves_quotation or new_marks.startswith(marks) or text.rstrip().endswith(marks)


def _without_comments(lines: Iterable[Line | Other]) -> Iterator[Line | Other]:
    held: list[Line | Other] = []
    for line in lines:
        if isinstance(line, Line) and held and _COMMENT_END in line.text:
            cut = line.text.index(_COMMENT_END) + len(_COMMENT_END)
            rest = line.text[cut:].lstrip()
            yield line._replace(text="")
            offset = line.offset + len(line.text) - len(rest)
            held, line = [], line._replace(offset=offset, text=rest)
        if isinstance(line, Line) and _COMMENT.match(line.text):
            yield from held
            held = [line]
        elif held:
            held.append(line)
        else:
            yield line
    yield from held
