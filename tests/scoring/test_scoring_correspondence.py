import random
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser.scoring import search
from mrp_parser.scoring.correspondence import best_correspondence
from mrp_parser.scoring.triples import Triple

SIZE = 5
nodes = st.integers(0, SIZE - 1)
triples = st.builds(Triple, nodes, nodes, st.just("edges"), st.sampled_from("ab"))
graphs = st.lists(triples, max_size=16, unique=True)


def count_shared(gold, system, partners):
    moved = {(partners.get(a), partners.get(b), kind, value) for a, b, kind, value in gold}
    return len(moved & set(system))


def brute_force(gold, system, size):
    orders = permutations(range(size))
    return max(count_shared(gold, system, dict(enumerate(order))) for order in orders)


def random_edges(rng, size, count):
    pairs = rng.sample(list(permutations(range(size), 2)), count)
    return [Triple(source, target, "edges", None) for source, target in pairs]


def assert_consistent(gold, system, best):
    assert len(set(best.partners.values())) == len(best.partners)
    assert len(best.shared) == count_shared(gold, system, best.partners)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(graphs, graphs)
def test_small_graphs_reach_the_brute_force_optimum(gold, system):
    best = best_correspondence(gold, system)
    assert_consistent(gold, system, best)
    assert best.exact
    assert len(best.shared) == brute_force(gold, system, SIZE)


@pytest.mark.parametrize("seed", range(15))
def test_branching_alone_reaches_the_optimum(seed, monkeypatch):
    monkeypatch.setattr(search, "_STEPS_PER_BRANCH", 1)
    rng = random.Random(seed)
    gold, system = random_edges(rng, SIZE, 8), random_edges(rng, SIZE, 9)
    best = best_correspondence(gold, system)
    assert best.exact
    assert len(best.shared) == brute_force(gold, system, SIZE)


def test_a_hopeless_search_stops_and_says_so():
    rng = random.Random(0)
    gold, system = random_edges(rng, 40, 120), random_edges(rng, 40, 120)
    best = best_correspondence(gold, system)
    assert_consistent(gold, system, best)
    assert not best.exact
    assert best == best_correspondence(gold, system)


def test_a_large_graph_without_labels_matches_itself():
    rng = random.Random(0)
    graph = list({Triple(node, rng.randrange(1000), "edges", None): None for node in range(1000)})
    assert best_correspondence(graph, graph).shared == graph
