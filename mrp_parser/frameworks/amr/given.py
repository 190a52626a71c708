"""Alignments that users already have: ISI's `~e.N` markers, and MRP companion files.

Both list nodes in one shape, in which the numbers count another tokenizer's tokens:

    {"id": 2, "label": [8], "properties": ["op1"], "values": [[0]]}

The "properties" may name edges as well. Those are passed over.
"""

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from mrp_parser.errors import InputError
from mrp_parser.formats import strict_json
from mrp_parser.formats.io import files
from mrp_parser.frameworks.amr import spelling
from mrp_parser.frameworks.amr.parts import Alignment, Part, Parts
from mrp_parser.graphs.graph import Graph, Token
from mrp_parser.graphs.skeleton import Span


class _Item(NamedTuple):
    node: int
    role: str | None  # None for the concept
    indices: list[int]


def given_alignment(graph: Graph, tokens: Sequence[Token]) -> Alignment:
    """The alignments that came with `graph`, if any, as spans of `tokens`.

    Raises `InputError` with the graph's id and the cause.
    """
    try:
        items = list(_items(graph.metadata.get("alignments", [])))
        return _alignment(items, graph, tokens, _with_whole_tags(graph.tokens))
    except InputError as error:
        raise InputError(error.cause, graph_id=graph.id) from None


class AlignmentCompanion:
    """A file of MRP lines in the framework "alignment", as ISI's aligner and JAMR gave them."""

    def __init__(self, path: files.StrPath) -> None:
        self._path = path = os.fspath(path)
        self._entries: dict[str, tuple[int, list[_Item]]] = {}
        files.check_readable(path)
        for line, text in files.filled_lines(path):
            files.check_text(text, path, line)
            try:
                entry = strict_json.loads(text)
                if not isinstance(entry, dict) or type(entry.get("id")) not in (str, int):
                    raise InputError('each line must be a JSON object with the "id" of a graph')
                items = list(_items(entry.get("nodes") or []))
                if self._entries.setdefault(str(entry["id"]), (line, items))[1] != items:
                    raise InputError(f"a second, different alignment of graph {entry['id']}")
            except InputError as error:
                raise InputError(error.cause, path, line) from None
        if not self._entries:
            raise InputError("the file is empty", path)

    def __contains__(self, graph_id: str) -> bool:
        return graph_id in self._entries

    def alignment(
        self, graph: Graph, tokens: Sequence[Token], counted: Sequence[Token]
    ) -> Alignment:
        """What the file has for `graph`, if anything, as spans of `tokens`.

        `counted` are the tokens that its indices refer to: those of the syntactic companion.
        """
        line, items = self._entries.get(graph.id, (None, []))
        try:
            return _alignment(items, graph, tokens, counted)
        except InputError as error:
            raise InputError(error.cause, self._path, line, graph.id) from None


def _with_whole_tags(tokens: Sequence[Token]) -> list[Token]:
    """ISI counts an XML tag as one token, though `::tok` has spaces between its attributes."""
    line = " ".join(token.form for token in tokens)
    inside = {at for tag in spelling.XML_TAG.finditer(line) for at in range(*tag.span())}
    whole: list[Token] = []
    space = -1  # before the token, in the line
    for token in tokens:
        if space in inside:
            whole[-1] = whole[-1]._replace(end=token.end)
        else:
            whole.append(token)
        space += len(token.form) + 1
    return whole


def _items(nodes: Any) -> Iterator[_Item]:
    if not isinstance(nodes, list):
        raise InputError("the aligned nodes must be a list")
    for node in nodes:
        if not isinstance(node, dict) or type(node.get("id")) is not int:
            raise InputError('each aligned node must be an object with an integer "id"')
        roles, values = node.get("properties") or [], node.get("values") or []
        if not (_is_list(roles, str) and _is_list(values, list) and len(roles) == len(values)):
            raise InputError(f'node {node["id"]}: each of "properties" needs a list in "values"')
        for role, indices in [(None, node.get("label") or []), *zip(roles, values, strict=True)]:
            if not _is_list(indices, int):
                raise InputError(f"node {node['id']}: an alignment must be a list of token indices")
            yield _Item(node["id"], role and role.lower(), sorted(set(indices)))


def _is_list(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(type(item) is kind for item in value)


def _alignment(
    items: Sequence[_Item], graph: Graph, tokens: Sequence[Token], counted: Sequence[Token]
) -> Alignment:
    if not items:
        return {}
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    spans = {}
    for part, indices in _indices(items, graph).items():
        if wrong := [index for index in indices if not 0 <= index < len(counted)]:
            raise InputError(
                f"node {part[0]} is aligned with token {wrong[0]}, counted from 0, "
                f"but the alignment's sentence has {len(counted)} tokens"
            )
        if indices:
            # Of several mentions, or words with a gap, the first unbroken run counts.
            end = max(index for at, index in enumerate(indices) if index == indices[0] + at)
            first = bisect_right(ends, counted[indices[0]].start)
            last = bisect_left(starts, counted[end].end) - 1
            if first <= last:
                spans[part] = Span(first, last)
    return _without_overlaps(_with_whole_constants(spans, graph, tokens))


def _indices(items: Sequence[_Item], graph: Graph) -> dict[Part, list[int]]:
    nodes = {node.id: node for node in graph.nodes}
    found: dict[Part, list[int]] = {}
    for node_id, role, indices in items:
        if node_id not in nodes:
            raise InputError(f"node {node_id} is aligned, but the graph has no such node")
        if role is None:
            found[node_id, None] = found.get((node_id, None)) or indices
            continue
        for index, (name, _) in enumerate(nodes[node_id].properties):
            if name.lower() == role and (node_id, index) not in found:
                found[node_id, index] = indices
                break
    # JAMR gives every word of a name the tokens of the whole name.
    for node in graph.nodes:
        if node.label == "name" and len(whole := found.get((node.id, 0), [])) > 1:
            ops = [(node.id, index) for index in range(len(node.properties))]
            if len(ops) == len(whole) and all(found.get(op) == whole for op in ops):
                found |= {op: [index] for op, index in zip(ops, whole, strict=True)}
    return found


def _with_whole_constants(spans: Alignment, graph: Graph, tokens: Sequence[Token]) -> Alignment:
    """ISI marks one token of "B - Raf", but a parser can only copy the name from all three."""
    parts, words = Parts(graph), spelling.words_of(graph.input or "", tokens)
    wider: dict[int, Span] = {}
    for part, span in spans.items():
        if part[1] is not None:
            found = spelling.matches(parts.labels[part], parts.role(part), words)
            for first, (_, last) in found.items():
                if first <= span.first and span.last <= last:
                    wider |= dict.fromkeys(range(first, last + 1), Span(first, last))
                    break
    return {
        part: Span(wider.get(span.first, span).first, wider.get(span.last, span).last)
        for part, span in spans.items()
    }


def _without_overlaps(spans: Alignment) -> Alignment:
    """A span that overlaps shorter ones gives way to the first of them."""
    kept: dict[int, Span] = {}
    settled = {}
    for part, span in sorted(spans.items(), key=lambda item: item[1].last - item[1].first):
        inside = range(span.first, span.last + 1)
        settled[part] = span = next((kept[at] for at in inside if at in kept), span)
        kept |= dict.fromkeys(range(span.first, span.last + 1), span)
    return settled
