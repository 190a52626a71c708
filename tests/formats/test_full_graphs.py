"""Full graphs, their views, and the formats of MRS and DMRS."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from delphin import dmrs, mrs, util
from delphin.codecs import simplemrs
from format_samples import DMRS, MRS, TEXT, make_profile
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import full_graphs
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

KIM = full_graphs.from_mrs(simplemrs.decode(MRS), "1", TEXT)
CODECS = {"mrs": "simplemrs", "dmrs": "simpledmrs", "mrs-json": "mrsjson", "dmrs-json": "dmrsjson"}


def graph_of(nodes, edges, text=None):
    """From "label:type label" and "0 ARG1/EQ 1, 1 ARG2 0". The first node is the top."""
    parts = (node.partition(":") for node in nodes.split())
    triples = (edge.split() for edge in edges.split(",") if edge)
    return Graph(
        "1",
        text,
        "eds",
        tuple(Node(i, p[0], (), (("type", p[2]),) * bool(p[2])) for i, p in enumerate(parts)),
        tuple(
            Edge(int(s), int(t), r.split("/")[0], (("scope", r.split("/")[-1]),) * ("/" in r))
            for s, r, t in triples
        ),
        (0,),
    )


def links(graph):
    found = graph.to_dmrs().links
    return ", ".join(f"{k.start % 100} {k.role}/{k.post} {k.end % 100}" for k in found)


def test_a_profile_gives_plain_graphs_unless_full_ones_are_asked_for(tmp_path):
    folder = make_profile(tmp_path / "wsj", {1: (TEXT, " ".join(MRS.split()))})
    (full,), (plain,) = formats.read(folder, full=True), formats.read(folder)
    assert full == KIM and meaning.is_full(full) and not meaning.is_full(plain)
    assert full.nodes[1].properties == (
        *(("carg", "Kim"), ("type", "x")),
        *(("PERS", "3"), ("NUM", "sg"), ("IND", "+")),
    )
    assert Edge(6, 7, "ARG1", (("scope", "H"),)) in full.edges
    assert [node.properties for node in plain.nodes if node.properties] == [(("carg", "Kim"),)]
    assert plain.edges == tuple(Edge(*edge[:3]) for edge in full.edges)
    formats.write([full], tmp_path / "full.mrp")
    assert list(formats.read(tmp_path / "full.mrp")) == [full]


def test_views_drop_mod_edges_with_their_confidence(tmp_path):
    (tmp_path / "a.dmrs").write_text(DMRS)
    (graph,) = formats.read(tmp_path / "a.dmrs", full=True)
    assert graph.edges[0] == Edge(0, 1, "ARG1")  # predicate modification
    assert graph.edges[-1] == Edge(0, 1, "MOD", (("scope", "EQ"),))
    confidence = {"nodes": [1, 2, 3, 4], "edges": [5, 6, 7, 8]}
    graph = replace(graph, edges=graph.edges[::-1], metadata={"confidence": confidence})
    for view in meaning.plain(graph), meaning.with_properties(graph):
        assert [edge.label for edge in view.edges] == ["ARG1", "BV", "ARG1"]
        assert view.metadata["confidence"] == {"nodes": [1, 2, 3, 4], "edges": [6, 7, 8]}
        assert meaning.plain(view) is view


@pytest.mark.parametrize(
    ("properties", "marked"),
    [
        ("carg=Kim PERS=3 NUM=sg IND=+", "CARG=Kim NUM=sg"),
        ("PERS=1 NUM=pl PT=std", "PERS=1 NUM=pl"),
        ("PERS=2 PT=zero", ""),
        ("NUM=sg IND=-", ""),
        ("SF=ques TENSE=past MOOD=indicative PROG=+ PERF=-", "SF=ques TENSE=past PROG=+"),
        ("SF=prop TENSE=untensed PROG=+", ""),
    ],
)
def test_the_properties_of_mrp_2020_are_the_marked_ones(properties, marked):
    pairs = tuple(tuple(pair.split("=")) for pair in f"type=x {properties}".split())
    graph = meaning.with_properties(Graph("1", "", "eds", (Node(0, "a", (), pairs),)))
    assert " ".join(map("=".join, graph.nodes[0].properties)) == marked


@pytest.mark.parametrize(
    ("before", "span", "after", "label", "word"),
    [
        ("He ", '"sang."', "", "_sing_v_1", "sang"),
        ("", "Mr.", " Lee sang.", "_mister_n_1", "Mr."),
        ("Lee ", "Inc.,", " too.", "_inc_n_1", "Inc."),
        ("In the ", "U.S.", "", "_us_n_1", "U.S."),
        ("Kim", "'s", " owl", "poss", "'s"),
        ("Owls", ":", " birds", "_colon_p_namely", ":"),
        ("Ask ", "me!", "", "pron", "me"),
        ("Ask ", "owls!", "", "udef_q", "owls!"),
        ("Try ", "asking owls!", "", "nominalization", "asking owls!"),
    ],
)
def test_the_ergs_anchors_leave_out_a_words_punctuation(before, span, after, label, word):
    node = Node(0, label, (Anchor(len(before), len(before + span)),))
    graph = meaning.with_erg_anchors(Graph("1", before + span + after, "eds", (node,)))
    assert graph.input[slice(*graph.nodes[0].anchors[0])] == word


def test_a_graph_gives_back_its_mrs_with_anchors_index_and_unknown_words():
    gold, ours = simplemrs.decode(MRS), KIM.to_mrs()
    assert KIM.nodes[4][1:3] == ("_zorb_n_unknown", (Anchor(6, 12),))
    assert mrs.is_isomorphic(gold, ours)
    assert [rel.lnk for rel in ours.rels] == [rel.lnk for rel in gold.rels]
    assert ours[ours.index].predicate == "_hunt_v_1"
    assert KIM.to_dmrs() == dmrs.from_mrs(gold)


@pytest.mark.parametrize(
    ("form", "label", "tense", "tag"),
    [
        ("Zorb", "_zorb_n_unknown", "", "nn"),
        ("zorby", "_zorby_a_unknown", "", "jj"),
        ("zorbed", "_zorb_v_unknown", "past", "vbd"),
        ("zorbed", "_zorb_v_unknown", "untensed", "vbn"),
        ("zorbing", "_zorb_v_unknown", "pres", "vbg"),
        ("zorbs", "_zorb_v_unknown", "pres", "vbz"),
    ],
)
def test_an_unknown_word_gets_its_form_and_tag(form, label, tense, tag):
    node = Node(0, label, (Anchor(0, len(form) + 1),), (("type", "e"), ("TENSE", tense)))
    (rel,) = Graph("1", f"{form}.", "eds", (node,)).to_mrs().rels
    assert rel.predicate == f"_{form.lower()}/{tag}_u_unknown"


def test_an_unknown_word_that_modifies_an_event_is_an_adverb():
    graph = graph_of("_go_v_1:e _zorbly_a_unknown:e", "1 ARG1/EQ 0", "zorbly")
    adverb = graph.nodes[1]._replace(anchors=(Anchor(0, 6),))
    structure = replace(graph, nodes=(graph.nodes[0], adverb)).to_mrs()
    assert structure.rels[1].predicate == "_zorbly/rb_u_unknown"


@pytest.mark.parametrize("format", CODECS)
def test_we_and_pydelphin_read_what_we_write(tmp_path, format):
    name = Node(1, "named", KIM.nodes[1].anchors, (("carg", 'a "b" \\'), ("type", "x")))
    verb = KIM.nodes[5]._replace(label="_<=_v_1")
    nodes = (KIM.nodes[0], name, *KIM.nodes[2:5], verb, *KIM.nodes[6:])
    graphs = [KIM, replace(KIM, id="2", input=f'{TEXT} "\\', nodes=nodes), Graph("3", "", "eds")]
    path = tmp_path / f"a.{format.replace('-', '.')}"
    formats.write(graphs, path)
    assert len(util.import_codec(CODECS[format]).load(path)) == 3
    back = list(formats.read(path, full=True))
    assert back[:2] == graphs[:2] and back[2].nodes == ()
    assert next(formats.read(path)) == meaning.plain(KIM)


@pytest.mark.parametrize("format", CODECS)
@pytest.mark.parametrize("indent", [None, True])
def test_we_read_what_pydelphin_writes(tmp_path, format, indent):
    structure = simplemrs.decode(MRS)
    structure = dmrs.from_mrs(structure) if format[0] == "d" else structure
    codec = util.import_codec(CODECS[format])
    texts = [codec.dumps([structure], indent=indent)] * 2
    (tmp_path / "in").write_text("\n".join(texts))
    first, second = formats.read(tmp_path / "in", format, full=True)
    assert (first.edges, first.tops, second.id) == (KIM.edges, KIM.tops, "2")
    assert first == KIM or format == "mrs-json"  # which has no text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MRS.replace("LBL: h8", "h8"), "a.mrs:5: graph 1: broken MRS"),
        (MRS[:-4] + "\n", "graph 1: broken MRS"),
    ],
)
def test_a_broken_mrs_is_named_and_spares_the_next(run, text, message):
    Path("a.mrs").write_text(text + MRS)
    status, out, err = run("convert", "a.mrs")
    assert (status, out.count("\n")) == (1, 1) and message in err


@pytest.mark.parametrize("format", formats.FULL_FORMATS)
def test_a_graph_that_is_not_full_is_refused(run, format):
    formats.write([meaning.with_properties(KIM), replace(KIM, framework="ucca")], "in.mrp")
    status, _, err = run("convert", "in.mrp", "--to", format, "-o", "out")
    assert status and "need a full graph" in err and "not ucca" in err
    assert not Path("out").exists()
    with pytest.raises(InputError, match="graph 1: MRS and DMRS need a full graph"):
        replace(meaning.plain(KIM), additions=None).to_mrs()


@pytest.mark.parametrize("suffix", ["mrp", "eds", "eds.json", "penman"])
def test_convert_gives_eds_properties_and_the_ergs_anchors_on_request(run, suffix):
    Path("a.mrs").write_text(MRS)

    def verb(*options):
        assert run("convert", "a.mrs", "-o", f"out.{suffix}", *options)[0] == 0
        return next(n[2:] for n in next(formats.read(f"out.{suffix}")).nodes if "hunt" in n.label)

    assert verb() == ((Anchor(30, 35),), ())
    assert verb("--properties", "--erg-anchors") == ((Anchor(30, 34),), (("TENSE", "past"),))


def test_convert_keeps_a_full_graph_in_mrp_and_says_what_eds_loses(run):
    Path("a.mrs").write_text(MRS)
    run("convert", "a.mrs", "--full", "-o", "full.mrp")
    assert list(formats.read("full.mrp")) == [KIM]
    status, out, err = run("convert", "full.mrp", "--to", "eds")
    assert status == 0 and "TENSE" not in out and "no place for a full graph's types" in err
    formats.write([replace(KIM, id="a")], "a.mrp")
    assert "no place for the ids" in run("convert", "a.mrp", "--to", "mrs")[2]


@pytest.mark.parametrize(
    ("nodes", "edges", "mended"),
    [
        ("v:e n q", "0 ARG1 1, 2 BV 1", "0 ARG1/NEQ 1, 2 RSTR/H 1"),
        ("v:e n:x q", "0 ARG1/HEQ 1, 2 BV/EQ 1", "0 ARG1/NEQ 1, 2 RSTR/H 1"),
        ("v:e n:x q q", "0 A/NEQ 1, 2 BV/H 1, 3 BV/H 1", "0 A/NEQ 1, 2 RSTR/H 1, 3 MOD/EQ 1"),
        ("v:e n:x q", "0 ARG1/NEQ 2, 2 BV/H 1", "0 MOD/EQ 2, 2 RSTR/H 1"),
        ("v:e w:e", "0 ARG1/HEQ 1, 1 MOD/EQ 0", "0 ARG1/EQ 1, 1 MOD/EQ 0"),
        ("v:e w:e", "0 ARG1/H 1, 1 ARG1/H 0", "0 ARG1/H 1, 1 ARG1/NEQ 0"),
        ("v:e w:e", "0 ARG1/H 1, 0 ARG2/HEQ 1", "0 ARG1/H 1, 0 ARG2/NEQ 1"),
        ("v:e w:e", "0 ARG1/H 1, 0 ARG1/EQ 1, 1 ARG1/HEQ 1", "0 ARG1/H 1"),
    ],
)
def test_a_parsers_contradictions_are_mended(nodes, edges, mended):
    graph = graph_of(nodes, edges)
    assert links(graph) == mended
    assert mrs.is_well_formed(graph.to_mrs())


@pytest.mark.parametrize(
    ("nodes", "edges", "index"),
    [
        ("_if_x_then:e v:e w:e", "0 ARG1/H 1, 0 ARG2/H 2", 0),
        ("subord:e neg:e v:e w:e", "0 ARG1/H 1, 0 ARG2/H 3, 1 ARG1/H 2", 2),
        ("v:e _and_c:e w:e", "1 ARG1/EQ 0, 1 ARG2/EQ 2", 1),
    ],
)
def test_the_index_is_the_main_event(nodes, edges, index):
    assert graph_of(nodes, edges).to_dmrs().index == 10000 + index


def test_the_top_is_not_taken_for_a_node_that_looks_like_it():
    structure = replace(graph_of("neg:e neg:e v:e", "1 A/H 0, 0 A/H 2"), tops=(1,)).to_mrs()
    assert structure.hcons[0] == (structure.top, "qeq", structure.rels[1].label)


NODE = st.integers(0, 4)
ROLES = [f"{role}{scope}" for role in ("ARG1", "BV", "MOD") for scope in ("", "/H", "/HEQ", "/EQ")]


@settings(max_examples=150)
@given(
    types=st.lists(st.sampled_from(["", "e", "x", "h"]), min_size=4, max_size=4),
    edges=st.lists(st.tuples(NODE, st.sampled_from([*ROLES, "ARG2/NEQ", "ARG2/H"]), NODE)),
)
def test_no_flaw_of_a_parser_stops_a_writer(types, edges):
    nodes = " ".join(f"n:{kind}" for kind in ["e", *types])
    graph = graph_of(nodes, ",".join(" ".join(map(str, edge)) for edge in edges), "a\nb")
    assert formats.encode(graph, "latex", "-").count(b"\\spred") == 5
    for format in "mrs", "dmrs":
        text = formats.encode(graph, format, "-").decode()
        assert len(util.import_codec(CODECS[format]).decode(text).predications) == 5


def test_an_mrs_is_spelt_alike_in_every_run(tmp_path):
    (path := tmp_path / "a.mrs").write_text(MRS)
    command = [sys.executable, "-m", "mrp_parser.cli", "convert", path, "--to", "mrs"]
    seeded = (os.environ | {"PYTHONHASHSEED": seed} for seed in "123")
    assert len({subprocess.check_output(command, env=env) for env in seeded}) == 1


def test_text_stays_text_in_latex(tmp_path):
    node = Node(0, "_\\input_n_1", (), (("carg", "\\input{x}%\n&^^5c$"), ("type", "x")))
    formats.write([Graph("1", None, "eds", (node,)), KIM], tmp_path / "a.tex")
    text = (tmp_path / "a.tex").read_text()
    assert r"\_\textbackslash{}input\_n\_1" in text and "\\input" not in text
    assert r"input\{x\}\% \char38{}\textasciicircum{}\textasciicircum{}5c\$)" in text
    assert text.startswith("\\documentclass") and text.endswith("\\end{document}\n")
    assert text.count("\\begin{dependency}") == 2


@pytest.mark.parametrize("name", ["wsj20", "ecpa"])
def test_gold_analyses_come_back_whenever_they_do_by_way_of_dmrs(mrp_data, name):
    ours, theirs = set(), set()
    for record in islice(formats.records(mrp_data / "erg/tsdb/gold" / name, full=True), 200):
        gold = simplemrs.decode(record.text)
        if mrs.is_isomorphic(gold, record.graph().to_mrs()):
            ours.add(record.line)
        with suppress(KeyError):
            if mrs.is_isomorphic(gold, mrs.from_dmrs(dmrs.from_mrs(gold))):
                theirs.add(record.line)
    assert ours >= theirs != set()


def test_the_properties_of_a_real_profile_are_those_of_the_reference(mrp_data):
    ours = formats.read(mrp_data / "erg/tsdb/gold/ws212", full=True)
    gold = formats.read(mrp_data / "eds/open-dev.properties.mrp.gz")
    for graph, reference in zip(map(meaning.with_properties, ours), gold, strict=True):
        assert [n[1::2] for n in graph.nodes] == [n[1::2] for n in reference.nodes]
        assert graph.edges == reference.edges
