from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.parsing.predictions import content


def test_n_best_tells_units_apart_by_their_words():
    def scenes(*owners):
        """Two scenes, 1 and 2, that share out four words with the same role."""
        leaves = [Node(3 + n, None, (Anchor(2 * n, 2 * n + 1),)) for n in range(4)]
        edges = [Edge(0, 1, "H"), Edge(0, 2, "H")]
        edges += [Edge(owner, 3 + n, "A") for n, owner in enumerate(owners)]
        nodes = (*map(Node, range(3)), *leaves)
        return content(Graph("1", "a b c d", "ucca", nodes=nodes, edges=(*edges,), tops=(0,)))

    assert scenes(1, 1, 2, 2) == scenes(2, 2, 1, 1) != scenes(1, 2, 2, 2)
