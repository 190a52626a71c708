"""The sentences of files, whatever their format."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import Record, files, mrp, text
from mrp_parser.parsing import items, prose
from mrp_parser.parsing.items import Item, Outcome

_JSON_OBJECT = re.compile(r'\ufeff?\s*\{\s*["}]')


def records(path: str, format: str | None = None) -> Iterator[Record]:
    """If neither `format` nor the suffix names a format, each line is JSON or text.

    Blank lines of text are among the records, because they end paragraphs.
    """
    files.check_readable(path)
    if not (format or formats.format_by_suffix(path) or os.path.isdir(path)):
        return (json_or_text(path, number, line) for number, line in files.lines(path))
    format = formats.format_of(path, format)
    if format == "text":
        return (Record(path, number, line, text.parse_line) for number, line in files.lines(path))
    if format not in formats.FORMATS:
        raise InputError(f"{format} holds no sentences", path)
    # Unlike `formats.records`, this lets one of many files be empty.
    return formats.FORMATS[format].records(path)


def json_or_text(path: str, number: int, line: str) -> Record:
    return Record(path, number, line, (mrp if _JSON_OBJECT.match(line) else text).parse_line)


def sentences(
    records: Iterable[Record], split: bool = False, prefix: str = ""
) -> Iterator[Outcome]:
    """`split` takes the text as running prose. `prefix` goes before ids that are line numbers."""
    for is_text, run in groupby(records, _is_text):
        outcomes: Iterable[Outcome] = (_decode(record, prefix) for record in run)
        if not is_text:
            outcomes = _each_split(outcomes) if split else outcomes
        elif split:
            outcomes = prose.sentences(outcomes)
        else:
            outcomes = (o for o in outcomes if isinstance(o, InputError) or _has_text(o))
        yield from (items.admit(*o) if isinstance(o, Item) else o for o in outcomes)


def _decode(record: Record, prefix: str) -> Outcome:
    try:
        graph = record.graph()
    except InputError as error:
        # A line of text that cannot be read still has its id.
        graph_id = f"{prefix}{record.line}" if _is_text(record) else error.graph_id
        return InputError(error.cause, record.path, error.line or record.line, graph_id)
    if prefix and graph.id.isdigit() and _lacks_id(record):
        graph = replace(graph, id=prefix + graph.id)
    return Item(graph, record.path, record.line)


def _lacks_id(record: Record) -> bool:
    if record.parse is mrp.parse_line:
        return json.loads(record.text.removeprefix("\ufeff")).get("id") is None
    return _is_text(record)


def _each_split(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """What comes with its tokens is one sentence already."""
    for outcome in outcomes:
        if isinstance(outcome, Item) and _has_text(outcome) and not outcome.graph.tokens:
            yield from prose.sentences([outcome])
        else:
            yield outcome


def _is_text(record: Record) -> bool:
    return record.parse is text.parse_line


def _has_text(item: Item) -> bool:
    return bool((item.graph.input or "").strip())
