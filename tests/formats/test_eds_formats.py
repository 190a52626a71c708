import gzip
from dataclasses import replace
from pathlib import Path

import pytest
from delphin.codecs import eds, edsjson
from format_samples import EDS, OWLS, make_profile, mrs
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser import formats, scoring
from mrp_parser.errors import InputError
from mrp_parser.formats import mrp, redwoods
from mrp_parser.formats.io import files
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node


def spelt(graph, format):
    return formats.encode(graph, format, "out").decode()


def with_node(**fields):
    return replace(OWLS, nodes=(OWLS.nodes[0]._replace(**fields), *OWLS.nodes[1:]))


def test_native_eds_comes_back_from_mrp_as_it_was(load):
    graphs = load(".eds", EDS)
    assert graphs[0] == replace(OWLS, id="a", input=None)
    through_mrp = load(".mrp", "".join(map(mrp.encode, graphs)))
    assert "".join(spelt(graph, "eds") for graph in through_mrp) == EDS


@pytest.mark.parametrize("indent", [False, True])
@pytest.mark.parametrize(("suffix", "codec"), [(".eds", eds), (".eds.json", edsjson)])
def test_pydelphin_reads_ours_and_we_read_its(load, tmp_path, suffix, codec, indent):
    formats.write([OWLS, OWLS], tmp_path / f"out{suffix}")
    theirs = codec.load(tmp_path / f"out{suffix}")
    assert [node.carg for one in theirs for node in one.nodes] == [None, "Owl", None] * 2
    text = "\n".join(codec.dumps([one], indent=indent) for one in theirs)
    for again in load(suffix, codec.dumps(theirs, indent=indent) if codec is edsjson else text):
        assert (again.nodes, again.edges, again.tops) == (OWLS.nodes, OWLS.edges, OWLS.tops)


@st.composite
def eds_graphs(draw):
    texts = st.text('ab_"\\(){}[]<>:,|# \n\t\u2028é', max_size=3)
    symbols = st.just("a") | texts
    anchors = st.sampled_from([(), (Anchor(0, 0),), (Anchor(0, 2),)])
    properties = st.lists(st.tuples(st.just("carg"), texts), max_size=1).map(tuple)
    count = draw(st.integers(0, 3))
    nodes = tuple(Node(i, draw(symbols), draw(anchors), draw(properties)) for i in range(count))
    node = st.sampled_from(range(count)) if count else st.nothing()
    edges = [Edge(*ends, "ARG1") for ends in draw(st.lists(st.tuples(node, node), max_size=count))]
    tops = tuple(draw(st.lists(node, max_size=min(count, 1))))
    return Graph(draw(symbols), "Hi" + draw(texts), "eds", nodes, tuple(sorted(edges)), tops)


@pytest.mark.parametrize(("format", "suffix"), [("eds", ".eds"), ("eds-json", ".eds.json")])
@given(graph=eds_graphs())
def test_a_graph_is_written_whole_or_refused(load, format, suffix, graph):
    try:
        text = spelt(graph, format)
    except InputError as error:
        assert error.graph_id == graph.id
    else:
        assert load(suffix, text) == [replace(graph, input=None) if format == "eds" else graph]


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (replace(OWLS, edges=(Edge(0, 1, "BV"), Edge(0, 2, "BV"))), "two edges with the role 'BV'"),
        (replace(OWLS, tops=(0, 1)), "one top"),
        (replace(OWLS, framework="dm"), "holds EDS, not dm"),
        (with_node(label="_1,000_n"), "cannot spell '_1,000_n'"),
        (with_node(anchors=(Anchor(0, 1), Anchor(2, 3))), "one anchor at most"),
        (with_node(properties=(("num", "sg"), ("NUM", "pl"))), "the property 'NUM' twice"),
    ],
)
def test_what_native_eds_cannot_hold_is_refused_by_name(graph, cause):
    with pytest.raises(InputError, match=f"graph owls: cannot be written: .*{cause}"):
        spelt(graph, "eds")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("x3]\n}", "x3]\n", r"\d: graph a: broken EDS"),
        ('"Owl"', '"Owl', "4: graph a: broken EDS"),
        ("[BV x3]", "[BV x3, BV e2]", "1: graph a: a node has two edges with the role 'BV'"),
        ("[BV x3]", "[BV x9]", "1: graph a: .*target 'x9' is not a node"),
        ("e2:_hunt", "x3:_hunt", "1: graph a: two nodes have the id 'x3'"),
        ("<5:10>", "<@5>", "1: graph a: the anchor <@5> does not count characters"),
    ],
)
def test_broken_native_eds_is_named_and_the_next_is_read(tmp_path, old, new, message):
    (tmp_path / "in.eds").write_text(EDS.replace(old, new))
    bad, good = formats.records(tmp_path / "in.eds")
    with pytest.raises(InputError, match=f"in.eds:{message}"):
        bad.graph()
    assert good.graph().id == "b"


def test_a_list_of_eds_on_one_line_may_be_longer_than_the_limit(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_SIZE", 500)
    graphs = [replace(OWLS, id="x" * length) for length in range(1, 40)]
    assert load(".eds.json", f"[{', '.join(spelt(g, 'eds-json') for g in graphs)}]") == graphs


def test_eds_json_that_passes_for_mrp_gets_a_hint(tmp_path):
    formats.write([OWLS], tmp_path / "out.json", "eds-json")
    with pytest.raises(InputError, match="pass --from eds-json"):
        list(formats.read(tmp_path / "out.json"))


def test_a_profile_is_read_with_the_conventions_of_the_shared_task(tmp_path, caplog):
    items = {
        1: ('"Owls hunt."', mrs(predicate="_bat_n_1"), mrs("<1:5>", "<6:10>")),
        2: ("Never analysed.",),
        3: ("⌊=⌊>Ibexes>⌋ hunt¦2=⌋", mrs("<2:12>", "<13:21>", "_ibexes/NNS_u_unknown", "<-1:-1>")),
        4: ("⌊×x×⌋ hunt", mrs()),
        5: ("Bo\\s's hunt", mrs("<0:3>", "<6:10>")),
    }
    graphs = list(formats.read(make_profile(tmp_path / "ws", items)))
    assert [(graph.id, graph.input) for graph in graphs] == [
        ("ws-1", '"Owls hunt."'),
        ("ws-3", "Ibexes hunt"),
        ("ws-5", "Bo@'s hunt"),
    ]
    assert [[(n.label, g.input[slice(*n.anchors[0])]) for n in g.nodes] for g in graphs] == [
        [("udef_q", '"Owls'), ("_owl_n_1", '"Owls'), ("_hunt_v_1", 'hunt."')],
        [("udef_q", "Ibexes"), ("_ibex_n_unknown", "Ibexes"), ("_hunt_v_1", "hunt")],
        [("udef_q", "Bo@"), ("_owl_n_1", "Bo@"), ("_hunt_v_1", "hunt")],
    ]
    assert (graphs[0].edges, graphs[0].tops) == (OWLS.edges, OWLS.tops)
    assert not any(node.properties for node in graphs[0].nodes)
    assert "2 of 5 items are left out" in caplog.text


@pytest.mark.parametrize(
    ("word", "predicate"),
    [
        ("cronies/nns", "crony_n"),
        ("sepsis/nns", "sepsis_n"),
        ("bus/nn", "bus_n"),
        ("glutted/vbn", "glut_v"),
        ("gyrating/vbg", "gyrate_v"),
        ("botched/vbd", "botch_v"),
        ("codified/vbd", "codify_v"),
        ("and/or/rb", "and/or_a"),
    ],
)
def test_unknown_words_get_a_lemma_and_a_part_of_speech(word, predicate):
    assert redwoods.unknown_word(f"_{word}_u_unknown") == f"_{predicate}_unknown"


def test_a_bad_row_of_a_profile_is_named_and_the_rest_is_converted(run):
    make_profile("p", {1: ("Owls hunt", "[ LTOP:"), 2: ("Owls hunt", mrs()), 3: ("a", "b@c")})
    status, _, err = run("convert", "p", "-o", "out.mrp")
    assert (status, [graph.id for graph in formats.read("out.mrp")]) == (1, ["p-2"])
    assert "p/result:1: graph p-1: PyDelphin cannot" in err
    assert "p/result:3: a row needs 3 columns, and has 4" in err
    assert "is a part of the input" in run("convert", "p", "--to", "mrp", "-o", "p/item")[2]


def test_corpus_builds_the_splits_of_deepbank(run):
    names = [f"{number:02}" for number in (*range(1, 22), 23)] + ["00a", "00b", "21a"]
    for name in names:
        folder = make_profile(f"erg/tsdb/gold/wsj{name}", {f"2{name}": ("Owls hunt", mrs())})
        (folder / "result.gz").write_bytes(gzip.compress((folder / "result").read_bytes()))
        (folder / "result").unlink()
    make_profile("erg/tsdb/gold/ws201", {1: ("Owls hunt", mrs())})
    status, out, err = run("corpus", "deepbank", "erg")
    assert (status, err, out.split("\n")[0]) == (0, "", "deepbank/train.mrp.gz: 21 graphs")
    ids = {p.name[:-7]: [g.id for g in formats.read(p)] for p in Path("deepbank").iterdir()}
    train = ["200a", "200b", *(f"2{number:02}" for number in range(1, 20))]
    assert ids == {"train": train, "dev": ["220"], "test": ["221"]}

    Path("erg/tsdb/gold/wsj13/result.gz").unlink()
    Path("erg/tsdb/gold/wsj16/relations").unlink()
    status, out, err = run("corpus", "deepbank", "erg/tsdb/gold", "-o", "part")
    assert status == 1 and "19 graphs" in out
    assert "wsj13: needs the table 'result'" in err and "section 16 is missing" in err

    before = {path: path.read_bytes() for path in Path("deepbank").iterdir()}
    Path("erg/tsdb/gold/wsj21/result.gz").write_text("damaged")
    assert "has no good graphs for test" in run("corpus", "deepbank", "erg")[2]
    assert "has no profile for train" in run("corpus", "deepbank", "part")[2]
    assert {path: path.read_bytes() for path in Path("deepbank").iterdir()} == before


def test_a_real_profile_gives_the_reference_graphs(mrp_data):
    records = formats.records(mrp_data / "eds/open-train.mrp.gz")
    gold = [record.graph() for record in records if '"sh-spec-' in record.text[:20]]
    score = scoring.score(gold, formats.read(mrp_data / "profiles/sh-spec"))
    assert (len(gold), score.missing, score.surplus) == (576, [], [])
    assert score.total.f1 >= 0.999
