"""What each system over words can build, by brute force on short sentences."""

import random
from functools import cache
from itertools import combinations, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.decoders.transition.systems import (
    SYSTEMS,
    arc_standard,
    attach,
    list_arc_eager,
)
from mrp_parser.graphs import trees
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex

TREE_SYSTEMS = ["arc_standard", "arc_eager", "arc_eager_dynamic", "swap"]
WORD_SYSTEMS = [*TREE_SYSTEMS, "attach", "list_arc_eager"]


def skeleton(length, arcs, tops):
    words = tuple(Vertex(None, (Span(n, n),)) for n in range(length))
    return Skeleton(length, words, tuple(Arc(*arc) for arc in arcs), tuple(tops))


def facts(graph):
    return frozenset(graph.arcs) | frozenset(graph.tops)


def legal_actions(system, state):
    return [action for action in range(len(system.actions)) if system.legal(state) >> action & 1]


def after(system, state, action):
    system.apply(following := state.fork(), action)
    return following


def key(state):
    piles = state.stack, state.list, state.buffer
    return *(tuple(pile.elements) for pile in piles), facts(state)


def buildable(system, length):
    """The graphs in which any legal derivation ends."""
    agenda, seen, graphs = [system.initial_state(length)], set(), set()
    while agenda:
        if key(state := agenda.pop()) not in seen:
            seen.add(key(state))
            if system.is_final(state):
                graphs.add(facts(state))
            else:
                assert (actions := legal_actions(system, state))
                agenda += [after(system, state, action) for action in actions]
    return graphs


def is_tree(graph):
    heads = {arc.target: arc.source for arc in graph.arcs}
    reached = set(graph.tops)
    for _ in heads:
        reached |= {word for word, head in heads.items() if head in reached}
    return len(graph.tops) == 1 and len(reached) == graph.length == len(graph.arcs) + 1


@cache
def all_trees(length):
    candidates = (
        skeleton(
            length,
            [(head, word, "a") for word, head in enumerate(heads) if head != word],
            [word for word, head in enumerate(heads) if head == word],
        )
        for heads in product(range(length), repeat=length)
    )
    return list(filter(is_tree, candidates))


def crossing(pairs):
    return any(a < c < b < d for (a, b), (c, d) in permutations(map(sorted, pairs), 2))


def is_projective(tree):
    return not crossing([*(arc[:2] for arc in tree.arcs), (-1, tree.tops[0])])


def subsets(elements):
    return [part for size in range(len(elements) + 1) for part in combinations(elements, size)]


def all_graphs(length):
    arcs = [(*pair, "a") for pair in permutations(range(length), 2)]
    tops = subsets(range(length)) if length < 4 else [()]
    return [skeleton(length, some, top) for some in subsets(arcs) for top in tops]


def derivation(name, gold):
    system = SYSTEMS[name]([None], list(dict.fromkeys(arc.role for arc in gold.arcs)))
    return " ".join(str(system.actions[action]) for action in system.derive(gold)[0])


@pytest.mark.parametrize("name", ["arc_eager", "arc_eager_dynamic"])
def test_nivres_derivation_of_economic_news(name):
    # Economic news had little effect on financial markets .
    arcs = [(1, 0, "NMOD"), (2, 1, "SBJ"), (4, 3, "NMOD"), (2, 4, "OBJ"), (4, 5, "NMOD")]
    arcs += [(7, 6, "NMOD"), (5, 7, "PMOD"), (2, 8, "P")]
    assert derivation(name, skeleton(9, arcs, [2])) == (
        "SHIFT LEFT-ARC(NMOD) SHIFT LEFT-ARC(SBJ) RIGHT-ARC(ROOT) SHIFT LEFT-ARC(NMOD) "
        "RIGHT-ARC(OBJ) RIGHT-ARC(NMOD) SHIFT LEFT-ARC(NMOD) RIGHT-ARC(PMOD) REDUCE REDUCE REDUCE "
        "RIGHT-ARC(P)"
    )


OWLS_WANT_TO_HUNT = skeleton(4, [(1, 0, "ARG1"), (1, 3, "ARG2"), (3, 0, "ARG1")], [1])


@pytest.mark.parametrize(
    ("module", "gold"),
    [
        (arc_standard, skeleton(3, [(1, 0, "nsubj"), (1, 2, "obj")], [1])),
        (attach, OWLS_WANT_TO_HUNT),
        (list_arc_eager, OWLS_WANT_TO_HUNT),
    ],
)
def test_the_derivations_in_the_docstrings(module, gold):
    assert derivation(module.__name__.split(".")[-1], gold) in " ".join(module.__doc__.split())


@pytest.mark.parametrize("length", range(1, 6))
@pytest.mark.parametrize("name", TREE_SYSTEMS)
def test_a_tree_system_covers_its_trees_and_no_others(name, length):
    system, gold = SYSTEMS[name]([None], ["a"]), all_trees(length)
    assert len(gold) == length ** (length - 1)
    covered = {facts(tree) for tree in gold if name == "swap" or is_projective(tree)}
    found = buildable(system, length)
    if name.startswith("arc_eager"):  # it can also leave words without a head
        found &= set(map(facts, gold))
    assert found == covered
    for tree in gold:
        built = system.derive(tree)[1]
        assert facts(built) == facts(system.buildable(tree)) and facts(built) in covered
        assert (facts(built) == facts(tree)) == (facts(tree) in covered)


def is_planar_and_simple(graph):
    pairs = [frozenset(arc[:2]) for arc in graph.arcs]
    return len(set(pairs)) == len(pairs) and not crossing(pairs)


@pytest.mark.parametrize("length", range(1, 5))
@pytest.mark.parametrize("name", ["attach", "list_arc_eager"])
def test_a_graph_system_covers_its_graphs_and_no_others(name, length):
    system, gold = SYSTEMS[name]([None], ["a"]), all_graphs(length)
    covered = {facts(g) for g in gold if name == "list_arc_eager" or is_planar_and_simple(g)}
    if length < 4:
        assert buildable(system, length) == covered
    for graph in gold:
        built = facts(system.derive(graph)[1])
        assert built in covered and built <= facts(graph)
        assert (built == facts(graph)) == (facts(graph) in covered)


def test_attach_cannot_build_crossing_arcs():
    found = buildable(SYSTEMS["attach"]([None], ["a"]), 4)
    assert not any(crossing([f[:2] for f in graph if isinstance(f, Arc)]) for graph in found)


def test_lifting_changes_only_the_crossing_arc():
    # A letter arrived from Oslo
    arcs = [(1, 0, "det"), (2, 1, "nsubj"), (4, 3, "case"), (1, 4, "nmod")]
    lifted = trees.projective(skeleton(5, arcs, [2]))
    assert lifted == skeleton(5, [*arcs[:3], (2, 4, "nmod")], [2])


@pytest.mark.parametrize(("length", "roles"), [(3, "ab"), (4, "a")])
def test_the_dynamic_oracles_costs_are_the_arcs_lost(length, roles):
    system = SYSTEMS["arc_eager_dynamic"]([None], roles)
    for gold in filter(is_projective, all_trees(length)):
        oracle, known = system.oracle(gold), {}

        def most_correct(state, gold=gold, oracle=oracle, known=known):
            if system.is_final(state):
                return len(facts(state) & facts(gold))
            if key(state) not in known:
                actions = legal_actions(system, state)
                best = {action: most_correct(after(system, state, action)) for action in actions}
                known[key(state)] = most = max(best.values())
                assert oracle.right_actions(state) == sum(1 << a for a in best if best[a] == most)
                for action in actions:
                    move, label = system.actions[action]
                    assert label == "b" or move.cost(state, oracle) == most - best[action]
            return known[key(state)]

        assert most_correct(system.initial_state(length)) == length


@st.composite
def graphs(draw):
    """With loops, cycles, parallel arcs, unknown labels and any number of tops."""
    length = draw(st.integers(1, 9))
    word = st.integers(0, length - 1)
    arcs = draw(st.lists(st.tuples(word, word, st.sampled_from("abz")), max_size=14))
    return skeleton(length, arcs, draw(st.lists(word, max_size=3, unique=True)))


@pytest.mark.parametrize("name", WORD_SYSTEMS)
@given(gold=graphs())
def test_the_oracle_builds_the_nearest_graph(name, gold):
    system = SYSTEMS[name]([None], "ab")
    buildable = system.buildable(gold)
    assert facts(system.derive(gold)[1]) == facts(buildable) == facts(system.buildable(buildable))
    assert name not in TREE_SYSTEMS or is_tree(buildable)


@pytest.mark.parametrize("name", WORD_SYSTEMS)
@given(gold=graphs(), seed=st.integers(0, 10**6))
def test_a_spent_budget_or_random_actions_still_end_well(name, gold, seed):
    system, chance = SYSTEMS[name]([None], "ab"), random.Random(seed)
    system.ALLOWANCE, system.RESERVE = 1, 1
    taste = {move: chance.random() ** 8 for move in system.moves}
    state, steps = system.initial_state(gold.length), 0
    while not system.is_final(state):
        legal = legal_actions(system, state)
        assert legal == [a for a in range(len(system.actions)) if system.allows(state, a)]
        system.apply(state, *chance.choices(legal, [taste[system.actions[a].move] for a in legal]))
        assert (steps := steps + 1) <= 8 * gold.length
    for built in state.skeleton(), system.derive(gold)[1]:
        assert len(facts(built)) == len(built.arcs) + len(built.tops)
        assert name not in TREE_SYSTEMS or is_tree(trees.connected(built, "dep"))
