from functools import partial
from math import exp

import pytest
import torch

from mrp_parser.decoders.transition import decoder, reranking
from mrp_parser.decoders.transition.systems.ucca import UccaSystem
from mrp_parser.decoders.transition.trace import Hypothesis, Trace
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks import Ucca
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.networks.heads import TorchBatch
from mrp_parser.networks.tensors import Words
from mrp_parser.networks.transition.reranker import Reranker

SYSTEM = UccaSystem([], ["H", "A", "P", "C", "E"])


def tree(*children):
    """Children are (role, token) or (role, children...)."""
    vertices, arcs = [Vertex(None)], []

    def add(parent, role, *below):
        arcs.append(Arc(parent, unit := len(vertices), role))
        is_leaf = isinstance(below[0], int)
        vertices.append(Vertex(None, (Span(*below * 2),) if is_leaf else ()))
        for child in () if is_leaf else below:
            add(unit, *child)

    for child in children:
        add(0, *child)
    return Skeleton(sum(len(vertex.spans) for vertex in vertices), (*vertices,), (*arcs,), (0,))


TREES = [
    tree(("H", ("A", ("E", 0), ("C", 1)), ("P", 2))),
    tree(("H", ("A", 0), ("P", ("E", 1), ("C", 2)))),
    tree(("H", ("A", ("C", 0), ("E", 1)), ("P", 2))),
    tree(("H", ("A", 0), ("A", 1), ("P", 2))),
    tree(("H", ("A", 0)), ("H", ("A", 1), ("P", 2))),
    tree(("H", ("A", 0), ("A", 1)), ("H", ("P", 2))),
]


def parses():
    found = [Hypothesis(Trace(SYSTEM, [3]), 0) for _ in TREES]
    for hypothesis, skeleton in zip(found, TREES, strict=True):
        for action in SYSTEM.derive(skeleton)[0]:
            hypothesis.apply(action)
    return found


def built(**options):
    torch.manual_seed(0)
    return Reranker(8, Ucca(), SYSTEM, hidden_dim=16, **options), Words(torch.randn(3, 8), [3])


def as_batch(reranker, words):
    return TorchBatch(words, {reranking.HEAD: partial(reranker.eval(), [words.vectors])})


def rerank(reranker, words, candidates):
    return reranking.rerank(candidates, as_batch(reranker, words), Ucca(), reranker.weight)


@pytest.mark.parametrize("gold", range(len(TREES)))
def test_the_tree_that_it_learned_comes_first(gold):
    reranker, words = built(dropout=0.0)
    optimizer = torch.optim.Adam(reranker.parameters(), 0.03)
    for _ in range(60):
        optimizer.zero_grad()
        reranker.loss(words, [TREES[gold]]).backward()
        optimizer.step()
    candidates = parses()
    ranked = rerank(reranker, words, candidates)
    assert ranked[0] is candidates[gold]
    assert exp(ranked[0].log_probability) > 0.9


def test_wrapping_a_unit_in_a_copy_of_itself_gains_nothing():
    reranker, words = built()
    reranker.role_scores.bias.data.fill_(9)
    scene = "H", ("A", 0), ("A", 1), ("P", 2)
    trees = [Ucca().constituents(tree(unit)) for unit in (scene, ("H", scene))]
    plain, wrapped = reranking.tree_scores(trees, as_batch(reranker, words), 0, SYSTEM.roles)
    assert wrapped == pytest.approx(plain)


def test_without_weight_the_actions_decide():
    reranker, words = built(weight=0.0)
    candidates = parses()[:2]
    candidates[0].log_probability, candidates[1].log_probability = -4.0, -3.0
    ranked = rerank(reranker, words, candidates)
    assert ranked == candidates[::-1]
    assert [exp(p.log_probability) for p in ranked] == pytest.approx([0.731, 0.269], abs=1e-3)


def test_an_unknown_role_and_an_empty_sentence_cost_nothing():
    reranker, words = built(dropout=0.0)
    strange = tree(("?", ("?", 0), ("?", 1), ("?", 2)))
    assert reranker.loss(Words(words.vectors, [3, 0]), [strange, Skeleton(0)]) == 0


def test_a_constituent_wider_than_any_negative_example_is_learned():
    reranker, _ = built(dropout=0.0)
    wide = tree(("H", *[("?", token) for token in range(100)]))
    words = Words(torch.randn(100, 8), [100])
    reranker.role_scores.bias.data.fill_(-30)  # leaves the negative examples no gradient
    reranker.loss(words, [wide]).backward()
    assert reranker.role_scores.bias.grad.tolist() == pytest.approx([-1, 0, 0, 0, 0], abs=1e-4)


def test_a_framework_without_constituents_is_refused(build_parser):
    with pytest.raises(MrpParserError, match="a reranker needs constituents, and eds has none"):
        build_parser("eds_stack_lstm", {"model.reranker": {}})


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_broken_weights_leave_the_choice_to_the_actions(value):
    reranker, words = built()
    for parameter in reranker.parameters():
        parameter.data.fill_(value)
    candidates = parses()
    candidates[3].log_probability = 1.0
    assert rerank(reranker, words, candidates)[0] is candidates[3]


def test_the_model_writes_the_rerankers_choice(build_parser, monkeypatch):
    reader, model = build_parser("ucca")
    model.inventory.decoder.system.ALLOWANCE = 2  # random weights would use any budget up
    framework, chosen = model.inventory.framework, []

    def last_first(beam, *arguments):
        chosen.append(reranking.rerank(beam, *arguments)[-1])
        assert len(beam) > 1
        return chosen[-1:]

    monkeypatch.setattr(decoder, "rerank", last_first)
    graph = model.parser(reader).parse("Owls hunt mice")
    sentence = framework.sentence(Graph("1", "Owls hunt mice"))
    skeleton = framework.complete(chosen[0].state.skeleton())
    assert graph == framework.to_graph(skeleton, sentence)
