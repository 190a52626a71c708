"""The edits to AllenNLP, tried on AllenNLP's own tagger so that the parser plays no part."""

import gzip
import importlib
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy
import pytest
import torch
from allennlp.commands.predict import _PredictManager
from allennlp.commands.train import train_model
from allennlp.common import FromParams, Params, plugins
from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance, Token
from allennlp.data.data_loaders import MultiProcessDataLoader, WorkerError
from allennlp.data.fields import TextField
from allennlp.data.samplers import MaxTokensBatchSampler
from allennlp.models import Model, SimpleTagger, load_archive
from allennlp.nn import Activation
from allennlp.predictors import Predictor
from allennlp.training import TrainerCallback
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer

from build_support.bundle import BundleError, mend
from build_support.patching import NOTICE, Cut, Drop, Edit, EditError, Remove, Replace
from mrp_parser.errors import InputError

ALLENNLP = Path(sys.executable).with_name("allennlp")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "pkg"
    folder.mkdir()
    (folder / "__init__.py").write_text("from pkg.a import (\n    A,\n)\nfrom pkg.b import B\n")
    (folder / "a.py").write_text("class A:\n    x = 1\n    @property\n    def y(self): ...\n")
    (folder / "b.py").write_text("B = 1\n")
    return folder


def test_removing_a_module_removes_its_import(package):
    Remove(("a.py",)).apply(package)
    assert not (package / "a.py").exists()
    assert (package / "__init__.py").read_text() == NOTICE + "from pkg.b import B\n"


def test_dropping_a_method_takes_its_decorator(package):
    Drop("a.py", ("A.y",)).apply(package)
    assert (package / "a.py").read_text() == NOTICE + "class A:\n    x = 1\n"


@pytest.mark.parametrize(
    "step",
    [
        Remove(("c.py",)),
        Drop("a.py", ("A.z",)),
        Drop("c.py", ("A",)),
        Cut("b.py", "1", "B"),
        Cut("__init__.py", "from", "import"),
        Replace("b.py", "C", "D"),
        Replace("__init__.py", "pkg", "other"),
        Replace("b.py", "= 1", "= ("),
    ],
    ids=str,
)
def test_an_edit_that_does_not_apply_fails_with_its_reason(package, step):
    with pytest.raises(EditError, match="the reason"):
        Edit("the reason", (step,)).apply(package)


def test_a_wheel_with_another_checksum_is_refused(tmp_path):
    wheel = tmp_path / "allennlp.whl"
    wheel.write_bytes(b"something else")
    with pytest.raises(BundleError, match="SHA-256"):
        mend(wheel, tmp_path)


def test_all_of_allennlp_imports_without_the_heavy_libraries():
    code = (
        "import sys; from allennlp.common.util import import_module_and_submodules as load;"
        "load('allennlp'); print(*sys.modules)"
    )
    result = run(sys.executable, "-c", code)
    assert result.returncode == 0, result.stderr
    modules = set(result.stdout.split())
    assert "allennlp.training.gradient_descent_trainer" in modules
    assert not modules & {"transformers", "cached_path", "scipy", "tensorboardX", "pytest"}
    assert "mrp_parser" not in modules


def test_no_edit_leaves_an_undefined_name():
    options = ["--isolated", "--no-cache", "--no-respect-gitignore", "--select", "F821"]
    result = run(sys.executable, "-m", "ruff", "check", *options, Path(plugins.__file__).parents[1])
    assert result.returncode == 0, result.stdout


def test_allennlp_test_helpers_import():
    assert importlib.import_module("allennlp.common.testing").ModelTestCase


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ConfigurationError, match="did you mean 'adamw'"):
        Optimizer.by_name("adamww")


def test_a_dependency_that_the_parser_lacks_is_fatal(monkeypatch):
    def load(name, exclude=None):
        if name == "mrp_parser":
            raise ModuleNotFoundError("No module named 'regex'", name="regex")

    monkeypatch.setattr(plugins, "import_module_and_submodules", load)
    with pytest.raises(ModuleNotFoundError, match="regex"):
        plugins.import_plugins()


def optimizer(kind, **options):
    parameters = list(torch.nn.Linear(2, 2).named_parameters())
    return Optimizer.from_params(Params({"type": kind, **options}), model_parameters=parameters)


@pytest.mark.parametrize("kind", ["adam", "adamw"])
def test_adam_can_be_fused(kind):
    assert optimizer(kind, fused=True).param_groups[0]["fused"] is True


@pytest.mark.parametrize("kind", ["constant", "reduce_on_plateau"])
def test_edited_schedulers_step(kind):
    sgd = optimizer("sgd", lr=0.5)
    scheduler = LearningRateScheduler.from_params(Params({"type": kind}), optimizer=sgd)
    sgd.step()
    scheduler.step(1.0)
    assert scheduler.get_values() == [0.5]


class EchoPredictor(Predictor):
    def __init__(self):
        pass

    def load_line(self, line):
        return {"line": line}

    def predict_json(self, inputs):
        return inputs


def predict(path, tmp_path):
    output = tmp_path / "output"
    _PredictManager(EchoPredictor(), str(path), str(output), 1, False, False).run()
    return [json.loads(line)["line"] for line in output.read_text().splitlines()]


@pytest.mark.parametrize("name", ["-", "input.txt", "input.txt.gz"])
def test_predict_reads_utf8_lines_that_end_only_at_line_feeds(tmp_path, monkeypatch, name):
    data = "\ufeffcafé\r\n\n \na\rb\u2028c\x85d".encode()
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    with open(name, encoding="ascii") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert predict(name, tmp_path) == ["café", "a\rb\u2028c\x85d"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("input.txt", b"fine\ncaf\xe9\n", "input.txt:2: graph 2: not UTF-8"),
        ("input.gz", gzip.compress(b"fine\n")[:-9], "input.gz.*damaged compressed file"),
        ("input.txt", None, "input.txt: cannot read"),
        ("input.txt", b"\n", "input.txt: the file is empty"),
    ],
    ids=["latin-1", "truncated", "missing", "empty"],
)
def test_predict_names_unreadable_input_and_keeps_the_earlier_output(tmp_path, name, data, message):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    (tmp_path / "output").write_text("earlier")
    with pytest.raises(InputError, match=message):
        predict(tmp_path / name, tmp_path)
    assert (tmp_path / "output").read_text() == "earlier"


def test_predict_refuses_to_overwrite_its_input(tmp_path):
    (tmp_path / "a.txt").write_text("Owls hunt.")
    result = run(ALLENNLP, "predict", "m.tar.gz", "a.txt", "--output-file", "./a.txt", cwd=tmp_path)
    assert (result.returncode, (tmp_path / "a.txt").read_text()) == (1, "Owls hunt.")
    assert "is also an input" in result.stderr


@pytest.mark.parametrize(
    ("text", "overrides", "place"),
    [
        ("{\na: }", "", "bad.jsonnet:2"),
        ("{}", "{a", "--overrides:1"),
        ("{}", '{"trainr.a": 1}', "trainr.a"),
    ],
)
def test_bad_jsonnet_is_named(tmp_path, text, overrides, place):
    (tmp_path / "bad.jsonnet").write_text(text)
    with pytest.raises(ConfigurationError, match=place):
        Params.from_file(tmp_path / "bad.jsonnet", overrides)


def test_a_parameter_that_may_be_none_is_built_from_a_config():
    class Layer(FromParams):
        def __init__(self, activation: Activation | None = None):
            self.activation = activation

    assert isinstance(Layer.from_params(Params({"activation": "tanh"})).activation, torch.nn.Tanh)


def test_instances_over_the_token_limit_each_get_a_batch():
    instances = [Instance({"text": TextField([Token("a")] * 3)})] * 2
    batches = MaxTokensBatchSampler(2, ["text"]).get_batch_indices(instances)
    assert sorted(batches) == [[0], [1]]


def test_a_stock_predictor_still_reads_json(tmp_path):
    (tmp_path / "input").write_text('{"a": 1}\n')
    assert list(Predictor.__new__(Predictor).load_file(str(tmp_path / "input"))) == [{"a": 1}]


@pytest.fixture
def config(tmp_path):
    data = tmp_path / "tagged.txt"
    data.write_text("owls###N hunt###V\nmice###N hide###V well###A\n" * 4)
    return {
        "dataset_reader": {"type": "sequence_tagging"},
        "train_data_path": str(data),
        "validation_data_path": str(data),
        "model": {
            "type": "simple_tagger",
            "text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 4}}},
            "encoder": {"type": "lstm", "input_size": 4, "hidden_size": 4},
        },
        "data_loader": {"batch_sampler": {"type": "max_tokens_sampler", "max_tokens": 6}},
        "trainer": {
            "num_epochs": 4,
            "grad_norm": 5.0,
            "grad_clipping": 5.0,
            "optimizer": {"type": "adamw", "fused": True},
            "learning_rate_scheduler": {"type": "linear_with_warmup", "warmup_steps": 2},
        },
    }


@Model.register("test_numpy_tagger")
class NumpyTagger(SimpleTagger):
    def get_metrics(self, reset=False):
        return {"score": numpy.float64(0.5)}


@TrainerCallback.register("test_crash_once")
class CrashOnce(TrainerCallback):
    """Stops the first run in its third epoch, and notes what the second run trains."""

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, is_training, **kwargs):
        marker = Path(self.serialization_dir, "crashed")
        if epoch == 2 and not marker.exists():
            marker.touch()
            raise KeyboardInterrupt
        if epoch == 2 and is_training:
            marker.write_text(str({p.requires_grad for p in trainer.model.parameters()}))


def test_recovery_resumes_with_the_same_layers_thawed(config, tmp_path, monkeypatch):
    # Training would otherwise take over the logging of all later tests.
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
    config["model"]["type"] = "test_numpy_tagger"
    trainer = config["trainer"]
    trainer["optimizer"]["parameter_groups"] = [
        [["embedder"], {}],
        [["^encoder"], {}],
        [["^tag"], {}],
    ]
    trainer["learning_rate_scheduler"] = {"type": "slanted_triangular", "gradual_unfreezing": True}
    trainer["callbacks"] = ["test_crash_once", "tensorboard"]
    folder = tmp_path / "model"
    with pytest.raises(KeyboardInterrupt):
        train_model(Params(config).duplicate(), folder)
    train_model(Params(config), folder, recover=True)
    assert (folder / "crashed").read_text() == "{True}"
    assert json.loads((folder / "metrics.json").read_text())["epoch"] == 3


class BrokenReader(DatasetReader):
    def _read(self, file_path):
        raise InputError("broken", file_path, 3)


@pytest.mark.parametrize("name", ["model_state_e2", "training_state_e2"])
def test_a_run_that_dies_while_saving_recovers(config, tmp_path, monkeypatch, name):
    def die_half_way(state, path):
        if name in str(path):
            Path(path).write_bytes(b"PK")
            raise SystemExit
        save(state, path)

    save, folder = torch.save, tmp_path / "model"
    config["trainer"] = {"num_epochs": 3, "optimizer": "adam"}
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(torch, "save", die_half_way)
        train_model(Params(config).duplicate(), folder)
    train_model(Params(config), folder, recover=True)
    assert json.loads((folder / "metrics.json").read_text())["epoch"] == 2
    assert isinstance(load_archive(folder / "model.tar.gz").model, SimpleTagger)


def test_an_input_error_survives_a_loader_worker():
    with pytest.raises(InputError, match="^data:3: broken$"):
        MultiProcessDataLoader(BrokenReader(), "data", batch_size=1, num_workers=1)


class FaultyReader(DatasetReader):
    def _read(self, file_path):
        raise KeyError("fault")


def test_any_other_error_in_a_loader_worker_keeps_its_traceback():
    with pytest.raises(WorkerError, match=r"(?s)KeyError\('fault'\).*in _read"):
        MultiProcessDataLoader(FaultyReader(), "data", batch_size=1, num_workers=1)


def train(config, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(config))
    environment = {**os.environ, "ALLENNLP_LOG_LEVEL": "ERROR"}
    return run(ALLENNLP, "train", "config.json", "-s", "model", cwd=tmp_path, env=environment)


@pytest.mark.parametrize("distributed", [False, True])
def test_a_configuration_error_is_one_message(config, tmp_path, distributed):
    config["trainer"]["optimizer"]["type"] = "nonesuch"
    if distributed:
        config["distributed"] = {"cuda_devices": [-1, -1]}
    result = train(config, tmp_path)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert result.stderr.count("allennlp: error: nonesuch") == 1


def test_an_input_error_is_one_message(tmp_path):
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "elsewhere"
        archive.addfile(link)
    result = run(ALLENNLP, "predict", "model.tar.gz", "-", cwd=tmp_path)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert result.stderr.splitlines()[-1].startswith("allennlp: error: model.tar.gz: 'link' is")
