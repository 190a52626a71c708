"""What the transducer, the AM parser and the parser of tagged nodes get from the shared code."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from allennlp.models import load_archive

import mrp_parser
from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.decoders.text_to_graph.queries import POINTERS, Steps
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.validation import problems
from mrp_parser.networks.tensors import Words
from mrp_parser.parsing.predictions import content
from mrp_parser.scoring import score

EDS = ["eds_tagged_nodes", "eds_text_to_graph", "eds_am"]
OTHERS = ["amr_text_to_graph", "ucca_text_to_graph", "dm_am", "psd_am", "amr_am", "ucca_am"]
HARD = (Path(__file__).parents[1] / "hard-sentences.txt").read_bytes().decode().split("\n")
NATIVE = {"amr": "penman", "eds": "eds-json"}  # which refuse more than `problems` does
# A new kind and a new role.
NOVEL = Graph(
    "novel",
    "Zyxq glorped.",
    "eds",
    nodes=(Node(0, "alien", (Anchor(0, 4),)), Node(1, "_glorp_v_into", (Anchor(5, 13),))),
    edges=(Edge(1, 0, "AGENT"),),
    tops=(1,),
)


def narrow(name):
    """Overrides that make the heads quick."""
    layers = ["supertagger", "edge_model"] if name.endswith("_am") else ["step_encoder", "labeller"]
    widths = {f"model.{layer}.hidden_dim": 48 for layer in layers}
    if name == "eds_tagged_nodes":
        widths = {"model.vertex_dim": 48, "model.action_scorer.hidden_dim": 48}
    return widths | {"model.span_scorer": {"hidden_dim": 32}, "model.precision": "float32"}


def learn(model, batch, steps):
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(steps):
        optimizer.zero_grad()
        model.train()(**batch)["loss"].backward()
        optimizer.step()


@pytest.mark.parametrize("name", EDS + OTHERS)
def test_hard_sentences_give_valid_graphs_before_and_after_it_learns_some_fixtures(
    build_parser, tensors, fixtures, name
):
    reader, model = build_parser(name, narrow(name))
    framework, texts = name.partition("_")[0], [text for text in HARD if text.strip()]

    def check():
        graphs = model.eval().parser(reader).parse_many(texts, confidence=True)
        for text, graph in zip(texts, graphs, strict=True):
            assert (graph.input, graph.framework, problems(graph)) == (text, framework, [])
            confidence = graph.metadata["confidence"]
            assert list(map(len, confidence.values())) == [len(graph.nodes), len(graph.edges)]
            assert formats.encode(graph, NATIVE.get(framework, "mrp"), "-")

    check()
    (path,) = fixtures.glob(f"{framework}/train.*")
    learn(model, tensors(reader, model, list(reader.read(path))[:5]), steps=60)
    check()
    gold = list(formats.read(path))[:5]
    assert score(gold, model.parser(reader).parse_many(gold)).counts["edges"].f1 > 0.9


def test_tagged_nodes_take_the_stack_transformer_too(build_parser, tensors, eds_fixtures):
    encoder = {"model.state_encoder": {"type": "stack_transformer", "hidden_dim": 32}}
    reader, model = build_parser("eds_tagged_nodes", narrow("eds_tagged_nodes") | encoder)
    learn(model, tensors(reader, model, list(reader.read(eds_fixtures / "train.mrp"))[:5]), 60)
    gold = list(formats.read(eds_fixtures / "train.mrp"))[:5]
    assert score(gold, model.eval().parser(reader).parse_many(gold)).total.f1 > 0.9


@pytest.mark.parametrize("name", EDS)
@pytest.mark.parametrize("value", [float("nan"), -1e30])
def test_broken_weights_give_a_valid_graph(build_parser, name, value):
    reader, model = build_parser(name, narrow(name))
    for parameter in model.parameters():
        parameter.data.fill_(value)
    assert problems(model.parser(reader).parse("Owls hunt mice.")) == []


@pytest.mark.parametrize("name", EDS)
def test_validation_takes_labels_that_training_lacked(build_parser, tensors, name):
    reader, model = build_parser(name, narrow(name))
    empty = replace(NOVEL, nodes=(), edges=(), tops=())
    for graph in NOVEL, empty:
        assert model(**tensors(reader, model, [reader.text_to_instance(graph)]))["loss"].isfinite()


def test_the_transducer_scores_a_whole_graph_as_it_does_step_by_step(build_parser, eds_fixtures):
    reader, model = build_parser("eds_text_to_graph", narrow("eds_text_to_graph"))
    decoder, heads = model.inventory.decoder, model.members[0].heads
    sentences = [reader.sentence(g, None, None) for g in formats.read(eds_fixtures / "train.mrp")]
    (first,), (second,) = (
        decoder.targets(model.inventory.framework.to_skeleton(s)) for s in sentences[:2]
    )
    lengths = [len(first.words), len(second.words)]
    words = Words(torch.randn(sum(lengths), model.members[0].words.output_dim), lengths)
    golds = (
        (range(lengths[0]), first.decisions),
        (range(lengths[0], sum(lengths)), second.decisions),
    )
    steps = decoder.supervise(golds).steps
    with torch.no_grad():
        (whole,) = heads.own_heads(words, are_whole=True)[POINTERS](steps)
        pointers = heads.own_heads(words)[POINTERS]
        rows = [pointers(Steps(*(own[n : n + 1] for own in steps)))[0] for n in range(len(whole))]
    assert torch.allclose(torch.cat(rows), whole, atol=1e-4)


@pytest.mark.parametrize("name", EDS)
def test_an_archive_gives_lists_joins_ensembles_and_is_fine_tuned(
    allennlp, configs, tiny_overrides, eds_fixtures, name
):
    def train(folder, overrides):
        allennlp("train", configs / f"{name}.jsonnet", "-s", folder, "-o", json.dumps(overrides))
        return mrp_parser.load(f"{folder}/model.tar.gz")

    def totals(parser):
        graphs = parser.n_best("The owl hunted a mouse.", 3, confidence=True)
        assert len(set(map(content, graphs))) == len(graphs) > 1 and not any(map(problems, graphs))
        return [graph.metadata["log_probability"] for graph in graphs]

    shared = {key: value for key, value in tiny_overrides.items() if "state_encoder" not in key}
    schedule = {"data_loader.batches_per_epoch": 25, "trainer.optimizer.lr": 0.005}
    first = totals(train("first", shared | narrow(name) | schedule))
    assert first == sorted(first, reverse=True)

    assert main(["ensemble", *["first/model.tar.gz"] * 2, "-o", "twice.tar.gz"]) == 0
    assert totals(mrp_parser.load("twice.tar.gz")) == pytest.approx(first, abs=1e-3)

    formats.write([NOVEL], "novel.mrp")
    overrides = {"train_data_path": "novel.mrp", "validation_data_path": "novel.mrp"}
    overrides["model"] = {"type": "from_archive", "archive_file": "first/model.tar.gz"}
    overrides |= {"trainer.num_epochs": 1, "trainer.optimizer": {"type": "sgd", "lr": 0}}
    assert totals(train("grown", overrides))[0] == pytest.approx(first[0], abs=0.05)
    decoder = load_archive("grown/model.tar.gz").model.inventory.decoder
    assert "alien" in decoder.kinds and "AGENT" in decoder.roles
