"""The benchmark measures what it says. Nothing here depends on how long it takes."""

from dataclasses import replace

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Registrable

from benchmarks import calls, commands, floor, ratios, scaling
from benchmarks.subject import Subject, graphs
from mrp_parser import formats, scoring
from mrp_parser.decoders.decoder import FAMILIES, Candidate, Decoder, PartScores
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.graphs.tokens import tokenize
from mrp_parser.graphs.validation import problems
from mrp_parser.networks.heads import Heads, Loss

NETWORK = {"encoder", "BiLSTM", "state encoder", "action scorer", "tagger", "transitions"}


@pytest.fixture
def subject(build_parser, tiny_encoder, tmp_path):
    build_parser()[1].vocab.save_to_files(vocabulary := str(tmp_path / "vocabulary"))
    return Subject("tiny", "eds_stack_lstm", tiny_encoder, None, vocabulary, "int8")


@pytest.fixture
def short(eds_fixtures, tmp_path):
    """Graphs that fit the tiny encoder's one window."""
    gold = [graph for graph in formats.read(eds_fixtures / "train.mrp") if len(graph.input) < 45]
    formats.write(gold, path := str(tmp_path / "short.mrp"))
    return path


def test_an_untrained_parser_follows_the_oracle(subject, short, tmp_path):
    ratio = ratios.parsing(subject, short, 10, tmp_path)
    assert ratio.seconds.keys() == NETWORK | {"text and graphs"}
    gold = [replace(graph, id=str(line)) for line, graph in enumerate(graphs(short, 10), 1)]
    assert (
        scoring.score(gold, formats.read(tmp_path / "text.mrp"), "edm").counts["arguments"].f1 == 1
    )


class Empty(Decoder):
    """The least family: it asks its one head, and builds nothing."""

    family, frameworks = "empty", ("eds",)

    def targets(self, gold):
        return None

    def decode(self, batch, framework, search):
        batch.score("vectors", None)
        parts = PartScores([], [], [])
        return [[Candidate(Skeleton(length), 0.0, parts)] for length in batch.lengths]


class EmptyHeads(Heads):
    def __init__(self, decoder: Decoder):
        super().__init__(decoder)

    def loss(self, words, examples):
        return Loss(words.vectors.square().sum(), len(examples))

    def bind(self, words):
        return {"vectors": lambda _: [words.vectors]}


def test_an_archive_of_another_family_has_only_its_own_stages(
    subject, short, tmp_path, monkeypatch
):
    monkeypatch.setitem(FAMILIES, Empty.family, Empty)
    monkeypatch.setitem(Registrable._registry[Heads], Empty.family, (EmptyHeads, None))
    # Training would otherwise take over the logging of all later tests.
    monkeypatch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
    params = subject.params(train_data_path=short, validation_data_path=short)
    params["vocabulary"] = {"type": "mrp_inventory", "system": Empty.family}
    params["trainer"]["num_epochs"] = 1
    for key in "state_encoder", "action_scorer", "contextualizer":
        del params["model"][key]
    train_model(params, tmp_path / "run")
    trained = replace(subject, archive=str(tmp_path / "run" / "model.tar.gz"))
    ratio = ratios.parsing(trained, short, 10, tmp_path)
    assert ratio.seconds.keys() == {"encoder", "heads", "decoder", "tagger", "text and graphs"}


def test_training_counts_every_stage(subject, short, tmp_path, monkeypatch):
    monkeypatch.setattr(ratios, "_TRAINING_POOL", 20)
    ratio = ratios.training(subject, short, 10, tmp_path)
    assert ratio.sentences >= 10
    assert ratio.seconds.keys() == NETWORK | {"backward", "optimizer"}


def test_long_sentences_are_valid_graphs(short):
    long = next(scaling._joined(graphs(short, 100)))
    assert len(tokenize(long.input)) >= scaling.LONG and problems(long) == []


def test_each_interface_and_the_floor_get_every_sentence_once():
    sentences, seen = [f"Owl {n} hunts." for n in range(12)], []
    bare = floor.Floor(*floor.files())
    assert calls.seconds({"own": seen.extend}, bare, sentences).keys() == {"own", calls.FLOOR}
    assert seen == sentences
    assert [vectors.shape for (vectors,) in bare.work(["Owls hunt."])()] == [(1, 5, 384)]


def test_a_commands_peak_memory_is_its_own():
    idle, busy = (commands.cost("python", "-c", f"b'x' * {size}") for size in (1, 10**8))
    assert idle.megabytes < 50 and busy.megabytes - idle.megabytes == pytest.approx(100, abs=10)
