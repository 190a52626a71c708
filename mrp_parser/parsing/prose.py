"""Running prose as sentences. The second that starts on line 7 has the id `7.2`."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.parsing.items import MAX_CHARACTERS

_CHUNK = 20_000  # characters, after which a paragraph is split before its end is known
# sentencex takes any space for one byte, and panics on a wider one, as in "vitamin C\u00a0."
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")


def sentences(lines: Iterable[Outcome]) -> Iterator[Outcome]:
    """A line break is a space, and a blank or bad line ends a paragraph."""
    line_id, number = None, 0
    for outcome in _unnumbered(lines):
        if isinstance(outcome, Item):
            number = number + 1 if outcome.graph.id == line_id else 1
            line_id = outcome.graph.id
            outcome = outcome._replace(graph=replace(outcome.graph, id=f"{line_id}.{number}"))
        yield outcome


def _unnumbered(lines: Iterable[Outcome]) -> Iterator[Outcome]:
    paragraph: list[Item] = []
    added = 0
    for line in lines:
        if isinstance(line, Item) and _text(line):
            paragraph.append(line)
            if (added := added + len(_text(line))) > _CHUNK:
                *finished, last = _split(paragraph)
                paragraph, added = [last], 0  # it may go on in the next line
                yield from finished
                if len(_text(last)) > MAX_CHARACTERS:
                    yield paragraph.pop()
        else:
            yield from _split(paragraph)
            paragraph, added = [], 0
            if not isinstance(line, Item):
                yield line
    yield from _split(paragraph)


def _split(lines: list[Item]) -> Iterator[Item]:
    """Each sentence, with the id and the place of the line where it starts."""
    from sentencex import get_sentence_boundaries

    text = " ".join(map(_text, lines))
    next_starts = list(accumulate(len(_text(line)) + 1 for line in lines))
    # Only its cuts are taken from the library, so no text can be lost or changed.
    found = get_sentence_boundaries("en", _WIDE_SPACE.sub(" ", text))
    cuts = {0, len(text), *(sentence["start_index"] for sentence in found)}
    for start, end in pairwise(sorted(cuts)):
        if sentence := text[start:end].lstrip():
            line = lines[bisect_right(next_starts, end - len(sentence))]
            yield line._replace(graph=replace(line.graph, input=sentence.rstrip()))


def _text(line: Item) -> str:
    return (line.graph.input or "").strip()
