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

from delphin.codecs import edsjson as codec
from delphin.exceptions import PyDelphinException

from mrp_parser.errors import InputError
from mrp_parser.formats import eds, strict_json
from mrp_parser.formats.io import files, record
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = (".eds.json", ".edsjson")
FRAME = "[\n", ",\n", "\n]\n"  # before, between and after the graphs

_MAX_DEPTH = 32
_ITEM = re.compile(r"[^\s,\[\]\ufeff]|\[\[")  # anything but the list's own marks
_GRAPH = re.compile(r'\{\s*+"(?:id|input|top|nodes)"')  # where to go on after a bad item
_OVERLAP = 100  # so that the end of a window cuts no match in two
_UP_TO_BRACE = re.compile(r'(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+")*+')


class _Window:
    """A part of a file, which reaches as far past `start` as the longest graph may."""

    def __init__(self, path: str) -> None:
        self.text, self.start, self.line, self.is_last = "", 0, 1, False
        self._pieces = (piece for _, piece in files.pieces(path))

    def move(self, end: int) -> None:
        self.line += self.text.count("\n", self.start, end)
        self.start = end
        if not self.is_last and (size := len(self.text) - end) <= files.MAX_SIZE:
            # Reading further than the limit needs keeps the copying linear.
            enough, ahead = 1.25 * files.MAX_SIZE, [self.text[end:]]
            self.text, self.start = "", 0
            while size <= enough and (piece := next(self._pieces, "")):
                ahead.append(piece)
                size += len(piece)
            self.text, self.is_last = "".join(ahead), size <= enough

    def find(self, pattern: re.Pattern[str]) -> bool:
        """Move to the next match, if the file has one."""
        while not (match := pattern.search(self.text, self.start)) and not self.is_last:
            self.move(max(0, len(self.text) - _OVERLAP))
        self.move(match.start() if match else len(self.text))
        return bool(match)


def records(path: str) -> Iterator[Record]:
    window, number = _Window(path), 0
    while window.find(_ITEM):
        number += 1
        try:
            end = _end_of_graph(window.text, window.start)
        except InputError as error:
            end, item = None, record.refused(error.cause, path, window.line)
        else:
            text = window.text[window.start : end]
            item = Record(path, window.line, text, _parse, str(number))
        yield item
        window.move(end or window.start + 1)
        if end is None:
            window.find(_GRAPH)


def _end_of_graph(text: str, start: int) -> int:
    limit, depth, at = min(len(text), start + files.MAX_SIZE), 0, start
    if text[start] != "{":
        raise InputError(
            f"broken JSON: a graph must be an object, not {text[start : start + 20]!r}"
        )
    while at < limit and text[at] != '"':
        depth += 1 if text[at] == "{" else -1
        if not depth:
            return at + 1
        if depth > _MAX_DEPTH:
            raise InputError("the JSON is nested too deeply")
        at = _UP_TO_BRACE.match(text, at + 1, limit).end()  # type: ignore[union-attr]
    raise InputError(
        f"broken JSON: a quote or a brace is not closed within {files.MAX_SIZE:,} characters"
    )


def _parse(text: str, path: str, line: int, default_id: str) -> Graph:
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
