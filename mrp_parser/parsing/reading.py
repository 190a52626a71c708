"""The sentences of files, whatever their format."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import mrp, profile, text
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Item, Outcome, Record, refused
from mrp_parser.parsing import items, prose

_JSON_OBJECT = re.compile(r'\ufeff?\s*\{\s*["}]')
# How these formats begin, and prose does not.
_OPENINGS = {
    "sdp": re.compile(r"#SDP 20"),
    "penman": re.compile(r"#\s*::\w"),
    "conllu": re.compile(r"#\s*(new(doc|par)\b|[\w.]+ ?=)|1(-[0-9]+)?(\t[^\t]+){9}\s*$"),
}


def records(path: str, format: str | None = None) -> Iterator[Record]:
    """If neither `format` nor the suffix names a format, each line is JSON or text.

    Blank lines of text are among the records, because they end paragraphs.
    """
    files.check_readable(path)
    if not (format or formats.format_by_suffix(path) or os.path.isdir(path)):
        return _unlabelled(path)
    format = formats.format_of(path, format)
    if format == "text":
        return (Record(path, number, line, text.parse_line) for number, line in files.lines(path))
    if format == "profile":
        return profile.sentences(path)
    if format not in formats.FORMATS:
        raise InputError(f"{format} holds no sentences", path)
    # Unlike `formats.records`, this lets one of many files be empty.
    return formats.FORMATS[format].records(path)


def _unlabelled(path: str) -> Iterator[Record]:
    has_begun = False
    for number, line in files.lines(path):
        for format, opening in () if has_begun else _OPENINGS.items():
            if opening.match(line):
                cause = f"this looks like {format}; pass --from {format}, or --from text"
                raise InputError(cause, path, number)
        has_begun = has_begun or line.strip()[:1] not in ("", "#")
        yield json_or_text(path, number, line)


def one_of_several(path: str, format: str | None) -> Iterator[Record]:
    """Default ids get the file's name. Where it cannot be read on, the rest is one bad item."""
    try:
        for record in records(path, format):
            yield record.with_prefix(f"{path}:")
    except InputError as error:
        yield refused(error.cause, error.path or path, error.line or 1)


def json_or_text(path: str, number: int, line: str) -> Record:
    return Record(path, number, line, (mrp if _JSON_OBJECT.match(line) else text).parse_line)


def sentences(records: Iterable[Record], split: bool = False) -> Iterator[Outcome]:
    """`split` takes the text as running prose."""
    for is_text, run in groupby(records, _is_text):
        outcomes: Iterable[Outcome] = map(Record.outcome, run)
        if not is_text:
            outcomes = _each_split(outcomes) if split else outcomes
        elif split:
            outcomes = prose.sentences(outcomes)
        else:
            outcomes = (o for o in outcomes if isinstance(o, InputError) or _has_text(o))
        yield from (items.admit(*o) if isinstance(o, Item) else o for o in outcomes)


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
