"""What an archive holds, and what loading does with archives that are not as we wrote them."""

import gzip
import io
import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path
from unittest import mock

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import archive_model, load_archive
from allennlp.nn.initializers import PretrainedModelInitializer
from allennlp.predictors import Predictor

from mrp_parser import formats
from mrp_parser.archives import contents, packing
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.graph import Graph
from mrp_parser.networks import weights

PIECES = "model.embedder.token_embedders.pieces"


@pytest.fixture(scope="module")
def run(configs, tiny_overrides, tiny_encoder, eds_fixtures, tmp_path_factory):
    """A training folder whose encoder and data are gone, trained with every limit on the data."""
    import_plugins()
    gone, folder = tmp_path_factory.mktemp("gone"), tmp_path_factory.mktemp("run")
    encoder = str(shutil.copytree(tiny_encoder, gone / "encoder"))
    data = shutil.copy(eds_fixtures / "train.mrp", gone / "train.data")
    overrides = {k: encoder if v == tiny_encoder else v for k, v in tiny_overrides.items()} | {
        "train_data_path": [str(data)],
        "validation_data_path": None,
        "dataset_reader.max_instances": 5,
        "dataset_reader.format": "mrp",
        "validation_data_loader": {"batch_size": 4, "batches_per_epoch": 1, "drop_last": True},
        "model.action_scorer.hidden_dim": 16,
        "model.contextualizer.hidden_size": 8,
        "model.tagger.hidden_dim": 16,
        "include_in_archive": ["metrics.*"],
    }
    # Training would otherwise go on logging into the folder.
    with mock.patch("allennlp.common.logging.prepare_global_logging"):
        train_model(Params.from_file(configs / "eds_stack_lstm.jsonnet", overrides), folder)
    shutil.rmtree(gone)
    return folder


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """Loading must leave the temporary folder empty, however it ends."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    assert not [path for path in folder.iterdir() if not path.name.startswith("torchinductor")]


@pytest.fixture
def members(run):
    with tarfile.open(run / "model.tar.gz") as archive:
        return {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}


def packed(members, *headers):
    with tarfile.open("crafted.tar.gz", "w:gz", compresslevel=1) as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
        for header in headers:
            archive.addfile(header)
    return "crafted.tar.gz"


def changed(members, changes, name="config.json"):
    whole = json.loads(members[name])
    for path, value in changes.items():
        *parents, key = path.split(".")
        part = whole
        for parent in parents:
            part = part[parent]
        part[key] = value
    return members | {name: json.dumps(whole).encode()}


def parse(path):
    archive = load_archive(path)
    system = archive.model.inventory.decoder.system
    system.ALLOWANCE, system.RESERVE = 4, 8  # it has hardly learned
    return Predictor.from_archive(archive).predict("Kim's [SEP] owls hunt.")


def test_the_layout_is_as_documented_and_names_no_folder(members, run):
    namespaces = "non_padded_namespaces", "shape", "suffix"
    assert members.keys() == {
        *("mrp_parser.json", "config.json", "weights.safetensors", "metrics.json"),
        *(f"encoders/pieces/{name}.json" for name in ("config", "tokenizer", "tokenizer_config")),
        *("vocabulary/inventory.json", "vocabulary/lexicons.json"),
        *(f"vocabulary/{name}.txt" for name in namespaces),
    }
    assert not [name for name, data in members.items() if bytes(run.parent) in data]


def test_archive_and_folders_give_the_trained_model_and_are_left_untouched(run, tmp_path):
    packing.unpack(run / "model.tar.gz", tmp_path / "unpacked")
    with tarfile.open("repacked.tgz", "w:gz", compresslevel=1) as archive:
        archive.add("unpacked", ".")
    paths = run / "model.tar.gz", run, tmp_path / "unpacked", "repacked.tgz"

    def listing():
        return {path: path.stat().st_mtime_ns for f in paths[1:3] for path in f.rglob("*")}

    before, trained = listing(), torch.load(run / "best.th")
    graph = parse(run)
    for path in paths:
        torch.testing.assert_close(load_archive(path).model.state_dict(), trained, rtol=0, atol=0)
        assert parse(path) == graph
    assert listing() == before
    initializer = PretrainedModelInitializer(str(run / "model.tar.gz"))
    torch.testing.assert_close(initializer.weights, trained)


@pytest.mark.parametrize("name", ["model.tar.gz", "."])
def test_evaluate_reads_all_of_its_input(run, name):
    formats.write([Graph(str(number), "Hi", "eds") for number in range(7)], "dev.mrp")
    evaluate_from_archive(run / name, "dev.mrp", predictions_output_file="batches.jsonl")
    batches = map(json.loads, Path("batches.jsonl").read_text().splitlines())
    assert sum(len(batch["prediction"]) for batch in batches) == 7


def test_a_config_cannot_make_loading_read_other_files(members, run, caplog):
    initializer = {"type": "pretrained", "weights_file_path": "absent.th"}
    changes = {
        "dataset_reader.companion": "absent.conllu",
        "dataset_reader.alignments": "absent.mrp",
        "dataset_reader.token_indexers.pieces.saved": "absent",
        f"{PIECES}.saved": "absent",
        "model.embedder.token_embedders.shape.pretrained_file": "absent.txt",
        "model.initializer": {"regexes": [[".*", initializer]]},
        "vocabulary": {"type": "from_files", "directory": "absent"},
        "evaluation": {"postprocessor_fn_name": "zero_grad"},
    }
    path = packed(changed(members, changes))
    assert parse(path) == parse(run)
    assert "trained on a companion" in caplog.text
    assert load_archive(path).config.keys() == {"dataset_reader", "model", "validation_data_loader"}


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """A module of that name, which must never be imported."""
    (tmp_path / "marker.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.type": "marker.Model"}, "marker.Model not in acceptable choices"),
        ({"dataset_reader": "marker.Reader"}, "marker.Reader not in acceptable choices"),
        ({"model.tagger.activation": "marker.f"}, "'marker.f' is not a registered name"),
        ({"model": {"type": "from_archive", "archive_file": "a.tar.gz"}}, "another archive"),
        ({"model.embedder": {"_pretrained": {"archive_file": "a.tar.gz"}}}, "another archive"),
        ({"validation_data_loader.batch_size": {"_pretrained": {}}}, "cannot load the model"),
        ({"model.action_scorer.hidden_dim": 10**10}, "far larger model"),
        ({"model.action_scorer.num_layers": 10**6}, "far larger model"),
        ({"model.tagger.hidden_dim": 7}, "size mismatch for networks.0.tagger"),
    ],
    ids=str,
)
def test_a_config_that_asks_too_much_is_refused(members, marker, changes, message):
    with pytest.raises(InputError, match=f"^crafted.tar.gz: .*{message}"):
        load_archive(packed(changed(members, changes)))


def test_a_truncated_normal_ends_while_weights_are_awaited():
    """ModernBERT starts from one, which draws until every number is in range."""
    with weights.Uninitialized({}):
        assert torch.full((4,), 9.0).normal_().abs().max() < 2
        assert torch.nn.init.trunc_normal_(torch.full((4,), 9.0)).abs().max() < 2


@pytest.mark.parametrize("text", ["std.extVar('HOME')", "importstr 'marker.py'"])
def test_a_config_is_not_jsonnet(members, marker, text):
    config = members["config.json"].replace(b'"encoder"', text.encode())
    assert config != members["config.json"]
    with pytest.raises(InputError, match="config.json is not JSON"):
        load_archive(packed(members | {"config.json": config}))


def test_an_encoders_config_cannot_name_code(members, marker, run):
    name = "encoders/pieces/config.json"
    members["encoders/pieces/marker.py"] = Path("marker.py").read_bytes()
    code = {
        "auto_map": {"AutoModel": "marker.Model", "AutoConfig": "marker.Config"},
        "attn_implementation": "marker",
        "_attn_implementation_internal": "marker",
    }
    assert parse(packed(changed(members, code, name))) == parse(run)
    for kind in "marker", "timm_backbone":
        with pytest.raises(InputError, match="not among the plain text encoders"):
            load_archive(packed(changed(members, code | {"model_type": kind}, name)))


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_a_pickle_is_never_run(members, marker, run):
    folder = shutil.copytree(run, Path("folder"))
    torch.save(MakesFolder(), folder / "best.th")
    with pytest.raises(InputError, match="best.th holds something other than weights"):
        load_archive(folder)
    pickled = dict.fromkeys(["weights.safetensors", "best.th"], (folder / "best.th").read_bytes())
    with pytest.raises(InputError, match="cannot load the model"):
        load_archive(packed(members | pickled))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, tarfile.REGTYPE) for name in ("../../../out", "{}/out", r"..\..\..\out", "C:out")),
        *(("a", kind) for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE)),
        *(("a", kind) for kind in (tarfile.BLKTYPE, tarfile.FIFOTYPE)),
    ],
)
def test_only_plain_files_inside_the_archive_are_unpacked(members, tmp_path, name, kind):
    header = tarfile.TarInfo(name.format(tmp_path))
    header.type, header.linkname = kind, str(tmp_path / "out")
    with pytest.raises(InputError, match="not a plain file"):
        load_archive(packed(members, header))
    assert not os.path.lexists("out")


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_huge_member_is_refused_by_its_header(kind):
    header = tarfile.TarInfo("weights.safetensors")
    header.type, header.size = kind, 1 << 30
    Path("huge.tar.gz").write_bytes(gzip.compress(header.tobuf()))
    with pytest.raises(InputError, match="too large for a model: .* 256 MB"):
        load_archive("huge.tar.gz")


def test_many_members_are_refused_too(monkeypatch):
    with pytest.raises(InputError, match="over 1,000 files"):
        load_archive(packed({str(number): b"" for number in range(1001)}))
    monkeypatch.setattr(packing, "SMALL_BYTES", 1 << 20)
    with pytest.raises(InputError, match="over 1 MB"):
        load_archive(packed({str(number): bytes(1 << 18) for number in range(5)}))


def test_damage_anywhere_is_noticed(run):
    whole = (run / "model.tar.gz").read_bytes()
    places = [*range(len(whole) // 20, len(whole), len(whole) // 10), len(whole) - 6]
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for data in b"", b"Owls hunt.", gzip.compress(b"Owls"), whole[:-1], whole[:900], *flipped:
        Path("damaged.tar.gz").write_bytes(data)
        with pytest.raises(InputError, match="^damaged.tar.gz: not a model archive, or a damaged"):
            load_archive("damaged.tar.gz")


def test_each_missing_or_garbled_member_gets_one_line(members):
    for name in members.keys() - {"metrics.json"}:
        others = {key: data for key, data in members.items() if key != name}
        for crafted in others, others | {name: b"\xff[]"}:
            with pytest.raises(InputError, match=r"^crafted.tar.gz: [^\n]+$") as caught:
                load_archive(packed(crafted))
            assert "temporary" not in str(caught.value)


def test_foreign_and_later_archives_are_named_as_such(members):
    with pytest.raises(InputError, match="not a model of mrp_parser"):
        load_archive(packed({"config.json": b"{}", "weights.th": b""}))
    later = changed(members, {"format": contents.FORMAT_VERSION + 1}, "mrp_parser.json")
    with pytest.raises(InputError, match="upgrade mrp_parser"):
        load_archive(packed(later | {"config.json": b""}))


def test_a_failure_to_archive_keeps_the_earlier_archive(run, tmp_path):
    (tmp_path / "model.tar.gz").write_text("earlier")
    torch.save(MakesFolder(), "bad.th")
    with pytest.raises(MrpParserError, match="other than weights"):
        archive_model(run, tmp_path / "bad.th", tmp_path)
    assert sorted(os.listdir()) == ["bad.th", "model.tar.gz", "temporary"]
    assert (tmp_path / "model.tar.gz").read_text() == "earlier"
