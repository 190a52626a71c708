import json
from dataclasses import replace

import pytest

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.frameworks.amr.given import AlignmentCompanion, given_alignment
from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.graphs.skeleton import Span
from mrp_parser.graphs.tokens import treebank_tokens

TEXT = "Ann Lee-Roy ran and ran"
OURS = treebank_tokens(TEXT, split_hyphens=True)  # Ann Lee - Roy ran and ran
THEIRS = tuple(treebank_tokens(TEXT))  # Ann Lee-Roy ran and ran
GRAPH = Graph(
    "7",
    TEXT,
    "amr",
    (
        Node(0, "run-02", (), (("ARG1", "x"), ("ARG1", "y"))),
        Node(1, "name", (), (("op1", "Ann"), ("op2", "Lee-Roy"))),
    ),
    tokens=THEIRS,
)


def line(*nodes):
    return json.dumps({"id": "7", "framework": "alignment", "nodes": nodes})


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ([{"id": 1, "properties": ["op2"], "values": [[1]]}], {(1, 1): (1, 3)}),
        ([{"id": 0, "label": [4, 2]}], {(0, None): (4, 4)}),
        ([{"id": 0, "label": [2, 3]}], {(0, None): (4, 5)}),
        ([{"id": 0, "label": [], "properties": ["time"], "values": [[3]]}], {}),
        (
            [{"id": 0, "properties": ["arg1", "arg1"], "values": [[2], [4]]}],
            {(0, 0): (4, 4), (0, 1): (6, 6)},
        ),
        (
            [{"id": 1, "label": [0, 1], "properties": ["op1", "op2"], "values": [[0, 1], [0, 1]]}],
            {(1, None): (0, 0), (1, 0): (0, 0), (1, 1): (1, 3)},
        ),
    ],
)
def test_their_tokens_become_ours(tmp_path, nodes, expected):
    assert given_alignment(replace(GRAPH, metadata={"alignments": nodes}), OURS) == expected
    (path := tmp_path / "a.mrp").write_bytes(f"\ufeff\r\n{line(*nodes)}\r\n".encode())
    assert AlignmentCompanion(path).alignment(GRAPH, OURS, THEIRS) == expected


def test_two_of_their_tokens_may_be_one_of_ours():
    graph = replace(GRAPH, tokens=tuple(OURS), metadata={"alignments": [{"id": 1, "label": [3]}]})
    assert given_alignment(graph, THEIRS) == {(1, None): Span(1, 1)}


def test_a_graph_may_have_no_alignments(tmp_path):
    (path := tmp_path / "a.mrp").write_text(line({"id": 0, "label": [2]}))
    companion = AlignmentCompanion(path)
    assert "7" in companion
    assert "8" not in companion
    assert companion.alignment(replace(GRAPH, id="8"), OURS, THEIRS) == {}
    assert given_alignment(GRAPH, OURS) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "broken JSON"),
        ("[]", 'object with the "id"'),
        ('{"id": "7", "nodes": 3}', "must be a list"),
        (line({"label": [0]}), 'integer "id"'),
        (line({"id": 0, "label": "run-02"}), "list of token indices"),
        (line({"id": 0, "properties": ["op1"]}), 'needs a list in "values"'),
        (line({"id": 9, "label": [0]}), "graph 7: node 9 is aligned, but"),
        (line({"id": 0, "label": [5]}), "graph 7: node 0 is aligned with token 5"),
        (line({"id": 0, "label": [-1]}), "token -1"),
        ('{"id": 6, "nodes": [{"id": 0}]}', "a second, different alignment of graph 6"),
    ],
)
def test_a_bad_companion_is_named_by_file_and_line(tmp_path, text, message):
    (path := tmp_path / "a.mrp").write_text('{"id": "6"}\n' + text)
    with pytest.raises(InputError, match=f"a.mrp:2: .*{message}"):
        AlignmentCompanion(path).alignment(GRAPH, OURS, THEIRS)


def test_markers_without_tokens_name_their_graph():
    graph = replace(GRAPH, tokens=(), metadata={"alignments": [{"id": 0, "label": [2]}]})
    with pytest.raises(InputError, match=r"graph 7: .* has 0 tokens"):
        given_alignment(graph, OURS)


def test_markers_in_a_penman_file(tmp_path):
    (path := tmp_path / "a.amr").write_text(
        "# ::id 7\n# ::snt Lee-Roy ran.\n# ::tok Lee-Roy ran .\n"
        '(r / run-02~e.1 :ARG0~e.0 (p / person :name (n / name :op1 "Lee-Roy"~e.0)))\n'
    )
    (graph,) = formats.read(path)
    tokens = treebank_tokens(graph.input, split_hyphens=True)
    assert given_alignment(graph, tokens) == {(0, None): Span(3, 3), (2, 0): Span(0, 2)}


def test_an_xml_tag_counts_once_and_a_name_is_kept_whole(tmp_path):
    (path := tmp_path / "a.amr").write_text(
        '# ::tok <x a="1" b="2"> B @-@ Raf </x> binds\n'
        '(b / bind-01~e.5 :ARG1 (e / enzyme~e.3 :name (n / name :op1 "B-Raf"~e.1)))\n'
    )
    (graph,) = formats.read(path)
    tokens = treebank_tokens(graph.input, split_hyphens=True)
    assert {
        part: graph.input[tokens[first].start : tokens[last].end].replace("@", "").replace(" ", "")
        for part, (first, last) in given_alignment(graph, tokens).items()
    } == {(0, None): "binds", (1, None): "B-Raf", (2, 0): "B-Raf"}
