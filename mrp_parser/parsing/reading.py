"""The sentences of files, whatever their format."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import json_lists, json_texts, profile, spreadsheets, text
from mrp_parser.formats.columns import Columns
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Item, Outcome, Record, refused
from mrp_parser.parsing import items, not_prose, prose

_JSON_OBJECT = re.compile(r'\ufeff?\s*\{\s*["}]')

logger = logging.getLogger(__name__)


class Options(NamedTuple):
    """What a file does not say of itself."""

    encoding: str | None = None
    columns: Columns = Columns()


_USUAL = Options()


def records(path: str, format: str | None = None, options: Options = _USUAL) -> Iterator[Record]:
    """Without `format`, the suffix tells; for `.txt` or an unknown one, the first lines do.

    Blank lines of text are among the records, because they end paragraphs.
    """
    files.check_encoding(options.encoding)
    files.check_readable(path)
    if _is_text_folder(path, format):
        return _folder(path, _text_files(path), format, options)
    if format == "text":
        lines = files.lines(path, options.encoding)
        return (Record(path, number, line, text.parse_line) for number, line in lines)
    is_open = not (format or os.path.isdir(path)) and formats.format_by_suffix(path) in (
        None,
        "text",
    )
    if is_open or format in spreadsheets.FORMATS:
        return _by_content(path, format, options)
    format = formats.format_of(path, format)
    if format == "mrp":
        parse = partial(json_texts.parse, options.columns)
        return json_lists.lines_or_list(path, files.pieces(path, options.encoding), parse)
    if format == "profile":
        return profile.sentences(path, options.encoding)
    if format not in formats.FORMATS:
        raise InputError(f"{format} holds no sentences", path)
    # Unlike `formats.records`, this lets one of many files be empty.
    return formats.FORMATS[format].records(path, options.encoding)


def _by_content(path: str, table: str | None, options: Options) -> Iterator[Record]:
    """Text, JSON or a table. `table` is the table's format, if the user has named one."""
    suffix, columns = files.format_suffix(path), options.columns
    # The writer of a pipe may wait for an answer to its first line.
    ahead = spreadsheets.SAMPLE if table or files.is_regular(path) else 1
    sample, pieces = files.peek(files.pieces(path, options.encoding), ahead)
    first = sample[0] if sample else (1, "")
    not_prose.refuse_documents(path, suffix, first)
    if not table:
        not_prose.refuse_graphs(path, *first)
        table = suffix[1:] if suffix[1:] in spreadsheets.FORMATS else None
    is_json = bool(_JSON_OBJECT.match(first[1]))
    lines = files.lines_of(pieces)
    if not table and json_lists.OPENING.match(first[1]):
        yield from json_lists.lines_or_list(path, pieces, partial(json_texts.parse, columns))
    elif sample and (table or not is_json and (any(columns) or spreadsheets.is_table(sample))):
        yield from spreadsheets.records(path, sample, lines, table or "csv", columns)
    else:
        is_text = suffix in text.SUFFIXES and not is_json
        for number, line in not_prose.without_graphs(path, lines):
            record = Record(path, number, line, text.parse_line)
            yield record if is_text else json_or_text(path, number, line, columns)


def _is_text_folder(path: str, format: str | None) -> bool:
    return os.path.isdir(path) and (format or formats.format_by_suffix(path) or "text") == "text"


def _text_files(folder: str) -> list[str]:
    names = [name for name in files.names_in(folder) if files.format_suffix(name) in text.SUFFIXES]
    if not names:
        raise InputError("is a directory with no .txt files, UCCA XML or DELPH-IN profile", folder)
    return names


def _folder(path: str, names: list[str], format: str | None, options: Options) -> Iterator[Record]:
    if others := sorted(set(files.names_in(path)).difference(names)):
        count = f"{len(others):,} of its entries, such as {others[0]!r}"
        logger.warning("%s: only .txt files are read, which leaves out %s", path, count)
    for name in names:
        yield from one_of_several(os.path.join(path, name), format, options)


def one_of_several(path: str, format: str | None, options: Options = _USUAL) -> Iterator[Record]:
    """Default ids get the file's name. Where it cannot be read on, the rest is one bad item."""
    try:
        prefix = "" if _is_text_folder(path, format) else f"{path}:"  # its files give theirs
        for record in records(path, format, options):
            yield record.with_prefix(prefix)
    except InputError as error:
        yield refused(error.cause, error.path or path, error.line or 1)


def json_or_text(path: str, number: int, line: str, columns: Columns = _USUAL.columns) -> Record:
    if _JSON_OBJECT.match(line):
        return Record(path, number, line.removeprefix("\ufeff"), partial(json_texts.parse, columns))
    return Record(path, number, line, text.parse_line)


def sentences(records: Iterable[Record], split: bool = False) -> Iterator[Outcome]:
    """`split` takes the text as running prose."""
    for (_, is_text), run in groupby(records, lambda record: (record.path, _is_text(record))):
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
