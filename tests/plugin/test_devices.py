"""Mixed precision and GPUs. What a CPU can show of them is tested there too."""

import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common.plugins import import_plugins
from allennlp.nn.util import move_to_device
from allennlp.predictors import Predictor
from torch.overrides import TorchFunctionMode

from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.validation import problems

CONFIGS = ["eds_stack_lstm", "eds_hit_scir", "eds_stack_transformer", "eds_biaffine"]
CONFIGS += ["eds_tagged_nodes", "eds_text_to_graph", "eds_am"]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.fixture
def setup(build_parser, tensors, eds_fixtures):
    def build(name, precision="float32", copies=1):
        reader, model = build_parser(name, {"model.precision": precision})
        if model.inventory.decoder.family == "transition":
            system = model.inventory.decoder.system
            system.ALLOWANCE = system.RESERVE = 4  # random weights would use any budget up
        instances = list(reader.read(eds_fixtures / "dev.mrp"))[:2]
        return model, tensors(reader, model, instances * copies)

    return build


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("by_trainer", [False, True], ids=["precision", "use_amp"])
@pytest.mark.parametrize("name", CONFIGS)
def test_mixed_precision_is_close_to_float32(setup, name, by_trainer, device):
    model, batch = setup(name)
    expected = model(**batch)["loss"].item()
    model, batch = setup(name, "float32" if by_trainer else "bfloat16")
    with torch.autocast(device, enabled=by_trainer):
        output = model.to(device)(**move_to_device(batch, torch.device(device)))
    assert expected != output["loss"].item() == pytest.approx(expected, rel=0.02)
    assert not any(problems(prediction.graph) for prediction in output["prediction"])
    with torch.autocast(device, enabled=by_trainer):
        loss = model.train()(**move_to_device(batch, torch.device(device)))["loss"]
    loss.backward()
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.grad is not None)


class Readbacks(TorchFunctionMode):
    """Counts the calls that would wait for a GPU."""

    NAMES = {"item", "tolist", "numpy", "cpu", "nonzero", "__bool__", "__int__", "__index__"}
    count = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.count += getattr(function, "__name__", None) in self.NAMES
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize("name", CONFIGS)
def test_more_sentences_need_no_more_synchronisation(setup, name):
    counts = []
    for copies in 1, 3:
        model, batch = setup(name, copies=copies)
        with Readbacks() as readbacks:
            model(**batch)
        counts.append(readbacks.count)
    assert counts[0] == counts[1] > 0


def test_an_unknown_precision_is_named(build_parser):
    with pytest.raises(MrpParserError, match="'fp8'; choose from int8, float32, bfloat16"):
        build_parser(overrides={"model.precision": "fp8"})


@needs_gpu
@pytest.mark.parametrize("name", [*CONFIGS, "eds_bilstm", "ud_arc_eager_dynamic"])
def test_training_and_predicting_on_a_gpu(configs, tiny_overrides, tmp_path, name):
    import_plugins()
    overrides = {"trainer.num_epochs": 1} if name == "eds_bilstm" else tiny_overrides
    overrides = overrides | {"trainer.cuda_device": 0, "trainer.use_amp": True}
    if name in ("eds_biaffine", "eds_text_to_graph", "eds_am"):
        del overrides["model.state_encoder.hidden_dim"]
    train_model_from_file(configs / f"{name}.jsonnet", tmp_path, overrides)
    for device in 0, -1:
        predictor = Predictor.from_path(tmp_path / "model.tar.gz", cuda_device=device)
        assert predictor.predict("Owls hunt.")["input"] == "Owls hunt."
