"""The text of a document's blocks, as markdown-it finds them, and where it stands.

Plain text is read as Markdown too, since its lists and headings are written the same way.
There, indentation and tildes make no code.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

from markdown_it import MarkdownIt, rules_block
from markdown_it.token import Token

from mrp_parser.formats.io.record import Item
from mrp_parser.parsing import skipped_blocks
from mrp_parser.parsing.inline_markup import without_markup
from mrp_parser.parsing.skipped_blocks import Line

Other = TypeVar("Other")

CHUNK = 20_000  # characters, after which lines are read before their paragraph's end is known
_OPENING = 200  # characters of a line that tell which blocks it opens
_DEEPEST = 40  # the library drops all text from its own limit on
_NOT_FOR_MARKDOWN = str.maketrans("\r\0", "  ")  # which it would replace
_BARE_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*")
_YEAR = re.compile(r"\s*[0-9]{4}")


class Piece(NamedTuple):
    """The part of a block that is on one line."""

    source: Item
    offset: int
    text: str
    words: str  # `text`, with spaces in the place of markup
    is_first: bool


def pieces(lines: Iterable[Line | Other], is_markdown: bool) -> Iterator[Piece | Other | None]:
    """Each block's pieces, and a `None` at each blank line.

    What is no `Line` counts as a blank one, and is passed on unless it is in a code block.
    """
    reader, size = _Reader(_library(is_markdown)), 0
    chunk: list[Line] = []
    for line in skipped_blocks.without(lines, is_markdown):
        is_blank = not (isinstance(line, Line) and line.text.strip())
        if isinstance(line, Line) and not is_blank:
            chunk.append(line)
            size += len(line.text)
        if chunk and (is_blank or size > CHUNK):
            yield from reader.read(chunk)
            chunk, size = [], 0
        if is_blank:
            reader.read_blank()
            yield None
            if not isinstance(line, Line):
                yield line
    yield from reader.read(chunk) if chunk else ()


class _Reader:
    """The library takes a whole text, so each chunk follows the lines that opened its blocks."""

    def __init__(self, library: MarkdownIt) -> None:
        self._library = library
        self._context: list[Line] = []

    def read(self, chunk: list[Line]) -> list[Piece]:
        known, lines = len(self._context), self._context + chunk
        texts = [line.text.translate(_NOT_FOR_MARKDOWN) for line in lines]
        tokens = self._library.parse("\n".join(texts) + "\n")
        found = [piece for row, piece in _located(tokens, lines, texts) if row >= known]
        kept = (lines[row] for row in _opening_rows(tokens, len(lines)))
        self._context = [line._replace(text=line.text[:_OPENING]) for line in kept]
        return found

    def read_blank(self) -> None:
        if self._context and self._context[-1].text:
            self._context.append(self._context[-1]._replace(text=""))


def _opening_rows(tokens: Sequence[Token], rows: int) -> list[int]:
    """Those that put the library back into the blocks that the last row is in."""
    kept = {rows - 1}
    for token in tokens:
        first, end = token.map or (0, 0)
        if end == rows and not token.type.endswith("list_open"):
            kept.update([first, first + 1] if token.type == "table_open" else [first])
    return sorted(kept)


def _located(
    tokens: Sequence[Token], lines: Sequence[Line], texts: Sequence[str]
) -> Iterator[tuple[int, Piece]]:
    """With their rows. The library gives a block's rows and its text, but not its columns."""
    row = cell_end = 0
    for opening, token in pairwise(tokens):
        if token.type == "tr_open":
            cell_end = 0
        if token.type == "tr_close" and (rest := texts[row][cell_end:].strip("| \t")):
            # The library drops the cells that the table's head has no column for.
            line, column = lines[row], texts[row].index(rest, cell_end)
            own = line.text[column : column + len(rest)].replace("\r", " ")
            yield row, Piece(line.source, line.offset + column, own, without_markup(rest), True)
        if token.type != "inline" or not token.map:
            continue
        is_cell = opening.type in ("th_open", "td_open")
        content = token.content.replace("|", "\\|") if is_cell else token.content
        parts = zip(content.split("\n"), without_markup(content).split("\n"), strict=True)
        for row, (part, words) in enumerate(parts, token.map[0]):
            line, text, is_first = lines[row], texts[row], row == token.map[0]
            indent = len(part) - len(part.lstrip())  # the library may have made spaces of a tab
            part, words = part[indent:], words[indent:]
            column = text.find(part, cell_end) if is_cell else text.rfind(part)
            start = column if is_first else 0
            end = cell_end = column + len(part) if is_cell else len(text)
            words = (" " * (column - start) + words).ljust(end - start)
            own = line.text[start:end].replace("\r", " ")
            yield row, Piece(line.source, line.offset + start, own, words, is_first)


@cache
def _library(is_markdown: bool) -> MarkdownIt:
    # A link's definition looks like the chat turn "[alice]: hi", and HTML blocks hold text.
    library = MarkdownIt("js-default").disable(["inline", "reference", "html_block"])
    rules = library.block.ruler
    rules.before("table", "too_deep", _too_deep)
    rules.at("fence", _bare_fence, {"alt": ["paragraph", "blockquote", "list"]})
    if not is_markdown:
        library.disable("code")
        rules.at("list", _list_without_years, {"alt": ["paragraph", "blockquote"]})
    library.parse("a")  # it compiles its rules on first use, which threads must not share
    return library


def _too_deep(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level > _DEEPEST and rules_block.paragraph(state, start, end, silent)


def _bare_fence(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """Closed code is gone by now, so a row of backticks or tildes only parts two blocks."""
    if not _BARE_FENCE.fullmatch(state.src, state.bMarks[start], state.eMarks[start]):
        return False
    if not silent:
        state.push("hr", "hr", 0).map = [start, start + 1]
        state.line = start + 1
    return True


def _list_without_years(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """In "1999. Kim left", the number is no marker."""
    is_year = _YEAR.match(state.src, state.bMarks[start], state.eMarks[start])
    return not is_year and rules_block.list_block(state, start, end, silent)
