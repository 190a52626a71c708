from dataclasses import replace

import penman
import pytest
from delphin.codecs import dmrspenman, edspenman, simpledmrs
from format_samples import AMR, OWLS, facts
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import mrp, trees
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

ALIGNED = """\
# ::id a
# ::tok Bo @-@ Peep 's owl
(o / owl~e.4 :poss~e.3 (p / person :name (n / name :op1 "Bo~Peep"~e.0,2)))
"""
TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from('"\\()/:~# \n\u2028'), max_size=8)


def spelt(graph):
    return formats.encode(graph, "penman", "out").decode()


def amr(nodes, edges=(), tops=(0,), text="Hi"):
    nodes = tuple(Node(index, label) for index, label in enumerate(nodes))
    return Graph("a", text, "amr", nodes, tuple(Edge(*edge) for edge in edges), tops)


def test_an_amr_is_read_as_the_shared_tasks_have_it(load):
    first, second = load(".amr", AMR)
    assert (first.id, first.input, first.tops) == ("a", "Old Bo does not hunt.", (0,))
    assert [(node.label, *node.properties) for node in first.nodes] == [
        ("hunt-01", ("polarity", "-")),
        ("person",),
        ("name", ("op1", "Bo")),
        ("old",),
        ("see-01",),
    ]
    assert first.edges == (
        Edge(0, 1, "ARG0"),
        Edge(1, 2, "name"),
        Edge(1, 3, "mod", normal="domain"),
        Edge(1, 4, "ARG1-of", normal="ARG1"),
        Edge(4, 1, "ARG0"),
    )
    assert first.metadata["wiki"] == {"1": "Bo_(owl)"}
    assert (second.nodes, second.edges) == ((Node(0, "chapter", (), (("mod", "1"),)),), ())


@pytest.mark.parametrize(
    "text", [AMR, ALIGNED, '# ::id lpp_1943.2\n(a / b :r c :r (c / d :v "1"))']
)
def test_an_amr_comes_back_from_mrp_with_its_tree_and_fields(load, text):
    through_mrp = load(".mrp", "".join(map(mrp.encode, load(".amr", text))))
    found, expected = (penman.iterparse(t) for t in ("".join(map(spelt, through_mrp)), text))
    for again, tree in zip(found, expected, strict=True):
        assert (again.node, again.metadata) == (tree.node, tree.metadata)


@pytest.mark.parametrize("text", [AMR, ALIGNED])
def test_an_edited_amr_is_laid_out_anew_with_its_links_and_alignments(load, text):
    graph = load(".amr", text)[0]
    graph = replace(graph, id="new", nodes=(graph.nodes[0]._replace(label="x"), *graph.nodes[1:]))
    [again] = load(".amr", spelt(graph))
    assert again == graph
    assert all(again.metadata.get(key) == graph.metadata.get(key) for key in ("wiki", "alignments"))


def test_an_amr_that_is_written_as_it_is_read_is_parsed_once(tmp_path, monkeypatch):
    (tmp_path / "in.amr").write_text(AMR)
    parsed, parse = [], penman.iterparse
    monkeypatch.setattr(penman, "iterparse", lambda lines: parsed.append(lines) or parse(lines))
    streamed = list(map(spelt, formats.read(tmp_path / "in.amr")))
    assert len(parsed) == len(streamed) == 2
    assert streamed == list(map(spelt, list(formats.read(tmp_path / "in.amr"))))


def test_tokens_and_alignments(load):
    [graph] = load(".amr", ALIGNED)
    assert graph.input == "Bo @-@ Peep 's owl"
    assert graph.nodes[2].properties == (("op1", "Bo~Peep"),)
    assert graph.metadata["alignments"] == [
        {"id": 0, "label": [4]},
        {"id": 2, "properties": ["op1"], "values": [[0, 2]]},
    ]
    [graph] = load(".amr", "# ::snt Bo-Peep’s owl\n" + ALIGNED)
    assert [graph.input[t.start : t.end] for t in graph.tokens] == ["Bo", "-", "Peep", "’s", "owl"]


def test_graphs_need_no_blank_lines_between_them_and_may_have_some_within(load):
    graphs = load(".amr", "(a / one)\n(b / two :ARG0\n\n# a remark\n(c / three))\n(d / four)")
    assert [(graph.id, len(graph.nodes)) for graph in graphs] == [("1", 1), ("2", 2), ("3", 1)]


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("(a / b\n :r (c / d)", "1: graph x: a bracket is not closed"),
        ("(a / b :r", "1: graph x: a bracket is not closed"),
        ('(a / b\n :op1 "Bo)', "3: graph x: broken PENMAN at '\"Bo\\)'"),
        ("(a / b))", "1: graph x: text stands outside"),
        ("(a / b)\n :r (c / d))", "1: graph x: text stands outside"),
        ("(a / b) (c / d)", "1: graph x: text stands outside"),
        ("(a / b :r (a / c))", "1: graph x: the variable 'a' is defined twice"),
        ("(a / b :r :s 1)", "1: graph x: a concept, role or value is missing at ':r'"),
        ("", "1: graph x: no graph follows"),
    ],
)
def test_a_broken_graph_is_refused_whole_and_the_next_is_read(tmp_path, tree, message):
    (tmp_path / "in.amr").write_text(f"# ::id x\n{tree}\n\n# ::id y\n(g / good)\n")
    bad, good = formats.records(tmp_path / "in.amr")
    with pytest.raises(InputError, match=f"in.amr:{message}"):
        bad.graph()
    assert good.graph().id == "y"


@pytest.mark.parametrize(
    "blocks",
    [
        ["(a / b :r", "(c / d)", "(e / f)"],
        ["(a / b :r (c / d)\n   (e / f))", "(g / h)"],
        ["(a / b :r\n(c / d :r\n(e / f)) :r\n(g / h))", "(i / j)"],
        ["(a / b :r\n   (c / d)\n   :r\n   (e / f))", "(g / h)"],
        ['(a / b :r "("', "(c / d))", "(e / f)"],
        ["(a / b)", "FAILED", "(c / d :r (e / f)", "(g / h)"],
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_each_graph_is_one_item_whatever_is_broken(tmp_path, blocks, gap):
    text = gap.join(blocks)
    (tmp_path / "in.amr").write_text(text)
    found = [(record.line, record.text) for record in formats.records(tmp_path / "in.amr")]
    assert found == [(text[: text.index(block)].count("\n") + 1, block) for block in blocks]


def test_a_repeated_field_keeps_all_its_lines(load):
    text = "# ::id 1\n# ::node\t0\tnap-01\t1-2\n# ::node\t0.0\tcat\t0-1\n(n / nap-01)\n\n"
    assert spelt(load(".mrp", mrp.encode(load(".amr", text)[0]))[0]) == text


def test_a_reference_may_stand_in_brackets(load):
    plain = "(w / want-01 :ARG0 (c / cat) :ARG1 (n / nap-01 :ARG0 c))"
    assert load(".amr", plain.replace(" c)", " (c))")) == load(".amr", plain)


def test_a_constant_may_begin_with_a_hash(load):
    [graph] = load(".amr", '(t / tag :value #win :op1 "a :b #c") # a remark (')
    assert graph.nodes[0].properties == (("value", "#win"), ("op1", "a :b #c"))
    assert load(".amr", spelt(graph)) == [graph]


def test_a_dmrs_in_penman_is_the_same_as_in_its_own_format(load):
    native = """dmrs { [top=10000 index=10000] 10000 [_nap_v_1<5:9> e TENSE=past];
        10001 [named<0:4>("Cats") x NUM=pl]; 10002 [proper_q<0:4>];
        10000:ARG1/NEQ -> 10001; 10002:RSTR/H -> 10001; }"""
    [expected] = load(".dmrs", native)
    [graph] = load(".penman", dmrspenman.encode(simpledmrs.decode(native)))
    assert (graph, graph.additions) == (expected, expected.additions)
    assert [edge.label for edge in graph.edges] == ["ARG1", "BV"]


def test_umr_is_refused_once_and_by_name(tmp_path):
    (tmp_path / "in.umr").write_text("# :: snt1\nIndex: 1\nWords: Hi\n\n(s1h / hi)\n")
    with pytest.raises(InputError, match="in.umr:1: is UMR"):
        next(formats.records(tmp_path / "in.umr"))


def test_every_hard_sentence_survives_as_snt(load, fixtures):
    for sentence in formats.read(fixtures.parent / "tests/hard-sentences.txt"):
        text = spelt(amr(["say-01"], text=sentence.input))
        assert f"# ::snt {sentence.input}\n" in text
        assert load(".amr", text)[0].input == sentence.input
        fields = penman.decode(text).metadata  # which cuts a field at "::"
        assert sentence.input in (fields["snt"], trees.unquote(fields.get("snt-json", "")))


@st.composite
def connected_amrs(draw):
    roles = st.sampled_from(["ARG0", "ARG1-of", "mod", "domain", "consist-of", "prep-to"])
    values = st.lists(
        st.tuples(roles | st.just("mode"), TEXTS | st.sampled_from("x-1")), max_size=2
    )
    labels = draw(st.lists(TEXTS, min_size=1, max_size=5, unique=True))
    nodes = tuple(Node(i, label, (), tuple(draw(values))) for i, label in enumerate(labels))
    node = st.integers(0, len(nodes) - 1)
    ends = [draw(st.permutations([i, draw(node) % i])) for i in range(1, len(nodes))]
    ends += draw(st.lists(st.tuples(node, node), max_size=3))
    edges = tuple(Edge(*pair, role := draw(roles), (), trees.normal(role)) for pair in ends)
    return Graph(draw(TEXTS), draw(TEXTS), "amr", nodes, edges, (draw(node),))


@given(connected_amrs())
def test_any_connected_graph_with_any_text_is_written_whole(load, graph):
    [again] = load(".amr", spelt(graph))
    assert (facts(again), again.input) == (facts(graph), graph.input)
    assert len(penman.parse(spelt(graph)).nodes()) == len(graph.nodes)


def test_a_graph_without_nodes_is_written(load):
    for graph in Graph("a", "?!", "amr"), Graph("a", "?!", "eds"):
        assert load(".amr", spelt(graph)) == [graph]


def test_the_deepest_graph_is_written_and_read(load):
    def chain(length):
        return amr(["a"] * length, [(i, i + 1, "r") for i in range(length - 1)])

    assert load(".amr", spelt(chain(trees.MAX_DEPTH))) == [chain(trees.MAX_DEPTH)]
    with pytest.raises(InputError, match="nested more than 400"):
        spelt(chain(trees.MAX_DEPTH + 1))


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (amr("ab"), "node 1 is apart from the top"),
        (amr("ab", [(0, 1, "r")], tops=()), "one top, and there are 0"),
        (amr("ab", [(0, 1, "a b")]), "'a b' cannot be a role"),
        (amr("ab", [(0, 1, "r", (("remote", True),))]), "the attribute 'remote'"),
        (amr("ab", [(0, 1, "r", (), "s")]), "the inverse of 's'"),
        (amr("ab", [(1, 0, "prep-out")]), "'prep-out' has no inverse"),
        (replace(amr("a"), nodes=(Node(0, "a", (Anchor(0, 1),)),)), "the anchor of node 0"),
        (replace(amr("a"), metadata={"penman": 1}), 'its field "penman"'),
        (replace(amr("a"), metadata={"alignments": [1]}), 'its field "alignments"'),
        (replace(OWLS, id="a", edges=()), "apart from the top"),
        (replace(OWLS, id="a", framework="ucca"), "holds AMR and EDS, not ucca"),
    ],
)
def test_what_penman_cannot_hold_is_refused_by_name(graph, cause):
    with pytest.raises(InputError, match=f"graph a: cannot be written: .*{cause}"):
        spelt(graph)


def test_an_eds_goes_to_and_from_pydelphin_in_penman(load):
    [again] = load(".amr", spelt(OWLS))
    assert (facts(again), again.input) == (facts(OWLS), OWLS.input)
    [theirs] = load(".amr", "# ::id owls\n" + edspenman.encode(edspenman.decode(spelt(OWLS))))
    assert facts(theirs) == facts(OWLS)


@pytest.mark.parametrize(
    ("native", "official"),
    [
        ("amr/lpp-dev.amr.gz", "amr/lpp-dev.mrp.gz"),
        ("amr/bio-dev.aligned.amr.gz", "amr/bio-dev.mrp.gz"),
        ("samples/amr/wsj.amr", "samples/amr/wsj.mrp"),
    ],
)
def test_real_amrs_are_those_of_the_official_conversion(mrp_data, native, official):
    def folded(graph):
        nodes = [(n.label, str(sorted(n.properties)).lower()) for n in graph.nodes]
        return nodes, sorted(graph.edges), graph.tops

    ours = {graph.id: graph for graph in formats.read(mrp_data / native)}
    for gold in formats.read(mrp_data / official):
        assert folded(ours[gold.id]) == folded(gold)
