"""The text of a document's blocks, as markdown-it finds them, and where it stands.

Plain text is read as Markdown too, since its lists and headings are written the same way.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

from markdown_it import MarkdownIt, rules_block
from markdown_it.token import Token

from mrp_parser.errors import InputError
from mrp_parser.formats.io.record import Item
from mrp_parser.parsing.inline_markup import without_markup

Other = TypeVar("Other")

CHUNK = 20_000  # characters, after which lines are read before their paragraph's end is known
_OPENING = 200  # characters of a line that tell which blocks it opens
_DEEPEST = 40  # the library drops all text from its own limit on
_NOT_FOR_MARKDOWN = str.maketrans("\r\0", "  ")  # which it would replace
_TILDES = re.compile(r"~{4,}\s*")
_SENTENCE_END = re.compile(r"\w[.?!][\"'”’)]*(\s|$)")
_PLAIN_WORD = re.compile(r"[\"'“‘($]*[^\W_]+([-'’.,][^\W_]+)*[\"'”’).,;:?!%]*|[-–—•*]")

logger = logging.getLogger(__name__)


class Line(NamedTuple):
    source: Item  # whose id and place the sentences that start here get
    offset: int
    text: str  # without its end


class Piece(NamedTuple):
    """The part of a block that is on one line."""

    source: Item
    offset: int
    text: str
    words: str  # `text`, with spaces in the place of markup
    is_first: bool


def pieces(lines: Iterable[Line | Other]) -> Iterator[Piece | Other | None]:
    """Each block's pieces, and a `None` at each blank line.

    What is no `Line` counts as a blank one, and is passed on unless it is in a code block.
    """
    reader, size = _Reader(), 0
    chunk: list[Line] = []
    for line in lines:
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
            if not isinstance(line, Line) and not reader.open_fence:
                yield line
    yield from reader.read(chunk) if chunk else ()
    if reader.open_fence:
        _, path, number = reader.open_fence.source
        cause = "a code block is never closed, so all that follows is skipped"
        logger.warning("%s", InputError(cause, path, number))


class _Reader:
    """The library takes a whole text, so each chunk follows the lines that opened its blocks."""

    def __init__(self) -> None:
        self._context: list[Line] = []
        self.open_fence: Line | None = None

    def read(self, chunk: list[Line]) -> list[Piece]:
        known, lines = len(self._context), self._context + chunk
        texts = [line.text.translate(_NOT_FOR_MARKDOWN) for line in lines]
        tokens = _library().parse("\n".join(texts) + "\n")
        found = [piece for row, piece in _located(tokens, lines, texts) if row >= known]
        fences = (token for token in tokens if token.type == "fence")
        unclosed = [t.map[0] for t in fences if t.map and _is_unclosed(t, len(lines))]
        self.open_fence = lines[unclosed[0]] if unclosed else None
        kept = (lines[row] for row in _opening_rows(tokens, len(lines)))
        self._context = [line._replace(text=line.text[:_OPENING]) for line in kept]
        return found

    def read_blank(self) -> None:
        if self._context and self._context[-1].text:
            self._context.append(self._context[-1]._replace(text=""))
            if self.open_fence and self.open_fence.text.lstrip().startswith(">"):
                self.open_fence = None  # it ends with its quotation


def _is_unclosed(fence: Token, rows: int) -> bool:
    first, end = fence.map or (0, 0)
    return end == rows and fence.content.count("\n") == end - first - 1


def _opening_rows(tokens: Sequence[Token], rows: int) -> list[int]:
    """Those that put the library back into the blocks that the last row is in."""
    kept = {rows - 1}
    for token in tokens:
        first, end = token.map or (0, 0)
        if end == rows and not token.type.endswith("list_open"):
            kept.update([first, first + 1] if token.type == "table_open" else [first])
        if token.type == "fence" and first in kept:
            kept.add(end - 1)
    return sorted(kept)


def _located(
    tokens: Sequence[Token], lines: Sequence[Line], texts: Sequence[str]
) -> Iterator[tuple[int, Piece]]:
    """With their rows. The library gives a block's rows and its text, but not its columns."""
    cell_end = 0
    for opening, token in pairwise(tokens):
        if token.type == "tr_open":
            cell_end = 0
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
def _library() -> MarkdownIt:
    # A link's definition looks like the chat turn "[alice]: hi", and HTML blocks hold text.
    library = MarkdownIt("js-default").disable(["inline", "reference", "html_block"])
    rules = library.block.ruler
    rules.before("table", "too_deep", _too_deep)
    rules.at("code", _indented_code)
    rules.at("fence", _fence, {"alt": ["paragraph", "blockquote", "list"]})
    library.parse("a")  # it compiles its rules on first use, which threads must not share
    return library


def _too_deep(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level > _DEEPEST and rules_block.paragraph(state, start, end, silent)


def _fence(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """In plain text, a long row of tildes underlines a heading."""
    is_rule = _TILDES.fullmatch(state.src, state.bMarks[start], state.eMarks[start])
    return not is_rule and rules_block.fence(state, start, end, silent)


def _indented_code(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """Plain text indents quotations and the first lines of paragraphs, which are no code."""
    if not state.is_code_block(start):
        return False
    end = next((row for row in range(start, end) if state.isEmpty(row)), end)
    text = state.getLines(start, end, state.blkIndent, False)
    words = text.split()
    plain = sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words)
    is_prose = plain >= 0.8 * len(words) and _SENTENCE_END.search(text)
    return not is_prose and rules_block.code(state, start, end, silent)
