import gc
import logging
import subprocess
import sys
from dataclasses import replace
from itertools import count, islice

import pytest
import torch

import mrp_parser
from mrp_parser import Graph, InputError, MrpParserError
from mrp_parser.graphs.validation import problems
from mrp_parser.networks.int8 import Int8Linear
from mrp_parser.parsing import batches, items

SENTENCES = ["Owls hunt mice.", "Hi", "", "The old owl didn't see the cat.", "Mice hide."]


def test_importing_loads_nothing_else_and_reading_loads_no_torch(eds_fixtures):
    code = f"""
import sys, mrp_parser
assert [name for name in sys.modules if name.startswith("mrp_parser.")] == []
from mrp_parser import Graph
from mrp_parser import load
from mrp_parser import read
from mrp_parser import score
from mrp_parser import write
assert isinstance(next(read({str(eds_fixtures / "dev.mrp")!r})), Graph)
assert not {{"torch", "allennlp", "transformers", "dask"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_parser_imports_no_neural_library():
    code = "import sys, mrp_parser.parsing.parser; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "mrp_parser.decoders.transition.decoder" in modules
    assert not modules & {"torch", "transformers", "allennlp"}


def test_text_becomes_graphs_that_are_written_read_and_scored(parser, eds_fixtures):
    assert isinstance(parser, mrp_parser.Parser)
    gold = list(mrp_parser.read(eds_fixtures / "dev.mrp"))
    parsed = list(parser.parse_many(gold))
    assert [(g.id, g.input, problems(g)) for g in parsed] == [(g.id, g.input, []) for g in gold]
    assert parsed[0].nodes == parser.parse(gold[0].input).nodes
    mrp_parser.write(parsed, "parsed.mrp")
    assert list(mrp_parser.read("parsed.mrp")) == parsed
    f1 = mrp_parser.score(gold, parsed).total.f1
    assert 0 < f1 < 1 and mrp_parser.score(eds_fixtures / "dev.mrp", "parsed.mrp").total.f1 == f1


def test_the_lines_of_an_open_file_are_sentences(parser):
    lines = ["\ufeffHi\r\n", " No. \n", "Ho"]
    assert [graph.input for graph in parser.parse_many(lines)] == ["Hi", " No. ", "Ho"]


def test_single_graphs_and_the_home_folder(eds_fixtures, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    graph = next(mrp_parser.read(eds_fixtures / "dev.mrp"))
    mrp_parser.write(graph, "~/a.mrp")
    assert list(mrp_parser.read("~/a.mrp")) == list(mrp_parser.read("a.mrp")) == [graph]
    for system in "~/a.mrp", replace(graph, id="other"):
        assert mrp_parser.score(graph, system).total.f1 == 1


def test_what_cannot_be_read_or_scored_is_refused_at_once(eds_fixtures, tmp_path):
    with pytest.raises(InputError, match="nope.mrp: cannot read"):
        mrp_parser.read("nope.mrp")
    (tmp_path / "a.txt").write_text("Hi")
    with pytest.raises(InputError, match="a.txt: plain text holds no graphs"):
        mrp_parser.score(eds_fixtures / "dev.mrp", "a.txt")
    with pytest.raises(MrpParserError, match="no gold graph"):
        mrp_parser.score([], eds_fixtures / "dev.mrp")


def test_graphs_keep_their_order_however_the_batches_are_cut(parser, monkeypatch):
    whole = list(parser.parse_many(SENTENCES))
    assert [(g.id, g.input) for g in whole] == [(str(n), s) for n, s in enumerate(SENTENCES, 1)]
    assert list(parser.parse_many(SENTENCES, batch_size=1)) == whole
    monkeypatch.setattr(batches, "_PIECES_TO_ENCODE", 20)
    monkeypatch.setattr(batches, "_GROUPS_TO_DECODE", 2)
    assert list(parser.parse_many(SENTENCES)) == whole


def test_a_very_long_sentence_is_decoded_with_few_others():
    first, *rest = batches._batches([25] * 999 + [5000], batches._GROUPS_TO_DECODE)
    rows = [[row for group in joined for row in group] for joined in (first, *rest)]
    assert rows[0][0] == 999 and len(rows[0]) < 30
    assert sorted(sum(rows, [])) == list(range(1000))


def test_endless_input_is_read_one_batch_ahead(parser):
    numbers = count(1)
    graphs = parser.parse_many((f"Owl {n}" for n in numbers), batch_size=3)
    assert [graph.input for graph in islice(graphs, 4)] == ["Owl 1", "Owl 2", "Owl 3", "Owl 4"]
    assert next(numbers) == 7


def test_long_sentences_make_short_batches():
    long = [items.admit(Graph("1", "a" * items.MAX_CHARACTERS))] * 12
    assert [len(batch) for batch in items.batches(long, 1000)] == [5, 5, 2]


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("a " * 5001, "over 5,000 tokens"),
        ("a" * 50_001, "over 50,000 characters"),
        ("Owls " + "a" * 2501, "column 6 has over 2,500 characters"),
        ("Owls \ud83d", "character 6 is half of a surrogate pair"),
        (Graph("2"), 'no "input"'),
    ],
    ids=["tokens", "characters", "token", "surrogate", "none"],
)
def test_a_refused_sentence_raises_in_its_turn_or_is_handed_over(parser, sentence, cause):
    graphs = parser.parse_many(["Hi", sentence, "No."])
    assert next(graphs).id == "1"
    with pytest.raises(InputError, match=f"^graph 2: .*{cause}"):
        next(graphs)
    errors = []
    graphs = parser.parse_many(["Hi", sentence, "No."], on_error=errors.append)
    assert ([graph.id for graph in graphs], [e.graph_id for e in errors]) == (["1", "3"], ["2"])


def test_sentences_at_the_limits_are_taken(parser):
    assert len(parser.sentence(items.admit(Graph("1", "abcdefghi " * 5000))).tokens) == 5000
    assert not problems(parser.parse("Owls hunt " + "a" * 2500))


def test_misuse_is_named_at_once(parser):
    with pytest.raises(TypeError, match="for one, call parse"):
        parser.parse_many("Owls hunt.")
    with pytest.raises(TypeError, match="of type int"):
        parser.parse(7)
    with pytest.raises(MrpParserError, match="batch_size"):
        parser.parse_many([], batch_size=0)


def test_confidence_is_given_only_on_request(parser):
    plain, graph = (parser.parse("Owls hunt mice.", confidence=on) for on in (False, True))
    assert graph == plain and "confidence" not in plain.metadata
    found = graph.metadata["confidence"]
    assert (len(found["nodes"]), len(found["edges"])) == (len(graph.nodes), len(graph.edges))
    assert graph.nodes and all(0 <= p <= 1 for p in found["nodes"] + found["edges"])


def test_options_take_effect_and_leave_the_process_as_it_was(small_archive, capfd):
    def state():
        settings = logging.root.manager.disable, logging.root.handlers[:], logging.getLoggerClass()
        random = torch.get_rng_state().tolist()
        return settings, gc.isenabled(), gc.get_threshold(), torch.get_num_threads(), random

    before, threads = state(), []
    parser = mrp_parser.load(small_archive, precision="int8", threads=before[3] + 1)
    (network,) = parser._runner._network._members
    assert any(isinstance(layer, Int8Linear) for layer in network.modules())
    network.words.register_forward_hook(lambda *_: threads.append(torch.get_num_threads()))
    parser.parse("Hi")
    assert (state(), threads, capfd.readouterr()) == (before, [before[3] + 1], ("", ""))


@pytest.mark.parametrize("mode", [torch.inference_mode, lambda: torch.autocast("cpu")])
def test_a_callers_mode_of_torch_changes_nothing(small_archive, mode):
    def parsed():
        parser = mrp_parser.load(small_archive, precision="int8")
        return [(g, g.metadata) for g in parser.parse_many(SENTENCES, confidence=True)]

    expected = parsed()
    with mode():
        assert parsed() == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"archive": "none.tar.gz"}, "none.tar.gz: there is no such model archive"),
        ({"archive": __file__}, "not a model archive"),
        ({"archive": "."}, r"^\.: "),
        ({"device": "gpu"}, "choose from cpu, cuda"),
        ({"device": "cuda:99"}, "no device 'cuda:99'"),
        ({"precision": "fp8"}, "choose from int8"),
        ({"threads": 0}, "at least 1"),
    ],
)
def test_what_cannot_be_loaded_is_named(small_archive, options, message):
    with pytest.raises(MrpParserError, match=message):
        mrp_parser.load(**{"archive": small_archive} | options)
