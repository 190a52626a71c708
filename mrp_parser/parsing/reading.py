"""The sentences of files, whatever their format."""

import io
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, tee
from operator import attrgetter
from typing import NamedTuple

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import json_lists, json_texts, profile, spreadsheets, text
from mrp_parser.formats.columns import Columns
from mrp_parser.formats.io import files
from mrp_parser.formats.io.files import Numbered
from mrp_parser.formats.io.record import Item, Outcome, Record, refused
from mrp_parser.parsing import boundaries, items, not_prose

_MARKDOWN = ".md", ".markdown"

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
    if format == "text" or (not format and _is_markdown(path)):
        return _text_records(path, files.pieces(path, options.encoding))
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


def records_in(content: str, name: str) -> Iterator[Record]:
    """The lines of a text, as if it were a file of that name."""
    stream = io.StringIO(content.removeprefix("\ufeff"), newline="\n")
    return _text_records(name, enumerate(stream, 1))


def _text_records(path: str, pieces: Iterable[Numbered]) -> Iterator[Record]:
    start = end = 0

    def counted() -> Iterator[Numbered]:
        nonlocal end
        for number, piece in pieces:
            end += len(piece)
            yield number, piece

    for number, line in files.lines_of(counted()):
        yield Record(path, number, line, text.parse_line, offset=start)
        start = end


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
    is_json = bool(json_texts.OPENING.match(first[1]))
    lines = files.lines_of(pieces)
    if not table and json_lists.OPENING.match(first[1]):
        yield from json_lists.lines_or_list(path, pieces, partial(json_texts.parse, columns))
    elif sample and (table or not is_json and (any(columns) or spreadsheets.is_table(sample))):
        yield from spreadsheets.records(path, sample, lines, table or "csv", columns)
    else:
        is_text = suffix in text.SUFFIXES and not is_json
        found, ahead_of_them = tee(_text_records(path, pieces))
        checked = not_prose.without_graphs(path, ((r.line, r.text) for r in ahead_of_them))
        for (number, line), record in zip(checked, found, strict=True):
            is_object = not is_text and json_texts.OPENING.match(line)
            yield json_or_text(path, number, line, columns) if is_object else record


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
    if json_texts.OPENING.match(line):
        return Record(path, number, line.removeprefix("\ufeff"), partial(json_texts.parse, columns))
    return Record(path, number, line, text.parse_line)


def sentences(records: Iterable[Record], split: bool = False) -> Iterator[Outcome]:
    """`split` takes the text as running prose."""
    outcomes = _split(records) if split else _unsplit(records)
    return (items.admit(*o) if isinstance(o, Item) else o for o in outcomes)


def with_hint(outcomes: Iterable[Outcome], warn: Callable[[str], object]) -> Iterator[Outcome]:
    """`warn` is told of the first item that seems to be a paragraph."""
    rest = iter(outcomes)
    for outcome in rest:
        if isinstance(outcome, Item) and _is_paragraph(outcome):
            cause = "several sentences get one graph; for one each, pass --split-sentences"
            warn(str(InputError(cause, outcome.path, outcome.line)))
            yield outcome
            break
        yield outcome
    yield from rest


def _is_paragraph(item: Item) -> bool:
    return not item.graph.tokens and boundaries.has_several_sentences(item.graph.input or "")


def _unsplit(records: Iterable[Record]) -> Iterator[Outcome]:
    for record in records:
        outcome = record.outcome()
        if isinstance(outcome, InputError) or not _is_text(record) or _has_text(outcome):
            yield outcome


def _split(records: Iterable[Record]) -> Iterator[Outcome]:
    from mrp_parser.parsing import prose  # which imports the Markdown library

    def lines(run: Iterable[Record]) -> Iterator[prose.Line | Outcome]:
        for record in run:
            item = record.outcome()
            if isinstance(item, InputError):
                yield item
            elif _is_text(record):
                yield prose.Line(item, record.offset, record.text)
            elif _has_text(item) and not item.graph.tokens:  # with tokens, it is one sentence
                yield from prose.of_item(item)
            else:
                yield item

    for path, run in groupby(records, attrgetter("path")):
        yield from prose.sentences(lines(run), _is_markdown(path))


def _is_markdown(path: str) -> bool:
    return files.format_suffix(path) in _MARKDOWN


def _is_text(record: Record) -> bool:
    return record.parse is text.parse_line


def _has_text(item: Item) -> bool:
    return bool((item.graph.input or "").strip())
