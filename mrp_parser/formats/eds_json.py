"""PyDelphin's JSON for EDS: a list of graphs, to which we add the fields `id` and `input`.

[
{"id": "1", "input": "It rains.", "top": "_1",
 "nodes": {"_1": {"label": "_rain_v_1", "edges": {}, "lnk": {"from": 3, "to": 9}}}}
]
"""

import json
from collections.abc import Iterator

from delphin.codecs import edsjson as codec
from delphin.exceptions import PyDelphinException

from mrp_parser.errors import InputError
from mrp_parser.formats import eds, json_lists, strict_json
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph

SUFFIXES: tuple[str, ...] = (".eds.json", ".edsjson")
FRAME = json_lists.FRAME


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    return json_lists.records(path, files.pieces(path, encoding), _parse)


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
