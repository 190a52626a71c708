import copy
import json
import pickle
from collections import Counter

import pytest
import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from mrp_parser import formats
from mrp_parser.errors import MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.validation import problems
from mrp_parser.networks.tensors import Words
from mrp_parser.plugin.predictor import GraphPredictor

CONFIGS = ["eds_stack_lstm", "eds_hit_scir", "eds_stack_transformer", "eds_biaffine"]
CONFIGS += ["eds_tagged_nodes", "eds_text_to_graph", "eds_am"]
HARD = [
    "Hi",
    "?!",
    "Zoë waited… then left 🙂",
    'He bought a 5" \\ disk.',
    "The log shows @@PADDING@@ [SEP] [CLS] and None.",
    "A soft\u00adhyphen and a zero\u200bwidth space hide here \u200b too.",
    "東京 is\tlarger than Αθήνα.",
    "zqxjvkw " * 20,
]


@pytest.fixture(scope="module")
def predictor(build_parser):
    reader, model = build_parser()
    return GraphPredictor(model, reader)


def assert_valid(line, text):
    graph = mrp.from_json(json.loads(json.dumps(line)), "?")
    assert (graph.input, graph.framework, problems(graph)) == (text, "eds", [])
    assert len(graph.tops) == bool(graph.nodes)


@pytest.mark.parametrize("name", CONFIGS)
@pytest.mark.parametrize("seed", range(2))
def test_random_weights_give_valid_graphs(build_parser, name, seed):
    reader, model = build_parser(name, seed=seed)
    lines = GraphPredictor(model, reader).predict_batch_json([{"input": text} for text in HARD])
    for line, text in zip(lines, HARD, strict=True):
        assert_valid(line, text)
    assert any(line["nodes"] for line in lines)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), -1e30])
def test_broken_weights_give_a_valid_graph(build_parser, value):
    reader, model = build_parser()
    for parameter in model.parameters():
        parameter.data.fill_(value)
    assert_valid(GraphPredictor(model, reader).predict("Owls hunt."), "Owls hunt.")


def test_broken_weights_show_in_the_training_loss(build_parser, tensors, eds_fixtures):
    reader, model = build_parser()
    model.members[0].heads.action_scorer.bias.data.fill_(float("nan"))
    batch = tensors(reader, model, reader.read(eds_fixtures / "dev.mrp"))
    assert model.train()(**batch)["loss"].isnan()


def test_hit_scir_freezes_the_encoder_for_one_epoch(build_parser, configs):
    _, model = build_parser("eds_hit_scir")
    trainer = Params.from_file(configs / "eds_hit_scir.jsonnet")["trainer"]
    named = list(model.named_parameters())
    optimizer = Optimizer.from_params(trainer["optimizer"], model_parameters=named)
    schedule = LearningRateScheduler.from_params(
        trainer["learning_rate_scheduler"], optimizer=optimizer, num_epochs=50
    )
    assert all(p.requires_grad != (".encoder." in name) for name, p in named)
    schedule.step()
    assert all(p.requires_grad for _, p in named)


@pytest.mark.parametrize("name", CONFIGS)
def test_blank_text_gives_an_empty_graph_alone_or_in_a_batch(build_parser, name):
    predictor = GraphPredictor(*reversed(build_parser(name)))
    assert predictor.predict(" ")["nodes"] == []
    blank, other = predictor.predict_batch_json([{"input": ""}, {"input": "Hi"}])
    assert (blank["input"], blank["nodes"], blank["id"], other["id"]) == ("", [], "1", "2")


def test_gold_graphs_and_batch_mates_do_not_change_a_parse(predictor, eds_fixtures):
    gold = [mrp.to_json(graph) for graph in formats.read(eds_fixtures / "dev.mrp")][:3]
    alone = [predictor.predict_json({"id": line["id"], "input": line["input"]}) for line in gold]
    assert predictor.predict_batch_json(gold) == alone


@pytest.mark.parametrize(
    ("path", "line", "expected"),
    [
        ("a", '{"input": "Owls hunt."}', ("7", "Owls hunt.")),
        ("a", " Owls hunt. ", ("7", " Owls hunt. ")),
        ("a", "{Sic} owls", ("7", "{Sic} owls")),
        ("a.MRP", '{"id": 5, "framework": "dm", "input": "Hi"}', ("5", "Hi")),
        ("a.txt", '{"input": "Hi"}', ("7", "Hi")),
    ],
)
def test_lines_are_json_or_text(predictor, tmp_path, path, line, expected):
    (tmp_path / path).write_text("\n" * 6 + line)
    predictor.predict_file(str(tmp_path / path), str(tmp_path / "out.mrp"), 1)
    (graph,) = formats.read(tmp_path / "out.mrp")
    assert (graph.id, graph.input) == expected


@pytest.mark.parametrize(
    ("path", "line"),
    [("a", '{"input": "Owls'), ("a", '{"words": "Hi"}'), ("a.jsonl", "Owls hunt.")],
)
def test_a_bad_line_is_named(predictor, tmp_path, caplog, path, line):
    (tmp_path / path).write_text("\n" * 6 + line)
    with pytest.raises(MrpParserError, match="left out: 1"):
        predictor.predict_file(str(tmp_path / path), None, 1)
    assert f"/{path}:7: " in caplog.text


@pytest.mark.parametrize("name", CONFIGS)
def test_the_loss_reaches_every_trainable_parameter(build_parser, tensors, eds_fixtures, name):
    reader, model = build_parser(name)
    batch = tensors(reader, model, reader.read(eds_fixtures / "train.mrp"))
    model.train()(**batch)["loss"].backward()
    trainable = [(name, p) for name, p in model.named_parameters() if p.requires_grad]
    unreached = {name for name, p in trainable if p.grad is None or not p.grad.any()}
    # Where the tagger gives the nodes, the stack LSTM has no use for its layers that create them.
    idle = ("kinds.weight", "node.weight", "node.bias") if name == "eds_tagged_nodes" else ()
    assert unreached == {f"networks.0.heads.transitions.state_encoder.{own}" for own in idle}


def test_odd_gold_graphs_train_and_unseen_labels_stay_out_of_the_loss(
    build_parser, tensors, tmp_path
):
    def node(node_id, start, end, **rest):
        return {"id": node_id, "label": "_a_n_1", "anchors": [{"from": start, "to": end}]} | rest

    def write(name, *graphs):
        lines = (json.dumps({"framework": "eds", "input": "one two three"} | g) for g in graphs)
        (tmp_path / name).write_text("\n".join(lines))
        return str(tmp_path / name)

    parallel = [{"source": "x", "target": "y", "label": label} for label in ("ARG1", "ARG2")]
    train = write(
        "train.mrp",
        {"nodes": [node("x", 0, 7), node("y", 4, 13)], "edges": parallel, "tops": ["x", "y"]},
        {"nodes": [node(40, 1, 2, properties=["CARG", "PERF"], values=[1, True]), {"id": 7}]},
        {"nodes": []},
    )
    unseen = node(0, 0, 3, label="novel", properties=["NEW"], values=["x"])
    edge = {"source": 0, "target": 1, "label": "ARG9"}
    dev = write("dev.mrp", {"nodes": [unseen, node(1, 4, 7, label="_b_n_9")], "edges": [edge]})

    reader, model = build_parser(overrides={"train_data_path": train, "vocabulary.min_count": {}})
    for instance in reader.read(train):
        model.train()(**tensors(reader, model, [instance]))["loss"].backward()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)
    assert model.eval()(**tensors(reader, model, reader.read(dev)))["loss"].isfinite()
    assert model.get_metrics(reset=True)["mrp_labels_f1"] == 0


def test_text_is_parsed_but_not_scored(build_parser):
    reader, model = build_parser()
    instance = reader.text_to_instance(Graph("1", "Hi"))
    reader.apply_token_indexers(instance)
    output = model.forward_on_instance(instance)
    assert output["prediction"].graph.input == "Hi"
    assert model.get_metrics(reset=True) == {}


def test_a_word_seen_once_looks_unseen_in_training(build_parser, tensors, eds_fixtures):
    reader, model = build_parser(overrides={"model.tagger.dropout": 0})
    sentences = tensors(reader, model, reader.read(eds_fixtures / "train.mrp"))["sentence"]
    golds = [model.inventory.framework.to_skeleton(sentence) for sentence in sentences]
    lengths = [gold.length for gold in golds]
    tagger, tagging = model.members[0].tagger, model.inventory.tagging
    words = Words(torch.zeros(sum(lengths), tagger.span.in_features // 2), lengths)
    knowing, held_out = (
        tagger.loss(words, tagging.targets(sentences, golds, are_counted))
        for are_counted in (False, True)
    )
    assert held_out > 2 * knowing


def test_only_training_holds_a_word_out(build_parser, tensors, eds_fixtures):
    reader, model = build_parser(overrides={"model.dropout": 0, "model.tagger.dropout": 0})
    batch = tensors(reader, model, list(reader.read(eds_fixtures / "train.mrp"))[:3])
    model.inventory.decoder.system.ALLOWANCE = 2  # random weights would use any budget up
    validated = model(**batch)["loss"].item()
    model.training = True  # and not its layers, so that nothing else differs
    assert model(**batch)["loss"].item() > validated + 0.01


def test_each_gold_graph_is_converted_and_derived_once(
    configs, tiny_overrides, tmp_path, monkeypatch
):
    import_plugins()
    overrides = {"trainer.num_epochs": 3, "dataset_reader.max_instances": 4}
    params = Params.from_file(configs / "eds_stack_lstm.jsonnet", tiny_overrides | overrides)
    run = TrainModel.from_params(params, serialization_dir=str(tmp_path), local_rank=0)
    system, calls = run.model.inventory.decoder.system, Counter()
    system.ALLOWANCE = 2  # weights like these would use any budget up

    def count(owner, name):
        method = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: calls.update([name]) or method(*given))

    count(type(run.model.inventory.framework), "to_skeleton")
    count(type(system), "derive")
    assert run.run()["epoch"] == 2
    assert calls == {"to_skeleton": 8, "derive": 8}  # four to train on, and four to validate on


@pytest.mark.parametrize("name", [*CONFIGS, "ucca"])
@pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))],
    ids=["copy", "pickle"],
)
def test_a_copy_of_a_used_model_is_equal_and_independent(
    build_parser, tensors, fixtures, monkeypatch, name, duplicate
):
    # For a layer mix, transformers installs hooks that cannot be pickled.
    reader, model = build_parser(name, {"model.embedder.token_embedders.pieces.layer_mix": False})
    if model.inventory.decoder.family == "transition":  # random weights would use any budget up
        monkeypatch.setattr(type(model.inventory.decoder.system), "ALLOWANCE", 2)
    path = fixtures / model.inventory.framework.name / "dev.mrp"
    batch = tensors(reader, model, list(reader.read(path))[:2])
    with torch.no_grad():
        expected = model(**batch)
        twin = duplicate(model)
        for parameter in model.parameters():
            parameter.zero_()
        assert twin(**batch) == expected
