"""Streaming reading and writing of graph files.

    write((graph for graph in read("dev.mrp.gz") if graph.tops), "rooted.mrp")

The suffix, before any `.gz`, `.bz2` or `.xz`, picks the format. Each format that is read is a
module with `SUFFIXES`, `records(path, encoding)` and, if it is also written, `encode(graph)`.
"""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Protocol

from mrp_parser.errors import InputError, MrpParserError, OnError, UsageError
from mrp_parser.formats import (
    capacity,
    conllu,
    dmrs,
    eds,
    eds_json,
    latex,
    mrp,
    mrs,
    mrs_json,
    penman,
    pictures,
    profile,
    profile_output,
    sdp,
    text,
    ucca,
)
from mrp_parser.formats.capacity import FULL_FORMATS
from mrp_parser.formats.io import files
from mrp_parser.formats.io.files import StrPath
from mrp_parser.formats.io.record import Record, RecordParser
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Graph

__all__ = [
    "FORMATS",
    "FULL_FORMATS",
    "OUTPUTS",
    "WRITABLE",
    "Record",
    "encode",
    "format_of",
    "graph_records",
    "output_format",
    "read",
    "records",
    "write",
]


class Format(Protocol):
    SUFFIXES: tuple[str, ...]

    def records(self, path: str, encoding: str | None = None) -> Iterator[Record]: ...


class Writable(Protocol):
    HEADER: str

    def encode(self, graph: Graph) -> str: ...


class Framed(Protocol):
    FRAME: tuple[str, str, str]  # before, between and after the graphs

    def encode(self, graph: Graph) -> str: ...


FORMATS: dict[str, Format] = {
    "mrp": mrp,
    "eds": eds,
    "eds-json": eds_json,
    "mrs": mrs,
    "mrs-json": mrs_json.MRS,
    "dmrs": dmrs,
    "dmrs-json": mrs_json.DMRS,
    "penman": penman,
    "sdp": sdp,
    "conllu": conllu,
    "ucca": ucca,
    "profile": profile,
    "text": text,
}
# In these, a file is a header and then one graph after another, so it can be written in parts.
WRITABLE: dict[str, Writable] = {
    "mrp": mrp,
    "eds": eds,
    "mrs": mrs,
    "dmrs": dmrs,
    "penman": penman,
    "sdp": sdp,
    "conllu": conllu,
}
FRAMED: dict[str, Framed] = {
    "eds-json": eds_json,
    "mrs-json": mrs_json.MRS,
    "dmrs-json": mrs_json.DMRS,
    "latex": latex,
}
OUTPUTS = (*WRITABLE, *FRAMED, "profile", *pictures.FORMATS)  # all that `write` takes

_BY_SUFFIX = {suffix: name for name, module in FORMATS.items() for suffix in module.SUFFIXES}
_BY_SUFFIX |= {f".{name}": name for name in pictures.FORMATS}
_BY_SUFFIX |= dict.fromkeys(latex.SUFFIXES, "latex")
_LOSSES_SHOWN = 10
_Encoder = Callable[[Graph], str | bytes]

logger = logging.getLogger(__name__)


def read(
    path: StrPath, format: str | None = None, *, full: bool = False, encoding: str | None = None
) -> Iterator[Graph]:
    """The graphs of a file, up to the first bad one, which raises `InputError`.

    A profile, an MRS or a DMRS gives plain EDS graphs, or with `full` all of their meaning.
    Other files give what they hold. `encoding` is for a file that is not UTF-8 and has no byte
    order mark.
    """
    return (record.graph() for record in records(path, format, full=full, encoding=encoding))


def records(
    path: StrPath, format: str | None = None, *, full: bool = False, encoding: str | None = None
) -> Iterator[Record]:
    """A file's or folder's items, undecoded, so that one can skip some or go on after bad ones."""
    path = os.fspath(path)
    files.check_encoding(encoding)
    files.check_readable(path)
    name = format_of(path, format)
    if name not in FORMATS:
        raise InputError(f"{name} is only written; read {', '.join(FORMATS)}", path)
    found = FORMATS[name].records(path, encoding)
    if name in FULL_FORMATS and not full:
        found = (record._replace(parse=partial(_plain, record.parse)) for record in found)
    return _refusing_empty(found, path)


def _plain(parse: RecordParser, text: str, path: str, line: int, default_id: str) -> Graph:
    return meaning.plain(parse(text, path, line, default_id))


def _refusing_empty(found: Iterator[Record], path: str) -> Iterator[Record]:
    empty = True
    for record in found:
        empty = False
        yield record
    if empty:
        raise InputError("holds no graphs" if os.path.isdir(path) else "the file is empty", path)


def graph_records(
    path: str, format: str | None = None, *, full: bool = False, encoding: str | None = None
) -> Iterator[Record]:
    """The records of a file that must hold graphs, and not just sentences."""
    found = records(path, format, full=full, encoding=encoding)
    if format_of(path, format) == "text":
        cause = "plain text holds no graphs; if it has some, name their format (--from)"
        raise InputError(cause, path)
    return found


def write(
    graphs: Iterable[Graph],
    path: StrPath,
    format: str | None = None,
    on_error: OnError | None = None,
    warn: Callable[[str], object] = logger.warning,
    *,
    skeleton: str | None = None,
) -> None:
    """Write `graphs` to `path`, which changes only at the end. `-` is standard output.

    A graph that the format cannot hold raises `InputError`, or else goes to `on_error` and is
    left out. If that leaves none, nothing is written. `warn` is told once of what else is lost.
    A profile gets its items from the profile `skeleton`, or else one for each graph.
    """
    path = os.fspath(path)
    name = output_format(path, format)
    if name == "profile":
        results = profile_output.Results(skeleton)
        rows = _encoded(graphs, name, path, on_error, warn, results.encode)
        return results.write((row for _, row in rows), path)
    if name == "mrp":
        graphs = mrp.with_frameworks(graphs, warn, may_wait=path != files.STANDARD_STREAM)
    encoded = _encoded(graphs, name, path, on_error, warn, _encoder(name))
    if name in pictures.FORMATS:
        return pictures.write(encoded, path, name)
    header, joiner, footer = (
        FRAMED[name].FRAME if name in FRAMED else (WRITABLE[name].HEADER, "", "")
    )
    parts = (part for _, part in encoded)
    with files.output(path) as stream:
        stream.write(header.encode() + next(parts, b""))
        for part in parts:
            stream.write(joiner.encode() + part)
        stream.write(footer.encode())


def _encoded(
    graphs: Iterable[Graph],
    format: str,
    path: str,
    on_error: OnError | None,
    warn: Callable[[str], object],
    encoder: _Encoder,
) -> Iterator[tuple[Graph, bytes]]:
    written, refused, lacks_text = 0, False, False
    lost: set[str] = set()
    for graph in graphs:
        try:
            data = _encode(graph, encoder, path)
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
            refused = True
        else:
            written += 1
            lacks_text |= graph.input is None
            lost.update(capacity.losses(graph, format))
            if format == "mrs" and graph.id != str(written):  # which reading would give it
                lost.add("the ids")
            yield graph, data
    if refused and not written:
        raise MrpParserError(f"{path}: not written, since {format} can hold none of the graphs")
    if lost:
        names = ", ".join(sorted(lost)[:_LOSSES_SHOWN]) + ", ..." * (len(lost) > _LOSSES_SHOWN)
        warn(f"{format} has no place for {names}; mrp has")
    if lacks_text and format == "mrp":
        warn('a graph without "input" is not valid MRP; convert --texts FILE supplies the text')


def encode(graph: Graph, format: str, path: str) -> bytes:
    """A graph as one of `OUTPUTS` spells it. `path` is for the message if it cannot."""
    return _encode(graph, _encoder(format), path)


def _encoder(format: str) -> _Encoder:
    if format in pictures.FORMATS:
        return partial(pictures.encode, format=format)
    if format == "profile":
        return profile_output.Results().encode
    return FRAMED[format].encode if format in FRAMED else WRITABLE[format].encode


def _encode(graph: Graph, encoder: _Encoder, path: str) -> bytes:
    try:
        data = encoder(graph)
        return data.encode("utf-8") if isinstance(data, str) else data
    except (InputError, ValueError) as error:
        cause = error.cause if isinstance(error, InputError) else error
        raise InputError(f"cannot be written: {cause}", path, None, graph.id) from None


def output_format(path: str, format: str | None = None) -> str:
    """The format to write, or an error before any work is spent. A path ending in / gets SVG."""
    if format is None and path.endswith(("/", os.sep)):
        format = "svg"
    if format == "profile":
        profile_output.check_replaceable(path)
    elif not (format in pictures.FORMATS and pictures.is_folder(path)):
        files.check_writable(path)
    try:
        name = format_of(path, format)
    except InputError as error:
        raise UsageError(str(error)) from None
    if name not in OUTPUTS:
        cause = "cannot hold graphs" if name == "text" else "is only read"
        raise UsageError(f"{path}: {name} {cause}; write {', '.join(OUTPUTS)}")
    return name


def format_of(path: StrPath, format: str | None = None) -> str:
    """The name of the format of `path`: `format` if given, or else what the path says."""
    if format is not None:
        if format not in FORMATS and format not in OUTPUTS:
            known = ", ".join(dict.fromkeys([*FORMATS, *OUTPUTS]))
            raise UsageError(f"unknown format {format!r}; choose from {known}")
        return format
    path = os.fspath(path)
    if path == files.STANDARD_STREAM:
        return "mrp"
    if name := format_by_suffix(path):
        return name
    if os.path.isdir(path):
        raise InputError("is a directory, but no DELPH-IN profile or folder of UCCA XML", path)
    suffix = files.format_suffix(path)
    cause = f"unknown suffix {suffix!r}" if suffix else "no suffix"
    options = "--from, --to, or a reader's format"
    known = ", ".join(_BY_SUFFIX)
    raise InputError(f"{cause}; use one of {known}, or name the format ({options})", path)


def format_by_suffix(path: str) -> str | None:
    """A folder has no suffix, so its files tell."""
    if not os.path.isdir(path):
        return _BY_SUFFIX.get(files.format_suffix(path))
    return "profile" if profile.is_profile(path) else "ucca" if ucca.files_in(path) else None
