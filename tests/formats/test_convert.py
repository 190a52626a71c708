"""`mrp-parser convert`, and a graph's conversions to other libraries' objects."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from format_samples import AMR, EDS, FILES, OWLS, SDP, UCCA, facts

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import mrp
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node, Token

NASTY = "</svg><script>\\\"'\\n&amp;"


def test_bad_items_are_named_and_counted_and_the_rest_is_written(run):
    lines = map(mrp.encode, [OWLS, replace(OWLS, id="apart", edges=()), replace(OWLS, id="last")])
    Path("in.mrp").write_text("{broken\n" + "".join(lines))
    status, out, err = run("convert", "in.mrp", "-o", "out.penman")
    broken, apart, count = err.splitlines()
    assert (status, out, count) == (1, "", "mrp-parser: 2 bad items left out")
    assert broken.startswith("in.mrp:1: broken JSON")
    assert apart.startswith("in.mrp:3: graph apart: cannot be written: PENMAN needs a connected")
    assert [graph.id for graph in formats.read("out.penman")] == ["owls", "last"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("in.mrp --to conllu -o old.svg", "conllu can hold none of the graphs"),
        ("in.mrp --from penman --to mrp -o old.svg", "has no good graphs"),
        ("in.mrp --framework amr -o old.svg", "has no amr graphs"),
        ("in.mrp --id owls --id mice -o old.svg", "with the id 'mice'"),
        ("in.mrp -o old.svg", "SVG holds one graph"),
        ("in.mrp --to png", "PNG holds one graph"),
        ("in.mrp --to conllu", "conllu can hold none"),
        ("in.mrp --id mice --to svg -o new/", "with the id 'mice'"),
        ("in.mrp --to svg -o old.svg/", "is a file, not a folder"),
        ("old.svg --to mrp", "svg is only written"),
        ("in.mrp -o ./in.mrp", "is also an input"),
        ("in.mrp --texts old.svg -o old.svg", "is also an input"),
        ("in.mrp --texts old.svg --to mrp", "old.svg:1: each line needs an id"),
    ],
)
def test_a_failure_changes_nothing(run, options, message):
    formats.write([OWLS, replace(OWLS, id="bats")], "in.mrp")
    Path("old.svg").write_text("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run("convert", *options.split())
    assert (status, out) == (1, "")
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_redirection_does_not_hide_that_the_output_is_an_input(tmp_path):
    formats.write([OWLS], path := tmp_path / "a.mrp")
    command = [sys.executable, "-m", "mrp_parser.cli", "convert", "-", "--to", "mrp"]
    with open(path) as stdin, open(path, "a") as stdout:
        result = subprocess.run(command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE)
    assert b"is also an input" in result.stderr
    assert list(formats.read(path)) == [OWLS]


def test_one_framework_is_picked_from_a_mixed_file(run, load):
    formats.write([OWLS, *load(".amr", AMR), OWLS], "in.mrp")
    status, out, err = run("convert", "in.mrp", "--framework", "amr", "--to", "penman")
    assert (status, err, load(".amr", out)) == (0, "", load(".amr", AMR))


@pytest.mark.parametrize(
    ("label", "options", "framework"),
    [("ARG1", [], "dm"), ("ACT-arg", [], "psd"), ("ARG1", ["--framework", "ccd"], "ccd")],
)
def test_sdp_gets_a_framework_that_mrp_knows(run, load, label, options, framework):
    Path("in.sdp").write_text(SDP.replace("ARG1", label))
    out = run("convert", "in.sdp", "--to", "mrp", *options)[1]
    assert [graph.framework for graph in load(".mrp", out)] == [framework] * 2


@pytest.mark.parametrize(
    ("format", "framework", "lost"),
    [
        ("mrp", "eds", None),
        ("eds", "eds", "the field 'confidence', the text, the tokens"),
        ("eds-json", "eds", "the field 'confidence', the tokens"),
        ("penman", "eds", "the field 'confidence', the tokens' 'lemma'"),
        ("sdp", "dm", "the field 'confidence', the text"),
        ("conllu", "ud", "the field 'confidence', the tokens' 'lemma'"),
    ],
)
def test_what_a_format_loses_is_told_once(run, caplog, format, framework, lost):
    tokens = Token("Hi", 0, 2, (("lemma", "hi"),)), Token("!", 2, 3)
    nodes, metadata = (Node(0, "hi", (Anchor(0, 2),)),), {"confidence": {"nodes": [0.5]}}
    graphs = [Graph("1", "Hi!", framework, nodes, (), (0,), tokens, metadata)] * 2
    told = [f"{format} has no place for {lost}; mrp has"] if lost else []
    formats.write(graphs, "in.mrp")
    status, _, err = run("convert", "in.mrp", "--to", format)
    assert (status, err.splitlines()) == (0, [f"mrp-parser: warning: {line}" for line in told])
    formats.write(graphs, "out", format)
    assert caplog.messages == told


@pytest.mark.parametrize(
    ("suffix", "format"),
    [
        (".sdp", "sdp"),
        (".conllu", "conllu"),
        (".eds", "eds"),
        (".amr", "penman"),
        (".eds.json", "eds-json"),
    ],
)
def test_a_format_loses_nothing_of_its_own(run, suffix, format):
    Path(f"in{suffix}").write_text(FILES[suffix])
    assert run("convert", f"in{suffix}", "--to", format)[::2] == (0, "")


def test_a_missing_text_or_analysis_is_named(run):
    Path("in.eds").write_text(EDS)
    assert "convert --texts FILE supplies the text" in run("convert", "in.eds")[2]
    Path("in.mrp").write_text('{"input": "Hi"}')
    for format in "eds", "eds-json", "penman", "sdp", "conllu":
        assert "not a bare sentence" in run("convert", "in.mrp", "--to", format)[2]


def test_a_folder_gets_svg_by_default(run):
    formats.write([OWLS], "in.mrp")
    assert run("convert", "in.mrp", "-o", "out/") == (0, "", "")
    assert "<svg" in Path("out/owls.svg").read_text()


def test_texts_are_put_back(run, load):
    Path("texts").write_text("a\tBo  Lee came and sang.\nb\tHo\n")
    for name, text in ("in.xml", UCCA), ("in.eds", EDS), ("in.sdp", SDP):
        Path(name).write_text(text)
    [graph] = load(".mrp", run("convert", "in.xml", "--texts", "texts", "--to", "mrp")[1])
    assert (graph.nodes[0].anchors, graph.nodes[4].anchors) == (((0, 2), (4, 7)), ((21, 22),))
    _, out, err = run("convert", "in.eds", "--texts", "texts", "--to", "mrp")
    assert [graph.input for graph in load(".mrp", out)] == ["Bo  Lee came and sang."]
    assert "in.eds:8: graph b: node 0: anchor 3:9 is outside the text" in err
    assert "do not spell the text" in run("convert", "in.sdp", "--texts", "texts", "--to", "mrp")[2]


def test_pictures_stay_in_their_folder_and_apart(run):
    ids = ["../up", "/root", "..", "", "a", "A", "a+2", "a", "é" * 300]
    formats.write([replace(OWLS, id=name) for name in ids], "in.mrp")
    assert run("convert", "in.mrp", "--to", "dot", "-o", "out/") == (0, "", "")
    assert sorted(path.name for path in Path().iterdir()) == ["in.mrp", "out"]
    names = {path.name.lower() for path in Path("out").iterdir()}
    assert len(names) == len(ids) and {"a.dot", "a+2.dot", "_..%2fup.dot"} < names
    assert run("convert", "in.mrp", "--to", "dot")[1].count("digraph") == len(ids)
    assert run("convert", "in.mrp", "--id", "A", "-o", "one.PNG") == (0, "", "")
    assert Path("one.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("format", "framework", "name"),
    [
        *((format, "eds", "carg") for format in ("mrp", "eds", "eds-json", "penman")),
        ("sdp", "sdp", "pos"),
        ("conllu", "ud", "lemma"),
    ],
)
def test_text_stays_text(tmp_path, format, framework, name):
    label = "named" if format == "eds" else NASTY
    node = Node(0, label, (Anchor(0, len(NASTY)),), ((name, NASTY),))
    graph = Graph(NASTY, NASTY, framework, (node,), (), (0,))
    formats.write([graph], tmp_path / "out", format)
    [again] = formats.read(tmp_path / "out", format)
    assert (facts(again), again.input) == (facts(graph), None if format == "eds" else NASTY)


def test_text_stays_text_in_a_picture(tmp_path):
    graph = Graph(NASTY, NASTY, "amr", (Node(0, NASTY),), (), (0,))
    formats.write([graph], tmp_path / "out.svg")
    for picture in (tmp_path / "out.svg").read_text(), graph._repr_svg_():
        root = ElementTree.fromstring(picture)
        assert NASTY in root.itertext()
        assert not [element for element in root.iter() if "script" in element.tag]


def test_a_graph_converts_to_other_libraries():
    structure = OWLS.to_pydelphin()
    assert (structure.surface, structure[structure.top].predicate) == ("Owls hunt.", "_hunt_v_1")
    triples = OWLS.to_penman()
    assert (triples.top, triples.metadata["snt"]) == ("h", "Owls hunt.")
    assert sorted(triples.edges()) == [("h", ":ARG1", "n"), ("u", ":BV", "n")]
    network = replace(OWLS, edges=(*OWLS.edges, Edge(2, 1, "ARG2"))).to_networkx()
    assert list(network.edges(2, "label")) == [(2, 1, "ARG1"), (2, 1, "ARG2")]
    assert network.nodes[1]["properties"] == {"carg": "Owl", "NUM": "pl"}
    assert [node for node, top in network.nodes("top") if top] == [2]
    with pytest.raises(InputError, match="graph owls: PENMAN needs a connected graph"):
        replace(OWLS, edges=()).to_penman()


@pytest.mark.parametrize(
    ("source", "format"),
    [
        *(("eds/wsj.mrp", format) for format in ("eds", "eds-json", "penman")),
        ("eds/wsj.eds", "mrp"),
        ("amr/wsj.mrp", "penman"),
        ("amr/wsj.amr", "mrp"),
        ("dm/wsj.sdp", "mrp"),
        ("psd/wsj.sdp", "sdp"),
        ("ucca/xml", "mrp"),
        ("companion/ewt.conllu", "mrp"),
    ],
)
def test_the_official_samples_round_trip(mrp_data, tmp_path, source, format):
    graphs, refused = list(formats.read(mrp_data / "samples" / source)), []
    formats.write(graphs, tmp_path / "out", format, on_error=refused.append)
    assert all("needs a connected graph" in error.cause for error in refused)
    kept = [graph for graph in graphs if graph.id not in {error.graph_id for error in refused}]
    if (source, format) == ("dm/wsj.sdp", "mrp"):
        kept = [replace(graph, framework="dm") for graph in kept]
    assert list(map(facts, formats.read(tmp_path / "out", format))) == list(map(facts, kept))


@pytest.mark.parametrize("framework", ["dm", "psd"])
def test_the_official_mrp_samples_come_back_from_sdp_with_their_texts(run, mrp_data, framework):
    source = mrp_data / "samples" / framework / "wsj.mrp"
    gold = list(formats.read(source))
    Path("texts").write_text("".join(f"{graph.id}\t{graph.input}\n" for graph in gold))
    assert run("convert", source, "-o", "out.sdp")[0] == 0
    assert run("convert", "out.sdp", "--texts", "texts", "-o", "back.mrp") == (0, "", "")
    back = formats.read("back.mrp")
    assert [(g.input, facts(g)) for g in back] == [(g.input, facts(g)) for g in gold]
