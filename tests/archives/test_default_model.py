"""The model in the package. Its encoder comes from the Hugging Face hub, or from its cache."""

import json
import math
import os
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy
import pytest

import mrp_parser
from build_support.pack_model import pack
from mrp_parser.archives import contents, default_model, differences
from mrp_parser.graphs.validation import problems
from mrp_parser.plugin.habits import lower_cased, without_final_stop


@pytest.fixture(scope="module")
def parser():
    return mrp_parser.load()


@pytest.fixture
def encoder(tmp_path):
    (folder := tmp_path / "encoder").mkdir()
    for path in default_model.pretrained_files():
        shutil.copyfile(path, folder / path.name)
    return folder


@pytest.fixture
def offline(tmp_path):
    """Runs a command without the hub and with an empty cache."""

    def run(program, *arguments, **variables):
        variables |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
        command = [Path(sys.executable).with_name(program), *arguments]
        return subprocess.run(
            command, env=os.environ | variables, cwd=tmp_path, capture_output=True, text=True
        )

    return run


def test_the_package_holds_little_and_nothing_pretrained():
    files = [path for path in default_model.FOLDER.rglob("*") if path.is_file()]
    assert 0 < sum(path.stat().st_size for path in files) <= 25_000_000
    assert {path.suffix for path in files} == {".json", ".txt", ".safetensors"}
    assert not {path.name for path in files} & {"tokenizer.json", contents.WEIGHTS}


def test_it_keeps_its_accuracy_on_text_as_people_type_it(parser, mrp_data):
    gold = list(mrp_parser.read(mrp_data / "eds/dev.mrp.gz"))[::8]
    plain, lower, unstopped = (
        mrp_parser.score(graphs, parser.parse_many(graphs)).total.f1
        for graphs in (gold, [*map(lower_cased, gold)], [*map(without_final_stop, gold)])
    )
    assert plain >= 0.94 and lower >= plain - 0.02 and unstopped >= plain - 0.005


def test_hard_sentences_give_valid_graphs(parser):
    lines = list(mrp_parser.read(Path(__file__).parents[1] / "hard-sentences.txt"))
    assert [problems(graph) for graph in parser.parse_many(lines)] == [[]] * len(lines)


def test_constants_keep_their_spelling_in_lower_case_text(parser):
    graph = parser.parse("it ends on friday, not tuesday, in january or september")
    assert [value for node in graph.nodes for _, value in node.properties] == [
        *("Fri", "Tue", "Jan", "Sep")
    ]


def test_curly_quotes_give_the_same_graph(parser):
    curly, straight = parser.parse_many(
        ["“I don’t,” Kim’s son said.", "\"I don't,\" Kim's son said."]
    )
    assert (curly.nodes, curly.edges) == (straight.nodes, straight.edges)


def test_the_n_best_are_ranked_and_hold_both_attachments(parser):
    graphs = parser.n_best("Kim saw the man with the telescope.", 5, confidence=True)
    assert [graph.id for graph in graphs] == ["1", "1#2", "1#3", "1#4", "1#5"]
    scores = [graph.metadata["log_probability"] for graph in graphs]
    assert scores == sorted(scores, reverse=True) and sum(map(math.exp, scores)) <= 1.001
    heads = {
        graph.nodes[edge.target].label
        for graph in graphs
        for edge in graph.edges
        if graph.nodes[edge.source].label.startswith("_with") and edge.label == "ARG1"
    }
    assert heads >= {"_see_v_1", "_man_n_1"}
    assert all(mrp_parser.score(*pair).total.f1 < 1 for pair in combinations(graphs, 2))
    assert all(len(g.metadata["confidence"]["nodes"]) == len(g.nodes) for g in graphs)


def test_offline_the_message_says_what_to_do(offline):
    result = offline("mrp-parser", "parse", "--text", "Hi")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert f"hf download {default_model.ENCODER}" in result.stderr and "--encoder" in result.stderr


def test_offline_a_folder_serves_every_command(offline, encoder, parser, eds_fixtures, tmp_path):
    dev, variable = eds_fixtures / "dev.mrp", {default_model.ENCODER_VARIABLE: str(encoder)}
    offline("mrp-parser", "parse", dev, "--encoder", encoder.name, "-o", "parsed.mrp")
    offline("allennlp", "predict", default_model.NAME, dev, "--output-file", "p.mrp", **variable)
    offline("allennlp", "evaluate", default_model.NAME, dev, "--output-file", "f.json", **variable)
    expected = list(parser.parse_many(mrp_parser.read(dev)))
    for name in "parsed.mrp", "p.mrp":
        assert list(mrp_parser.read(tmp_path / name)) == expected
    figures = json.loads((tmp_path / "f.json").read_text())
    assert figures["mrp_f1"] == pytest.approx(mrp_parser.score(dev, expected).total.f1)


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors"])
def test_a_changed_or_missing_file_is_refused(encoder, name):
    with (encoder / name).open("ab") as stream:
        stream.write(b" ")
    with pytest.raises(mrp_parser.InputError, match=f"{name}: its checksum differs"):
        mrp_parser.load(encoder=encoder)
    (encoder / name).unlink()
    with pytest.raises(mrp_parser.InputError, match=f"{name}: cannot read.*hf download"):
        mrp_parser.load(encoder=encoder)


def test_it_is_fine_tuned_and_packed_again(offline, encoder, configs, tmp_path, monkeypatch):
    model = {"type": "from_archive", "archive_file": default_model.NAME}
    overrides = json.dumps({"model": model, "trainer.num_epochs": 1})
    arguments = "train", configs / "eds_default.jsonnet", "-s", "tuned", "--overrides", overrides
    result = offline("allennlp", *arguments, **{default_model.ENCODER_VARIABLE: str(encoder)})
    assert result.returncode == 0, result.stderr
    pack(archive := str(tmp_path / "tuned"), tmp_path / "packed")
    assert sorted(os.listdir(tmp_path / "packed")) == sorted(os.listdir(default_model.FOLDER))
    monkeypatch.setattr(default_model, "FOLDER", tmp_path / "packed")
    assert mrp_parser.load().parse("Owls hunt.") == mrp_parser.load(archive).parse("Owls hunt.")


def test_differences_round_to_half_a_step_of_their_own_size():
    rng = numpy.random.default_rng(0)
    pretrained = {"moved": rng.normal(size=(4, 9)), "frozen": rng.normal(size=(5, 2))}
    change = rng.random((4, 9)) / 100
    state = {
        "words.encoder.moved": pretrained["moved"] + change,
        "words.encoder.frozen": pretrained["frozen"],
        "own.weight": change,
        "own.bias": numpy.zeros(3),
    }
    stored = differences.shrink(state, pretrained)
    assert stored["words.encoder.frozen"].size == 0
    expanded = differences.expand(stored, pretrained)
    assert expanded == {name: pytest.approx(w, abs=0.01 / 250) for name, w in state.items()}
