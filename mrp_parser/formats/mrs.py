"""Minimal Recursion Semantics as SimpleMRS, through PyDelphin. It has no place for an id.

[ "It rains."
  TOP: h0
  INDEX: e1 [ e SF: prop TENSE: pres ]
  RELS: < [ _rain_v_1<3:8> LBL: h2 ARG0: e1 ] >
  HCONS: < h0 qeq h2 > ]
"""

import re
from collections.abc import Iterator

from delphin.codecs import simplemrs as codec
from delphin.mrs import MRS

from mrp_parser.errors import InputError
from mrp_parser.formats import full_graphs, native
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = (".mrs",)
HEADER = ""

# A predication begins with a bracket too, but not with what follows it here.
_OPENING = re.compile(
    r'\s*\[\s*(<[-0-9:#@ ]+>\s*)?("(?:[^"\\]|\\.)*+"\s*)?(L?TOP:|INDEX:|RELS:|\]|$)'
)
_CLOSING = re.compile(r">\s*\]$")
_SEAM = r">\s*\](?=\s*\[)"
_BREAKS = dict.fromkeys(map(ord, "\0\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"), " ")


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    lines = record.parted(files.filled_lines(path, encoding), _SEAM)
    return record.blocks(path, record.delimited(lines, _OPENING, _CLOSING), _parse)


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(text, path, line)
    try:
        structure = _decode(text)
        return full_graphs.from_mrs(structure, default_id, structure.surface)
    except InputError as error:
        raise InputError(error.cause, path, line + (error.line or 1) - 1, default_id) from None


def _decode(text: str) -> MRS:
    cause = "broken MRS: it is [ TOP: h0 RELS: < [ _rain_v_1<3:8> LBL: h1 ARG0: e2 ] > … ]"
    return native.decode_one(codec.loads, text, smallest="[ TOP: h0 ]", cause=cause)


def encode(graph: Graph) -> str:
    return f"{spell(full_graphs.to_mrs(graph), indent=True)}\n\n"


def spell(structure: MRS, indent: bool = False) -> str:
    structure.surface = structure.surface and one_line(structure.surface)
    for rel in structure.rels:
        rel.predicate = one_line(rel.predicate)
        if rel.carg:
            rel.args["CARG"] = one_line(rel.carg)
    return str(codec.encode(structure, indent=indent))


def one_line(text: str) -> str:
    """PyDelphin reads no string that spans lines. A space for each break keeps the anchors."""
    return text.translate(_BREAKS)
