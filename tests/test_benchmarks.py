"""The benchmark measures what it says. Nothing here depends on how long it takes."""

from dataclasses import replace

import pytest

from benchmarks import ratios, scaling
from benchmarks.subject import Subject, graphs
from mrp_parser import formats, scoring
from mrp_parser.tokens import tokenize
from mrp_parser.validation import problems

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


def test_training_counts_every_stage(subject, short, tmp_path, monkeypatch):
    monkeypatch.setattr(ratios, "_TRAINING_POOL", 20)
    ratio = ratios.training(subject, short, 10, tmp_path)
    assert ratio.sentences >= 10
    assert ratio.seconds.keys() == NETWORK | {"backward", "optimizer"}


def test_long_sentences_are_valid_graphs(short):
    long = next(scaling._joined(graphs(short, 100)))
    assert len(tokenize(long.input)) >= scaling.LONG and problems(long) == []
