"""Several models parse as one."""

import json
import os
import shutil
from pathlib import Path

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.models import load_archive
from transformers import BertConfig, BertModel, BertTokenizer

import mrp_parser
from mrp_parser.cli import main
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io.record import Item
from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing.calibration import Calibration
from mrp_parser.parsing.confidence import PARTS, verdicts
from mrp_parser.plugin import archival
from mrp_parser.scoring.mrp import matching

SENTENCES = ["Owls hunt mice.", "The dog barked, and Abrams left."]
EDS = "eds_stack_lstm"
UNVALIDATED = {"validation_data_path": None, "trainer.validation_metric": "-loss"}


@pytest.fixture(scope="module")
def train(configs, tmp_path_factory):
    import_plugins()

    def run(name, overrides):
        params = Params.from_file(configs / f"{name}.jsonnet", UNVALIDATED | overrides)
        with pytest.MonkeyPatch.context() as patch:
            # Training would otherwise take over the logging of all later tests.
            patch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
            train_model(params, folder := tmp_path_factory.mktemp("run"))
        return folder / "model.tar.gz"

    return run


@pytest.fixture(scope="module")
def pairs(train, tiny_encoder, tiny_overrides, tmp_path_factory):
    """For two frameworks, two models that differ in tokenizer, width and state encoder."""
    folder = tmp_path_factory.mktemp("narrow")
    pieces = Path(tiny_encoder, "vocab.txt").read_text().split()
    (folder / "vocab.txt").write_text("\n".join(pieces[:5] + pieces[:4:-1]))
    BertTokenizer.from_pretrained(folder, model_max_length=48).save_pretrained(folder)
    BertModel(BertConfig.from_pretrained(tiny_encoder, hidden_size=16)).save_pretrained(folder)
    first = tiny_overrides | {"model.precision": "float32"}
    second = {key: str(folder) if value == tiny_encoder else value for key, value in first.items()}
    del second["model.state_encoder.hidden_dim"]
    second["model.state_encoder"] = {"type": "stack_transformer", "hidden_dim": 16}
    return {name: (train(name, first), train(name, second)) for name in (EDS, "ucca")}


def join(target, *arguments):
    return main(["ensemble", *map(str, arguments), "-o", str(target)])


def parses(archive):
    """The graphs without their scores, and those scores."""
    parser = mrp_parser.load(archive)
    parser._inventory.decoder.system.ALLOWANCE = 4  # weights like these would use any budget up
    graphs = [graph for text in SENTENCES for graph in parser.n_best(text, 3, confidence=True)]
    scores = [
        [graph.metadata["log_probability"], *graph.metadata["confidence"]["nodes"]]
        for graph in graphs
    ]
    return [(graph.nodes, graph.edges) for graph in graphs], sum(scores, [])


@pytest.mark.parametrize("name", [EDS, "ucca"])
def test_every_member_has_the_same_say(pairs, name, tmp_path):
    first, second = pairs[name]
    orders = {"ab": (first, second), "ba": (second, first), "aa": (first, first.parent)}
    for order, models in orders.items():
        assert join(tmp_path / order, *models) == 0
    found = {order: parses(tmp_path / order) for order in orders} | {"a": parses(first)}
    for one, other in ("ab", "ba"), ("aa", "a"):
        assert found[one][0] == found[other][0]
        assert found[one][1] == pytest.approx(found[other][1], abs=1e-3)
    assert found["ab"] not in (found["a"], parses(second))


@torch.no_grad()
def test_an_ensemble_stands_alone_and_each_member_reads_as_it_did(pairs, tensors, tmp_path):
    def vectors(path):
        model, _, reader, *_ = load_archive(path)
        batch = tensors(reader, model, [reader.text_to_instance(Graph("1", SENTENCES[1]))])
        lengths = [len(sentence.tokens) for sentence in batch["sentence"]]
        return [member.words(batch["words"], lengths).vectors for member in model.eval().members]

    models = *pairs[EDS], pairs[EDS][0]
    copies = [shutil.copy(path, tmp_path / str(number)) for number, path in enumerate(models)]
    assert join(tmp_path / "all", *copies) == 0
    for copy in copies:
        copy.unlink()
    assert list(tmp_path.iterdir()) == [tmp_path / "all"]
    torch.testing.assert_close(vectors(tmp_path / "all"), sum(map(vectors, models), []))


def test_the_precision_holds_for_every_member(pairs, tmp_path):
    join(tmp_path / "both", *pairs[EDS])
    members = mrp_parser.load(tmp_path / "both", precision="bfloat16")._runner._network._members
    assert [member.words.in_bfloat16 for member in members] == [True, True]


def test_fine_tuning_grows_and_trains_every_member(train, tiny_overrides, tmp_path):
    few = tiny_overrides | {"dataset_reader.max_instances": 1}
    join(joined := tmp_path / "both", *[train("ucca", few)] * 2)
    model = {"type": "from_archive", "archive_file": str(joined)}
    tuned = train("ucca", {"model": model, "trainer.num_epochs": 1})
    with archival.opened(joined) as old, archival.opened(tuned) as new:
        before, after = old.weights(), new.weights()
    for member in "networks.0.heads.", "networks.1.heads.":
        roles = f"{member}reranker.roles.weight"
        assert len(after[roles]) > len(before[roles])
        for name in "action_scorer.bias", "reranker.widths.weight":
            assert 0 < (after[member + name] - before[member + name]).abs().max() < 0.05
    # The two were alike, and each encoder must have learned at the encoder's low rate.
    moved = [
        (after[name] - before[name]).abs().max() for name in after if ".0.output.dense.w" in name
    ]
    assert len(moved) == 2
    assert 0 < moved[0] / 2 < moved[1] < 2 * moved[0]


def test_what_a_partner_alone_has_is_kept(train, tiny_overrides, tmp_path, caplog):
    first = train(EDS, tiny_overrides | {"vocabulary.macros": 0})
    second = train("eds_bilstm", {"trainer.num_epochs": 1}).parent
    config = json.loads((second / "config.json").read_text())
    config["dataset_reader"]["companion"] = "tags.conllu"
    (second / "config.json").write_text(json.dumps(config))
    # AllenNLP writes these in an order that differs from one process to the next.
    unordered = second / "vocabulary/non_padded_namespaces.txt"
    unordered.write_text("".join(unordered.read_text().splitlines(keepends=True)[::-1]))

    (link := tmp_path / "link").symlink_to(tmp_path / "both")
    assert join(link, first, second) == 0
    with archival.opened(tmp_path / "both") as both, archival.opened(second) as alone:
        joined = both.training_config()
        lemmas = [c.vocabulary().get_token_to_index_vocabulary("lemma") for c in (both, alone)]
    assert lemmas[0] == lemmas[1]
    assert joined["vocabulary"]["min_count"] == config["vocabulary"]["min_count"]
    # A feature that had two indexers would be counted twice in fine-tuning.
    assert sorted(joined["dataset_reader"]["token_indexers"]) == sorted(
        ["pieces", *config["dataset_reader"]["token_indexers"]]
    )
    parser = mrp_parser.load(link)
    assert "trained on a companion" in caplog.text
    assert parser.parse(SENTENCES[0]).input == SENTENCES[0]


def test_two_encoders_cannot_share_a_key(configs, tiny_overrides, train):
    partner = Params.from_file(configs / "ucca.jsonnet")["model"].as_dict(quiet=True)
    with pytest.raises(MrpParserError, match="the key 'pieces' has two encoders"):
        train("ucca", tiny_overrides | {"model.partners": [partner]})


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"dataset_reader.max_instances": 2}, "need the same training data"),
        ({"vocabulary.macros": 0}, "the inventory of their vocabularies differs"),
        ({"model.reranker": None}, "all models have a reranker, or none has"),
        ({"model.state_encoder.composition": True}, "compose nodes, or none does"),
    ],
)
def test_unlike_models_are_refused(
    pairs, train, tiny_overrides, tmp_path, capsys, overrides, cause
):
    other = train("ucca", tiny_overrides | overrides)
    (target := tmp_path / "kept").write_text("kept")
    capsys.readouterr()
    assert join(target, pairs["ucca"][0], other) == 1
    message = capsys.readouterr().err
    assert cause in message
    assert f"{other}: cannot join" in message
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_wrong_arguments_are_named(pairs, tmp_path, capsys):
    (first, second), both, unused = pairs[EDS], tmp_path / "both", tmp_path / "unused"
    join(both, first, second)
    os.mkfifo(pipe := tmp_path / "pipe")
    for arguments, status, message in [
        ((unused, first), 2, "needs two models or more"),
        ((second, first, second), 1, "is also an input"),
        ((second, first, second.parent), 1, "is a part of the input"),
        ((pipe, first, second), 1, "must be a regular file"),
        (("-", first, second), 2, "or go to stdout"),
        ((unused, first, both), 1, f"{both}: it is an ensemble already"),
        ((unused, first, tmp_path / "absent"), 1, f"{tmp_path / 'absent'}: cannot read"),
        ((unused / "model", first, second), 1, "cannot write: No such file or directory"),
        ((tmp_path, first, second), 1, "is a directory"),
    ]:
        assert join(*arguments) == status
        assert message in capsys.readouterr().err
    assert set(tmp_path.iterdir()) == {both, pipe}


def calibrations(path):
    return load_archive(path).model.calibrator.calibrations


def test_dev_graphs_fit_the_confidences_of_the_whole(
    pairs, small_archive, eds_fixtures, tmp_path, capsys
):
    dev, both = eds_fixtures / "dev.mrp", tmp_path / "both"
    assert join(both, small_archive, pairs[EDS][1], "--dev", dev) == 0
    assert capsys.readouterr().err == f"mrp-parser: the confidences are fitted on {dev}\n"

    parser, gold = mrp_parser.load(both), list(mrp_parser.read(dev))
    ranked = parser.predictions([parser.sentence(Item(graph)) for graph in gold], confidence=True)
    judged = [verdicts(p.graph, matching(g, p.graph)) for g, (p,) in zip(gold, ranked, strict=True)]
    fitted, first = calibrations(both), calibrations(small_archive)
    for part in PARTS:
        certainties = [certainty for (p,) in ranked for certainty in p.certainties[part]]
        expected = Calibration.fit(certainties, [right for own in judged for right in own[part]])
        assert fitted[part] == pytest.approx(expected, abs=1e-3)
        assert fitted[part] != pytest.approx(first[part], abs=0.01)


@pytest.fixture(scope="module")
def validated(train, tiny_overrides, eds_fixtures):
    """An archive in its training folder."""
    overrides = {"validation_data_path": str(eds_fixtures / "dev.mrp"), "trainer.num_epochs": 2}
    return train(EDS, tiny_overrides | overrides | {"data_loader.batch_sampler.max_pieces": 120})


def test_a_training_folder_brings_its_validation_data(
    validated, small_archive, eds_fixtures, tmp_path, capsys
):
    dev = eds_fixtures / "dev.mrp"
    assert join(tmp_path / "default", small_archive, validated.parent) == 0
    assert f"fitted on {dev}\n" in capsys.readouterr().err
    assert join(tmp_path / "named", small_archive, validated, "--dev", dev) == 0
    found = calibrations(tmp_path / "default")
    assert found == calibrations(tmp_path / "named") != calibrations(small_archive)


def test_archives_alone_keep_the_first_correction_with_a_warning(
    validated, small_archive, tmp_path, capsys
):
    assert join(tmp_path / "both", validated, small_archive) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "warning" in line and "--dev FILE" in line
    assert calibrations(tmp_path / "both") == calibrations(validated) != calibrations(small_archive)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.mrp", None, "cannot read"),
        ("plain.txt", "Owls hunt.", "plain text holds no graphs"),
        ("empty.mrp", "", "the file is empty"),
        ("broken.mrp", '{"id": "1", "input": "Owls', ":1: "),
        ("bare.mrp", '{"id": "1", "input": "Owls hunt."}', "no gold graphs"),
        ("dm.mrp", '{"id": "1", "input": "Hi", "framework": "dm"}', "is 'dm', not 'eds'"),
    ],
)
def test_a_bad_dev_file_is_named_in_one_line(small_archive, tmp_path, capsys, name, content, cause):
    dev = tmp_path / name
    (output := tmp_path / "output").mkdir()
    if content is not None:
        dev.write_text(content)
    assert join(output / "both", small_archive, small_archive, "--dev", dev) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert str(dev) in line and cause in line
    assert not list(output.iterdir())


def test_fine_tuning_inherits_the_tokenizer_and_an_ensemble_needs_the_same(
    train, tiny_overrides, tmp_path, capsys
):
    few = tiny_overrides | {"dataset_reader.max_instances": 2}
    everyday = train(EDS, few | {"dataset_reader.tokenizer": "everyday"})
    model = {"type": "from_archive", "archive_file": str(everyday)}
    tuned = train(EDS, {"model": model, "trainer.num_epochs": 1})
    sentence = load_archive(tuned).dataset_reader.sentence(Graph("1", "dont"), None, None)
    assert [token.form for token in sentence.tokens] == ["don't"]
    assert join(tmp_path / "both", everyday, train(EDS, few)) != 0
    assert "different tokenizers, 'everyday' and 'plain'" in capsys.readouterr().err
