"""Archives of format 1, each with the graphs that the release that wrote it gave.

Never replace these files. If a test fails, add a format, and convert the old one on load.
"""

import json
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive
from safetensors.torch import load_file

import mrp_parser
from mrp_parser.archives import contents, layout, packing
from mrp_parser.cli import main
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.validation import problems

FOLDER = Path(__file__).with_name("format-1")
CONFIG_OF = {
    "stack-lstm": "eds_stack_lstm",
    "stack-transformer": "eds_stack_transformer",
    "reranker": "ucca",
    "ensemble": "ucca",
}
UNVALIDATED = {"validation_data_path": None, "trainer.validation_metric": "-loss"}


@pytest.fixture
def train(configs, monkeypatch):
    import_plugins()
    # Training would otherwise take over the logging of all later tests.
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)

    def run(name, folder, overrides):
        params = Params.from_file(configs / f"{CONFIG_OF[name]}.jsonnet", UNVALIDATED | overrides)
        train_model(params, folder)
        return folder / "model.tar.gz"

    return run


def archive(name):
    return FOLDER / f"{name}.tar.gz"


def unpacked(path, folder):
    packing.unpack(path, folder)
    return folder


def from_archive(path):
    return {"model": {"type": "from_archive", "archive_file": str(path)}}


def assert_parses_as_released(model, name):
    released = list(mrp_parser.read(FOLDER / f"{name}.mrp"))
    parsed = list(mrp_parser.load(model).parse_many(released, confidence=True))
    assert parsed == released
    for graph, old in zip(parsed, released, strict=True):
        assert graph.metadata["confidence"] == {
            part: pytest.approx(probabilities, abs=0.005)
            for part, probabilities in old.metadata["confidence"].items()
        }


@pytest.mark.parametrize("name", CONFIG_OF)
def test_it_parses_as_it_did(name):
    assert_parses_as_released(archive(name), name)


def test_an_unpacked_one_does_too_and_is_left_untouched(tmp_path):
    folder = unpacked(archive("ensemble"), tmp_path / "unpacked")
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    assert_parses_as_released(folder, "ensemble")
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


@pytest.mark.parametrize("name", CONFIG_OF)
def test_fine_tuning_starts_from_it_and_writes_the_current_format(train, tmp_path, name):
    tuned = train(name, tmp_path, from_archive(archive(name)) | {"trainer.num_epochs": 1})
    assert contents.format_of(unpacked(tuned, tmp_path / "unpacked")) == contents.FORMAT_VERSION
    before, after = (load_archive(path).model.state_dict() for path in (archive(name), tuned))
    assert before.keys() == after.keys()
    for key in (key for key in before if key.endswith("action_scorer.bias")):
        assert 0 < (after[key] - before[key]).abs().max() < 0.05


@pytest.mark.parametrize("name", ["stack-lstm", "reranker"])
def test_it_joins_a_model_of_the_current_format(train, tiny_overrides, tmp_path, name):
    new = train(name, tmp_path / "new", tiny_overrides | {"model.precision": "float32"})
    models = [archive(name), new]
    assert main(["ensemble", *map(str, models), "-o", str(tmp_path / "both")]) == 0
    joined = load_archive(tmp_path / "both").model.members
    for member, path in zip(joined, models, strict=True):
        (alone,) = load_archive(path).model.members
        torch.testing.assert_close([*member.parameters()], [*alone.parameters()], rtol=0, atol=0)
    graph = mrp_parser.load(tmp_path / "both").parse("The cat opened a box.")
    assert graph.nodes and problems(graph) == []


@pytest.mark.parametrize("packed", [False, True], ids=["folder", "archive"])
@pytest.mark.parametrize("format", [1, 2])
def test_a_saved_vocabulary_brings_its_inventory(
    train, small_archive, tiny_overrides, tmp_path, monkeypatch, format, packed
):
    monkeypatch.setattr("allennlp.common.file_utils.CACHE_DIRECTORY", str(tmp_path / "cache"))
    source = shutil.copy(archive("stack-lstm") if format == 1 else small_archive, tmp_path)
    directory = source if packed else unpacked(Path(source), tmp_path / "old") / "vocabulary"
    overrides = {
        "vocabulary": {"type": "from_files", "directory": str(directory)},
        "dataset_reader.max_instances": 2,  # far too few to learn that inventory again
    }
    trained = train("stack-lstm", tmp_path / "run", tiny_overrides | overrides)
    old, new = (load_archive(path).model for path in (source, trained))
    assert json.dumps(new.inventory.to_json()) == json.dumps(old.inventory.to_json())
    assert new.vocab.get_namespaces() == {"shape", "suffix"}
    for namespace in "shape", "suffix":
        tables = [model.vocab.get_token_to_index_vocabulary(namespace) for model in (old, new)]
        assert tables[0] == tables[1]


def test_its_training_folder_is_not_recovered_and_stays_a_model(train, tmp_path):
    folder = unpacked(archive("stack-lstm"), tmp_path / "run")
    torch.save(load_file(folder / layout.WEIGHTS), folder / layout.CHECKPOINT)
    (folder / layout.WEIGHTS).unlink()
    with pytest.raises(MrpParserError, match="run: an earlier release .* fine-tune from it"):
        train_model(Params.from_file(folder / layout.CONFIG), folder, recover=True)
    assert_parses_as_released(folder, "stack-lstm")
