"""The biaffine heads in a whole model, with weights that are random, broken or briefly trained."""

import json
from math import exp
from pathlib import Path

import pytest
import torch

from mrp_parser import formats
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.validation import problems
from mrp_parser.parsing.predictions import content

HARD = (Path(__file__).parents[2] / "hard-sentences.txt").read_bytes().decode().split("\n")
TEXTS = [text for text in HARD if text.strip()]
SHORT = [text for text in TEXTS if len(text) < 150]
NARROW = {f"model.{h}.hidden_dim": 32 for h in ("supertagger", "arc_scorer", "span_scorer")}


@pytest.fixture(scope="module")
def build(build_parser):
    return lambda overrides=None, seed=0: build_parser(
        "eds_biaffine", NARROW | (overrides or {}), seed
    )


def assert_valid(graph, text):
    assert (graph.input, graph.framework, problems(graph)) == (text, "eds", [])
    assert len(graph.tops) == bool(graph.nodes)
    assert all(0 <= p <= 1 for part in graph.metadata["confidence"].values() for p in part)
    json.dumps(formats.mrp.to_json(graph), allow_nan=False)


@pytest.mark.parametrize(("seed", "precision"), [(0, "float32"), (1, "int8")])
def test_random_weights_give_valid_graphs_for_hard_sentences(build, seed, precision):
    reader, model = build({"model.precision": precision}, seed)
    graphs = list(model.parser(reader).parse_many(TEXTS, confidence=True))
    for graph, text in zip(graphs, TEXTS, strict=True):
        assert_valid(graph, text)
    assert any(graph.edges for graph in graphs)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), -1e30, 0.0])
@pytest.mark.parametrize("part", ["", "heads.supertagger", "heads.arc_scorer", "heads.span_scorer"])
def test_broken_weights_give_valid_graphs(build, part, value):
    reader, model = build()
    for parameter in model.members[0].get_submodule(part).parameters():
        parameter.data.fill_(value)
    parser = model.parser(reader)
    for graph, text in zip(parser.parse_many(SHORT, confidence=True), SHORT, strict=True):
        assert_valid(graph, text)
    for graph in parser.n_best("Owls hunt mice.", 3, confidence=True):
        assert_valid(graph, "Owls hunt mice.")


@pytest.mark.parametrize("head", ["supertagger", "arc_scorer", "span_scorer"])
def test_broken_weights_show_in_the_loss(build, tensors, eds_fixtures, head):
    reader, model = build()
    for parameter in model.members[0].heads.get_submodule(head).parameters():
        parameter.data.fill_(float("nan"))
    batch = tensors(reader, model, reader.read(eds_fixtures / "dev.mrp"))
    assert model.train()(**batch)["loss"].isnan()


def test_a_blank_has_one_empty_graph(build):
    reader, model = build()
    (graph,) = model.parser(reader).n_best(" ", 3, confidence=True)
    assert (graph.nodes, graph.metadata["log_probability"]) == ((), 0)


def test_a_sentence_of_several_segments_gets_valid_graphs_to_its_end(build):
    reader, model = build()
    text = "Owls hunt, " * 150
    graphs = model.parser(reader).n_best(text, 3, confidence=True)
    assert len(set(map(content, graphs))) == 3
    for graph in graphs:
        assert_valid(graph, text)
        assert len(graph.nodes) > 400
        assert max(node.anchors[0].start for node in graph.nodes) > len(text) - 12


def test_a_list_has_different_graphs_in_order(build):
    reader, model = build()
    for text, count in ("Hi", 5), ("Owls hunt mice.", 20):
        graphs = model.parser(reader).n_best(text, count)
        totals = [graph.metadata["log_probability"] for graph in graphs]
        assert len(set(map(content, graphs))) == count
        assert totals == sorted(totals, reverse=True)
        assert sum(map(exp, totals)) <= 1


def test_batch_mates_do_not_change_a_graph(build):
    reader, model = build({"model.precision": "float32"})
    parser = model.parser(reader)
    together = list(parser.parse_many(SHORT))
    for graph, alone in zip(together, map(parser.parse, SHORT), strict=True):
        assert (graph.nodes, graph.edges, graph.tops) == (alone.nodes, alone.edges, alone.tops)


def test_batch_mates_do_not_change_the_loss(build, tensors, eds_fixtures):
    reader, model = build({"model.precision": "float32"})
    (network,) = model.members

    @torch.no_grad()
    def total(instances):
        batch = tensors(reader, model, instances)
        words = network.words(batch["words"], [len(s.tokens) for s in batch["sentence"]])
        return network.heads.loss(words, list(map(model._example, batch["sentence"]))).total.item()

    instances = list(reader.read(eds_fixtures / "dev.mrp"))
    assert total(instances) == pytest.approx(sum(total([one]) for one in instances), rel=1e-5)


def node(number, start=0, end=3, label="_a_n_1"):
    return {"id": number, "label": label, "anchors": [{"from": start, "to": end}]}


def edge(source, target, label="ARG1"):
    return {"source": source, "target": target, "label": label}


PAIR = [node(0), node(1, 4, 7)]
ODD = {
    "no edges": {"nodes": PAIR, "tops": [0]},
    "no top": {"nodes": PAIR, "edges": [edge(0, 1)]},
    "two tops": {"nodes": PAIR, "edges": [edge(0, 1)], "tops": [1, 0]},
    "a loop": {"nodes": PAIR, "edges": [edge(0, 0)]},
    "a cycle": {"nodes": PAIR, "edges": [edge(0, 1), edge(1, 0)]},
    "only bindings": {"nodes": PAIR, "edges": [edge(0, 1, "BV")]},
    "a role twice": {"nodes": [*PAIR, node(2, 8, 13)], "edges": [edge(0, 1), edge(0, 2)]},
    "a crowded word": {"nodes": list(map(node, range(15))), "edges": [edge(0, 14)], "tops": [14]},
    "no anchors": {"nodes": [{"id": 0}]},
    "several segments": {
        "input": "one " * 450,
        "nodes": [node(0), node(1, 1796, 1799), node(2, 0, 1799, "compound")],
        "edges": [edge(0, 1), edge(2, 1)],
        "tops": [1],
    },
}
EMPTY = [{"nodes": []}, {"input": " ", "nodes": []}]
UNSEEN = {"nodes": [*PAIR, node(2, label="novel")], "edges": [edge(0, 1, "ARG9")], "tops": [2]}


def write(path, *graphs):
    lines = (json.dumps({"framework": "eds", "input": "one two three"} | g) for g in graphs)
    path.write_text("\n".join(lines))
    return str(path)


@pytest.mark.parametrize("name", ODD)
def test_an_odd_graph_trains_and_unseen_labels_validate(build, tensors, tmp_path, name):
    train = write(tmp_path / "train.mrp", ODD[name], *EMPTY)
    reader, model = build({"train_data_path": train, "vocabulary.min_count": {}})
    instances = list(reader.read(train))
    for batch in instances, *([one] for one in instances):
        loss = model.train()(**tensors(reader, model, batch))["loss"]
        loss.backward()
        assert loss.isfinite()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)

    dev = write(tmp_path / "dev.mrp", UNSEEN, ODD["a crowded word"])
    model.members[0].heads.supertagger.by_supertag.bias.data[0] = -9  # so that there are nodes
    with torch.no_grad():
        output = model.eval()(**tensors(reader, model, reader.read(dev)))
    assert output["loss"].isfinite()
    for prediction in output["prediction"]:
        assert_valid(prediction.graph, "one two three")
        assert prediction.graph.nodes


def test_exploration_changes_only_the_training_loss(build, tensors, eds_fixtures):
    def losses(share):
        still = {f"model.{part}dropout": 0 for part in ("", "tagger.", "supertagger.")}
        reader, model = build(still | {"model.exploration": share})
        batch = tensors(reader, model, reader.read(eds_fixtures / "dev.mrp"))
        return [model.train(mode)(**batch)["loss"].item() for mode in (True, False)]

    (following, evaluated), (exploring, also_evaluated) = losses(0), losses(1)
    assert following != exploring and evaluated == also_evaluated


def test_a_width_that_the_heads_do_not_divide_is_named(build):
    with pytest.raises(MrpParserError, match="4 heads do not divide hidden_dim 30"):
        build({"model.arc_scorer.hidden_dim": 30})
