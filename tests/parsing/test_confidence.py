from dataclasses import replace
from math import log

import numpy
import pytest

from mrp_parser import formats
from mrp_parser.decoders.transition.systems.eds import EdsSystem
from mrp_parser.decoders.transition.trace import Hypothesis, Trace
from mrp_parser.frameworks import Eds
from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing.calibration import Calibration
from mrp_parser.parsing.certainty import Certainty, certainties, verdicts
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
    assert certainties(graph, Eds(), hypothesis, skeleton, [-16, -32]) == {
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


def test_a_fit_corrects_overconfidence_on_other_data():
    rng, calibration = numpy.random.default_rng(0), Calibration()

    def error(refit):
        logits = rng.normal(1, 1.5, 5000)
        claims = -numpy.logaddexp(0, -3 * logits)
        are_right = rng.random(len(logits)) < 1 / (1 + numpy.exp(-logits))
        calibration.observe([Certainty(0, claim, 0) for claim in claims], are_right.tolist())
        return calibration.conclude(refit)

    assert calibration([[Certainty(0, log(0.3), -9)], []]) == [[0.3], []]
    assert error(refit=False) > 0.1
    error(refit=True)
    assert error(refit=False) < 0.03


@pytest.mark.parametrize("trains", [True, False])
def test_validation_refits_only_after_training(build_parser, tensors, eds_fixtures, trains):
    reader, model = build_parser()
    batch = tensors(reader, model, list(reader.read(eds_fixtures / "dev.mrp"))[:2])
    before = model.calibrations.edges.weights.tolist()
    if trains:
        model.train()(**batch)
    model.eval()(**batch)
    assert 0 <= model.get_metrics(reset=True)["edges_calibration_error"] <= 1
    assert (model.calibrations.edges.weights.tolist() != before) == trains
