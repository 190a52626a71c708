"""CoNLL-U and SDP."""

import gzip
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats.companion import Companion
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.validation import problems
from mrp_parser.scoring import Counts, score

FIXTURES = Path(__file__).parents[2] / "fixtures"
FILES = [FIXTURES / name for name in ("ud/train.conllu", "dm/train.sdp", "psd/train.sdp")]

FRENCH = """\
# newpar
# a remark, with no value
# text = Vu  du 1 000.
0.1	il	il	PRON	_	_	_	_	1:nsubj	_
1	Vu	voir	VERB	_	_	0	ROOT	0:root	_
2-3	du	_	_	_	_	_	_	_	Gloss=of.the
2	de	de	ADP	_	_	4	case	4:case	_
3	le	le	DET	_	B=2|A=1	4	det	4:det	_
3.1	_	_	_	_	_	_	_	1:dep	CopyOf=1
3.2	_	_	_	_	_	_	_	3.1:dep	_
4	1 000	1 000	NUM	_	_	1	obl	1:obl:de|3.2:obj	SpaceAfter=No
5	.	.	PUNCT	_	_	1	punct	1:punct	_

"""
OWLS = {
    ".conllu": "# sent_id = a\n1 Owls owl _ _ _ 2 nsubj 2:nsubj _\n2 hunt _ _ _ _ 0 root _ _\n",
    ".sdp": "#a\n1 Owls owl NNS - - n:x ARG1\n2 hunt hunt VBP + + _ _\n",
}


@pytest.fixture
def read(tmp_path):
    def call(text, suffix):
        (tmp_path / f"in{suffix}").write_bytes(text.encode(errors="surrogateescape"))
        return list(formats.read(tmp_path / f"in{suffix}"))

    return call


def rewritten(graphs, folder, suffix):
    """By way of MRP, which must therefore lose nothing either."""
    formats.write(graphs, folder / "between.mrp")
    formats.write(formats.read(folder / "between.mrp"), folder / f"out{suffix}")
    return (folder / f"out{suffix}").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.parent.name)
def test_fixtures_are_valid_and_round_trip(path, tmp_path):
    graphs = list(formats.read(path))
    assert not any(map(problems, graphs))
    assert rewritten(graphs, tmp_path, path.suffix) == path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["ud/ewt-dev.conllu", "dm/wsj.sdp", "psd/wsj.sdp"])
def test_treebanks_round_trip(mrp_data, name, tmp_path):
    path = mrp_data / f"{name}.gz"
    found = rewritten(formats.read(path), tmp_path, Path(name).suffix)
    assert found.rstrip().split("\n") == gzip.decompress(path.read_bytes()).decode().rstrip().split(
        "\n"
    )


@pytest.mark.parametrize("framework", ["dm", "psd"])
def test_sdp_gives_the_official_mrp_graphs(mrp_data, framework):
    ours, official = (formats.read(mrp_data / framework / f"wsj.{s}.gz") for s in ("sdp", "mrp"))
    for found, expected in zip(ours, official, strict=True):
        assert (found.id, found.tops, set(found.edges)) == (
            expected.id,
            expected.tops,
            set(expected.edges),
        )
        assert [n._replace(anchors=()) for n in found.nodes] == [
            n._replace(anchors=()) for n in expected.nodes
        ]


def test_ranges_empty_nodes_and_comments_survive(read, tmp_path):
    (graph,) = read(FRENCH, ".conllu")
    words = dependencies.words(graph)
    assert (graph.id, graph.input, problems(graph)) == ("1", "Vu  du 1 000.", [])
    assert [graph.input[slice(*word.anchors[0])] for word in words] == [
        "Vu",
        "du",
        "du",
        "1 000",
        ".",
    ]
    assert len(graph.nodes) == 8
    assert rewritten([graph], tmp_path, ".conllu") == FRENCH


@pytest.mark.parametrize("comment", ["", "# text = Something else\n"])
def test_the_forms_give_the_text_if_no_comment_does(read, comment):
    (graph,) = read(FRENCH.replace("# text = Vu  du 1 000.\n", comment), ".conllu")
    assert graph.input == "Vu du 1 000."


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: "\n \n" + text.replace("\n\n", "\n\t\n\n"),
        lambda text: text.replace("_\n", "_\t\t \n"),
    ],
    ids=["bom", "crlf", "no closing line", "blank lines", "trailing cells"],
)
@pytest.mark.parametrize("path", FILES[:2], ids=lambda path: path.suffix)
def test_files_as_people_save_them(read, path, change):
    text = path.read_text(encoding="utf-8")
    assert read(change(text), path.suffix.upper()) == list(formats.read(path))
    assert read(text + change(text), path.suffix) == 2 * list(formats.read(path))


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".conllu", "root _ _", "root _", "3: graph a: a row needs 10 columns"),
        (".conllu", "2 hunt", "x hunt", "3: graph a: the ID 'x'"),
        (".conllu", "2 hunt", "1 hunt", "3: graph a: the ID is out of order"),
        (
            ".conllu",
            "1 Owls",
            "1-3 O _ _ _ _ _ _ _ _\n1 Owls",
            "2: graph a: the ID is out of order",
        ),
        (".conllu", "2 nsubj", "7 nsubj", "2: graph a: HEAD or DEPS names a word"),
        (".conllu", "2:nsubj", "nsubj", "2: graph a: DEPS is not a list"),
        (".conllu", "= a\n", "= a\n\n", "1: graph a: the sentence has no words"),
        (".conllu", "hunt", "h\udcffnt", "3: not UTF-8"),
        (".sdp", " ARG1", "", "2: graph a: a row needs 7 columns and one for each of the 1"),
        (".sdp", "2 hunt", "3 hunt", "3: graph a: the row should start with 2"),
        (".sdp", "- -", "no -", "2: graph a: columns 5 and 6"),
    ],
)
def test_a_bad_row_is_named(read, suffix, old, new, message):
    with pytest.raises(InputError, match=f"in{suffix}:{message}"):
        read(OWLS[suffix].replace(old, new).replace(" ", "\t").replace("\t=\t", " = "), suffix)


@given(
    data=st.data(),
    source=st.sampled_from([(FRENCH, ".conllu"), (FILES[1].read_text()[:230], ".sdp")]),
)
def test_a_damaged_file_gives_an_error_or_graphs_that_can_be_used(tmp_path_factory, data, source):
    text, suffix = source
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text("\t\n #_.-:|+012", max_size=3))
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    path.write_text(text[:start] + patch + text[start + data.draw(st.integers(0, 4)) :], "utf-8")
    graphs = []
    with suppress(InputError):
        graphs = list(formats.read(path))
    formats.write(graphs, path)
    assert not graphs or list(formats.read(path)) == graphs
    for graph in graphs:
        if suffix == ".sdp":
            metric, arcs = "sdp", len(graph.edges) + len(graph.tops)
        else:
            metric, arcs = "las", len(dependencies.basic(graph))
        assert score([graph], [graph], metric).total == Counts(arcs, arcs, arcs)


WORDS = Node(0, "Owls", (Anchor(0, 4),)), Node(1, "hunt", (Anchor(5, 9),))
GRAPH = Graph("g", "Owls hunt.", "ud", WORDS, (Edge(1, 0, "nsubj"),), (1,))


def test_graphs_from_raw_text_are_written_with_their_spacing_and_all_tokens():
    assert formats.conllu.encode(GRAPH).split("\n")[:4:3] == [
        "# sent_id = g",
        "2\thunt\t_\t_\t_\t_\t0\troot\t_\tSpaceAfter=No",
    ]
    assert formats.sdp.encode(replace(GRAPH, framework="dm")).endswith("3\t.\t_\t_\t-\t-\t_\t_\n\n")


@pytest.mark.parametrize(
    ("suffix", "change", "cause"),
    [
        (".conllu", {"framework": "eds"}, "not eds"),
        (".conllu", {"input": "Owls\nhunt."}, "line break"),
        (".conllu", {"tops": (0, 1)}, "two heads"),
        (
            ".conllu",
            {"nodes": (WORDS[0], WORDS[1]._replace(properties=(("x", 1),)))},
            "property 'x'",
        ),
        (".sdp", {}, "not ud"),
        (".sdp", {"framework": "dm", "edges": (Edge(1, 0, "a"), Edge(1, 0, "b"))}, "of its own"),
        (".sdp", {"framework": "dm", "nodes": (WORDS[0], Node(1, "hunt"))}, "one token"),
        (".sdp", {"framework": "dm", "edges": (Edge(1, 0, "a\tb"),)}, "a tab"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, suffix, change, cause):
    with pytest.raises(InputError, match=f"graph g: cannot be written: .*{cause}"):
        formats.write([replace(GRAPH, **change)], tmp_path / f"out{suffix}")


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"edges": ()}, "the basic tree does not lead from the root to word 1"),
        ({"edges": (), "tops": (0, 1)}, "the basic tree has 2 roots"),
        ({"edges": (*GRAPH.edges, Edge(0, 1))}, "a word has several heads in the basic tree"),
        (
            {"edges": (*GRAPH.edges, Edge(1, 0, "a", (dependencies.ENHANCED,)))},
            "the enhanced graph does not lead from the root to word 1",
        ),
    ],
)
def test_a_broken_tree_is_invalid(change, problem):
    assert problems(replace(GRAPH, **change)) == [problem]


def test_the_official_companion_gives_the_tokens_of_the_sdp_sample(mrp_data):
    companion = Companion(str(mrp_data / "samples/companion/udpipe.mrp"))
    graph = next(formats.read(mrp_data / "dm/wsj.mrp.gz"))
    tokens = companion.tokens(graph, None, None)
    expected = next(formats.read(mrp_data / "dm/wsj.sdp.gz")).tokens
    assert [token.form for token in tokens] == [token.form for token in expected]
    assert tokens[4] == ("years", 18, 23, (("lemma", "year"), ("pos", "NNS")))
