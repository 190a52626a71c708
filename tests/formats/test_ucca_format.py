from dataclasses import replace
from pathlib import Path

import pytest
from format_samples import UCCA, ucca_xml

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats.percolation import from_ucca
from mrp_parser.graphs import dependencies, validation
from mrp_parser.graphs.graph import Anchor, Edge


def test_units_become_nodes_and_implicit_ones_are_left_out(load):
    [graph] = load(".xml", UCCA)
    assert (graph.id, graph.input, graph.tops) == ("a", "Bo Lee came and sang .", (6,))
    words = [[graph.input[start:end] for start, end in node.anchors] for node in graph.nodes]
    assert words == [["Bo", "Lee"], ["came"], ["and"], ["sang"], ["."], [], [], []]
    assert set(graph.edges) == {
        *(Edge(6, 5, "H"), Edge(6, 2, "L"), Edge(6, 7, "H"), Edge(6, 4, "U")),
        *(Edge(5, 0, "A"), Edge(5, 1, "P"), Edge(7, 3, "P"), Edge(7, 3, "A")),
        Edge(7, 0, "A", (("remote", True),)),
    }


def test_a_folder_is_read_in_order_and_past_a_bad_file(run):
    Path("xml").mkdir()
    for name in "c.XML", "a.xml", "._a.xml", "notes.txt":
        Path("xml", name).write_text(ucca_xml(name, "Hi", {1: "H:2", 2: ":1"}))
    Path("xml/b.xml").write_text(UCCA[:200])
    Path("xml/b.xml.gz").write_text(UCCA)
    status, _, err = run("convert", "xml", "-o", "out.mrp")
    assert (status, [graph.id for graph in formats.read("out.mrp")]) == (1, ["a.xml", "c.XML"])
    assert "xml/b.xml:5: broken XML" in err and "xml/b.xml.gz:1: damaged" in err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\n<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r>&b;</r>', "2: .*no DOCTYPE"),
        ("<html/>", "1: graph in: not standard UCCA XML"),
        (UCCA.replace('toID="0.6"', 'toID="0.7"'), r"\d\d: graph a: the edge leads to '0.7'"),
        (UCCA.replace('ID="0.2" ', 'ID="0.1" '), "4: graph a: two nodes have the ID '0.1'"),
        (UCCA.replace('text="Lee"', ""), "4: graph a: a token has no text"),
    ],
    ids=range(5),
)
def test_bad_xml_is_named(load, text, message):
    with pytest.raises(InputError, match=f"in.xml:{message}"):
        load(".xml", text)


def test_head_percolation(run):
    Path("in.xml").write_text(UCCA)
    status, out, _ = run("convert", "in.xml", "--to", "conllu")
    rows = [row.split("\t") for row in out.splitlines() if row[:1].isdigit()]
    assert [(row[1], *row[6:9]) for row in rows] == [
        ("Bo", "3", "A", "3:A|5:A"),
        ("Lee", "1", "Terminal", "1:Terminal"),
        ("came", "4", "H", "4:H"),
        ("and", "0", "root", "0:root"),
        ("sang", "4", "H", "4:H"),
        (".", "4", "U", "4:U"),
    ]
    assert status == 0


def test_parallel_edges_are_joined_and_uncovered_words_hang_on_the_root(load):
    [graph] = load(".xml", ucca_xml("a", "my own dad", {1: "A+D:2 S:3", 2: ":1", 3: ":3"}))
    assert sorted(dependencies.basic(from_ucca(graph)), key=lambda d: d[1]) == [
        (2, 0, "A+D"),
        (2, 1, "dep"),
        (None, 2, "root"),
    ]


def test_percolation_refuses_what_is_no_tree_over_words(load):
    [graph] = load(".xml", UCCA)
    for edge in Edge(5, 6, "A"), Edge(7, 1, "A"):
        with pytest.raises(InputError, match="graph a: .*do not form a tree"):
            formats.encode(replace(graph, edges=(*graph.edges, edge)), "conllu", "out")
    nodes = (graph.nodes[0]._replace(anchors=(Anchor(0, 9),)), *graph.nodes[1:])
    with pytest.raises(InputError, match="not a word of its own"):
        formats.encode(replace(graph, nodes=nodes), "conllu", "out")


@pytest.mark.parametrize(
    ("folder", "texts", "official", "count"),
    [
        ("samples/ucca/xml", "samples/wsj.txt", "samples/ucca/wsj.mrp", 8),
        ("ucca/xml/sentences", "ucca/xml/sentences.txt", "ucca/train.mrp.gz", 17),
    ],
)
def test_real_xml_gives_the_official_graphs(run, mrp_data, folder, texts, official, count):
    run("convert", mrp_data / folder, "--texts", mrp_data / texts, "-o", "out.mrp")
    ours = {g.id: replace(g, edges=sorted(g.edges)) for g in formats.read("out.mrp")}
    gold = [replace(g, edges=sorted(g.edges)) for g in formats.read(mrp_data / official)]
    assert sum(ours.get(graph.id) == graph for graph in gold) == count


@pytest.mark.parametrize("source", ["ucca/xml/passages", "samples/ucca/wsj.mrp", "ucca/lpp.mrp.gz"])
def test_real_graphs_percolate_to_valid_trees(run, mrp_data, source):
    assert run("convert", mrp_data / source, "-o", "out.conllu") == (0, "", "")
    for tree, graph in zip(
        formats.read("out.conllu"), formats.read(mrp_data / source), strict=True
    ):
        assert (validation.problems(tree), tree.input) == ([], graph.input)
