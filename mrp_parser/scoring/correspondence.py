"""Find the one-to-one node correspondence under which two graphs share the most triples."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.triples import Triple, nodes_of, shared_triples

# Memory grows with the pairs of nodes and of equal edges: a few million at 1,000 tokens.
MOST_PAIRS = 12_000_000


class TooLargeError(MrpParserError):
    """Two graphs are past `MOST_PAIRS`."""


class Correspondence(NamedTuple):
    partners: dict[int, int]  # the system node for each gold node that has one
    shared: list[Triple]  # as gold triples
    exact: bool  # whether it is proved that no correspondence shares more


def best_correspondence(
    gold: Sequence[Triple], system: Sequence[Triple], ucca: tuple[Graph, Graph] | None = None
) -> Correspondence:
    """Search within a fixed amount of work. Neither sequence may repeat a triple.

    With `ucca`, the graphs that the triples come from, units pair as they do in mtool. Every
    node must then have a triple, and be first mentioned in the order of its graph.
    """
    # Trying the nodes in order first makes every graph match itself, however symmetric it is.
    gold_nodes, system_nodes = nodes_of(gold), nodes_of(system)
    partners = dict(zip(gold_nodes, system_nodes, strict=False))
    if ucca and gold != system:
        partners = {}
    shared = shared_triples(gold, system, partners)
    wanted, found = (Counter(triple.content for triple in side) for side in (gold, system))
    ceiling = (wanted & found).total()
    if len(shared) == ceiling:
        return Correspondence(partners, shared, exact=True)

    links = sum(count * found[content] for content, count in wanted.items() if not content[0])
    if (pairs := links + len(gold_nodes) * len(system_nodes)) > MOST_PAIRS:
        raise TooLargeError(
            f"too large to score: it and the gold graph have {pairs:,} pairs of nodes and of "
            f"equal edges, and the limit is {MOST_PAIRS:,}"
        )

    # NumPy and SciPy take longer to import than all the rest of the command line.
    from mrp_parser.scoring.relaxation import Relaxation
    from mrp_parser.scoring.search import CorrespondenceSearch
    from mrp_parser.scoring.ucca_search import UccaSearch

    relaxation = Relaxation(gold, system)
    search = (
        UccaSearch(relaxation, ceiling, *ucca)
        if ucca
        else CorrespondenceSearch(relaxation, len(shared), ceiling)
    )
    exact = search.run()
    if search.best is not None:
        partners = relaxation.partners(search.best)
        shared = shared_triples(gold, system, partners)
    return Correspondence(partners, shared, exact)
