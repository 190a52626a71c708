"""The sentence of a JSON value: an MRP graph, an object with a field of text, or a string."""

import re
from typing import Any

from mrp_parser.errors import InputError
from mrp_parser.formats import mrp, strict_json
from mrp_parser.formats.columns import Columns
from mrp_parser.formats.io import files
from mrp_parser.graphs.graph import Graph

OPENING = re.compile(r'\ufeff?\s*\{\s*["}]')  # of an object

_MRP_FIELDS = "input", "nodes", "framework"


def parse(columns: Columns, text: str, path: str, line: int, default_id: str) -> Graph:
    try:
        files.check_text(text, path, line)
        value = strict_json.loads(text)
    except InputError:
        value = None  # MRP's reader says what is wrong, and with which id
    if isinstance(value, str):
        return Graph(default_id or str(line), value)
    if not isinstance(value, dict) or (not any(columns) and value.keys() & _MRP_FIELDS):
        return mrp.parse_line(text, path, line, default_id)
    try:
        return mrp.from_json(_as_mrp(value, columns), default_id or str(line))
    except InputError as error:
        raise InputError(error.cause, path, line, error.graph_id) from None


def _as_mrp(fields: dict[str, Any], columns: Columns) -> mrp.Json:
    names = list(fields)
    text, graph_id = (None if at is None else names[at] for at in columns.find(names))
    if not isinstance(sentence := fields[text or ""], str):
        raise InputError(f"the field {text!r} must be a string")
    return {"id": None if graph_id is None else fields[graph_id], "input": sentence}
