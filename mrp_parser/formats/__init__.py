"""Streaming reading and writing of graph files.

    write((graph for graph in read("dev.mrp.gz") if graph.tops), "rooted.mrp")

The suffix, before any `.gz`, `.bz2` or `.xz`, picks the format. Each format is a module with
`SUFFIXES`, `records(path)` and, unless it is read only, `HEADER` and `encode(graph)`.
"""

import os
from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import conllu, files, mrp, sdp, text
from mrp_parser.formats.files import StrPath
from mrp_parser.formats.record import Record
from mrp_parser.graph import Graph

__all__ = ["FORMATS", "WRITABLE", "Record", "encode", "format_of", "read", "records", "write"]


class Format(Protocol):
    SUFFIXES: tuple[str, ...]

    def records(self, path: str) -> Iterator[Record]: ...


@runtime_checkable
class Writable(Protocol):
    HEADER: str

    def encode(self, graph: Graph) -> str: ...


FORMATS: dict[str, Format] = {"mrp": mrp, "conllu": conllu, "sdp": sdp, "text": text}
WRITABLE: dict[str, Writable] = {
    name: module for name, module in FORMATS.items() if isinstance(module, Writable)
}


def read(path: StrPath, format: str | None = None) -> Iterator[Graph]:
    """The graphs of a file, up to the first bad one, which raises `InputError`."""
    return (record.graph() for record in records(path, format))


def records(path: StrPath, format: str | None = None) -> Iterator[Record]:
    """The items of a file, undecoded, so that a caller can skip some or survive bad ones."""
    path = os.fspath(path)
    files.check_readable(path)
    empty = True
    for record in FORMATS[format_of(path, format)].records(path):
        empty = False
        yield record
    if empty:
        raise InputError("the file is empty", path)


def write(graphs: Iterable[Graph], path: StrPath, format: str | None = None) -> None:
    """Write `graphs` to `path`, which changes only if all succeed. `-` is standard output."""
    path = os.fspath(path)
    files.check_writable(path)
    name = format_of(path, format)
    if name not in WRITABLE:
        raise InputError(f"{name} cannot hold graphs; write {', '.join(WRITABLE)}", path)
    with files.output(path) as stream:
        stream.write(WRITABLE[name].HEADER.encode())
        for graph in graphs:
            stream.write(encode(graph, name, path))


def encode(graph: Graph, format: str, path: str) -> bytes:
    """A graph as a writable format spells it. `path` is for the message if it cannot."""
    try:
        return WRITABLE[format].encode(graph).encode("utf-8")
    except ValueError as error:
        raise InputError(f"cannot be written: {error}", path, None, graph.id) from None


def format_of(path: StrPath, format: str | None = None) -> str:
    """The name of the format of `path`: `format` if given, or else what the suffix says."""
    if format is not None:
        if format not in FORMATS:
            raise MrpParserError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
        return format
    path = os.fspath(path)
    if path == files.STANDARD_STREAM:
        return "mrp"
    if name := format_by_suffix(path):
        return name
    suffix = files.format_suffix(path)
    known = ", ".join(known for module in FORMATS.values() for known in module.SUFFIXES)
    cause = f"unknown suffix {suffix!r}" if suffix else "no suffix"
    options = "--from, --to, or a reader's format"
    raise InputError(f"{cause}; use one of {known}, or name the format ({options})", path)


def format_by_suffix(path: str) -> str | None:
    suffix = files.format_suffix(path)
    return next((name for name, module in FORMATS.items() if suffix in module.SUFFIXES), None)
