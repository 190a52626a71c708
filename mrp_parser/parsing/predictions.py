"""From an encoded batch to graphs, in the same way for every decoder and every network."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from mrp_parser.decoders import Candidate, Search
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.network import EncodedBatch
from mrp_parser.parsing.confidence import Certainty, certainties
from mrp_parser.scoring.ucca import gather


class Prediction(NamedTuple):
    graph: Graph
    certainties: Mapping[str, list[Certainty]]  # empty, unless the search asked for confidence


def predict(
    inventory: Inventory, batch: EncodedBatch, sentences: Sequence[Sentence], search: Search
) -> list[list[Prediction]]:
    """For each sentence its best graph, or up to `search.n_best` different ones."""
    ranked = list(map(iter, inventory.decoder.decode(batch, inventory.framework, search)))
    if not search.n_best:
        best = dict(enumerate(map(next, ranked)))
        return [[prediction] for prediction in _finish(inventory, batch, sentences, best, search)]

    # Building and tagging are dear, so a candidate is taken only if its sentence lacks graphs.
    found = [_Distinct() for _ in sentences]
    while True:
        next_best = {
            row: candidate
            for row, candidates in enumerate(ranked)
            if len(found[row].predictions) < search.n_best
            for candidate in islice(candidates, 1)
        }
        if not next_best:
            return [distinct.predictions for distinct in found]
        finished = _finish(inventory, batch, sentences, next_best, search)
        for (row, candidate), (graph, parts) in zip(next_best.items(), finished, strict=True):
            metadata = {**graph.metadata, "log_probability": round(candidate.log_probability, 4)}
            found[row].add(Prediction(replace(graph, metadata=metadata), parts))


class _Distinct:
    """Predictions that differ in `content`. That is as large as a graph, so it is not kept."""

    def __init__(self) -> None:
        self.predictions: list[Prediction] = []
        self._by_hash: dict[int, list[Graph]] = {}

    def add(self, prediction: Prediction) -> None:
        own = content(prediction.graph)
        alike = self._by_hash.setdefault(hash(own), [])
        if own not in map(content, alike):
            alike.append(prediction.graph)
            self.predictions.append(prediction)


def _finish(
    inventory: Inventory,
    batch: EncodedBatch,
    sentences: Sequence[Sentence],
    candidates: Mapping[int, Candidate],
    search: Search,
) -> list[Prediction]:
    """Complete, tag and convert the candidates of some rows."""
    framework = inventory.framework
    skeletons = [
        framework.complete(candidates[row].skeleton) if row in candidates else Skeleton(0)
        for row in range(len(sentences))
    ]
    tagged = inventory.tagging.tag(batch, sentences, skeletons)
    adding = inventory.addition_tagging
    additions = adding.add(batch, sentences, skeletons) if adding else None
    predictions = []
    for row, candidate in candidates.items():
        graph = framework.to_graph(tagged[row].skeleton, sentences[row])
        if additions:
            graph = replace(graph, additions=additions[row])
        parts = certainties(graph, framework, candidate, tagged[row]) if search.confidence else {}
        predictions.append(Prediction(graph, parts))
    return predictions


def content(graph: Graph) -> Hashable:
    """What is left of a graph without the order of its parts."""
    nodes: dict[int, Hashable] = {n.id: n[1:] for n in graph.nodes if n.label or n.anchors}
    if len(nodes) < len(graph.nodes):
        # A node with nothing of its own is known by the words below it.
        starts = {node.id: sum(1 << start for start, _ in node.anchors) for node in graph.nodes}
        nodes = {**gather(graph, starts), **nodes}
    edges = [(nodes[source], nodes[target], *rest) for source, target, *rest in graph.edges]
    tops = [(nodes[top],) for top in graph.tops]
    return frozenset(Counter([*nodes.values(), *edges, *tops]).items())
