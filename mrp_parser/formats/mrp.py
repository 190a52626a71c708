"""MRP JSON Lines, the format of the CoNLL 2019 and 2020 shared tasks: one graph a line.

    {"id": "1", "flavor": 1, "framework": "eds", "version": 1.1, "time": "2020-06-01",
     "input": "It rains.", "tops": [0], "edges": [],
     "nodes": [{"id": 0, "label": "_rain_v_1", "anchors": [{"from": 3, "to": 9}]}]}

Both years' spellings are read, and that of 2020 is written. A null counts as an absent field.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from sys import intern
from typing import Any

from mrp_parser.errors import InputError
from mrp_parser.formats import json_lists, sdp, strict_json
from mrp_parser.formats.io import files
from mrp_parser.formats.io.record import Record
from mrp_parser.graphs import validation
from mrp_parser.graphs.graph import Anchor, Edge, Graph, NamedValues, Node, Token, Value

SUFFIXES: tuple[str, ...] = (".mrp", ".jsonl", ".json")
HEADER = ""
VERSION = 1.1
MAX_NESTING = 32  # of other fields; far below the depth at which copying or writing them fails

_GRAPH_FIELDS = frozenset(("id", "input", "framework", "nodes", "edges", "tops", "tokenization"))
_LEADING_ID = re.compile(r'\s*\{\s*"id"\s*:\s*(?:"([^"\\]{1,100})"|(\d{1,100})\s*,)')
_EDS_JSON = re.compile(r'"nodes"\s*:\s*\{')

Json = dict[str, Any]


def records(path: str, encoding: str | None = None) -> Iterator[Record]:
    return json_lists.lines_or_list(path, files.pieces(path, encoding), parse_line)


def parse_line(text: str, path: str, line: int, default_id: str = "") -> Graph:
    """The graph on one line of a file. Without an `id`, it takes the line's number."""
    try:
        files.check_text(text, path, line)
        return from_json(strict_json.loads(text), default_id or str(line))
    except InputError as error:
        hint = "; if it is EDS JSON, pass --from eds-json" if _EDS_JSON.search(text) else ""
        graph_id = error.graph_id or _leading_id(text)
        raise InputError(error.cause + hint, path, line, graph_id) from None


def encode(graph: Graph) -> str:
    return json.dumps(to_json(graph), ensure_ascii=False, allow_nan=False) + "\n"


def from_json(obj: Json, default_id: str) -> Graph:
    """The graph that `obj` describes. Raises `InputError` with the graph's id and the cause."""
    if not isinstance(obj, dict):
        raise _wrong_type("a graph", "a JSON object", obj)
    graph_id = obj.get("id")
    if graph_id is None:
        graph_id = default_id
    elif type(graph_id) not in (str, int, float):
        raise _wrong_type('"id"', "a string or a number", graph_id)
    try:
        graph = _graph(obj, str(graph_id))
        for problem in validation.structural_problems(graph):
            raise InputError(problem)
    except InputError as error:
        raise InputError(error.cause, graph_id=str(graph_id)) from None
    return graph


def to_json(graph: Graph) -> Json:
    """`graph` as the official tools expect it, without nulls."""
    metadata = _without_nulls(dict(graph.metadata))
    time = metadata.get("time")
    obj = {
        "id": graph.id,
        "flavor": validation.FLAVORS.get(graph.framework or "", metadata.get("flavor")),
        "framework": _named(graph) or graph.framework,
        "version": metadata.get("version", VERSION),
        "time": time if validation.is_time(time) else date.today().isoformat(),
    }
    obj |= {key: value for key, value in metadata.items() if key not in {*obj, *_GRAPH_FIELDS}}
    obj["input"] = graph.input
    obj["tokenization"] = [_token_to_json(token) for token in graph.tokens] or None
    if graph.framework is not None or graph.nodes:
        obj["tops"] = list(graph.tops)
        obj["nodes"] = [_node_to_json(node) for node in graph.nodes]
        obj["edges"] = [_edge_to_json(edge) for edge in graph.edges]
    return {key: value for key, value in obj.items() if value is not None}


def with_frameworks(
    graphs: Iterable[Graph], warn: Callable[[str], object], may_wait: bool
) -> Iterator[Graph]:
    """Give graphs from SDP the framework that their labels show, since mtool knows no "sdp".

    One whose labels show none takes that of its neighbours; of later ones only if it `may_wait`.
    """
    framework, waiting, is_unnamed = None, list[Graph](), False

    def released() -> Iterator[Graph]:
        nonlocal is_unnamed
        for graph in waiting:
            is_sdp = graph.framework == "sdp"
            is_unnamed |= is_sdp and not framework
            yield replace(graph, framework=framework) if is_sdp and framework else graph
        waiting.clear()

    for graph in graphs:
        waiting.append(graph)
        framework = _named(graph) or framework
        if framework or graph.framework != "sdp" or not may_wait:
            yield from released()
    yield from released()
    if is_unnamed:
        warn('mtool rejects the framework "sdp"; convert --framework says which it is, such as dm')


def _named(graph: Graph) -> str | None:
    return sdp.framework_by_labels(graph) if graph.framework == "sdp" else None


def _leading_id(text: str) -> str | None:
    """The id of a line that cannot be decoded, since most writers put it first."""
    match = _LEADING_ID.match(text)
    graph_id = match and (match[1] or match[2])
    return graph_id if graph_id and graph_id.isprintable() else None


def _graph(obj: Json, graph_id: str) -> Graph:
    text = obj.get("input")
    if text is not None and not isinstance(text, str):
        raise _wrong_type('"input"', "a string", text)
    framework = _string(obj, "framework")
    nodes, edges, tops = _objects(obj, "nodes"), _objects(obj, "edges"), _list(obj, "tops")
    if text is None and framework is None and not nodes:
        raise InputError('has neither "input" nor "nodes"')
    numbers = _renumbering(nodes)
    return Graph(
        id=graph_id,
        input=text,
        framework=framework,
        nodes=tuple([_node(node, numbers) for node in nodes]),
        edges=tuple([_edge(edge, numbers) for edge in edges]),
        tops=tuple([_node_id(top, "top", numbers) for top in tops]),
        tokens=tuple([_token(token) for token in _objects(obj, "tokenization")]),
        metadata=_metadata(obj),
    )


def _renumbering(nodes: list[Json]) -> dict[str | int, int] | None:
    """The position of each node by its id, or None if the ids are integers and can stay."""
    ids = [node.get("id") for node in nodes]
    if all(type(node_id) is int for node_id in ids):
        return None
    numbers: dict[str | int, int] = {}
    for node_id in ids:
        if isinstance(node_id, bool) or not isinstance(node_id, str | int):
            raise _wrong_type('a node\'s "id"', "an integer or a string", node_id)
        if node_id in numbers:
            raise InputError(f"two nodes have the id {node_id!r}")
        numbers[node_id] = len(numbers)
    return numbers


def _node_id(value: Any, role: str, numbers: dict[str | int, int] | None) -> int:
    if numbers is None and type(value) is int:
        return value
    if type(value) not in (str, int):
        raise _wrong_type(role, "the id of a node", value)
    if numbers is None or value not in numbers:
        raise InputError(f"{role} {value!r} is not a node")
    return numbers[value]


def _node(obj: Json, numbers: dict[str | int, int] | None) -> Node:
    try:
        return Node(
            obj["id"] if numbers is None else numbers[obj["id"]],
            _string(obj, "label"),
            _anchors(obj),
            _named_values(obj, "properties"),
        )
    except InputError as error:
        raise InputError(f"node {obj['id']!r}: {error.cause}") from None


def _edge(obj: Json, numbers: dict[str | int, int] | None) -> Edge:
    source, target = obj.get("source"), obj.get("target")
    try:
        return Edge(
            _node_id(source, "source", numbers),
            _node_id(target, "target", numbers),
            _string(obj, "label") or None,  # the official scorer takes "" for no label
            _named_values(obj, attributes_key(obj)),
            _string(obj, "normal"),
        )
    except InputError as error:
        raise InputError(f"edge {_show(source)} -> {_show(target)}: {error.cause}") from None


def attributes_key(edge: Json) -> str:
    """In 2019, an edge's attributes were called properties."""
    is_current = edge.get("properties") is None or edge.get("attributes")
    return "attributes" if is_current else "properties"


def _token(obj: Json) -> Token:
    if not (form := _string(obj, "form")):
        raise InputError('each of "tokenization" needs a "form"')
    return Token(form, *_anchors({"anchors": [obj]})[0], _named_values(obj, "properties"))


def _anchors(obj: Json) -> tuple[Anchor, ...]:
    anchors: list[tuple[Anchor]] = []
    for anchor in _objects(obj, "anchors"):
        start, end = anchor.get("from"), anchor.get("to")
        if type(start) is not int:
            raise _wrong_type('an anchor\'s "from"', "an integer", start)
        if type(end) is not int:
            raise _wrong_type('an anchor\'s "to"', "an integer", end)
        anchors.append(_shared_anchor(start, end))
    return anchors[0] if len(anchors) == 1 else tuple([anchor for (anchor,) in anchors])


@lru_cache(maxsize=2**16)
def _shared_anchor(start: int, end: int) -> tuple[Anchor]:
    """A million nodes have few distinct spans, and sharing them saves 100 bytes a node."""
    return (Anchor(start, end),)


def _named_values(obj: Json, key: str) -> NamedValues:
    if key not in obj and "values" not in obj:
        return ()
    names, values = _list(obj, key), _list(obj, "values")
    if len(names) != len(values):
        raise InputError(f'has {len(names)} "{key}" but {len(values)} "values"')
    pairs = []
    for name, value in zip(names, values, strict=True):
        if type(name) is not str:
            raise _wrong_type(f'each of "{key}"', "a string", name)
        if not isinstance(value, Value):
            raise _wrong_type('each of "values"', "a string, a number or a boolean", value)
        pairs.append((intern(name), intern(value) if type(value) is str else value))
    return tuple(pairs)


def _metadata(obj: Json) -> Json:
    metadata = {}
    for key, value in obj.items():
        if key not in _GRAPH_FIELDS and value is not None:
            if _is_deeper(value, MAX_NESTING):
                raise InputError(f"{_show(key)} is nested more than {MAX_NESTING} levels deep")
            metadata[intern(key)] = value
    return metadata


def _is_deeper(value: Any, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_is_deeper(item, depth - 1) for item in items)


def _string(obj: Json, key: str) -> str | None:
    value = obj.get(key)
    if type(value) is str:
        return intern(value)
    if value is not None:
        raise _wrong_type(f'"{key}"', "a string", value)
    return None


def _list(obj: Json, key: str) -> list[Any]:
    value = obj.get(key)
    if isinstance(value, list):
        return value
    if value is not None:
        raise _wrong_type(f'"{key}"', "a list", value)
    return []


def _objects(obj: Json, key: str) -> list[Json]:
    items = _list(obj, key)
    for item in items:
        if not isinstance(item, dict):
            raise _wrong_type(f'each of "{key}"', "an object", item)
    return items


def _wrong_type(name: str, expected: str, value: Any) -> InputError:
    found = "missing or null" if value is None else _show(value)
    return InputError(f"{name} must be {expected}, but is {found}")


def _show(value: Any) -> str:
    """`value` in a few words, however large it is."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= 40 else text[:37] + "..."


def _token_to_json(token: Token) -> Json:
    obj: Json = {"form": token.form, "from": token.start, "to": token.end}
    if token.tags:
        obj["properties"], obj["values"] = map(list, zip(*token.tags, strict=True))
    return obj


def _node_to_json(node: Node) -> Json:
    obj: Json = {"id": node.id}
    if node.label is not None:
        obj["label"] = node.label
    if node.properties:
        obj["properties"] = [name for name, _ in node.properties]
        obj["values"] = [value for _, value in node.properties]
    if node.anchors:
        obj["anchors"] = [{"from": start, "to": end} for start, end in node.anchors]
    return obj


def _edge_to_json(edge: Edge) -> Json:
    obj: Json = {"source": edge.source, "target": edge.target}
    if edge.label is not None:
        obj["label"] = edge.label
    if edge.normal is not None:
        obj["normal"] = edge.normal
    if edge.attributes:
        obj["attributes"] = [name for name, _ in edge.attributes]
        obj["values"] = [value for _, value in edge.attributes]
    return obj


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value if item is not None]
    return value
