"""Exported models parse as their torch networks do, and are checked before they run."""

import json
import pickle
import shutil

import onnx
import pytest
import torch
from allennlp.commands.train import train_model_from_file
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive
from allennlp.modules import Seq2SeqEncoder
from onnx import TensorProto, helper

import mrp_parser
from mrp_parser import MrpParserError
from mrp_parser.archives import contents, exports, packing
from mrp_parser.cli import main
from mrp_parser.networks.export.recurrences import make_traceable
from mrp_parser.networks.export.tracing import Tracer
from mrp_parser.networks.tensors import blank


@pytest.fixture(scope="module")
def archive(configs, tiny_overrides, tmp_path_factory):
    """An ensemble, whose second network has a plain LSTM and no pretrained encoder."""
    import_plugins()
    narrow = {"hidden_dim": 32, "num_layers": 1}
    suffixes = {"type": "embedding", "vocab_namespace": "suffix", "embedding_dim": 16}
    partner = {
        "type": "mrp_parser",
        "embedder": {"token_embedders": {"suffix": suffixes}},
        "contextualizer": {
            "type": "lstm",
            "hidden_size": 8,
            "num_layers": 2,
            "bidirectional": True,
        },
    }
    heads = {"arc_scorer": narrow, "span_scorer": narrow}
    overrides = {key: value for key, value in tiny_overrides.items() if "state_encoder" not in key}
    overrides |= {f"model.{name}": options for name, options in heads.items()}
    overrides |= {"model.precision": "float32", "trainer.num_epochs": 3}
    overrides |= {"model.partners": [partner | heads]}
    folder = tmp_path_factory.mktemp("run")
    with pytest.MonkeyPatch.context() as patch:
        # Training would otherwise take over the logging of all later tests.
        patch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
        train_model_from_file(configs / "eds_biaffine.jsonnet", folder, json.dumps(overrides))
    return str(folder / "model.tar.gz")


@pytest.fixture(scope="module")
def exported(archive, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "exported.tar.gz"
    assert main(["export", archive, "-o", str(path), "--precision", "float32"]) == 0
    return path


@pytest.fixture
def unpacked(exported, tmp_path):
    packing.unpack(exported, folder := tmp_path / "model")
    return folder


def test_in_float32_it_has_the_graphs_and_confidences_of_torch(archive, exported, eds_fixtures):
    texts = [graph.input for graph in mrp_parser.read(eds_fixtures / "dev.mrp")]
    texts += ["", ".", "Hi", "[SEP] \u200b é", " ".join(texts)]  # the last has many windows
    theirs, ours = map(mrp_parser.load, (archive, exported))
    pairs = zip(*(p.parse_many(texts, confidence=True) for p in (theirs, ours)), strict=True)
    for expected, found in pairs:
        assert found == expected
        for part, probabilities in expected.metadata["confidence"].items():
            assert found.metadata["confidence"][part] == pytest.approx(probabilities, abs=2e-3)
    assert ours.n_best(texts[0], 3) == theirs.n_best(texts[0], 3)


@pytest.mark.parametrize("in_int8", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"type": "mrp_residual_bilstm"},
        {"type": "lstm", "num_layers": 2, "bidirectional": True},
        {"type": "stacked_bidirectional_lstm", "num_layers": 1},
    ],
    ids=lambda options: options["type"],
)
def test_a_contextualizer_takes_any_length(options, in_int8, tmp_path):
    import_plugins()
    torch.manual_seed(0)
    layer = Seq2SeqEncoder.from_params(Params(options | {"input_size": 6, "hidden_size": 5}))
    layer.eval().requires_grad_(False)
    cases = [(torch.randn(1, n, 6), torch.ones(1, n, dtype=torch.bool)) for n in (1, 9)]
    expected = [layer(*case).numpy() for case in cases]

    make_traceable(layer)
    blanks = {"x": blank(1, "n", 6, dtype=torch.float32), "mask": blank(1, "n", dtype=torch.bool)}
    (path := tmp_path / "onnx/0/words.onnx").parent.mkdir(parents=True)
    path.write_bytes(Tracer(layer, in_int8)(layer, blanks).SerializeToString())
    exports.fill_in(tmp_path, {name: weight.numpy() for name, weight in layer.state_dict().items()})
    exports.check(tmp_path)
    for (words, mask), vectors in zip(cases, expected, strict=True):
        (found,) = exports.open_graph(path).run(None, {"x": words.numpy(), "mask": mask.numpy()})
        assert found == pytest.approx(vectors, abs=0.05 if in_int8 else 1e-5)


def outside(name="stolen"):
    tensor = TensorProto(name=name, dims=[1], data_type=TensorProto.UINT8)
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="notes.txt")
    return tensor


def in_branch(node):
    branch = helper.make_graph([node], "branch", [], [])
    return helper.make_node("If", ["flag"], ["chosen"], then_branch=branch, else_branch=branch)


CONSTANT = helper.make_node("Constant", [], ["stolen"], value=outside())
CUSTOM = helper.make_node("Run", [], ["ran"], domain="ai.onnx.contrib")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda model: model.graph.initializer.append(outside()), "in another file"),
        (lambda model: model.graph.node.append(in_branch(CONSTANT)), "in another file"),
        (lambda model: model.graph.sparse_initializer.add(values=outside()), "in another file"),
        (lambda model: model.graph.node.append(CUSTOM), "custom operator 'Run'"),
        (lambda model: model.functions.add(node=[in_branch(CUSTOM)]), "custom operator 'Run'"),
        (lambda model: model.graph.node.add(op_type="Unheard"), "custom operator 'Unheard'"),
    ],
)
def test_other_files_and_custom_operators_are_refused_wherever_they_lie(unpacked, edit, cause):
    model = onnx.load(path := unpacked / "onnx/1/head-arcs.onnx")
    edit(model)
    path.write_bytes(model.SerializeToString())
    with pytest.raises(mrp_parser.InputError, match=f"model: head-arcs.onnx .*{cause}"):
        mrp_parser.load(unpacked)


@pytest.mark.parametrize(
    ("name", "lack"),
    [("words", "words.onnx"), ("encoder-0", "encoder of 'pieces'"), ("head-arcs", "head 'arcs'")],
)
def test_a_damaged_or_missing_graph_is_named(unpacked, name, lack):
    (path := unpacked / f"onnx/0/{name}.onnx").write_bytes(b"\xff" * 9)
    with pytest.raises(MrpParserError, match=f"{name}.onnx is damaged"):
        mrp_parser.load(unpacked)
    path.unlink()
    with pytest.raises(MrpParserError, match=lack):
        mrp_parser.load(unpacked).parse("Owls hunt mice.")


def test_it_can_be_packed_again_by_any_tool(exported, unpacked, tmp_path):
    again = shutil.make_archive(tmp_path / "again", "gztar", unpacked)
    assert mrp_parser.load(again).parse("Hi there") == mrp_parser.load(exported).parse("Hi there")


def test_a_pickle_whose_model_has_gone_fails_when_it_is_used(unpacked):
    pickled = pickle.dumps(mrp_parser.load(unpacked).parse)
    shutil.rmtree(unpacked)
    parse = pickle.loads(pickled)
    with pytest.raises(MrpParserError, match=str(unpacked)):
        parse("Hi")


@pytest.mark.parametrize("options", [{"precision": "int8"}, {"device": "cuda"}])
def test_it_runs_only_as_it_was_exported(exported, options):
    with pytest.raises(MrpParserError, match="only on the CPU and in float32"):
        mrp_parser.load(exported, **options)


def test_allennlp_sends_for_the_original(exported):
    with pytest.raises(MrpParserError, match="use the archive that it was exported from"):
        load_archive(exported)


def test_what_cannot_be_exported_leaves_nothing(small_archive, archive, tmp_path, capsys):
    assert main(["export", str(small_archive), "-o", str(tmp_path / "out")]) == 1
    assert "with the system eds cannot be exported" in capsys.readouterr().err
    assert main(["export", archive, "-o", archive]) != 0
    assert not list(tmp_path.iterdir()) and not contents.is_exported(archive)
