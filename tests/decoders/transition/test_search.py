"""The search, against trying every derivation."""

import pytest
import torch

from mrp_parser.decoders.transition.search import search
from mrp_parser.decoders.transition.systems.arc_standard import ArcStandard
from mrp_parser.decoders.transition.trace import Hypothesis, Trace
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.networks.tensors import log_softmax_over, masks
from mrp_parser.plugin.model import _content

SYSTEM = ArcStandard([None], ["a", "b"])
LENGTHS = [3, 0, 4, 1]


def scorer(seed):
    """Random scores that depend on the state alone."""
    table = torch.randn(1000, len(SYSTEM.actions), generator=torch.Generator().manual_seed(seed))

    def score(steps):
        scores = table[torch.from_numpy(steps.features)].sum(1) / 3
        return log_softmax_over(scores, masks(steps.legal, scores.size(1), scores.device), True)

    return score


def started(lengths):
    trace = Trace(SYSTEM, lengths)
    return [Hypothesis(trace, row) for row in range(len(lengths))]


def derivations(hypothesis, score, greedy=False):
    if not hypothesis.observe():
        return [(hypothesis.log_probability, hypothesis.actions)]
    (scores,), found = score(hypothesis.trace.take()), []
    for action in scores.argmax()[None] if greedy else scores.isfinite().nonzero():
        (twin := hypothesis.fork()).apply(int(action), float(scores[action]))
        found += derivations(twin, score, greedy)
    return sorted(found, reverse=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("width", "margin"), [(1, 2.0), (1000, 1000.0)])
def test_the_narrowest_beam_is_greedy_and_the_widest_is_exact(seed, width, margin):
    ranked = search(started(LENGTHS), scorer(seed), width, margin)
    for hypotheses, length in zip(ranked, LENGTHS, strict=True):
        expected = derivations(started([length])[0], scorer(seed), greedy=width == 1)
        assert [hypothesis.log_probability for hypothesis in hypotheses] == pytest.approx(
            [p for p, _ in expected]
        )
        assert sorted(hypothesis.actions for hypothesis in hypotheses) == sorted(
            a for _, a in expected
        )


def test_a_margin_of_nothing_leaves_the_greedy_parse():
    greedy, wide = (search(started(LENGTHS), scorer(0), width, 0.0) for width in (1, 8))
    assert [[p.actions for p in row] for row in wide] == [[row[0].actions] for row in greedy]


@pytest.mark.parametrize("name", ["eds_stack_lstm", "eds_hit_scir", "eds_stack_transformer"])
@torch.no_grad()
def test_forked_parses_score_as_they_would_alone(build_parser, tensors, name):
    reader, model = build_parser(name, {"model.precision": "float32"})
    batch = tensors(reader, model, [reader.text_to_instance(Graph("1", "Owls hunt"))])
    words = model.encode_words(batch["words"], batch["sentence"])
    with pytest.MonkeyPatch.context() as patch:
        apply = Hypothesis.apply

        def recording(hypothesis, macro, score):
            hypothesis.taken = (*getattr(hypothesis, "taken", ()), macro)
            apply(hypothesis, macro, score)

        patch.setattr(Hypothesis, "apply", recording)
        (hypotheses,) = model.decode(words, model._start(words), width=4, margin=50.0)
    assert len(hypotheses) > 1
    for hypothesis in hypotheses:
        (alone,) = model._start(words)
        for macro in hypothesis.taken:
            alone.observe()
            alone.apply(macro)
        steps = alone.trace.take()
        scores = model.action_scorer(model.state_encoder(words, steps), steps)
        total = scores[range(len(scores)), hypothesis.taken].sum()
        assert hypothesis.log_probability == pytest.approx(float(total), abs=1e-2)


def test_n_best_tells_units_apart_by_their_words():
    def scenes(*owners):
        """Two scenes, 1 and 2, that share out four words with the same role."""
        leaves = [Node(3 + n, None, (Anchor(2 * n, 2 * n + 1),)) for n in range(4)]
        edges = [Edge(0, 1, "H"), Edge(0, 2, "H")]
        edges += [Edge(owner, 3 + n, "A") for n, owner in enumerate(owners)]
        nodes = (*map(Node, range(3)), *leaves)
        return _content(Graph("1", "a b c d", "ucca", nodes=nodes, edges=(*edges,), tops=(0,)))

    assert scenes(1, 1, 2, 2) == scenes(2, 2, 1, 1) != scenes(1, 2, 2, 2)
