"""From an encoded batch to graphs, in the same way for every decoder and every network."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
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
    ranked = inventory.decoder.decode(batch, inventory.framework, search)
    if not search.n_best:
        best = {row: candidates[0] for row, candidates in enumerate(ranked)}
        return [[prediction] for prediction in _finish(inventory, batch, sentences, best, search)]

    # Tagging is dear, so a candidate gets it only if its sentence still lacks graphs.
    found: list[dict[Hashable, Prediction]] = [{} for _ in sentences]
    for rank in range(max(map(len, ranked))):
        next_best = {
            row: candidates[rank]
            for row, candidates in enumerate(ranked)
            if rank < len(candidates) and len(found[row]) < search.n_best
        }
        finished = _finish(inventory, batch, sentences, next_best, search)
        for (row, candidate), (graph, parts) in zip(next_best.items(), finished, strict=True):
            metadata = {**graph.metadata, "log_probability": round(candidate.log_probability, 4)}
            found[row].setdefault(
                content(graph), Prediction(replace(graph, metadata=metadata), parts)
            )
    return [list(predictions.values()) for predictions in found]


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
    starts = {node.id: sum(1 << start for start, _ in node.anchors) for node in graph.nodes}
    starts_below = gather(graph, starts)
    # A node with nothing of its own is known by the words below it.
    nodes = {n.id: n[1:] if n.label or n.anchors else starts_below[n.id] for n in graph.nodes}
    edges = [(nodes[source], nodes[target], *rest) for source, target, *rest in graph.edges]
    tops = [(nodes[top],) for top in graph.tops]
    return frozenset(Counter([*nodes.values(), *edges, *tops]).items())
