"""How the cost of parsing grows with the input."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.stopwatch import peak_megabytes
from benchmarks.subject import Subject, graphs, predict, write_text
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.tokens import tokenize
from mrp_parser.parsing.items import BATCH_SIZE
from mrp_parser.parsing.parser import Parser

LONG = 400  # tokens


def tenfold(subject: Subject, data: str, count: int, folder: Path) -> tuple[float, float]:
    """Time and peak memory for ten times `count` sentences, relative to those for `count`."""
    gold = graphs(data, 11 * count)
    _, parser = subject.load(gold)
    few, many = (
        write_text(gold[:count], folder / "1.txt"),
        write_text(gold[count:], folder / "10.txt"),
    )
    predict(parser, write_text(gold[-20:], folder / "warm-up.txt"))
    del gold
    seconds, megabytes = _seconds(parser, few), peak_megabytes()
    return _seconds(parser, many) / seconds, peak_megabytes() / megabytes


def long_sentences(subject: Subject, data: str, count: int, folder: Path) -> tuple[float, float]:
    """A long sentence's cost per token, relative to a usual one's: each alone, and in a file."""
    usual = graphs(data, max(count, LONG // 4))  # enough to make a long one
    long = list(_joined(usual))
    _, parser = subject.load(usual + long)

    def cost(gold: list[Graph], batch_size: int = BATCH_SIZE) -> float:
        seconds = _seconds(parser, write_text(gold, folder / "text.txt"), batch_size)
        return seconds / sum(len(tokenize(graph.input or "")) for graph in gold)

    cost(usual[-5:])
    return cost(long[:1], 1) / cost(usual[:20], 1), cost(long) / cost(usual)


def _seconds(parser: Parser, text: Path, batch_size: int = BATCH_SIZE) -> float:
    start = time.perf_counter()
    predict(parser, text, batch_size)
    return time.perf_counter() - start


def _joined(gold: Iterable[Graph]) -> Iterator[Graph]:
    """Runs of graphs as single ones of at least `LONG` tokens."""
    text, nodes, edges = "", list[Node](), list[Edge]()
    for graph in gold:
        ids = {node.id: len(nodes) + index for index, node in enumerate(graph.nodes)}
        for node in graph.nodes:
            anchors = tuple(Anchor(len(text) + a, len(text) + b) for a, b in node.anchors)
            nodes.append(node._replace(id=ids[node.id], anchors=anchors))
        edges += [Edge(ids[edge.source], ids[edge.target], edge.label) for edge in graph.edges]
        text += f"{graph.input} "
        if len(tokenize(text)) >= LONG:
            yield Graph(graph.id, text, graph.framework, tuple(nodes), tuple(edges))
            text, nodes, edges = "", [], []
