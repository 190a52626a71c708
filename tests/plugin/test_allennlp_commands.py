"""The real `allennlp` commands, on the fixtures."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive

from mrp_parser import formats
from mrp_parser.graphs.validation import problems
from mrp_parser.networks.transition.stack_transformer import StackTransformer


def run(program, *arguments, status=0, **options):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == status, result.stderr[-3000:]
    return result


def train(config, folder, overrides, *flags, **options):
    arguments = "-s", folder, "--include-package", "mrp_parser", "-o", json.dumps(overrides), *flags
    return run("allennlp", "train", config, *arguments, **options)


def predict(archive, source, output, *arguments, **options):
    arguments = archive, source, "--output-file", output, "--silent", *arguments
    run("allennlp", "predict", *arguments, **options)
    return list(formats.read(output))


@pytest.fixture(scope="module")
def archive(configs, tiny_overrides, tmp_path_factory):
    """From a run that is killed in its fifth epoch or so, and then recovered."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    config = configs / "eds_stack_lstm.jsonnet"
    overrides = {"trainer.num_epochs": 12, "data_loader.batch_sampler.max_pieces": 120}
    overrides = tiny_overrides | overrides
    command = [Path(sys.executable).with_name("allennlp"), "train", config, "-s", folder]
    with subprocess.Popen([*command, "-o", json.dumps(overrides)]) as process:
        while process.poll() is None and not (folder / "metrics_epoch_3.json").exists():
            time.sleep(0.01)
        process.kill()
    (folder.parent / "killed").touch()
    train(config, folder, overrides, "--recover")
    return folder / "model.tar.gz"


def test_predict_reads_stdin(archive, tmp_path):
    (graph,) = predict(archive, "-", tmp_path / "out.mrp", input="\nOwls hunt.\n")
    assert (graph.id, graph.input, problems(graph)) == ("2", "Owls hunt.", [])


def test_an_override_swaps_the_state_encoder(configs, tiny_overrides, tmp_path):
    overrides = {k: v for k, v in tiny_overrides.items() if not k.startswith("model.state_encoder")}
    overrides["model.state_encoder"] = {"type": "stack_transformer", "hidden_dim": 16}
    train(configs / "eds_stack_lstm.jsonnet", tmp_path / "model", overrides)
    import_plugins()
    (network,) = load_archive(tmp_path / "model" / "model.tar.gz").model.members
    assert isinstance(network.heads.state_encoder, StackTransformer)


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
    source = Path(__file__).parents[1] / "hard-sentences.txt"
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


def test_a_killed_run_is_finished_from_where_it_stopped(archive):
    run = archive.parent
    assert json.loads((run / "metrics.json").read_text())["epoch"] == 11
    killed = (run.parent / "killed").stat().st_mtime_ns
    earlier = [(run / f"metrics_epoch_{n}.json").stat().st_mtime_ns <= killed for n in (2, 11)]
    assert earlier == [True, False]


@pytest.fixture(params=["eds_stack_lstm", "eds_biaffine"])
def family(request, configs, tiny_overrides):
    """A config of each family, and the overrides that make it tiny."""
    overrides = dict(tiny_overrides)
    if request.param == "eds_biaffine":
        del overrides["model.state_encoder.hidden_dim"]
    return configs / f"{request.param}.jsonnet", overrides


def test_recovery_gives_the_very_model_of_an_unbroken_run(family, tmp_path, monkeypatch):
    import_plugins()
    # Training would otherwise take over the logging of all later tests.
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
    config, tiny_overrides = family
    overrides = tiny_overrides | {"trainer.num_epochs": 2, "dataset_reader.max_instances": 6}
    overrides["trainer.validation_metric"] = "-loss"
    params = Params.from_file(config, overrides)
    unbroken = train_model(params.duplicate(), tmp_path / "unbroken").state_dict()
    # Each epoch dies after its checkpoint is saved, and before its weights are kept as the best.
    with monkeypatch.context() as patch:
        trainer = "allennlp.training.gradient_descent_trainer"
        patch.setattr(f"{trainer}.hardlink_or_copy", lambda *_: sys.exit())
        for recover in False, True:
            with pytest.raises(SystemExit):
                train_model(params.duplicate(), tmp_path / "broken", recover=recover)
    train_model(params, tmp_path / "broken", recover=True)
    recovered = load_archive(tmp_path / "broken" / "model.tar.gz").model.state_dict()
    torch.testing.assert_close(recovered, unbroken, rtol=0, atol=0)


def test_two_processes_report_what_one_would_measure(family, eds_fixtures, tmp_path):
    config, tiny_overrides = family
    # The processes take turns, so one gets all the long sentences, and many more batches.
    graphs = sorted(formats.read(eds_fixtures / "train.mrp"), key=lambda graph: len(graph.input))
    data, dev = str(tmp_path / "train.mrp"), str(tmp_path / "dev.mrp")
    formats.write([g for pair in zip(graphs[:25], graphs[25:], strict=True) for g in pair], data)
    formats.write(graphs[::6], dev)  # five for one process and four for the other
    overrides = tiny_overrides | {
        "distributed": {"cuda_devices": [-1, -1]},
        "train_data_path": data,
        "validation_data_path": dev,
        "test_data_path": dev,
        "evaluate_on_test": True,
        "trainer.num_epochs": 2,
        # Many of these batches have no name, and so no use for the tagger's head for `carg`.
        "data_loader.batch_sampler.max_pieces": 60,
        "validation_data_loader.batch_size": 1,
    }
    train(config, tmp_path / "run", overrides, timeout=600)
    reported = json.loads((tmp_path / "run" / "metrics.json").read_text())
    measured = evaluate_from_archive(tmp_path / "run" / "model.tar.gz", dev)
    assert measured["mrp_f1"] > 0.3
    for name, value in measured.items():
        assert reported[f"best_validation_{name}"] == pytest.approx(value, rel=1e-5)
        assert reported[f"test_{name}"] == pytest.approx(value, rel=1e-5)
