"""PyDelphin's JSON for MRS and for DMRS. As in EDS JSON, we add the fields `id` and `input`."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from delphin.codecs import dmrsjson, mrsjson

from mrp_parser.errors import InputError
from mrp_parser.formats import full_graphs, json_lists, native, strict_json
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs.graph import Graph


@dataclass
class JsonFormat:
    SUFFIXES: tuple[str, ...]
    to_dict: Callable[[Any], dict[str, Any]]
    from_dict: Callable[[dict[str, Any]], Any]
    from_graph: Callable[[Graph], Any]
    to_graph: Callable[[Any, str, str | None], Graph]
    parts: str  # the field that holds the predications
    shape: str  # for the message about an object that has another
    FRAME: tuple[str, str, str] = json_lists.FRAME

    def records(self, path: str, encoding: str | None = None) -> Iterator[Record]:
        return json_lists.records(path, files.pieces(path, encoding), self._parse)

    def encode(self, graph: Graph) -> str:
        obj = {"id": graph.id} | ({} if graph.input is None else {"input": graph.input})
        return json.dumps(obj | self.to_dict(self.from_graph(graph)), ensure_ascii=False)

    def _parse(self, text: str, path: str, line: int, default_id: str) -> Graph:
        files.check_text(text, path, line)
        graph_id = default_id
        try:
            obj = strict_json.loads(text)
            name = obj.get("id", obj.get("identifier"))
            graph_id = str(name) if type(name) in (str, int) else default_id
            return self._graph(obj, graph_id)
        except InputError as error:
            raise InputError(error.cause, path, line + (error.line or 1) - 1, graph_id) from None

    def _graph(self, obj: dict[str, Any], graph_id: str) -> Graph:
        sentence = obj.get("input", obj.get("surface"))
        if not isinstance(sentence, str | None):
            raise InputError('"input" must be a string')
        if not isinstance(obj.get(self.parts), list):
            raise InputError(self.shape)
        try:
            return self.to_graph(self.from_dict(obj), graph_id, sentence)
        except InputError:
            raise
        except native.FAILURES:
            raise InputError(self.shape) from None


MRS = JsonFormat(
    (".mrs.json",),
    mrsjson.to_dict,
    mrsjson.from_dict,
    full_graphs.to_mrs,
    full_graphs.from_mrs,
    "relations",
    'an MRS needs "top" and "relations", a list of objects with "label" and "predicate"',
)
DMRS = JsonFormat(
    (".dmrs.json",),
    dmrsjson.to_dict,
    dmrsjson.from_dict,
    full_graphs.to_dmrs,
    full_graphs.from_dmrs,
    "nodes",
    'a DMRS needs "nodes", a list of objects with "nodeid" and "predicate"',
)
