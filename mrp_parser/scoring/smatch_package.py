"""Smatch as the `smatch` package (1.0.4) counts it, which AMR papers report, with our search.

Unlike in mtool's variant, two tops match whatever their concepts, `:wiki` counts, and
`:consist-of` is a plain role.
"""

from collections.abc import Iterator

from mrp_parser.formats.trees import WIKI
from mrp_parser.graphs.graph import Graph, Value
from mrp_parser.scoring import mrp
from mrp_parser.scoring.correspondence import best_correspondence
from mrp_parser.scoring.metric import Comparison, Metric
from mrp_parser.scoring.normalization import fold
from mrp_parser.scoring.triples import Triple

KINDS = ("tops", "labels", "properties", "edges")
_PLAIN_ROLES = {"consist-of", "prep-on-behalf-of", "prep-out-of"}


def _triples(graph: Graph) -> Iterator[Triple]:
    links = graph.metadata.get(WIKI)
    for node in graph.nodes:
        if node.label is not None:
            yield Triple(node.id, node.id, "labels", _folded(node.label))
        title = links.get(str(node.id)) if isinstance(links, dict) else None
        for role, value in (*node.properties, *([] if title is None else [(WIKI, title)])):
            # The package loses a constant under an inverted role, and reads one word of the others.
            if not _inverse(role):
                word = next(iter(str(value).split()), "")
                yield Triple(node.id, node.id, "properties", (_folded(role), _folded(word)))
    for top in graph.tops:
        yield Triple(top, top, "tops", None)
    for source, target, label, *_ in graph.edges:
        if plain := _inverse(label or ""):
            source, target, label = target, source, plain
        yield Triple(source, target, "edges", _folded(label or ""))


def _inverse(role: str) -> str | None:
    if role.endswith("-of") and role not in _PLAIN_ROLES:
        return role.removesuffix("-of")
    return "domain" if role == "mod" else None


def _folded(value: Value) -> str:
    return fold(value).rstrip("_")


def _match(gold: Graph, system: Graph) -> Comparison:
    wanted, found = (list(dict.fromkeys(_triples(graph))) for graph in (gold, system))
    return mrp.Matching(wanted, found, best_correspondence(wanted, found)).comparison(KINDS)


SMATCH_PACKAGE = Metric(KINDS, _match, searches=True, layout="total")
