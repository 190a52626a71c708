"""Graphs as other tools spell them, and CoNLL-U as UD's validator wants it."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from format_samples import FILES as SAMPLES
from format_samples import make_profile, mrs

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import conllu, profile
from mrp_parser.frameworks.ud import Ud
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.scoring import Counts, score

FILES = Path(__file__).parent / "files"
CATS = "1\tCats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tnap\tnap\tVERB\t_\t_\t0\troot\t_\t_\n\n"


def only(name):
    (graph,) = formats.read(FILES / name)
    return graph


@pytest.mark.parametrize("name", ["plus-reordered.conllu", "plus-extra.conllup"])
def test_global_columns_is_followed(run, name):
    status, out, err = run("convert", FILES / name, "--to", "conllu")
    assert (status, out) == (0, "# text = Cats nap\n" + CATS)
    assert ("no place for the tokens' 'my:tag'" in err) == ("extra" in name)


def test_global_columns_holds_until_the_next(load):
    text = "# global.columns = FORM ID\n\nHi\t1\n\n#\t1\n\n# global.columns = ID FORM\n1\tNo\n"
    assert [(g.id, g.input) for g in load(".conllup", text)] == [
        ("1", "Hi"),
        ("2", "#"),
        ("3", "No"),
    ]
    with pytest.raises(InputError, match="must name ID and FORM"):
        load(".conllup", "# global.columns = FORM\nHi\n")


def test_conll_x_is_read():
    graph = only("conllx.conll")
    assert (graph.input, graph.edges, graph.tops) == ("Cats nap", (Edge(1, 0, "SBJ"),), (1,))
    assert graph.tokens[0].tags == (("phead", "2"), ("pdeprel", "SBJ"))


def test_a_form_may_hold_two_spaces(load):
    (graph,) = load(".conllu", CATS.replace("Cats", "Big  cats"))
    assert graph.nodes[0][1::2] == ("Big  cats", (("lemma", "cat"), ("upos", "NOUN")))


def test_a_semantic_graph_in_deps_has_its_top_and_converts_to_sdp(run):
    path = FILES / "deps-only.conllu"
    assert run("convert", path, "-o", "out.sdp")[0] == 0
    assert Path("out.sdp").read_text().replace("\t", " ").splitlines()[2:5] == [
        "1 Cats cat NNS - - _ ARG1 _",
        "2 nap nap VBP + + _ _ ARG1",
        "3 often often RB - + _ _ _",
    ]
    for metric in "sdp", "mrp":
        assert score(formats.read("out.sdp"), formats.read(path), metric).total.f1 == 1
    assert score(formats.read(path), formats.read(path), "sdp").total == Counts(3, 3, 3)
    assert run("convert", path, "-o", "out.mrp")[0] == 0
    status, out, err = run("convert", "out.mrp", "--to", "conllu")
    assert (status, out.strip(), err) == (0, path.read_text().strip(), "")


def test_the_first_relations_tell_semantics_from_enhanced_ud(load):
    semantic = (FILES / "deps-only.conllu").read_text().strip() + "\n\n"
    rest = "1\tHi\t_\t_\t_\t_\t_\t_\t0:root\t_\n\n1\tHi" + "\t_" * 8
    assert [graph.framework for graph in load(".conllu", semantic + rest)] == ["sdp"] * 3
    enhanced = semantic.replace("ARG1", "nsubj")
    assert [graph.framework for graph in load(".conllu", enhanced + rest)] == ["ud"] * 3


@pytest.mark.parametrize(
    ("name", "properties"),
    [("with-syntax.sdp", {"pos": "NNS", "frame": "n:x"}), ("semeval2014.sdp", {"pos": "NNS"})],
)
def test_other_layouts_of_sdp_are_read(name, properties):
    graph = only(name)
    assert (graph.edges, graph.tops) == ((Edge(1, 0, "ARG1"),), (1,))
    assert dict(graph.nodes[0].properties) == properties


def test_frames_are_not_taken_for_arguments_where_the_header_promises_them(load):
    with pytest.raises(InputError, match="a row needs 7 columns and one for each"):
        load(".sdp", "#SDP 2015\n" + (FILES / "semeval2014.sdp").read_text())


def test_graphs_may_share_a_line():
    graphs = formats.read(FILES / "one-line.eds")
    assert [(g.id, g.nodes[0].label) for g in graphs] == [("1", "_rain_v_1"), ("2", "_snow_v_1")]


@pytest.mark.parametrize("suffix", [".eds", ".mrs", ".dmrs"])
def test_a_corpus_may_be_on_one_line(load, run, suffix):
    Path("two.mrs").write_text(f"{mrs()}\n{mrs()}")
    text = run("convert", "two.mrs", "--to", suffix[1:])[1]
    graphs = load(suffix, " ".join(text.split()))
    assert len(graphs) == 2 and graphs == load(suffix, text)


def test_a_constant_may_look_like_the_notation(load):
    (graph,) = load(".eds", '{x: x:named("} {SF prop}")[]}')
    assert graph.nodes[0].properties == (("carg", "} {SF prop}"),)


def test_properties_need_no_type():
    graph = only("untyped-properties.eds")
    assert graph.nodes[0].properties == (("SF", "prop"), ("TENSE", "pres"))
    assert "types" not in graph.metadata


def test_mrp_may_be_a_json_list(load):
    listed = "[" + SAMPLES[".mrp"].strip().replace("\n", ",\n") + "]"
    assert load(".json", listed) == load(".mrp", SAMPLES[".mrp"])


def test_utf_16_and_mac_line_ends_convert(run):
    Path("clean.eds.json").write_text((FILES / "utf16.eds.json").read_text(encoding="utf-16"))
    assert run("convert", FILES / "utf16.eds.json") == run("convert", "clean.eds.json")
    assert only("utf16.eds.json").nodes
    status, out, err = run("convert", FILES / "mac-cr.conllu", "--to", "conllu")
    assert (status, out, err) == (0, (FILES / "mac-cr.conllu").read_text(), "")


@pytest.mark.parametrize("suffix", SAMPLES)
def test_every_format_takes_an_encoding(run, suffix):
    text = re.sub(r'(id[ =]+|"|#|dmrs )a\b', r"\1ä", SAMPLES[suffix], count=1)  # the first id
    Path(f"clean{suffix}").write_text(text, encoding="utf-8")
    Path(f"in{suffix}").write_text(text, encoding="cp1252")
    clean = run("convert", f"clean{suffix}")
    assert clean[0] == 0 and run("convert", f"in{suffix}", "--encoding", "cp1252") == clean
    status, _, err = run("convert", f"in{suffix}")
    assert (status, err.count("--encoding")) == (1, 1)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no-arg0-profile", "since _and_c has no ARG0"), ("skeleton", "is a skeleton")],
)
def test_a_profile_without_graphs_gives_the_true_cause(name, cause):
    with pytest.raises(InputError, match=cause):
        only(name)


def test_markup_is_no_part_of_a_constant():
    assert only("markup-profile").nodes[0].properties == (("carg", "nap"),)


@pytest.fixture
def virtual(tmp_path):
    make_profile(tmp_path / "a", {1: ("Owls hunt", mrs()), 2: ("No analysis",)})
    make_profile(tmp_path / "b", {3: ("Bats hunt", mrs())})
    (tmp_path / "all").mkdir()
    (tmp_path / "all/virtual").write_bytes(b'"a"\r\n\r\n"b"')
    return tmp_path / "all"


def test_a_virtual_profile_is_those_that_it_names(run, virtual):
    assert list(formats.read(virtual)) == [*formats.read("a"), *formats.read("b")]
    assert [record.graph().id for record in profile.sentences("all/")] == ["a-1", "a-2", "b-3"]
    assert run("convert", "all", "--to", "profile", "-o", "copy")[0] == 0
    assert list(profile.items("copy")[1]) == ["1", "2", "3"]
    make_profile(virtual.parent / "b", {1: ("Bats hunt", mrs())})
    assert "have the item 1" in run("convert", "all", "--to", "profile", "-o", "copy")[2]


@pytest.mark.parametrize(
    ("line", "cause"), [('"c"', "no profile 'c'"), ('"all"', "includes itself"), ("b", "in quotes")]
)
def test_a_bad_line_of_a_virtual_profile_is_named(virtual, line, cause):
    (virtual / "virtual").write_text(f'"a"\n{line}')
    with pytest.raises(InputError, match=f"virtual:2: .*{cause}"):
        list(formats.read(virtual))


def comments(graph):
    return [line for line in conllu.encode(graph).split("\n") if line.startswith("#")]


def test_a_runner_up_has_a_sent_id_of_its_own(load):
    (graph,) = load(".conllu", "# newdoc id = d\n# sent_id = s\n# text = Cats nap\n" + CATS)
    assert comments(replace(graph, id="s#2")) == ["# sent_id = s#2", "# text = Cats nap"]


def test_a_parse_has_the_id_and_the_text_that_its_input_lacked(load):
    sentence = Ud().sentence(load(".conllu", CATS)[0])
    parsed = Ud().to_graph(Ud().to_skeleton(sentence), sentence)
    assert comments(parsed) == ["# sent_id = 1", "# text = Cats nap"]


def test_an_id_holds_no_space_or_slash_and_a_text_ends_in_no_space(tmp_path):
    graph = Graph("in/my news.txt:1", " Hi ", "ud", (Node(0, "Hi", (Anchor(1, 3),)),), (), (0,))
    assert comments(graph) == ["# sent_id = in%2Fmy%20news.txt:1", "# text = Hi"]
    warnings = []
    formats.write([graph], tmp_path / "a.conllu", warn=warnings.append)
    assert warnings == ["conllu has no place for the spaces around the text; mrp has"]
    assert next(formats.read(tmp_path / "a.conllu")).id == graph.id
