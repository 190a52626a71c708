"""Find the one-to-one node correspondence under which two graphs share the most facts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mrp_parser.graph import Graph
from mrp_parser.scoring.facts import Fact, nodes_of, shared_facts


class Correspondence(NamedTuple):
    partners: dict[int, int]  # the system node for each gold node that has one
    shared: list[Fact]  # as gold facts
    exact: bool  # whether it is proved that no correspondence shares more


def best_correspondence(
    gold: Sequence[Fact], system: Sequence[Fact], ucca: tuple[Graph, Graph] | None = None
) -> Correspondence:
    """Search within a fixed amount of work. Neither sequence may repeat a fact.

    With `ucca`, the graphs that the facts come from, units pair as they do in mtool. Every
    node must then have a fact, and be first mentioned in the order of its graph.
    """
    # Trying the nodes in order first makes every graph match itself, however symmetric it is.
    partners = dict(zip(nodes_of(gold), nodes_of(system), strict=False))
    if ucca and gold != system:
        partners = {}
    shared = shared_facts(gold, system, partners)
    ceiling = (Counter(f.content for f in gold) & Counter(f.content for f in system)).total()
    if len(shared) == ceiling:
        return Correspondence(partners, shared, exact=True)

    # NumPy and SciPy take longer to import than all the rest of the command line.
    from mrp_parser.scoring.relaxation import Relaxation
    from mrp_parser.scoring.search import Search
    from mrp_parser.scoring.ucca_search import UccaSearch

    relaxation = Relaxation(gold, system)
    search = (
        UccaSearch(relaxation, ceiling, *ucca) if ucca else Search(relaxation, len(shared), ceiling)
    )
    exact = search.run()
    if search.best is not None:
        partners = relaxation.partners(search.best)
        shared = shared_facts(gold, system, partners)
    return Correspondence(partners, shared, exact)
