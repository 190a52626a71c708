"""The real `allennlp` commands, on the fixtures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive

from mrp_parser import formats
from mrp_parser.modules.state_encoders.stack_transformer import StackTransformer
from mrp_parser.validation import problems


def run(program, *arguments, status=0, **options):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr[-3000:]
    return result


def train(config, folder, overrides, **options):
    arguments = "-s", folder, "--include-package", "mrp_parser", "-o", json.dumps(overrides)
    return run("allennlp", "train", config, *arguments, **options)


def predict(archive, source, output, *arguments, **options):
    arguments = archive, source, "--output-file", output, "--silent", *arguments
    run("allennlp", "predict", *arguments, **options)
    return list(formats.read(output))


@pytest.fixture(scope="module")
def archive(configs, tiny_overrides, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    overrides = {"trainer.num_epochs": 12, "data_loader.batch_sampler.max_pieces": 120}
    train(configs / "eds_stack_lstm.jsonnet", folder, tiny_overrides | overrides)
    return folder / "model.tar.gz"


def test_predict_reads_stdin(archive, tmp_path):
    (graph,) = predict(archive, "-", tmp_path / "out.mrp", input="\nOwls hunt.\n")
    assert (graph.id, graph.input, problems(graph)) == ("2", "Owls hunt.", [])


def test_an_override_swaps_the_state_encoder(configs, tiny_overrides, tmp_path):
    overrides = {k: v for k, v in tiny_overrides.items() if not k.startswith("model.state_encoder")}
    overrides["model.state_encoder"] = {"type": "stack_transformer", "hidden_dim": 16}
    train(configs / "eds_stack_lstm.jsonnet", tmp_path / "model", overrides)
    import_plugins()
    encoder = load_archive(tmp_path / "model" / "model.tar.gz").model.state_encoder
    assert isinstance(encoder, StackTransformer)


def test_evaluate_agrees_with_predict_and_score(archive, eds_fixtures, tmp_path):
    gold, system, figures = eds_fixtures / "train.mrp", tmp_path / "out.mrp", tmp_path / "m.json"
    options = "--output-file", figures, "--predictions-output-file", tmp_path / "batches.jsonl"
    run("allennlp", "evaluate", archive, gold, "--batch-size", 7, *options)
    evaluated = json.loads(figures.read_text())
    predict(archive, gold, system, "--batch-size", 16)
    for metric in "mrp", "edm":
        scored = run("mrp-parser", "score", gold, system, "--metric", metric, "--json").stdout
        assert evaluated[f"{metric}_f1"] == pytest.approx(json.loads(scored)["all"]["f"])
    assert evaluated["mrp_f1"] > 0.7


def test_hard_sentences_parse_alike_by_both_routes(archive, tmp_path):
    source = Path(__file__).with_name("hard-sentences.txt")
    lines = enumerate(source.read_bytes().decode().split("\n"), 1)
    graphs = predict(archive, source, tmp_path / "a.mrp")
    assert [(g.id, g.input) for g in graphs] == [(str(n), s) for n, s in lines if s.strip()]
    assert not any(map(problems, graphs))
    options = "--use-dataset-reader", "--batch-size", 8
    assert predict(archive, source, tmp_path / "b.mrp", *options) == graphs


def test_bad_training_data_gets_one_message(configs, tiny_overrides, tmp_path):
    data = tmp_path / "bad.mrp"
    node = {"id": 0, "label": "a", "anchors": [{"from": 0, "to": 9}]}
    data.write_text("\n" + json.dumps({"id": "g7", "input": "Hi", "nodes": [node]}))
    overrides = tiny_overrides | {"train_data_path": str(data)}
    result = train(configs / "eds_stack_lstm.jsonnet", tmp_path / "model", overrides, status=1)
    assert "Traceback" not in result.stdout + result.stderr
    assert "bad.mrp:2: graph g7: " in result.stderr.splitlines()[-1]
