"""Cut a parser's dependency trees at the gold sentence breaks, where it chose others.

UD's scorer aligns two files by their whole text, less white space. To the same effect, each of the
parser's words moves to the gold sentence in which it starts. A head in another sentence is wrong
in any case, and a bare node stands for it.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, same_framework


def recut(gold: Sequence[Graph | None], system: Sequence[Graph | None]) -> list[Graph] | None:
    """A graph for each gold one, or None unless both are UD of one text with other breaks."""
    golds, systems = (
        [graph for graph in side if graph and graph.input and same_framework(graph.framework, "ud")]
        for side in (gold, system)
    )
    if (len(golds), len(systems)) != (len(gold), len(system)):
        return None
    wanted, found = ([_unspaced(graph) for graph in side] for side in (golds, systems))
    if wanted == found or "".join(wanted) != "".join(found):
        return None
    sentences, offset = _Sentences(golds), 0
    for graph, text in zip(systems, found, strict=True):
        sentences.add(graph, offset)
        offset += len(text)
    return sentences.graphs()


def _unspaced(graph: Graph) -> str:
    return "".join((graph.input or "").split())


class _Sentences:
    """The gold sentences, which gather the parser's words. Offsets leave out white space."""

    def __init__(self, gold: list[Graph]) -> None:
        self._gold = gold
        self._starts = [0, *accumulate(len(_unspaced(graph)) for graph in gold)]
        self._positions = [  # in its own sentence, for each offset
            at for graph in gold for at, char in enumerate(graph.input or "") if not char.isspace()
        ]
        self._nodes: dict[int, list[Node]] = defaultdict(list)
        self._edges: dict[int, list[Edge]] = defaultdict(list)
        self._tops: dict[int, list[int]] = defaultdict(list)

    def add(self, graph: Graph, offset: int) -> None:
        visible = (not char.isspace() for char in graph.input or "")
        offsets = list(accumulate(visible, initial=offset))
        sentence, moved = self._sentence_at(offset), {}
        for node in graph.nodes:
            spans = [[offsets[min(at, len(offsets) - 1)] for at in span] for span in node.anchors]
            if spans:  # an empty node stays with the word before it
                sentence = self._sentence_at(spans[0][0])
            # A token across a gold break is none of the gold tokens.
            anchors = tuple(
                Anchor(self._positions[start], self._positions[end - 1] + 1)
                for start, end in spans
                if start < end <= self._starts[sentence + 1]
            )
            moved[node.id] = sentence, self._add_node(sentence, node._replace(anchors=anchors))
        for top in graph.tops:
            self._tops[moved[top][0]].append(moved[top][1])
        for edge in graph.edges:
            (home, source), (sentence, target) = moved[edge.source], moved[edge.target]
            if home != sentence:
                source = self._add_node(sentence, Node(0))
            self._edges[sentence].append(edge._replace(source=source, target=target))

    def graphs(self) -> list[Graph]:
        return [
            Graph(gold.id, gold.input, gold.framework, *self._parts(sentence))
            for sentence, gold in enumerate(self._gold)
        ]

    def _parts(self, at: int) -> tuple[tuple[Node, ...], tuple[Edge, ...], tuple[int, ...]]:
        return tuple(self._nodes[at]), tuple(self._edges[at]), tuple(self._tops[at])

    def _sentence_at(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._gold)) - 1

    def _add_node(self, sentence: int, node: Node) -> int:
        nodes = self._nodes[sentence]
        nodes.append(node._replace(id=len(nodes)))
        return nodes[-1].id
