"""What the `allennlp` commands print, what they refuse to write, and how they take overrides."""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
import torch
from allennlp.common import Params, Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive
from allennlp.modules import Seq2SeqEncoder
from safetensors.torch import load_file, save_file

import mrp_parser
from mrp_parser.cli import main
from mrp_parser.errors import MrpParserError


@pytest.fixture(autouse=True)
def project(allennlp, small_archive, eds_fixtures, monkeypatch):
    # Training would otherwise log to stdout, in all later tests too.
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
    shutil.copy(small_archive, "model.tar.gz")
    shutil.copy(eds_fixtures / "dev.mrp", "dev.mrp")
    with tarfile.open("model.tar.gz") as archive:
        Path("w.safetensors").write_bytes(archive.extractfile("weights.safetensors").read())


@pytest.fixture
def printed(allennlp, capsys):
    def run(*arguments):
        capsys.readouterr()
        allennlp(*arguments)
        return capsys.readouterr().out

    return run


@pytest.fixture
def train(allennlp, configs, tiny_overrides):
    def run(overrides, *flags, config=configs / "eds_stack_lstm.jsonnet", folder="run"):
        overrides = tiny_overrides | {"dataset_reader.max_instances": 3} | overrides
        allennlp("train", config, "-s", folder, "-o", json.dumps(overrides), *flags)

    return run


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_evaluate_prints_its_figures(printed, allennlp):
    figures = json.loads(printed("evaluate", "model.tar.gz", "dev.mrp", "--output-file", "m.json"))
    assert figures == json.loads(Path("m.json").read_text())
    allennlp("predict", "model.tar.gz", "dev.mrp", "--output-file", "out.mrp", "--silent")
    assert 0 < figures["mrp_f1"] == pytest.approx(mrp_parser.score("dev.mrp", "out.mrp").total.f1)


def test_files_of_one_name_keep_their_own_figures(printed):
    Path("b").mkdir()
    Path("b/dev.mrp").write_text(Path("dev.mrp").read_text().splitlines()[0])
    inputs = "dev.mrp,b/dev.mrp"
    figures = json.loads(printed("evaluate", "model.tar.gz", inputs, "--auto-names", "METRICS"))
    own = [json.loads(Path(p).read_text())["mrp_f1"] for p in ("dev.outputs", "b/dev.outputs")]
    assert [figures["dev.mrp_mrp_f1"], figures["b/dev.mrp_mrp_f1"]] == own and own[0] != own[1]


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("evaluate", "--output-file"),
        ("evaluate", "--predictions-output-file"),
        ("predict", "--output-file"),
    ],
)
@pytest.mark.parametrize(
    "output", ["dev.mrp", "link.mrp", "model.tar.gz", "w.safetensors", "tokens.mrp"]
)
def test_no_output_is_an_input(allennlp, command, option, output):
    Path("link.mrp").symlink_to("dev.mrp")
    shutil.copy("dev.mrp", "tokens.mrp")
    companion = json.dumps({"dataset_reader.companion": "tokens.mrp"})
    before, more = files(), ("--weights-file", "w.safetensors", "-o", companion)
    with pytest.raises(MrpParserError, match=f"{output}: is also an input"):
        allennlp(command, "model.tar.gz", "de*.mrp", option, output, *more)
    assert files() == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--output-file", "a", "--predictions-output-file", "./a"], "is named for two outputs"),
        (["--output-file", "a,b"], "name one output for each input"),
        (["--output-file", "absent/a"], "there is no such folder"),
        (["--output-file", "."], "is a directory"),
    ],
)
def test_evaluate_checks_its_outputs_first(allennlp, options, cause):
    before = files()
    with pytest.raises(MrpParserError, match=cause):
        allennlp("evaluate", "model.tar.gz", "dev.mrp", *options)
    assert files() == before


def test_force_deletes_no_input(train, configs, tiny_encoder):
    shutil.copytree(configs, "run/configs")
    shutil.copytree(tiny_encoder, "run/encoder")
    shutil.copy("dev.mrp", "run")
    before = files()
    for overrides in (
        {"train_data_path": ["dev.mrp", "run/*.mrp"]},
        {"validation_data_path": "run/dev.mrp"},
        {"dataset_reader.companion": "run/dev.mrp"},
        {"model.embedder.token_embedders.pieces.model_name": "run/encoder"},
    ):
        with pytest.raises(MrpParserError, match="--force would delete the input run/"):
            train(overrides, "--force")
    with pytest.raises(MrpParserError, match="--force would delete the input run/configs"):
        train({}, "--force", config="run/configs/eds_stack_lstm.jsonnet")
    assert files() == before
    train({}, "--force")
    train({}, "--force", config="run/config.json")
    assert Path("run/model.tar.gz").exists() and not Path("run/dev.mrp").exists()


def test_the_lesser_commands_obey_overrides(printed, configs, tiny_overrides):
    config = configs / "eds_stack_lstm.jsonnet"
    overrides = tiny_overrides | {"dataset_reader.max_instances": 3}
    assert "contains 3 instances" in printed("count-instances", config, "-o", json.dumps(overrides))
    overrides["vocabulary"] = {"type": "from_files", "directory": "model.tar.gz"}
    with pytest.raises(MrpParserError, match="is also an input"):
        printed("build-vocab", config, "model.tar.gz", "--force", "-o", json.dumps(overrides))


@pytest.mark.parametrize(
    ("config", "overrides", "options"),
    [
        ("eds_stack_lstm", {".type": "stack_transformer"}, {}),
        ("eds_stack_lstm", {".max_depth": 9, ".type": "stack_transformer"}, {"max_depth": 9}),
        ("eds_stack_lstm", {".max_depth": 9, "": {"type": "stack_transformer"}}, {"max_depth": 9}),
        # What the user gives stays, to be refused by name.
        ("eds_stack_lstm", {".hihgway": 1, ".type": "stack_transformer"}, {"hihgway": 1}),
        (
            "eds_hit_scir",
            {".type": "stack_transformer"},
            {"hidden_dim": 300, "num_layers": 2, "dropout": 0.2},
        ),
    ],
)
def test_another_state_encoder_keeps_the_options_that_it_has(configs, config, overrides, options):
    import_plugins()
    overrides = {f"model.state_encoder{key}": value for key, value in overrides.items()}
    params = Params.from_file(configs / f"{config}.jsonnet", overrides)
    assert params["model"]["state_encoder"].as_dict() == {"type": "stack_transformer"} | options


def test_an_override_inside_a_number_is_a_mistake_of_the_users(configs):
    with pytest.raises(ConfigurationError, match=r"model\.dropout"):
        Params.from_file(configs / "eds_stack_lstm.jsonnet", {"model.dropout.rate": 1})


def test_print_results_shows_runs_and_learning_curves(train, printed):
    train({"trainer.num_epochs": 2})
    metrics = json.loads(Path("run/metrics.json").read_text())
    header, row = (line.split(", ") for line in printed("print-results", ".").splitlines())
    assert header == ["model_run", *metrics]
    assert row == ["run/metrics.json", *map(str, metrics.values())]

    Path("run/metrics_epoch_10.json").write_text('{"epoch": 10}')
    Path("run/metrics_epoch_9.json").write_text('{"epoch": 9}')
    curve = printed("print-results", "run", "-m", "metrics_epoch_*", "-k", "epoch", "training_loss")
    _, epochs, losses = zip(*(line.split(", ") for line in curve.splitlines()[1:]), strict=True)
    assert epochs == ("0", "1", "9", "10")
    assert losses[1:] == (str(metrics["training_loss"]), "N/A", "N/A")

    with pytest.raises(MrpParserError, match=r"absent: there is no metrics\.json"):
        printed("print-results", "absent")
    Path("run/metrics.json").write_text("{")
    with pytest.raises(MrpParserError, match=r"metrics\.json: cannot read the metrics"):
        printed("print-results", "run")


def test_diff_compares_any_two_sets_of_weights(printed):
    state = load_file("w.safetensors")
    first, second, *others = sorted(state)
    changed = {name: state[name] for name in reversed(others)} | {first: state[first] + 2}
    torch.save(changed | {"z": torch.tensor(4)}, "changed.th")
    lines = printed("diff", "model.tar.gz", "changed.th").splitlines()
    marks = [line.partition(",")[0] for line in lines]
    assert marks == [f"!{first}", f"-{second}", *(f" {name}" for name in others), "+z"]
    assert lines[0].endswith("distance = 2.0000")

    save_file({"a.z": torch.tensor(1)}, "whole.safetensors")
    lines = printed("diff", "whole.safetensors", "changed.th", "--strip-prefix-1", "a.")
    assert "!z, shape = (), distance = 3.0000" in lines
    Path("damaged.th").write_text("owl")
    with pytest.raises(MrpParserError, match=r"damaged\.th: it is damaged"):
        printed("diff", "model.tar.gz", "damaged.th")


OWN_PART = """
from allennlp.modules import Seq2SeqEncoder
from allennlp.modules.seq2seq_encoders import PassThroughEncoder

Seq2SeqEncoder.register("owl")(type("Owl", (PassThroughEncoder,), {}))
"""


def test_each_command_includes_packages(allennlp, train, capsys):
    Path("owls/inner").mkdir(parents=True)
    Path("owls/inner/__init__.py").touch()
    Path("owls/inner/part.py").write_text(OWN_PART)
    option = "--include-package", "owls"
    train({"model.contextualizer": {"type": "owl", "input_dim": 96}}, *option)
    for command, status in (
        (["parse", "--text", "Owls hunt.", "--model", "run"], 0),
        (["ensemble", "run", "run", "-o", "both.tar.gz"], 0),
        (["export", "run", "-o", "exported.tar.gz"], 1),  # loaded, and found not to be biaffine
    ):
        del Registrable._registry[Seq2SeqEncoder]["owl"], sys.modules["owls.inner.part"]
        assert main(command) == 1 and "--include-package" in capsys.readouterr().err
        assert main([*command, *option]) == status
    assert "the system eds cannot be exported" in capsys.readouterr().err.splitlines()[-1]
    for name, cause in ("larks", "No module named 'larks'"), ("./owls", "a name as for `import`"):
        with pytest.raises(MrpParserError, match=cause):
            allennlp("evaluate", "run", "dev.mrp", "--include-package", name)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_file_is_mapped_when_its_folder_is_deleted(monkeypatch):
    cleanup, mapped = tempfile.TemporaryDirectory.cleanup, []

    def watched(folder):
        mapped.append(folder.name in Path("/proc/self/maps").read_text())
        cleanup(folder)

    monkeypatch.setattr(tempfile.TemporaryDirectory, "cleanup", watched)
    load_archive("model.tar.gz")
    assert main(["ensemble", "model.tar.gz", "model.tar.gz", "-o", "both.tar.gz"]) == 0
    assert mapped and not any(mapped)
