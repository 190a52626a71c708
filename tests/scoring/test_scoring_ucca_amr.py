import random
from dataclasses import replace
from itertools import permutations

import pytest

from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.scoring import METRICS, Counts, mrp, score, ucca_search
from mrp_parser.scoring.triples import shared_triples

UCCA, SMATCH = METRICS["ucca"], METRICS["smatch"]


def with_edge(graph, place, **change):
    edges = list(graph.edges)
    edges[place] = edges[place]._replace(**change)
    return replace(graph, edges=tuple(edges))


def test_ucca_counts_labels_and_remote_edges_apart(owls):
    gold = owls["ucca"]
    result = score([gold], [with_edge(with_edge(gold, 1, label="S"), 5, target=3)], "ucca")
    assert result.counts == {
        "labeled_primary": Counts(5, 5, 4),
        "labeled_remote": Counts(1, 1, 0),
        "unlabeled_primary": Counts(5, 5, 5),
        "unlabeled_remote": Counts(1, 1, 0),
    }
    assert result.total.f1 == result.to_json()["labeled"]["primary"]["f"] == 0.8


def test_a_yield_ignores_punctuation_and_remote_children(owls):
    gold = owls["ucca"]
    # The scene loses "mice", so every edge at it is wrong, even if a remote edge leads there.
    moved = with_edge(gold, 2, source=1)
    moved = replace(moved, edges=(*moved.edges, Edge(5, 3, "A", (("remote", True),))))
    assert UCCA.compare(gold, moved)["labeled_primary"] == Counts(5, 5, 2)
    assert UCCA.compare(gold, with_edge(gold, 3, source=5))["labeled_primary"] == Counts(5, 5, 5)


def test_ucca_scores_a_deep_cycle():
    nodes = (Node(0, None, (Anchor(0, 2),)), *map(Node, range(1, 3000)))
    edges = tuple(Edge((node + 1) % 3000, node, "C") for node in range(3000))
    graph = Graph("1", "Hi", "ucca", nodes, edges)
    assert score([graph], [graph], "ucca").total.f1 == 1


def test_smatch_ties_the_top_to_its_label(owls):
    gold = owls["amr"]
    system = replace(gold, nodes=tuple(node._replace(label="owl") for node in gold.nodes))
    assert score([gold], [system], "mrp").total == Counts(7, 7, 5)
    figures = score([gold], [system], "smatch").to_json()
    counts = {"n": 1, "paired_by": "id", "whole": 0, "exact": 1, "g": 7, "s": 7, "c": 4}
    assert figures == pytest.approx(counts | dict.fromkeys("prf", 4 / 7))


def test_smatch_reads_an_inverted_edge_as_the_plain_one(owls):
    inverted = with_edge(owls["amr"], 0, source=0, target=1, label="arg0-of")
    assert SMATCH.compare(owls["amr"], inverted)["edges"] == Counts(2, 2, 2)


def test_the_mrp_metric_pairs_a_ucca_leaf_only_with_a_leaf(owls):
    gold = owls["ucca"]
    wrapped = with_edge(gold, 1, target=6)
    wrapped = replace(
        wrapped, nodes=(*gold.nodes, Node(6)), edges=(*wrapped.edges, Edge(6, 2, "C"))
    )
    unanchored = replace(gold, nodes=tuple(n._replace(anchors=()) for n in gold.nodes))
    assert score([unanchored], [wrapped]).counts["edges"].correct == 5
    as_eds = [[replace(graph, framework="eds")] for graph in (unanchored, wrapped)]
    assert score(*as_eds).counts["edges"].correct == 6


def random_tree(rng):
    nodes = (*map(Node, range(3)), *(Node(3 + n, None, (Anchor(n, n + 1),)) for n in range(3)))
    edges = (Edge(rng.randrange(min(n, 3)), n, rng.choice("AC")) for n in range(1, 6))
    return Graph("1", "abc", "ucca", nodes, tuple(edges), (0,))


def descendants(graph, node):
    children = [edge.target for edge in graph.edges if edge.source == node]
    return {below for child in children for below in (child, *descendants(graph, child))}


@pytest.mark.parametrize("seed", range(25))
def test_the_ucca_search_equals_brute_force_under_the_same_rules(seed):
    rng = random.Random(seed)
    gold, system = random_tree(rng), random_tree(rng)
    found = mrp.matching(gold, system)
    turns = list(ucca_search._greedy_pairing(ucca_search._likeness(gold, system)))
    ours, theirs = ([descendants(graph, n) for n in range(6)] for graph in (gold, system))

    def value(choices):
        """Of the pairs that the rules let stand, in turn."""
        partners = {}
        for node in turns:
            if (other := choices.get(node, 6)) >= 6:
                continue
            alike = bool(ours[node]) == bool(theirs[other]) or not partners
            if alike and all(partners[n] in theirs[other] for n in ours[node] & partners.keys()):
                partners[node] = other
        return len(partners) + len(shared_triples(found.gold, found.system, partners))

    best = max(value(dict(enumerate(order))) for order in permutations(range(7), 6))
    assert found.best.exact
    assert value(found.best.partners) == len(found.best.partners) + len(found.best.shared) == best
