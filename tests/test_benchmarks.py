"""The benchmark measures what it says. Nothing here depends on how long it takes."""

import json
import sys
from dataclasses import replace

import pytest

from benchmarks import ratios, scaling, study
from benchmarks.subject import Subject, graphs
from mrp_parser import formats, scoring
from mrp_parser.graphs.tokens import tokenize
from mrp_parser.graphs.validation import problems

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


def test_the_study_pools_its_seeds(eds_fixtures, tmp_path):
    gold = list(formats.read(eds_fixtures / "dev.mrp"))
    perfect, empty = scoring.score(gold, gold), scoring.score(gold, [])
    scores = dict.fromkeys(study.METRICS, {"A": [perfect, perfect], "B": [perfect, empty]})
    assert "| B | 66.7 | 100.0, 0.0 |" in study.accuracy(scores)
    assert "| A − B | +33.3 | +33.3 to +33.3 |" in study.differences(scores)
    groups = study.by_length(gold, perfect)
    assert len(groups[1]) == sum(len(graph.input.split()) <= 10 for graph in gold)


def test_the_study_trains_once_and_plots(tiny_overrides, short, tmp_path, monkeypatch, capfd):
    names = "Stack LSTM with composition", "Plain transformer"
    monkeypatch.setattr(study, "STATE_ENCODERS", {n: study.STATE_ENCODERS[n] for n in names})
    overrides = {k: v for k, v in tiny_overrides.items() if "state_encoder" not in k}
    options = ["--seeds", "1", "--timed", "0", "--overrides", json.dumps(overrides)]
    command = ["study", "--train", short, "--dev", short, "-o", str(tmp_path), *options]
    monkeypatch.setattr(sys, "argv", command)
    monkeypatch.setattr(study.os, "environ", study.os.environ.copy())
    study.main()
    first = capfd.readouterr().out
    monkeypatch.setattr(study, "_command", lambda *_: pytest.fail("a finished run was repeated"))
    study.main()
    assert capfd.readouterr().out == first and " − ".join(names) in first
    assert all(name in (tmp_path / "length.svg").read_text() for name in names)
    monkeypatch.setattr(sys, "argv", [*command, "--train", "other.mrp"])
    with pytest.raises(SystemExit, match="other data"):
        study.main()
