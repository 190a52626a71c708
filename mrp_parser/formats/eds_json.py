"""PyDelphin's JSON for EDS: a list of graphs, to which we add the fields `id` and `input`.

    [
    {"id": "1", "input": "It rains.", "top": "_1",
     "nodes": {"_1": {"label": "_rain_v_1", "edges": {}, "lnk": {"from": 3, "to": 9}}}}
    ]

PyDelphin puts a whole corpus on one line, so graphs are found by their braces and not by lines.
"""

import json
import re
from collections.abc import Iterator
from functools import partial

from delphin.codecs import edsjson as codec
from delphin.exceptions import PyDelphinException

from mrp_parser.errors import InputError
from mrp_parser.formats import eds, files, record, strict_json
from mrp_parser.formats.record import Record
from mrp_parser.graph import Graph

SUFFIXES: tuple[str, ...] = (".eds.json", ".edsjson")
FRAME = "[\n", ",\n", "\n]\n"  # before, between and after the graphs

_MAX_DEPTH = 32
# Between graphs, a run of the list's own marks; within one, all up to the next brace.
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*+")
_TO_BRACE = re.compile(r'(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+")*+')
_TO_NEXT_GRAPH = re.compile(r'\{\s*"(?:id|top)"\s*:\s*(?:"|null)')


def records(path: str) -> Iterator[Record]:
    pieces = files.pieces(path)
    text, start, line, number, more = "", 0, 1, 0, True

    def advance(end: int) -> None:
        nonlocal start, line
        start, line = end, line + text.count("\n", start, end)

    is_lost = False  # after a bad graph, whose end is unknown
    while True:
        if more and len(text) - start <= files.MAX_SIZE:
            ahead, size = [text[start:]], len(text) - start
            while size <= 2 * files.MAX_SIZE and (piece := next(pieces, (0, ""))[1]):
                ahead.append(piece)
                size += len(piece)
            text, start, more = "".join(ahead), 0, size > 2 * files.MAX_SIZE
        if is_lost:
            found = _TO_NEXT_GRAPH.search(text, start)
            advance(found.start() if found else len(text) - 100 * more)
            is_lost = more and not found
        elif (end := _BETWEEN.match(text, start).end()) > start:  # type: ignore[union-attr]
            advance(end)
        elif start == len(text):
            return
        else:
            number += 1
            try:
                end = _end_of_graph(text, start)
            except InputError as error:
                yield record.refused(error.cause, path, line)
                end, is_lost = start + 1, True
            else:
                yield Record(path, line, text[start:end], partial(_parse, str(number)))
            advance(end)


def _end_of_graph(text: str, start: int) -> int:
    limit, depth, at = min(len(text), start + files.MAX_SIZE), 0, start
    if text[start] != "{":
        raise InputError(f"broken JSON: a graph must be an object, not {text[start:][:20]!r}")
    while at < limit and text[at] != '"':
        if depth and _TO_NEXT_GRAPH.match(text, at):
            break
        depth += 1 if text[at] == "{" else -1
        if not depth:
            return at + 1
        if depth > _MAX_DEPTH:
            raise InputError("the JSON is nested too deeply")
        at = _TO_BRACE.match(text, at + 1, limit).end()  # type: ignore[union-attr]
    raise InputError(
        f"broken JSON: a quote or a brace is not closed within {files.MAX_SIZE:,} characters"
    )


def _parse(default_id: str, text: str, path: str, line: int) -> Graph:
    files.check_text(text, path, line)
    graph_id = default_id
    try:
        obj = strict_json.loads(text)
        graph_id = str(obj["id"]) if type(obj.get("id")) in (str, int) else default_id
        try:
            order = {variable: index for index, variable in enumerate(obj["nodes"])}
            structure = codec.from_dict(obj)
            structure.nodes.sort(key=lambda node: order[node.id])  # PyDelphin sorts by anchor
            return eds.from_delphin(structure, graph_id, obj.get("input"))
        except (AttributeError, KeyError, TypeError, ValueError, PyDelphinException):
            raise InputError(
                'an EDS needs "nodes", an object of objects with "label", "edges" and "lnk"'
            ) from None
    except InputError as error:
        raise InputError(error.cause, path, line + (error.line or 1) - 1, graph_id) from None


def encode(graph: Graph) -> str:
    obj = {"id": graph.id} | ({} if graph.input is None else {"input": graph.input})
    return json.dumps(obj | codec.to_dict(eds.to_delphin(graph)), ensure_ascii=False)
