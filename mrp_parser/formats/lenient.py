"""A parser's faulty graphs, read as the official scorers read them. Only scoring does this.

mtool takes repeated node ids, anchors outside the text and values of any type. The `smatch` package
takes a graph whose last brackets are missing. What they too refuse stays a bad item.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mrp_parser.errors import InputError
from mrp_parser.formats import mrp, penman_blocks
from mrp_parser.formats.io.record import Record
from mrp_parser.formats.mrp import Json
from mrp_parser.graphs.graph import Graph


def mended(record: Record, format: str) -> Graph | None:
    """The graph of a record that its reader refused, if its format's scorer would make one."""
    try:
        return _MENDERS[format](record) if format in _MENDERS else None
    except (InputError, AttributeError, KeyError, RecursionError, TypeError, ValueError):
        return None  # it has some other shape altogether, which the reader has named


def _penman(record: Record) -> Graph | None:
    if not record.text.rstrip().endswith(")"):
        return None  # it was cut off, perhaps inside a word
    closing = ")" * penman_blocks.open_brackets(record.text)
    return record._replace(text=record.text + closing).graph()


def _mrp(record: Record) -> Graph:
    obj = json.loads(record.text, parse_constant=str)
    # Read without its text, a graph may have anchors past the end of it.
    text = obj.pop("input", None)
    if not isinstance(text, str | None):
        raise TypeError(text)
    obj.pop("tokenization", None)
    obj["nodes"] = _merged([_node(node, text) for node in obj.get("nodes") or ()])
    for edge in obj.get("edges") or ():
        _spell_out(edge, mrp.attributes_key(edge))
    text_and_graph = json.dumps([text, obj], ensure_ascii=False)
    text_and_graph.encode()  # half of a surrogate pair could not be shown
    return replace(record._replace(text=json.dumps(obj)).graph(), input=text)


def _node(node: Json, text: str | None) -> Json:
    _spell_out(node, "properties")
    spans = [(a["from"], a["to"]) for a in node.get("anchors") or () if "from" in a and "to" in a]
    node["anchors"] = [_clipped(start, end, text) for start, end in spans if start < end]
    return node


def _clipped(start: int, end: int, text: str | None) -> Json:
    """An anchor that is wholly outside the text still counts, as one that covers nothing."""
    if text is not None:
        is_outside = end <= 0 or start >= len(text)
        start, end = (len(text), len(text) + 1) if is_outside else (start, min(end, len(text)))
    return {"from": max(start, 0), "to": max(end, 0)}


def _spell_out(part: Json, key: str) -> None:
    """Turn the label, names and values of a node or an edge into strings."""
    if part.get("label") is not None:
        part["label"] = str(part["label"])
    pairs = list(zip(part.get(key) or (), part.get("values") or (), strict=False))
    part[key] = [str(name) for name, _ in pairs]
    part["values"] = [value if isinstance(value, bool) else str(value) for _, value in pairs]


def _merged(nodes: list[Json]) -> list[Json]:
    """Nodes with one id are one node. A second label or anchoring counts on a node of its own."""
    merged: dict[Any, Json] = {}
    for place, node in enumerate(nodes):
        first = merged.setdefault(node["id"], node)
        if first is node:
            continue
        first["properties"] += node["properties"]
        first["values"] += node["values"]
        for key in filter(node.get, ("label", "anchors")):
            first[key] = first.get(key) or node[key]
            if first[key] != node[key]:
                name = f"{node['id']} again at {place}"
                merged.setdefault(name, {"id": name})[key] = node[key]
    return list(merged.values())


_MENDERS: dict[str, Callable[[Record], Graph | None]] = {"mrp": _mrp, "penman": _penman}
