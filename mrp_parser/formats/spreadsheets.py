"""CSV and TSV with a text in each row. They cannot hold an analysis, so only `parse` reads them.

    id,text
    101,"Kim, my friend, sold books."

A header names the columns. A table without one is an id and a text, unless the user numbers them.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from more_itertools import peekable

from mrp_parser.errors import InputError
from mrp_parser.formats import text
from mrp_parser.formats.columns import Columns, unclear
from mrp_parser.formats.io import files
from mrp_parser.formats.io.files import Numbered
from mrp_parser.formats.io.record import Record, refused
from mrp_parser.graphs.graph import Graph

FORMATS = {"csv": "\t;,|", "tsv": "\t"}  # with their delimiters, the least likely in prose first
SAMPLE = 20  # lines, in which the columns must show

_ID = re.compile(r"\S*[0-9]\S*")
_NUMBERED = re.compile(r'[0-9]+[,;]"?[A-Za-z]')
_NAME = re.compile(r"([^\W\d]\w*([ ./-]\w+){0,2})?")  # of a column
_BULLET = re.compile(r"\w{1,3}[.)]|\W")  # word processors put a tab after it
_CELL_LINES = 2_000  # after which a quote counts as unclosed
_OR_TEXT = ", or pass --from text"


class _Layout(NamedTuple):
    delimiter: str
    text: int
    id: int | None
    width: int
    header: Numbered | None = None


def is_table(sample: list[Numbered]) -> bool:
    """Whether the first lines of a file that may be prose are rows."""
    first = sample[0][1]
    for delimiter in FORMATS["csv"]:
        names = _cells(first, delimiter)
        is_prose = f"{delimiter} " in first and not Columns().has_id(names)
        if len(names) > 1 and Columns().has_text(names) and not is_prose:
            return True
    if any(_has_columns([line for _, line in sample], delimiter) for delimiter in ";,|"):
        return True
    rows = [line.strip().split("\t") for _, line in sample]
    if any(len(row) > 1 and _BULLET.fullmatch(row[0]) for row in rows):
        return False
    is_even = {len(row) for row in rows} == {len(rows[0])} and len(rows[0]) > 1
    is_numbered = all(_NUMBERED.match(line) for _, line in sample)
    return _has_ids(rows) or (len(rows) > 1 and (is_even or is_numbered))


def _has_columns(lines: list[str], delimiter: str) -> bool:
    """Whether rows of one width follow a header with any names, or are too many for chance."""
    names = _cells(lines[0], delimiter)
    # Prose has a space after the mark, except in a number such as 1,200.
    tight = re.compile(rf"[^{delimiter}]*+(?!(?<=\d),\d{{3}}\b)[{delimiter}]\S")
    rows = [
        bool(tight.match(line)) and len(_cells(line, delimiter)) == len(names) for line in lines
    ]
    if len(names) < 2 or not rows[0]:
        return False
    if all(map(_NAME.fullmatch, names)):
        return 2 * sum(rows) > len(rows) > 1
    return all(rows) and len(rows) > 2


def records(
    path: str, sample: list[Numbered], lines: Iterable[Numbered], format: str, columns: Columns
) -> Iterator[Record]:
    """`sample` has the first filled ones of `lines`."""
    try:
        layout = _headed(sample, format, columns) or _headless(sample, format, columns)
    except InputError as error:
        files.check_text(sample[0][1], path, sample[0][0])  # which would be the true cause
        raise InputError(error.cause, path, sample[0][0]) from None
    start, header = layout.header or (0, None)
    # Files joined with `cat` repeat the header.
    body = ((n, line) for n, line in lines if n > start and line.removeprefix("\ufeff") != header)
    for number, cells in _rows(body, layout):
        if isinstance(cells, csv.Error):
            yield refused(f"the row's quotes cannot be read: {cells}", path, number)
        elif any(map(str.strip, cells)):
            yield _record(cells, layout, path, number)


def _headed(sample: list[Numbered], format: str, columns: Columns) -> _Layout | None:
    for place, (number, line) in enumerate(sample):
        for delimiter in _delimiters([line], format, FORMATS["csv"]):
            names = _cells(line, delimiter)
            # Only a title stands above a header; this tells it from a row whose text is "Input".
            above = (_filled(_cells(title, delimiter)) for _, title in sample[:place])
            is_first = columns.has_id(names) or all(cells < _filled(names) for cells in above)
            if columns.has_text(names) and is_first and not _is_number(columns.text):
                return _Layout(delimiter, *columns.find(names), len(names), (number, line))
    return None


def _headless(sample: list[Numbered], format: str, columns: Columns) -> _Layout:
    lines = [line for _, line in sample]
    delimiter = _delimiters(lines, format, FORMATS[format])[0]
    rows = [line.split("\t") if delimiter == "\t" else _cells(line, delimiter) for line in lines]
    if not any(columns) and _has_ids(rows):
        return _Layout(delimiter, 1, 0, 2)
    if not _is_number(columns.text):
        raise unclear(rows[0], _OR_TEXT)
    numbers = [str(number) for number in range(1, max(map(len, rows)) + 1)]
    layout = _Layout(delimiter, *columns.find(numbers), len(numbers))
    is_header = Columns().has_text(rows[0][layout.text :][:1])
    return layout._replace(header=sample[0]) if is_header else layout


def _delimiters(lines: list[str], format: str, marks: str) -> list[str]:
    """Those that most lines have. In a table of one column, it is the format's usual one."""
    counts = {mark: sum(len(_cells(line, mark)) > 1 for line in lines) for mark in marks}
    found = [mark for mark, count in counts.items() if 2 * count > len(lines)]
    return found or ["," if format == "csv" else "\t"]


def _has_ids(rows: list[list[str]]) -> bool:
    """Whether the rows, but for a few of one cell, are ids and texts. Labels would repeat."""
    pairs = [row for row in rows if _filled(row) > 1]
    ids = {row[0].strip() for row in pairs if not _filled(row[2:])}
    if 2 * len(pairs) <= len(rows) or len(ids) < len(pairs) or not all(map(_ID.fullmatch, ids)):
        return False
    return pairs[0][0].strip().isdecimal() or " " in pairs[0][1]  # and not names, as in "col1,col2"


def _is_number(column: str | None) -> bool:
    return bool(column and column.isdecimal())


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return line.split(delimiter)


def _rows(
    lines: Iterable[Numbered], layout: _Layout
) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """A quoted cell may span lines. If its quotes are wrong, only its first line is spoiled.

    Spreadsheets quote TSV as they do CSV, but corpora, which have no header, quote nothing.
    Without a header, only a doubled quote or a quoted id shows a spreadsheet.
    """
    is_tsv, rest = layout.delimiter == "\t", peekable(lines)
    for number, line in rest:
        line = line.removeprefix("\ufeff")
        is_quoted = '""' in line or (layout.id == 0 and line.startswith('"'))
        if '"' not in line or (is_tsv and not layout.header and not is_quoted):
            yield number, line.split(layout.delimiter)
            continue
        taken: list[Numbered] = []
        reader = csv.reader(
            _continued(line, rest, taken),
            delimiter=layout.delimiter,
            skipinitialspace=True,
            strict=True,
        )
        try:
            cells = next(reader)
            if is_tsv and taken and any("\t" in cell for cell in cells):
                raise csv.Error("a quotation runs on through the next row")
        except csv.Error as error:
            rest.prepend(*taken)
            yield number, line.split("\t") if is_tsv else error
        else:
            yield number, cells


def _continued(first: str, rest: Iterator[Numbered], taken: list[Numbered]) -> Iterator[str]:
    yield first + "\n"
    for line in islice(rest, _CELL_LINES):
        taken.append(line)
        yield line[1] + "\n"


def _record(cells: list[str], layout: _Layout, path: str, line: int) -> Record:
    if len(cells) <= max(layout.text, layout.id or 0) or _filled(cells[layout.width :]):
        advice = "; if this is no table, pass --from text" if len(cells) == 1 else ""
        return refused(
            f"a row needs {layout.width} cells, and has {len(cells)}{advice}", path, line
        )
    graph_id = "" if layout.id is None else cells[layout.id].strip()
    return Record(path, line, cells[layout.text].strip(), partial(_parse, graph_id))


def _parse(graph_id: str, sentence: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(graph_id, path, line)
    return text.parse_line(sentence, path, line, graph_id or default_id)
