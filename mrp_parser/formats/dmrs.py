"""Dependency MRS as SimpleDMRS, through PyDelphin.

    dmrs 1 {
      ["Owls hunt." top=10002 index=10002]
      10000 [udef_q<0:4>];
      10001 [_owl_n_1<0:4> x NUM=pl];
      10002 [_hunt_v_1<5:9> e TENSE=pres];
      10000:RSTR/H -> 10001;
      10002:ARG1/NEQ -> 10001;
    }

PyDelphin escapes nothing here, and so can write what it cannot read. We put a backslash before a
quote in a string, and percent-encode the format's own marks in an id or a predicate.
"""

import re
from collections.abc import Iterator

from delphin.codecs import simpledmrs as codec
from delphin.dmrs import DMRS

from mrp_parser.errors import InputError
from mrp_parser.formats import full_graphs, mrs, native
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = (".dmrs",)
HEADER = ""

_OPENING = re.compile(r"\s*dmrs\b")
_CLOSING = re.compile(r"\}$")
_SEAM = r"\}(?=\s*dmrs\b)"
_CODES = {mark: f"%{ord(mark):02X}" for mark in " \"'()/:;<=>[]{}"}
_MARKS = {code: mark for mark, code in _CODES.items()}
_STRING_OR_PREDICATE = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(?<=[0-9] \[)([^\s<]++)(?=<-?[0-9])')


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    lines = record.parted(files.filled_lines(path, encoding), _SEAM)
    return record.blocks(path, record.delimited(lines, _OPENING, _CLOSING), _parse)


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
    files.check_text(text, path, line)
    graph_id = default_id
    try:
        structure = _decode(text)
        graph_id = _from_symbol(structure.identifier or default_id)
        for node in structure.nodes:
            node.predicate, node.carg = _from_symbol(node.predicate), _from_string(node.carg)
        return full_graphs.from_dmrs(structure, graph_id, _from_string(structure.surface))
    except InputError as error:
        raise InputError(error.cause, path, line + (error.line or 1) - 1, graph_id) from None


def _decode(text: str) -> DMRS:
    cause = "broken DMRS: it is dmrs { … }, with nodes such as 10000 [_rain_v_1<3:8> e];"
    # Other writers leave the slash in _titans/nns_u_unknown.
    text = _STRING_OR_PREDICATE.sub(lambda found: _symbol(found[1]) if found[1] else found[0], text)
    return native.decode_one(codec.loads, text, smallest="dmrs { }", cause=cause)


def encode(graph: Graph) -> str:
    # The ERG's names for unknown words hold a slash.
    structure = full_graphs.to_dmrs(graph, tag_unknown_words=False)
    structure.identifier, structure.surface = _symbol(graph.id) or None, _string(graph.input)
    for node in structure.nodes:
        node.predicate, node.carg = _symbol(node.predicate), _string(node.carg)
    return f"{codec.encode(structure, indent=True)}\n\n"


def _symbol(text: str) -> str:
    return "".join(_CODES.get(mark, mark) for mark in re.sub(r"[\s\0]", " ", text))


def _from_symbol(symbol: str) -> str:
    return re.sub("%[0-9A-F]{2}", lambda code: _MARKS.get(code[0], code[0]), symbol)


def _string(text: str | None) -> str | None:
    return text and re.sub(r'["\\]', r"\\\g<0>", mrs.one_line(text))


def _from_string(string: str | None) -> str | None:
    return string and re.sub(r'\\(["\\])', r"\1", string)
