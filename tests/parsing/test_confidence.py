from collections import Counter
from dataclasses import replace
from math import log

import numpy
import pytest
from allennlp.models import load_archive

from mrp_parser import formats
from mrp_parser.decoders import Candidate
from mrp_parser.decoders.transition.derivations import part_scores
from mrp_parser.decoders.transition.systems.eds import EdsSystem
from mrp_parser.decoders.transition.trace import Hypothesis, Trace
from mrp_parser.frameworks import Eds
from mrp_parser.graphs.graph import Graph
from mrp_parser.labels.tagging import Tagged
from mrp_parser.parsing.calibration import Calibration, with_confidence
from mrp_parser.parsing.confidence import Certainty, certainties, verdicts
from mrp_parser.parsing.predictions import Prediction
from mrp_parser.scoring.mrp import matching


def test_each_decision_counts_for_what_it_built():
    system = EdsSystem([None], ["ARG1"])
    ids = {str(action): index for index, action in enumerate(system.actions)}
    hypothesis = Hypothesis(Trace(system, [2]), 0)
    scores = {0: -1, 2: -2, 4: -4, 5: -8}
    derivation = "START SHIFT END DROP START LEFT-EDGE(ARG1) SHIFT DROP"
    for step, name in enumerate(derivation.split()):
        hypothesis.apply(ids[name], scores.get(step, 0))
    skeleton = hypothesis.state.skeleton()
    graph = Eds().to_graph(skeleton, Eds().sentence(Graph("1", "Owls hunt")))
    candidate = Candidate(skeleton, hypothesis.log_probability, part_scores(hypothesis))
    assert certainties(graph, Eds(), candidate, Tagged(skeleton, [-16, -32])) == {
        "nodes": [Certainty(-3, -19, -31), Certainty(-4, -36, -44)],
        "edges": [Certainty(-8, -63, -75)],
    }


def test_only_the_damaged_node_and_edge_are_wrong(eds_fixtures):
    gold = next(formats.read(eds_fixtures / "train.mrp"))
    nodes = (*gold.nodes[1:], gold.nodes[0]._replace(label="_wrong_n_1"))
    edges = (gold.edges[0]._replace(label="ARG9"), *gold.edges[1:])
    graph = replace(gold, nodes=nodes, edges=edges)
    assert verdicts(graph, matching(gold, graph)) == {
        "nodes": [True] * (len(nodes) - 1) + [False],
        "edges": [False] + [True] * (len(edges) - 1),
    }


def test_an_unfitted_calibration_keeps_the_probability_of_the_whole():
    parts = [Certainty(0, log(0.3), -9)], []
    predictions = [Prediction(Graph("1"), {"nodes": nodes}) for nodes in parts]
    graphs = with_confidence(predictions, {"nodes": Calibration()})
    assert [graph.metadata["confidence"]["nodes"] for graph in graphs] == [[0.3], []]


def test_a_fit_corrects_overconfidence_on_other_data():
    rng = numpy.random.default_rng(0)

    def sample():
        logits = rng.normal(1, 1.5, 5000)
        claims = -numpy.logaddexp(0, -3 * logits)
        are_right = rng.random(len(logits)) < 1 / (1 + numpy.exp(-logits))
        return [Certainty(0, claim, 0) for claim in claims], are_right.tolist()

    assert Calibration().error(*sample()) > 0.1
    assert Calibration.fit(*sample()).error(*sample()) < 0.03


def test_the_error_is_the_mean_gap_within_bins():
    claims = [Certainty(0, log(p), 0) for p in (0.92, 0.98, 0.25, 0.25)]
    error = Calibration().error(claims, [True, False, True, True])
    assert error == pytest.approx((abs(0.95 - 0.5) + abs(0.25 - 1)) / 2)


@pytest.mark.parametrize("trains", [True, False])
def test_validation_refits_only_after_training(small_archive, tensors, eds_fixtures, trains):
    model, _, reader, *_ = load_archive(small_archive)
    batch = tensors(reader, model, reader.read(eds_fixtures / "dev.mrp"))
    before = model.calibrator.calibrations["edges"]
    if trains:
        model.train()(**batch)
    model.eval()(**batch)
    reported = model.get_metrics(reset=True)["edges_calibration_error"]
    assert (model.calibrator.calibrations["edges"] != before) == trains

    # The error is that of the confidences that a user now gets.
    gaps, count = Counter(), 0
    gold = [sentence.graph for sentence in batch["sentence"]]
    parsed = model.parser(reader).parse_many(gold, confidence=True)
    for given, graph in zip(gold, parsed, strict=True):
        are_right = verdicts(graph, matching(given, graph))["edges"]
        for p, is_right in zip(graph.metadata["confidence"]["edges"], are_right, strict=True):
            gaps[min(int(10 * p), 9)] += p - is_right
            count += 1
    assert reported == pytest.approx(sum(map(abs, gaps.values())) / count, abs=2e-4)
    assert reported > 0.01
