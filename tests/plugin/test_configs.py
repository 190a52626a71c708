"""Every config, and every system with both state encoders, through AllenNLP's own commands."""

import json
import re
from math import exp
from pathlib import Path

import pytest
import torch
from allennlp.common import Params

from mrp_parser import formats
from mrp_parser.decoders.transition.systems import SYSTEMS
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.validation import problems
from mrp_parser.plugin.predictor import GraphPredictor
from mrp_parser.plugin.reader import sentence_of
from mrp_parser.scoring import score

CONFIGS = sorted(path.stem for path in Path(__file__).parents[2].glob("training_config/*.jsonnet"))
CONFIG_OF = {name: name for name in ("dm", "psd", "ucca", "amr")} | {
    "eds": "eds_stack_lstm",
    "ud": "ud_swap",
    "enhanced_ud": "ud_enhanced",
}
HARD = (Path(__file__).parents[1] / "hard-sentences.txt").read_bytes().decode().split("\n")


@pytest.mark.parametrize("name", CONFIGS)
def test_every_config_trains_saves_loads_and_predicts(allennlp, configs, tiny_overrides, name):
    has_steps = "state_encoder" in Params.from_file(configs / f"{name}.jsonnet")["model"]
    absent = ["pieces"] * ("bilstm" in name) + ["state_encoder"] * (not has_steps)
    overrides = {k: v for k, v in tiny_overrides.items() if not any(a in k for a in absent)}
    allennlp("train", configs / f"{name}.jsonnet", "-s", "model", "-o", json.dumps(overrides))
    Path("in.txt").write_text("\nOwls don't hunt.\n")
    suffix = {"dm": "sdp", "psd": "sdp", "ud": "conllu", "amr": "amr"}.get(
        name.split("_")[0], "mrp"
    )
    allennlp("predict", "model/model.tar.gz", "in.txt", "--output-file", f"out.{suffix}")
    (graph,) = formats.read(f"out.{suffix}")
    text = "Owls do n't hunt ." if suffix == "sdp" else "Owls don't hunt."
    assert (graph.id, graph.input, problems(graph)) == ("2", text, [])


@pytest.mark.parametrize("encoder", ["stack_lstm", "stack_transformer"])
@pytest.mark.parametrize(
    ("framework", "system"),
    [
        (name, system.name)
        for name in CONFIG_OF
        for system in SYSTEMS.values()
        if name in system.frameworks
    ],
)
def test_every_system_runs_with_both_encoders(
    build_parser, tensors, fixtures, framework, system, encoder
):
    overrides = {
        "vocabulary.system": system,
        "model.state_encoder": {"type": encoder, "hidden_dim": 16},
    }
    reader, model = build_parser(CONFIG_OF[framework], overrides)
    budget = model.inventory.decoder.system
    budget.ALLOWANCE, budget.RESERVE = 4, 8  # random weights would use any budget up
    lines = [{"input": text} for text in HARD if len(text) < 150]
    for line, parsed in zip(
        lines, GraphPredictor(model, reader).predict_batch_json(lines), strict=True
    ):
        graph = formats.mrp.from_json(parsed, "?")
        assert graph.input == line["input"]
        assert problems(graph) == [] if graph.input.strip() else not graph.nodes

    (path,) = fixtures.glob(f"{FRAMEWORKS[framework].graph_framework}/dev.*")
    batch = tensors(reader, model, reader.read(path))
    predictions = []
    model.calibrator.observe = lambda prediction, _: predictions.append(prediction)
    for output, prediction in zip(model(**batch)["prediction"], predictions, strict=True):
        graph, confidence = output.graph, output.graph.metadata["confidence"]
        assert list(map(len, confidence.values())) == [len(graph.nodes), len(graph.edges)]
        # Before any fit, a confidence is the probability of the decisions behind its part.
        assert confidence == {
            part: pytest.approx([exp(certainty.joint) for certainty in certainties], abs=1e-4)
            for part, certainties in prediction.certainties.items()
        }

    optimizer, losses = torch.optim.Adam(model.parameters(), lr=3e-3), []
    for _ in range(4):
        optimizer.zero_grad()
        losses.append(model.train()(**batch)["loss"])
        losses[-1].backward()
        optimizer.step()
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("framework", ["eds", "dm", "psd", "ucca", "amr"])
def test_hard_sentences_give_valid_graphs_before_and_after_training(
    build_parser, tensors, fixtures, framework
):
    reader, model = build_parser(CONFIG_OF[framework])
    texts = [text for text in HARD if text.strip()]

    def check():
        for text, graph in zip(texts, model.eval().parser(reader).parse_many(texts), strict=True):
            assert (graph.input, graph.framework, problems(graph)) == (text, framework, [])
            assert framework != "amr" or formats.encode(graph, "penman", "-")

    model.inventory.decoder.system.ALLOWANCE = 2  # random weights would use any budget up
    check()
    del model.inventory.decoder.system.ALLOWANCE
    (path,) = fixtures.glob(f"{framework}/train.*")
    batch = tensors(reader, model, list(reader.read(path))[:12])
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(15):
        optimizer.zero_grad()
        model.train()(**batch)["loss"].backward()
        optimizer.step()
    check()


def test_a_reader_picks_its_framework_from_a_mixed_file(build_parser, fixtures, tmp_path):
    eds, ucca = (list(formats.read(fixtures / f"{name}/dev.mrp")) for name in ("eds", "ucca"))
    formats.write([*eds[:2], *ucca, *eds[2:]], tmp_path / "mixed.mrp")
    for config, own in ("eds_stack_lstm", eds), ("ucca", ucca):
        reader, _ = build_parser(config)
        assert [sentence_of(found).graph for found in reader.read(tmp_path / "mixed.mrp")] == own
    with pytest.raises(InputError, match="dev.mrp:1: .* the framework is 'eds', not 'ucca'"):
        list(reader.read(fixtures / "eds/dev.mrp"))


def test_conllu_goes_in_and_out_with_its_tokens_but_not_its_answers(
    allennlp, configs, tiny_overrides, fixtures
):
    gold = fixtures / "ud/train.conllu"
    overrides = tiny_overrides | {
        "trainer.num_epochs": 25,
        "data_loader.batch_sampler.max_pieces": 90,
    }
    allennlp(
        "train",
        configs / "ud_arc_eager_dynamic.jsonnet",
        "-s",
        "model",
        "-o",
        json.dumps(overrides),
    )
    rows = [line.split("\t") for line in gold.read_text().split("\n")]
    blank = ([*r[:2], *"_" * 7, r[9]] if r[1:] else r for r in rows if r[0] != "5.1")
    Path("blank.conllu").write_text("\n".join(map("\t".join, blank)))
    allennlp("predict", "model", gold, "--output-file", "a.conllu")
    allennlp(
        "predict", "model", "blank.conllu", "--output-file", "b.conllu", "--use-dataset-reader"
    )
    assert Path("a.conllu").read_text() == Path("b.conllu").read_text()
    for given, parsed in zip(formats.read(gold), formats.read("a.conllu"), strict=True):
        assert (parsed.tokens, parsed.metadata) == (given.tokens, given.metadata)
        assert not dependencies.enhanced(parsed)

    allennlp("evaluate", "model", gold, "--output-file", "figures.json")
    las = score(formats.read(gold), formats.read("a.conllu"), "las").total.f1
    assert json.loads(Path("figures.json").read_text())["las_f1"] == pytest.approx(las)
    assert las > 0.7


def test_exploration_trains_on_the_models_own_states(build_parser, tensors, fixtures):
    losses = []
    for share in 0, 1:
        overrides = {"model.exploration": share, "model.dropout": 0, "model.tagger.dropout": 0}
        reader, model = build_parser("ud_arc_eager_dynamic", overrides)
        batch = tensors(reader, model, reader.read(fixtures / "ud/dev.conllu"))
        losses.append([model.train(mode)(**batch)["loss"].item() for mode in (True, False)])
    (following, evaluated), (exploring, also_evaluated) = losses
    assert following != exploring and evaluated == also_evaluated


def test_a_dm_parser_sees_raw_text_as_it_saw_its_sdp_file(build_parser, tensors, fixtures):
    reader, model = build_parser("dm")
    given = next(formats.read(fixtures / "dm/train.sdp"))
    instances = map(reader.text_to_instance, (given, Graph("1", "Owls hunt mice.")))
    assert torch.equal(*tensors(reader, model, instances)["words"]["shape"]["tokens"])


def test_a_sentence_that_the_companion_lacks_is_named(build_parser, fixtures, tmp_path, caplog):
    reader, model = build_parser("dm")
    reader.companion = Companion(str(fixtures / "ud/dev.conllu"))
    (tmp_path / "in.txt").write_text("\nOwls hunt.")
    with pytest.raises(MrpParserError, match="left out: 1"):
        GraphPredictor(model, reader).predict_file(str(tmp_path / "in.txt"), None, 1)
    assert re.search("in.txt:2: graph 2: .* lacks this id", caplog.text)
