"""`vocabulary.grammar` puts a grammar into the archive, and fine-tuning keeps or replaces it."""

import json
import shutil
import tarfile

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins

import mrp_parser
from mrp_parser.errors import MrpParserError


def test_the_archive_holds_the_grammar(configs, tiny_overrides, fixtures, tmp_path, monkeypatch):
    import_plugins()
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)

    def train(name, overrides):
        quick = {
            "dataset_reader.max_instances": 4,
            "trainer.num_epochs": 1,
            "validation_data_path": None,
            "trainer.validation_metric": "-loss",
        }
        params = Params.from_file(configs / "eds_stack_lstm.jsonnet", quick | overrides)
        train_model(params, tmp_path / name)
        return tmp_path / name / "model.tar.gz"

    def grammar_of(archive):
        with tarfile.open(archive) as packed:
            assert str(tmp_path) not in json.dumps(json.load(packed.extractfile("config.json")))
        return mrp_parser.load(archive)._inventory.grammar

    folder = shutil.copytree(fixtures / "grammar", tmp_path / "toy")
    first = train("first", tiny_overrides | {"vocabulary.grammar": str(folder)})
    folder = folder.rename(tmp_path / "other")
    assert grammar_of(first).predicates_for("froze", "v") == ["_freeze_v_1", "_freeze_v_cause"]

    tuning = {"model": {"type": "from_archive", "archive_file": str(first)}}
    assert grammar_of(train("kept", tuning)).to_json() == grammar_of(first).to_json()
    (folder / "irregs.tab").write_text("froze V_PST_OLR sleep\n")
    replaced = train("replaced", tuning | {"vocabulary.grammar": str(folder)})
    assert grammar_of(replaced).predicates_for("froze", "v") == ["_sleep_v_1"]


def test_a_grammar_is_only_for_eds(build_parser, fixtures):
    with pytest.raises(MrpParserError, match="a grammar is for eds, not for dm"):
        build_parser("dm", {"vocabulary.grammar": str(fixtures / "grammar")})
