"""Whatever the scores, the tree is well typed, and the best one for its heads."""

from itertools import product

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser.decoders.am.algebra import Attachment, IllTyped, Tree, evaluate
from mrp_parser.decoders.am.decomposition import decompose
from mrp_parser.decoders.am.fixed_tree import WordScores, best_heads, best_tree
from mrp_parser.decoders.am.heuristics import HEURISTICS
from mrp_parser.decoders.am.lexicon import FragmentLexicon
from mrp_parser.decoders.biaffine.hosts import hosted


def problem(data, skeletons, most_words, choices):
    """Random scores for the fragments of random graphs, and the best heads by random scores."""
    golds = data.draw(st.lists(skeletons, min_size=1, max_size=3))
    trees = [decompose(hosted(gold), HEURISTICS["eds"]) for gold in golds]
    lexicon = FragmentLexicon(fragment for tree in trees for fragment in tree.fragments)
    random = numpy.random.default_rng(data.draw(st.integers(0, 1000)))
    words = range(data.draw(st.integers(1, most_words)))

    def scores():
        ids = random.permutation(range(1, len(lexicon.fragments)))[:choices]
        ranked = zip(ids, sorted(-random.exponential(2, choices), reverse=True), strict=False)
        return WordScores(
            [(lexicon.fragments[index], score) for index, score in ranked],
            {operation: -random.exponential(2) for operation in lexicon.operations},
        )

    heads = best_heads(random.standard_normal((len(words),) * 2), words)
    return heads, {word: scores() for word in words}


@settings(max_examples=300)
@given(data=st.data())
def test_every_decoded_tree_evaluates(skeletons, data):
    heads, scores = problem(data, skeletons, most_words=12, choices=6)
    tree, _ = best_tree(len(heads), heads, scores)
    skeleton = evaluate(tree).skeleton
    assert len(skeleton.arcs) == sum(len(fragment.arcs) for fragment in tree.fragments)
    assert {w: own.head for w, own in tree.attachments.items()}.items() <= heads.items()


@settings(max_examples=60)
@given(data=st.data())
def test_no_tree_with_those_heads_scores_better(skeletons, data):
    heads, scores = problem(data, skeletons, most_words=3, choices=2)
    tree, of_fragments = best_tree(len(heads), heads, scores)

    def of_operations(attachments):
        return sum(scores[word].operations[own.operation] for word, own in attachments.items())

    best = sum(of_fragments.values()) + of_operations(tree.attachments)
    dependents = [word for word, head in heads.items() if word != head]
    for options, operations in product(
        product(*(own.fragments for own in scores.values())),
        product(scores[0].operations, repeat=len(dependents)),
    ):
        attachments = {
            w: Attachment(heads[w], o) for w, o in zip(dependents, operations, strict=True)
        }
        if sum(score for _, score in options) + of_operations(attachments) > best + 1e-6:
            with pytest.raises(IllTyped):
                evaluate(Tree([fragment for fragment, _ in options], attachments))


@pytest.mark.parametrize("seed", range(20))
def test_the_heads_are_the_best_tree_below_the_likeliest_root(seed):
    scores, words = numpy.random.default_rng(seed).standard_normal((6, 6)), [0, 2, 3, 5]
    root = max(words, key=lambda word: scores[word, word])

    def is_tree(heads):
        return all(heads[heads[heads[word]]] == root for word in words) and heads[root] == root

    assignments = (dict(zip(words, own, strict=True)) for own in product(words, repeat=4))
    best = max(
        filter(is_tree, assignments), key=lambda own: sum(scores[pair] for pair in own.items())
    )
    assert best_heads(scores, words) == best
