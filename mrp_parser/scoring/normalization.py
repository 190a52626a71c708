"""Remove the differences in spelling that the MRP shared tasks do not count as errors.

In "Owls, we think, hunt." the anchors "Owls," and "Owls" are the same, as are the labels
`_Owl_n_1` and `_owl_n_1`, and the edges `a -ARG0-of-> b` and `b -arg0-> a`.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

from mrp_parser.graphs.graph import Anchor, Edge, Graph, NamedValues, Value

_SPACE = " \t\n\f"
_TRIMMED = _SPACE + ".?!;,:\"'()[]{}\u2018\u2019\u201c\u201d"
_DEFAULT_ATTRIBUTES = {("remote", "false"), ("effective", "false"), ("member", "false")}


def fold(value: Value) -> str:
    return str(value).lower()


def fold_values(values: NamedValues) -> list[tuple[str, str]]:
    return [(fold(name), fold(value)) for name, value in values]


def plain_edge(edge: Edge) -> Edge:
    """The edge in its plain direction and in lower case, without default attributes."""
    source, target, label, attributes, normal = edge
    is_inverted, role = _plain_role(label, normal)
    if attributes:
        attributes = tuple(p for p in fold_values(attributes) if p not in _DEFAULT_ATTRIBUTES)
    if is_inverted:
        source, target = target, source
    return Edge(source, target, role, attributes)


@lru_cache(maxsize=2**10)  # a corpus has few roles
def _plain_role(label: str | None, normal: str | None) -> tuple[bool, str | None]:
    if normal := normal or _inverse(label or ""):
        return True, fold(normal)
    return False, fold(label) if label else None


def _inverse(label: str) -> str | None:
    if label == "mod":
        return "domain"
    # `consist-of` is a plain role in AMR, but the official scorer inverts it too.
    is_preposition = label.startswith("prep-") and not label.endswith("-of-of")
    return label.removesuffix("-of") if label.endswith("-of") and not is_preposition else None


def anchorings(gold: Graph, system: Graph) -> tuple[dict[int, int], dict[int, int]]:
    """For each graph, the characters that each anchored node covers, as a bit mask."""
    # Trimming one side alone would make equal anchors differ.
    trim = all(graph.input for graph in (gold, system) if graph.nodes)
    if trim:
        return _trimmed_anchoring(gold), _trimmed_anchoring(system)
    # Without a text an offset can be any number, so a bit stands for a whole span.
    bits: dict[Anchor, int] = {}
    return _raw_anchoring(gold, bits), _raw_anchoring(system, bits)


def word_places(graph: Graph, trim: bool) -> dict[int, Hashable]:
    """For each node, its anchors or, for want of any, its id. Bare marks keep their places."""
    text = graph.input if trim else None
    return {
        node.id: tuple(_trimmed(anchor, text) if text else anchor for anchor in node.anchors)
        or node.id
        for node in graph.nodes
    }


def _raw_anchoring(graph: Graph, bits: dict[Anchor, int]) -> dict[int, int]:
    return {
        node.id: sum(bits.setdefault(span, 1 << len(bits)) for span in spans)
        for node in graph.nodes
        if (spans := _merge(node.anchors, ""))
    }


def _trimmed_anchoring(graph: Graph) -> dict[int, int]:
    covered = _coverage(graph.input or "")
    masks = ((node.id, covered(node.anchors)) for node in graph.nodes)
    return {node: mask for node, mask in masks if mask is not None}


@lru_cache(maxsize=1)  # both graphs of a pair, under each metric, mostly have the same spans
def _coverage(text: str) -> Callable[[tuple[Anchor, ...]], int | None]:
    # Sets of positions are bit masks, which stay small when many nodes span a long sentence.
    visible = sum(1 << position for position, char in enumerate(text) if char not in _SPACE)

    @lru_cache(maxsize=2**10)
    def covered(anchors: tuple[Anchor, ...]) -> int | None:
        spans = _merge(anchors, text)
        return visible & _trimmed_positions(spans, text) if spans else None

    return covered


def _merge(anchors: Iterable[Anchor], text: str) -> tuple[Anchor, ...]:
    spans: list[Anchor] = []
    for anchor in sorted(anchors):
        if anchor.start >= anchor.end:
            continue
        if spans and _continues(spans[-1], anchor, text):
            spans[-1] = Anchor(spans[-1].start, max(spans[-1].end, anchor.end))
        else:
            spans.append(anchor)
    return tuple(spans)


def _continues(left: Anchor, right: Anchor, text: str) -> bool:
    if right.start <= left.end:
        return True
    # The official scorer bridges white space only from a span that itself ends in white space.
    return bool(text) and not text[left.end - 1 : right.start].strip(_SPACE)


def _trimmed_positions(spans: Iterable[Anchor], text: str) -> int:
    positions = 0
    for span in spans:
        start, end = _trimmed(span, text)
        positions |= ((1 << end - start) - 1) << start
    return positions


def _trimmed(span: Anchor, text: str) -> tuple[int, int]:
    covered = text[span.start : span.end]
    start = span.end - len(covered.lstrip(_TRIMMED))
    return start, start + len(covered.strip(_TRIMMED))
