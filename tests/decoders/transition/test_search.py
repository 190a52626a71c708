"""The search, against trying every derivation."""

import numpy
import pytest
import torch

from mrp_parser.arrays import flags, log_softmax
from mrp_parser.decoders.beam import beam_search
from mrp_parser.decoders.transition.systems.arc_standard import ArcStandard
from mrp_parser.decoders.transition.trace import Hypothesis, Trace
from mrp_parser.graphs.graph import Graph

SYSTEM = ArcStandard([None], ["a", "b"])
LENGTHS = [3, 0, 4, 1]


def scorer(seed):
    """Random scores that depend on the state alone."""
    table = numpy.random.default_rng(seed).standard_normal((1000, len(SYSTEM.actions)), "float32")

    def score(steps):
        scores = table[steps.features].sum(1) / 3
        return log_softmax(scores, flags(steps.legal, len(SYSTEM.actions)))

    return score


def started(lengths):
    trace = Trace(SYSTEM, lengths)
    return [Hypothesis(trace, row) for row in range(len(lengths))]


def searched(score, width, margin):
    hypotheses = started(LENGTHS)
    return beam_search(hypotheses, lambda _: score(hypotheses[0].trace.take()), width, margin)


def derivations(hypothesis, score, greedy=False):
    if not hypothesis.observe():
        return [(hypothesis.log_probability, hypothesis.actions)]
    (scores,), found = score(hypothesis.trace.take()), []
    for action in [scores.argmax()] if greedy else numpy.flatnonzero(numpy.isfinite(scores)):
        (twin := hypothesis.fork()).apply(int(action), float(scores[action]))
        found += derivations(twin, score, greedy)
    return sorted(found, reverse=True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("width", "margin"), [(1, 2.0), (1000, 1000.0)])
def test_the_narrowest_beam_is_greedy_and_the_widest_is_exact(seed, width, margin):
    ranked = searched(scorer(seed), width, margin)
    for hypotheses, length in zip(ranked, LENGTHS, strict=True):
        expected = derivations(started([length])[0], scorer(seed), greedy=width == 1)
        assert [hypothesis.log_probability for hypothesis in hypotheses] == pytest.approx(
            [p for p, _ in expected]
        )
        assert sorted(hypothesis.actions for hypothesis in hypotheses) == sorted(
            a for _, a in expected
        )


def test_a_margin_of_nothing_leaves_the_greedy_parse():
    greedy, wide = (searched(scorer(0), width, 0.0) for width in (1, 8))
    assert [[p.actions for p in row] for row in wide] == [[row[0].actions] for row in greedy]


@pytest.mark.parametrize("name", ["eds_stack_lstm", "eds_hit_scir", "eds_stack_transformer"])
@torch.no_grad()
def test_forked_parses_score_as_they_would_alone(build_parser, tensors, name):
    reader, model = build_parser(name, {"model.precision": "float32"})
    batch = tensors(reader, model, [reader.text_to_instance(Graph("1", "Owls hunt"))])
    (network,), decoder = model.members, model.inventory.decoder
    words, heads = network.words(batch["words"], [2]), network.heads
    with pytest.MonkeyPatch.context() as patch:
        apply = Hypothesis.apply

        def recording(hypothesis, macro, score):
            hypothesis.taken = (*getattr(hypothesis, "taken", ()), macro)
            apply(hypothesis, macro, score)

        patch.setattr(Hypothesis, "apply", recording)
        (hypotheses,) = decoder.search(
            network.bind(words), words.lengths, [0], width=4, margin=50.0
        )
    assert len(hypotheses) > 1
    for hypothesis in hypotheses:
        alone = Hypothesis(Trace(decoder.system, words.lengths, decoder.composing), 0)
        for macro in hypothesis.taken:
            alone.observe()
            alone.apply(macro)
        steps = alone.trace.take()
        scores = heads.action_scorer(heads.state_encoder(words, steps), steps).numpy()
        scores = log_softmax(scores, decoder.legal(steps))
        total = scores[range(len(scores)), hypothesis.taken].sum()
        assert hypothesis.log_probability == pytest.approx(float(total), abs=1e-2)
