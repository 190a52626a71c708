"""Running prose as sentences. The second that starts on line 7 has the id `7.2`.

A sentence's `offset` is where its `input` starts in the document, whose line breaks are spaces.
"""

import io
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from mrp_parser.extraction.phrases import OFFSET
from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing import markdown, plain_layout
from mrp_parser.parsing.boundaries import sentence_starts
from mrp_parser.parsing.items import MAX_CHARACTERS, WORDS
from mrp_parser.parsing.markdown import Piece
from mrp_parser.parsing.skipped_blocks import Line


def of_text(text: str, is_markdown: bool = False) -> Iterator[Outcome]:
    lines = _lines(text, lambda number: Item(Graph(str(number)), None, number))
    return sentences(lines, is_markdown)


def of_item(item: Item) -> list[Outcome]:
    """The sentences of the item `doc` are `doc.1`, `doc.2` and so on.

    A text that is all markup, such as "---", is one sentence, so that no row of a table vanishes.
    """
    text = item.graph.input or ""
    flat = text.replace("\r", " ").replace("\n", " ")
    found = list(sentences(_lines(text, lambda _: item)))
    return found or [_item(Piece(item, 0, flat, flat, True), f"{item.graph.id}.1")]


def _lines(text: str, source: Callable[[int], Item]) -> Iterator[Line]:
    offset = int(text.startswith("\ufeff"))
    for number, line in enumerate(io.StringIO(text[offset:], newline=""), 1):
        yield Line(source(number), offset, line.rstrip("\r\n"))
        offset += len(line)


def sentences(lines: Iterable[Line | Outcome], is_markdown: bool = False) -> Iterator[Outcome]:
    """What is no `Line` ends a paragraph, and is passed on."""
    line_id, number = None, 0
    for found in _split_blocks(plain_layout.apart(markdown.pieces(lines, is_markdown))):
        if isinstance(found, Piece):
            number = number + 1 if found.source.graph.id == line_id else 1
            line_id = found.source.graph.id
            yield _item(found, f"{line_id}.{number}")
        else:
            yield found


def _item(sentence: Piece, sentence_id: str) -> Item:
    source = sentence.source
    metadata = {**source.graph.metadata, OFFSET: sentence.offset}
    if sentence.words != sentence.text:
        metadata[WORDS] = sentence.words
    graph = replace(source.graph, id=sentence_id, input=sentence.text, metadata=metadata)
    return source._replace(graph=graph)


def _split_blocks(pieces: Iterable[Piece | Outcome | None]) -> Iterator[Piece | Outcome]:
    block: list[Piece] = []
    added = 0
    for piece in pieces:
        if not isinstance(piece, Piece) or piece.is_first:
            yield from _split(block)
            block, added = [], 0
        if isinstance(piece, Piece):
            block.append(piece)
            if (added := added + len(piece.text)) > markdown.CHUNK:
                finished, block = _finished(block)
                added = 0
                yield from finished
        elif piece is not None:
            yield piece
    yield from _split(block)


def _finished(block: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """The sentences of an unfinished block but the last, which may go on, and that one's pieces."""
    found = list(_split(block))
    if not found or len(found[-1].text) > MAX_CHARACTERS:
        return found, []
    offset = found.pop().offset
    first, *rest = block[_row_at(block, offset) :]
    cut = offset - first.offset
    first = first._replace(offset=offset, text=first.text[cut:], words=first.words[cut:])
    return found, [first, *rest]


def _split(block: list[Piece]) -> Iterator[Piece]:
    """Each sentence, with the source of the line where it starts."""
    if not block:
        return
    widths = [after.offset - piece.offset for piece, after in pairwise(block)] + [0]
    text = "".join(map(str.ljust, (piece.text for piece in block), widths))
    words = "".join(map(str.ljust, (piece.words for piece in block), widths))
    done = 0
    for start, end in pairwise([*sentence_starts(words), len(words)]):
        if own := words[start:end].lstrip():
            start, end = end - len(own), end - len(own) + len(own.rstrip())
            # Markup that clings to its ends belongs to it, as in "**Kim** left *early.*".
            while start > done and _is_markup(text, words, start - 1):
                start -= 1
            while end < len(text) and _is_markup(text, words, end):
                end += 1
            offset, done = block[0].offset + start, end
            source = block[_row_at(block, offset)].source
            yield Piece(source, offset, text[start:end], words[start:end], True)


def _is_markup(text: str, words: str, at: int) -> bool:
    return words[at].isspace() and not text[at].isspace()


def _row_at(block: list[Piece], offset: int) -> int:
    return bisect_right(block, offset, key=attrgetter("offset")) - 1
