"""DELPH-IN profiles, the folders of tables that hold the ERG's treebanks.

`item` has the sentences, `parse` links them to `result`, and `result` has each analysis as an MRS,
which becomes a full graph. `redwoods` applies the conventions of the MRP shared tasks.
A virtual profile has only the file `virtual`, which names profiles beside it, to be read in turn.
"""

import logging
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from delphin import tsdb
from delphin.codecs import simplemrs
from delphin.exceptions import PyDelphinException

from mrp_parser.errors import InputError
from mrp_parser.formats import full_graphs, native, redwoods
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = ()
OUR_RUN = "0", "mrp-parser"  # the id and the application in a profile that we write
_VIRTUAL = "virtual"
_MEMBER = re.compile(r'\s*"([^"\0]+)"\s*')

logger = logging.getLogger(__name__)


class _Row(NamedTuple):
    path: str
    line: int
    cells: tuple[str, ...]


def is_profile(path: str) -> bool:
    return _has(path, tsdb.SCHEMA_FILENAME) or _has(path, _VIRTUAL)


def _has(folder: str, name: str) -> bool:
    return os.path.isfile(os.path.join(folder, name))


def _members(path: str, within: tuple[str, ...] = ()) -> list[str]:
    """The profiles with tables that make up `path`. `within` are the virtual ones that name it."""
    if _has(path, tsdb.SCHEMA_FILENAME) or not _has(path, _VIRTUAL):
        return [path]
    listing, members = os.path.join(path, _VIRTUAL), []
    within = *within, os.path.realpath(path)
    for line, text in files.filled_lines(listing):
        if not (name := _MEMBER.fullmatch(text)):
            raise InputError("each line must be the name of a profile in quotes", listing, line)
        member = os.path.normpath(os.path.join(path, os.pardir, name[1]))
        if not is_profile(member):
            raise InputError(f"there is no profile {name[1][:40]!r} beside this one", listing, line)
        if os.path.realpath(member) in within:
            raise InputError(f"the profile {name[1][:40]!r} includes itself", listing, line)
        members += _members(member, within)
    return list(dict.fromkeys(members))


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    for member in _members(path):
        yield from _analyses(member, encoding)


def _analyses(path: str, encoding: str | None) -> Iterator[Record]:
    damaged: list[Record] = []
    rows = partial(_rows, path, _schema(path), encoding, damaged)
    tables = {name.removesuffix(".gz") for name in files.names_in(path)}
    if "item" in tables and not tables & {"parse", "result"}:
        raise InputError("is a skeleton, with sentences but no graphs; parse it first", path)
    texts = {row.cells[0]: row.cells[1] for row in rows("item", "i-id", "i-input")}
    items = {row.cells[0]: row.cells[1] for row in rows("parse", "parse-id", "i-id")}
    # A treebanker's later choice is on a later row.
    preferred = {row.cells[0]: row.cells[1] for row in rows("preference", "parse-id", "result-id")}
    name, found = name_of(path), set()
    results = rows("result", "parse-id", "result-id", "mrs")
    for parse, readings in groupby(results, key=lambda row: row.cells[0]):
        row = min(readings, key=lambda row: row.cells[1] != preferred.get(parse))
        item = items.get(parse, "")
        if item not in texts:
            yield record.refused(f"no item has the parse {parse[:40]!r}", row.path, row.line)
        elif redwoods.is_prose(texts[item]):
            found.add(item)
            parse_mrs = partial(_parse, _graph_id(name, item), texts[item])
            yield Record(row.path, row.line, row.cells[2], parse_mrs)
    yield from damaged
    if left_out := len(texts) - len(found):
        why = "having no analysis, or holding formulae, code or templates"
        logger.warning("%s: %d of %d items are left out, %s", path, left_out, len(texts), why)


def sentences(path: str, encoding: str | None = None) -> Iterator[Record]:
    """Every item's text, without markup. A skeleton, which has only items, will do."""
    damaged: list[Record] = []
    for member in _members(path):
        name = name_of(member)
        for row in _rows(member, _schema(member), encoding, damaged, "item", "i-id", "i-input"):
            item, text = row.cells
            yield Record(row.path, row.line, text, partial(_sentence, _graph_id(name, item)))
    yield from damaged


def _sentence(graph_id: str, text: str, path: str, line: int, _: str) -> Graph:
    return Graph(graph_id, redwoods.without_markup(text))


def items(path: str) -> tuple[tsdb.Fields, dict[str, tuple[str, ...]]]:
    """The columns of the table `item`, and its good rows by their ids."""
    members = _members(path)
    fields = _schema(members[0]).get("item", []) if members else []
    columns = "i-id", "i-input", *(field.name for field in fields)
    found: dict[str, tuple[str, ...]] = {}
    for member in members:
        rows = _rows(member, _schema(member), None, [], "item", *columns)
        own = {row.cells[0]: row.cells[2:] for row in rows}
        if shared := own.keys() & found.keys():
            cause = f"several of its profiles have the item {min(shared)}; write each by itself"
            raise InputError(cause, path)
        found |= own
    return fields, found


def name_of(path: str) -> str:
    """Its folder's. One that we wrote goes by its skeleton's, so that their ids pair off."""
    return skeleton_name(path) or Path(os.path.abspath(path)).name


def skeleton_name(path: str) -> str | None:
    """As our row of the table `run` gives it: empty if there was no skeleton. None if not ours."""
    if not os.path.isfile(run := os.path.join(path, "run")):
        return None
    rows = [row.split(tsdb.FIELD_DELIMITER) for _, row in islice(files.filled_lines(run), 2)]
    is_ours = len(rows) == 1 and rows[0][:-1] == list(OUR_RUN)
    return rows[0][-1] if is_ours else None


def _graph_id(name: str, item: str) -> str:
    # The numbers of Wall Street Journal items are their ids in the shared tasks.
    return item if name.lower().startswith("wsj") else f"{name}-{item}"


def _schema(path: str) -> tsdb.Schema:
    if not is_profile(path):
        raise InputError(f"a profile is a folder with the file {tsdb.SCHEMA_FILENAME!r}", path)
    try:
        return tsdb.read_schema(path)
    except (OSError, AttributeError, IndexError, ValueError, PyDelphinException):
        schema = os.path.join(path, tsdb.SCHEMA_FILENAME)
        raise InputError("cannot be read as a list of tables and columns", schema) from None


def _rows(
    folder: str,
    schema: tsdb.Schema,
    encoding: str | None,
    damaged: list[Record],
    table: str,
    *columns: str,
) -> Iterator[_Row]:
    """Some columns of a table. PyDelphin's own reader would stop at the first bad row."""
    try:
        path = str(tsdb.get_path(folder, table))
        indices = [tsdb.make_field_index(schema[table])[column] for column in columns]
    except (KeyError, PyDelphinException):
        if table == "preference":  # only a treebank has one
            return
        raise InputError(f"needs the table {table!r}, with {', '.join(columns)}", folder) from None
    for line, text in files.filled_lines(path, encoding):
        try:
            files.check_text(text, path, line)
            cells = text.split(tsdb.FIELD_DELIMITER)
            if len(cells) != len(schema[table]):
                raise InputError(f"a row needs {len(schema[table])} columns, and has {len(cells)}")
            yield _Row(path, line, tuple(tsdb.unescape(cells[index]) for index in indices))
        except (InputError, PyDelphinException) as error:
            damaged.append(record.refused(getattr(error, "cause", str(error)[:80]), path, line))


def _parse(graph_id: str, sentence: str, mrs: str, path: str, line: int, _: str) -> Graph:
    try:
        return full_graphs.from_mrs(simplemrs.decode(mrs), graph_id, sentence)
    except InputError as error:
        raise InputError(error.cause, path, line, graph_id) from None
    except native.FAILURES:
        raise InputError("PyDelphin cannot make an EDS of its MRS", path, line, graph_id) from None
