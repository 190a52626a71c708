"""Profiles as the input of a parser and as output, and the corpus that is built from them."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from delphin import commands, edm, itsdb
from delphin.cli.edm import _iter_representations
from format_samples import make_profile, mrs

from mrp_parser import formats
from mrp_parser.cli.corpus import PROFILES
from mrp_parser.formats import profile
from mrp_parser.graphs import meaning

ITEMS = {
    10: ("No analysis \\s all",),
    20: ("⌊>Owls>⌋ hunt.", mrs("<2:6>", "<9:13>")),
    30: ("⌊×x×⌋ is no prose",),
    40: ("Bats hunt", mrs(predicate="_bats/nns_u_unknown")),
}


def edm_f1(gold, ours):
    """As `delphin edm --ignore-missing gold`."""
    both = (_iter_representations(Path(path), "eds", 0) for path in (gold, ours))
    return edm.compute(*both, ignore_missing_gold=True).fscore


def table(folder, name, *columns):
    return [tuple(row[column] for column in columns) for row in itsdb.TestSuite(folder)[name]]


def test_markup_is_stripped_from_labels_and_values(tmp_path):
    reading = mrs("<0:10>", "<11:15>", "_⌊/ad/nn_u_unknown").replace(
        "h7 ARG0", 'h7 CARG: "c/⌋" ARG0'
    )
    (graph,) = formats.read(make_profile(tmp_path / "p", {1: ("⌊/ad hoc/⌋ hunt", reading)}))
    assert graph.nodes[1][1::2] == ("_ad_n_unknown", (("carg", "c"),))


def test_a_skeleton_gives_every_item_without_markup(tmp_path):
    folder = make_profile(tmp_path / "p", ITEMS)
    for name in "parse", "result", "preference":
        (folder / name).unlink()
    assert [(g.id, g.input) for g in map(formats.Record.graph, profile.sentences(str(folder)))] == [
        ("p-10", "No analysis @ all"),
        ("p-20", "Owls hunt."),
        ("p-30", "x is no prose"),
        ("p-40", "Bats hunt"),
    ]


@pytest.mark.parametrize("source", ["gold", "full.mrp --skeleton gold"])
def test_pydelphin_finds_a_written_profile_equal_to_its_source(run, source):
    make_profile("gold", ITEMS)
    run("convert", "gold", "--full", "-o", "full.mrp")
    assert run("convert", *source.split(), "--to", "profile", "-o", "ours")[0] == 0
    assert table("ours", "item", "i-id", "i-input") == table("gold", "item", "i-id", "i-input")
    assert table("ours", "parse", "readings") == [(0,), (1,), (0,), (1,)]
    assert edm_f1("gold", "ours") == 1
    assert [(r["id"], r["shared"]) for r in commands.compare("ours", "gold")] == [
        ("20", 1),
        ("40", 1),
    ]


def test_without_a_skeleton_each_graph_is_an_item_and_a_runner_up_a_result(tmp_path):
    graph = next(formats.read(make_profile(tmp_path / "gold", ITEMS), full=True))
    graphs = [replace(graph, id=name) for name in ("p-7", "p-7#2", "q-7", "owls", "3")]
    formats.write(graphs, tmp_path / "ours", "profile")
    assert table(tmp_path / "ours", "parse", "i-id", "readings") == [(7, 2), (8, 1), (9, 1), (3, 1)]
    assert next(formats.read(tmp_path / "ours", full=True)) == replace(graph, id="ours-7")


def test_a_graph_that_does_not_belong_to_the_skeleton_is_left_out(run):
    owls, bats = formats.read(make_profile("gold", ITEMS), full=True)
    formats.write([owls, replace(owls, id="50"), owls, replace(bats, id="10")], "in.mrp")
    status, _, err = run("convert", "in.mrp", "--to", "profile", "-o", "ours", "--skeleton", "gold")
    assert status == 1 and table("ours", "result", "parse-id") == [(20,)]
    assert "no item with its id" in err and "graph already" in err and "another text" in err


def test_only_an_earlier_output_is_replaced(run):
    make_profile("gold", ITEMS)
    make_profile("treebank", ITEMS)
    Path("file").write_text("mine")

    def write(output, source="gold"):
        return run("convert", source, "--to", "profile", "-o", output)

    assert write("ours")[0] == write("ours")[0] == 0
    shutil.copytree("ours", "annotated")
    Path("annotated/preference").write_text("20@0\n")
    shutil.copytree("ours", "rerun")
    Path("rerun/run").write_text("0@ace\n")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    for folder in "treebank", "annotated", "rerun", ".":
        assert "holds files that mrp-parser did not write" in write(folder)[2]
    assert "is a file" in write("file")[2] and "name it with -o" in write("-")[2]
    assert all("is also an input" in write(name, name)[2] for name in ("gold", "ours"))
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_corpus_builds_every_split_as_full_graphs(run):
    for name in " ".join(PROFILES.values()).split():
        make_profile(f"checkout/tsdb/gold/{name}", {1: ("Owls hunt", mrs())})
    make_profile("checkout/tsdb/gold/ecpa", dict.fromkeys(range(480), ("Owls hunt", mrs())))
    make_profile("checkout/tsdb/gold/ws212", {1: ("Owls hunt", mrs()), 2: ("a", "[ broken")})
    status, out, err = run("corpus", "erg", "checkout")
    assert status == 0 and "warning" in err and "ws212-2" in err
    assert "erg/train.mrp.gz: 18 graphs" in out and len(list(Path("erg").iterdir())) == 8
    graphs = list(formats.read("erg/mixed-dev.mrp.gz"))
    sample = [f"ecpa-{number}" for number in range(0, 480, 2)]
    assert [graph.id for graph in graphs] == [*sample, "vm31-1", "jhk-1", "petet-1"]
    assert all(map(meaning.is_full, graphs))

    shutil.rmtree("checkout/tsdb/gold/trec")
    status, _, err = run("corpus", "erg", "checkout")
    assert status == 1 and "the profile trec is missing, so mixed-train lacks it" in err


def test_gold_graphs_score_near_100_against_their_real_profile(run, mrp_data):
    shutil.copytree(mrp_data / "erg/tsdb/gold/ws212", "gold", copy_function=shutil.copyfile)
    Path("gold").chmod(0o755)  # PyDelphin adds the tables that a profile lacks
    assert run("convert", "gold", "--to", "profile", "-o", "ours")[0] == 0
    assert edm_f1("gold", "ours") > 0.96  # items with formulae have no graph
