"""The shipped models. Their encoders come from the Hugging Face hub, or from its cache."""

import gc
import gzip
import json
import math
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy
import pytest

import mrp_parser
from build_support.pack_model import digest, pack
from mrp_parser.archives import cache, differences, exports, pretrained, shipped
from mrp_parser.graphs.validation import problems
from mrp_parser.plugin.habits import lower_cased, without_final_stop

DEFAULT = shipped.find(shipped.DEFAULT)


@pytest.fixture(scope="module")
def parser():
    return mrp_parser.load()


@pytest.fixture
def encoder(tmp_path):
    (folder := tmp_path / "encoder").mkdir()
    for path in DEFAULT.encoder.files():
        shutil.copyfile(path, folder / path.name)
    return folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MRP_PARSER_CACHE", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def offline(tmp_path, empty_cache):
    """Runs a command without the hub and with empty caches."""

    def run(program, *arguments, **variables):
        variables |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
        command = [Path(sys.executable).with_name(program), *arguments]
        return subprocess.run(
            command, env=os.environ | variables, cwd=tmp_path, capture_output=True, text=True
        )

    return run


def test_the_package_holds_little_and_nothing_pretrained():
    assert shipped.names() == [f"mrp_parser:{size}" for size in ("default", "large", "small")]
    files = [path for path in shipped.FOLDER.glob("*/**/*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 50_000_000
    assert not {path.name.split(".")[0] for path in files} & {"tokenizer", "weights"}


@pytest.mark.parametrize("name", shipped.names())
def test_the_digest_is_that_of_the_files_and_no_graph_names_a_source_file(name):
    model = shipped.find(name)
    assert digest(model.folder) == model.digest
    graphs = [gzip.decompress(path.read_bytes()) for path in model.folder.rglob("*.onnx.gz")]
    assert len(graphs) == 7 and not any(b".py" in graph for graph in graphs)


@pytest.mark.parametrize("name", shipped.names())
def test_each_has_the_whole_meaning_and_the_graphs_of_its_torch_network(name, eds_fixtures):
    gold = list(mrp_parser.read(eds_fixtures / "train.mrp"))
    exported, in_torch = (
        list(mrp_parser.load(name, precision=precision).parse_many(gold, properties=True))
        for precision in (None, "float32")
    )
    assert mrp_parser.score(in_torch, exported).total.f1 > 0.99
    mrs = mrp_parser.load(name).parse("Owls hunted.").to_mrs()
    assert mrs.properties(mrs.index)["TENSE"] == "past"


@pytest.mark.parametrize(("size", "least"), [("small", 0.93), ("default", 0.94), ("large", 0.95)])
def test_each_keeps_its_accuracy_on_text_as_people_type_it(mrp_data, size, least):
    parser = mrp_parser.load(f"mrp_parser:{size}")
    gold = list(mrp_parser.read(mrp_data / "eds/dev.mrp.gz"))[::8]
    plain, lower, unstopped = (
        mrp_parser.score(graphs, parser.parse_many(graphs)).total.f1
        for graphs in (gold, [*map(lower_cased, gold)], [*map(without_final_stop, gold)])
    )
    assert plain >= least and lower >= plain - 0.02 and unstopped >= plain - 0.005


def test_an_unknown_name_is_not_taken_for_a_path():
    with pytest.raises(mrp_parser.MrpParserError, match="no model 'mrp_parser:huge'; choose"):
        mrp_parser.load("mrp_parser:huge")


def test_a_sentence_has_one_graph_whatever_stands_beside_it(parser, eds_fixtures):
    texts = [graph.input for graph in mrp_parser.read(eds_fixtures / "train.mrp")]
    sentences = [mrp_parser.Graph("1", text) for text in ["", *texts, " ".join(texts * 2)]]
    alone = [parser.parse(sentence, confidence=True) for sentence in sentences]
    shared = mrp_parser.load(threads=3).parse_many(sentences[::-1], confidence=True)
    assert [(g, g.additions, g.metadata) for g in shared][::-1] == [
        (g, g.additions, g.metadata) for g in alone
    ]


def test_callers_threads_share_a_parser_and_leave_the_interpreter_as_it_was():
    parser, before = mrp_parser.load(threads=2), (sys.getswitchinterval(), gc.isenabled())
    batches = [[f"Kim saw {n} owls.", f"{n} mice hid."] for n in range(2, 22)]
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda batch: list(parser.parse_many(batch)), batches))
    assert shared == [list(parser.parse_many(batch)) for batch in batches]
    assert (sys.getswitchinterval(), gc.isenabled()) == before


IN_POOLS = """
import multiprocessing, sys
import mrp_parser

def inherited(sentences):
    return list(parser.parse_many(sentences))

if __name__ == "__main__":
    parser = mrp_parser.load(precision=sys.argv[1], threads=2)
    sentences = ["Owls hunt mice in the woods at night, and the mice hide from them."] * 30
    expected = inherited(sentences)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(inherited, [sentences]) == expected
    with multiprocessing.get_context(sys.argv[2]).Pool(1) as pool:
        assert pool.map(parser.parse, sentences[:2], chunksize=1) == [expected[0]] * 2
    print("torch" in sys.modules)
"""


@pytest.mark.parametrize(("precision", "start"), [("int8", "spawn"), ("float32", "fork")])
def test_a_parser_works_after_a_fork_and_from_a_pickle(tmp_path, precision, start):
    (script := tmp_path / "pools.py").write_text(IN_POOLS)
    command, threads = [sys.executable, script, precision, start], {"OMP_NUM_THREADS": "2"}
    run = subprocess.run(command, env=os.environ | threads, capture_output=True, timeout=300)
    assert run.stdout.decode().strip() == str(precision == "float32"), run.stderr


def test_hard_sentences_give_valid_graphs(parser):
    lines = list(mrp_parser.read(Path(__file__).parents[1] / "hard-sentences.txt"))
    assert [problems(graph) for graph in parser.parse_many(lines)] == [[]] * len(lines)


def test_constants_keep_their_spelling_in_lower_case_text(parser):
    graph = parser.parse("it ends on friday, not tuesday, in january or september")
    assert [value for node in graph.nodes for _, value in node.properties] == [
        *("Fri", "Tue", "Jan", "Sep")
    ]


def test_curly_quotes_give_the_same_graph(parser):
    curly, straight = parser.parse_many(
        ["“I don’t,” Kim’s son said.", "\"I don't,\" Kim's son said."]
    )
    assert (curly.nodes, curly.edges) == (straight.nodes, straight.edges)


def test_the_n_best_are_ranked_and_hold_both_attachments(parser):
    graphs = parser.n_best("Kim saw the man with the telescope.", 5, confidence=True)
    assert [graph.id for graph in graphs] == ["1", "1#2", "1#3", "1#4", "1#5"]
    scores = [graph.metadata["log_probability"] for graph in graphs]
    assert scores == sorted(scores, reverse=True) and sum(map(math.exp, scores)) <= 1.001
    heads = {
        graph.nodes[edge.target].label
        for graph in graphs
        for edge in graph.edges
        if graph.nodes[edge.source].label.startswith("_with") and edge.label == "ARG1"
    }
    assert heads >= {"_see_v_1", "_man_n_1"}
    assert all(mrp_parser.score(*pair).total.f1 < 1 for pair in combinations(graphs, 2))
    assert all(len(g.metadata["confidence"]["nodes"]) == len(g.nodes) for g in graphs)


def test_offline_the_message_says_what_to_do(offline):
    result = offline("mrp-parser", "parse", "--text", "Hi")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert f"hf download {DEFAULT.encoder.name}" in result.stderr and "--encoder" in result.stderr


def test_offline_a_folder_serves_every_command(offline, encoder, parser, eds_fixtures, tmp_path):
    dev, variable = eds_fixtures / "dev.mrp", {pretrained.VARIABLE: str(encoder)}
    offline("mrp-parser", "parse", dev, "--encoder", encoder.name, "-o", "parsed.mrp")
    offline("allennlp", "predict", shipped.DEFAULT, dev, "--output-file", "p.mrp", **variable)
    offline("allennlp", "evaluate", shipped.DEFAULT, dev, "--output-file", "f.json", **variable)
    expected = list(parser.parse_many(mrp_parser.read(dev)))
    assert list(mrp_parser.read(tmp_path / "parsed.mrp")) == expected
    assert mrp_parser.score(expected, tmp_path / "p.mrp").total.f1 > 0.98  # torch rounds otherwise
    figures = json.loads((tmp_path / "f.json").read_text())
    assert figures["mrp_f1"] == pytest.approx(mrp_parser.score(dev, tmp_path / "p.mrp").total.f1)


def test_with_a_full_cache_neither_the_hub_nor_the_encoder_is_needed(offline, parser, model_cache):
    arguments = "parse", "--text", "Hi"
    result = offline("mrp-parser", *arguments, MRP_PARSER_CACHE=str(model_cache))
    assert (result.returncode, result.stderr) == (0, "")


def test_the_runtime_keeps_no_telemetry(offline, parser, model_cache, tmp_path, monkeypatch):
    """If it did, it would store an id of the device, and events to send, in the user's home."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    result = offline("mrp-parser", "parse", "--text", "Hi", MRP_PARSER_CACHE=model_cache, **home)
    assert (result.returncode, os.listdir(tmp_path)) == (0, [])


def test_processes_that_start_together_both_parse(offline, encoder, tmp_path):
    arguments = "mrp-parser", "parse", "--text", "Owls hunt.", "--encoder", encoder
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: offline(*arguments), range(2))
    assert (first.stdout, first.stderr, second.stderr) == (second.stdout, "", "")
    assert "_hunt_v_1" in first.stdout
    assert sorted(path.suffix for path in (tmp_path / "models").iterdir()) == ["", ".lock"]


@pytest.fixture
def cached(parser, model_cache, empty_cache):
    """A copy of the default model's folder in the cache."""
    (whole,) = model_cache.glob("default-*/")
    return shutil.copytree(whole, empty_cache / whole.name)


def test_a_damaged_cache_is_assembled_again_and_only_once(cached, monkeypatch):
    assemble, assembled = cache._assemble, []
    monkeypatch.setattr(cache, "_assemble", lambda *given: assembled.append(assemble(*given)))
    whole = (weights := cached / "onnx/0/head-arcs.onnx").read_bytes()
    weights.write_bytes(whole[:100_000] + bytes(1000) + whole[101_000:])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: mrp_parser.load(), range(2)))
    assert (weights.read_bytes(), len(assembled)) == (whole, 1)
    (grammar := cached / "vocabulary/grammar.json").unlink()
    mrp_parser.load()
    assert grammar.exists()


def test_a_passing_failure_is_named_and_leaves_the_cache(cached, monkeypatch):
    def fail(_):
        raise MemoryError

    monkeypatch.setattr(exports, "open_graph", fail)
    monkeypatch.setattr(cache, "_assemble", None)
    with pytest.raises(mrp_parser.MrpParserError, match="mrp_parser:default: MemoryError"):
        mrp_parser.load()
    assert cache._is_whole(cached)


def test_a_full_disk_is_named(empty_cache, parser):
    command = f"ulimit -f 19000; exec {sys.executable} -m mrp_parser.cli parse --text Hi"
    run = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
    assert (run.returncode, run.stderr.count("\n")) == (1, 2) and "no room for" in run.stderr


def test_a_cache_that_cannot_be_written_costs_only_time(parser, empty_cache, caplog):
    empty_cache.write_text("a file in the folder's place")
    assert mrp_parser.load().parse("Owls hunt.") == parser.parse("Owls hunt.")
    assert f"cannot keep the model in {empty_cache} (File exists)" in caplog.text


@pytest.mark.parametrize("name", pretrained.FILES)
def test_a_changed_or_missing_file_is_refused(encoder, empty_cache, name):
    with (encoder / name).open("ab") as stream:
        stream.write(b" ")
    with pytest.raises(mrp_parser.InputError, match=f"{name}: its checksum differs"):
        mrp_parser.load(encoder=encoder)
    (encoder / name).unlink()
    with pytest.raises(mrp_parser.InputError, match=f"{name}: cannot read.*hf download"):
        mrp_parser.load(encoder=encoder)


def test_it_is_fine_tuned_and_packed_again(
    offline, encoder, configs, empty_cache, tmp_path, monkeypatch
):
    model = {"type": "from_archive", "archive_file": shipped.DEFAULT}
    overrides = json.dumps({"model": model, "trainer.num_epochs": 1})
    arguments = "train", configs / "eds_default.jsonnet", "-s", "tuned", "--overrides", overrides
    result = offline("allennlp", *arguments, **{pretrained.VARIABLE: str(encoder)})
    assert result.returncode == 0, result.stderr
    pack(archive := str(tmp_path / "tuned"), tmp_path / "shipped" / "new", DEFAULT.encoder)
    new, old = (
        {path.name.removesuffix(".gz") for path in folder.rglob("*")}
        for folder in (tmp_path / "shipped" / "new", DEFAULT.folder)
    )
    assert new == old
    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "shipped")
    packed, tuned = map(mrp_parser.load, ("mrp_parser:new", archive))
    assert packed.parse("Owls hunt.") == tuned.parse("Owls hunt.")


def test_differences_round_to_half_a_step_of_their_own_size():
    rng = numpy.random.default_rng(0)
    pretrained = {"moved": rng.normal(size=(4, 9)), "frozen": rng.normal(size=(5, 2))}
    change = rng.random((4, 9)) / 100
    state = {
        "words.encoder.moved": pretrained["moved"] + change,
        "words.encoder.frozen": pretrained["frozen"],
        "own.weight": change,
        "own.bias": numpy.zeros(3),
    }
    stored = differences.shrink(state, pretrained)
    assert stored["words.encoder.frozen"].size == 0
    expanded = differences.expand(stored, pretrained)
    assert expanded == {name: pytest.approx(w, abs=0.01 / 126) for name, w in state.items()}


def test_dask_gives_the_graphs_of_one_process_whatever_its_batches(parser, eds_fixtures, tmp_path):
    source, output = eds_fixtures / "train.mrp", tmp_path / "parsed.mrp"
    options = "--workers", "2", "--batch-size", "7", "-o", output
    subprocess.run([sys.executable, "-m", "mrp_parser.cli", "parse", source, *options], check=True)
    assert list(mrp_parser.read(output)) == list(parser.parse_many(mrp_parser.read(source)))
