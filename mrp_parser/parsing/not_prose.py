"""Files that would pass for lines of text, and that no one means to parse as English."""

import re
from collections.abc import Iterable, Iterator

from mrp_parser.errors import InputError
from mrp_parser.formats import spreadsheets
from mrp_parser.formats.io.files import Numbered

# How these formats begin, and prose does not.
_GRAPHS = {
    "sdp": re.compile(r"#SDP 20|1(\t[^\t]+){3}\t[+-]\t[+-](\t|$)"),
    "penman": re.compile(r"#\s*::\w|\([a-z]\w* / [\w-]+(\s+:|\)?\s*$)"),
    "conllu": re.compile(r"#\s*(new(doc|par)\b|[\w.]+ ?=)|1(-[0-9]+)?(\t[^\t]+){9}\s*$"),
    "eds": re.compile(r"(#\S+\s*)?\{[a-z_][0-9]+:"),
    "mrs": re.compile(r'\[ ("|L?TOP: h[0-9]).*(L?TOP: h[0-9]|RELS:)|\[ L?TOP: h[0-9]'),
    "dmrs": re.compile(r"dmrs (\S+ )?\{"),
}
# Bytes that are not UTF-8 have become surrogates.
_DOCUMENTS = {
    "HTML": re.compile(r"\s*<(!doctype html|!--|(html|head|body|div|p|h[1-6]|table)[\s>])", re.I),
    "XML": re.compile(r"\s*<\?xml"),
    "RTF": re.compile(r"\{\\rtf"),
    "PDF": re.compile(r"%PDF-"),
    "a Word, Excel or ZIP file": re.compile("PK\x03\x04|\udcd0\udccf\x11"),
    "Parquet": re.compile(r"PAR1\x15"),
}
_DOCUMENT_SUFFIXES = dict.fromkeys((".html", ".htm"), "HTML")
_COMPRESSED = {".gz": "\x1f\udc8b", ".bz2": "BZh91AY&SY", ".xz": "\udcfd7zXZ"}


def kind_of(sample: list[Numbered]) -> str | None:
    """What these first filled lines are, if they are not prose. JSON is left to the caller."""
    first = sample[0][1]
    if kind := _opened_by(first, _DOCUMENTS):
        return kind
    if first.startswith(tuple(_COMPRESSED.values())):
        return "a compressed file"
    try:
        list(without_graphs("", sample))
    except InputError:
        return "a file of graphs"
    return "a table" if spreadsheets.is_table(sample) else None


def _opened_by(line: str, openings: dict[str, re.Pattern[str]]) -> str | None:
    return next((kind for kind, opening in openings.items() if opening.match(line)), None)


def refuse_documents(path: str, suffix: str, first: Numbered) -> None:
    number, line = first
    if kind := _opened_by(line, _DOCUMENTS) or _DOCUMENT_SUFFIXES.get(suffix):
        cause = f"this looks like {kind}; save its text as a .txt or .csv file"
        raise InputError(cause + ", or pass --from text" * kind.endswith("ML"), path, number)
    for needed, opening in _COMPRESSED.items():
        if line.startswith(opening):
            raise InputError(f"this is compressed; unpack it, or end its name in {needed}", path)


def refuse_graphs(path: str, number: int, line: str) -> None:
    if format := _opened_by(line, _GRAPHS):
        cause = f"this looks like {format}; pass --from {format}, or --from text"
        raise InputError(cause, path, number)


def without_graphs(path: str, lines: Iterable[Numbered]) -> Iterator[Numbered]:
    """The lines, unless a format of graphs shows among the comments at their start, or next."""
    has_begun = False
    for number, line in lines:
        if not has_begun:
            refuse_graphs(path, number, line)
            has_begun = line.strip()[:1] not in ("", "#")
        yield number, line
