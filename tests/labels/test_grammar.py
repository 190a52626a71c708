"""Reading a grammar's vocabulary, and checking graphs against it."""

import json
import shutil
from dataclasses import replace

import pytest

from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.errors import InputError
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.labels import conformance
from mrp_parser.labels.grammar import Grammar
from mrp_parser.labels.grammar_files import read_grammar

OWLS = Graph(
    "1",
    "Owls bit.",
    "eds",
    nodes=(
        Node(0, "udef_q", (Anchor(0, 4),)),
        Node(1, "_owl_n_1", (Anchor(0, 4),)),
        Node(2, "_bite_v_1", (Anchor(5, 9),)),
    ),
    edges=(Edge(0, 1, "BV"), Edge(2, 1, "ARG1")),
    tops=(2,),
)


@pytest.fixture(scope="module")
def grammar(fixtures):
    return read_grammar(fixtures / "grammar")


@pytest.fixture
def folder(fixtures, tmp_path):
    return shutil.copytree(fixtures / "grammar", tmp_path / "grammar")


def changed(position, **fields):
    nodes = list(OWLS.nodes)
    nodes[position] = nodes[position]._replace(**fields)
    return replace(OWLS, nodes=tuple(nodes))


def test_the_folder_its_etc_and_the_json_give_one_grammar(grammar, folder):
    for path in folder.rglob("*.*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    text = json.dumps(grammar.to_json())
    assert json.dumps(read_grammar(folder / "etc").to_json()) == text
    copy = Grammar(**json.loads(text))
    assert copy.predicates_for("bit", "v") == ["_bite_v_1", "_bite_v_off"]
    assert copy.synopses_of("_bite_v_1") == [("e", ["ARG1"], ["ARG2"])]


def test_irregular_forms_are_optional(folder):
    (folder / "irregs.tab").unlink()
    grammar = read_grammar(folder)
    assert (grammar.predicates_for("bit", "v"), "_bite_v_1" in grammar) == ([], True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("irregs.tab", b'"\nbit bite\n', "irregs.tab:2: expected a form, a rule and a lemma"),
        ("irregs.tab", b"\xff", "irregs.tab: not UTF-8"),
        ("etc/predicates.smi", b"\nnonsense:\n", "predicates.smi:2: invalid SEM-I section"),
        ("etc/predicates.smi", b"predicates:\n _a_q : ARG9 x.\n", "undefined role: ARG9"),
        ("etc/predicates.smi", b"", "has no predicates"),
        ("etc/toy.smi", b"include: lost.smi\n", "toy.smi: cannot include .*lost.smi"),
        ("etc/other.smi", b"include: predicates.smi\n", "others: other.smi, toy.smi"),
    ],
)
def test_a_bad_file_is_named(folder, name, content, message):
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_grammar(folder)


@pytest.mark.parametrize(
    ("predicate", "own", "foreign"),
    [
        ("_bite_v_1", ["bit", "BITES", "biting,", "bitin'"], ["bid", "bitter"]),
        ("_bid_v_1", ["bids", "bidding"], ["bit"]),
        ("_hop_v_1", ["hopped"], ["hoped"]),
        ("_carry_v_1", ["carried", "carries"], ["car"]),
        ("_be_v_id", ["is", "’s", "weren't", "aint"], ["has"]),
        ("_can_v_modal", ["can't", "cannot", "ca"], ["will"]),
        ("_mouse_n_1", ["mice"], ["dog", "moose-like dog"]),
        ("_runner+up_n_1", ["runners-up", "runner up"], ["rubber"]),
        ("_in+order+to_x", ["to", "in order"], ["for"]),
        ("_happy_a_with", ["happier", "happily"], ["unhappy", "sad"]),
        ("_good_a_at-for-of", ["best"], ["worst"]),
        ("_color_n_1", ["colours"], ["dollars"]),
        ("_message_n_of", ["mesage"], ["mouse"]),
        ("_mister_n_1", ["Mr."], ["Dr."]),
        ("_carpet_n_1", ["carpets"], ["cat"]),
        ("_dollar_n_1", ["$"], ["euros", "12"]),
        ("_some_q", ["something"], ["any"]),
        ("_wombat_n_unknown", ["Wombats"], ["owls", "$"]),
    ],
)
def test_a_predicate_belongs_to_its_own_words(grammar, predicate, own, foreign):
    assert [words for words in own + foreign if grammar.belongs(predicate, words)] == own


def test_a_stem_needs_a_node_for_its_prefix(grammar):
    anchors = (Anchor(0, 7),)
    nodes = Node(0, "_build_v_1", anchors), Node(1, "_re-_a_again", anchors)
    graph = Graph("1", "Rebuilt", "eds", nodes)
    assert conformance.problems(graph, grammar) == []
    assert conformance.problems(replace(graph, nodes=nodes[:1]), grammar) == [
        'node 0: _build_v_1 does not belong to "Rebuilt"'
    ]


@pytest.mark.parametrize(
    ("words", "predicate"),
    [
        ("messaging", "_message_v_unknown"),
        ("MESSAGED", "_message_v_unknown"),
        ("rewrote", "_rewrite_v_unknown"),
        ("blogged", "_blog_v_unknown"),
        ("Wombats", "_wombat_n_unknown"),
        ("walrus", "_walrus_n_unknown"),
        ("snake_case names", "_snake+case+name_n_unknown"),
        ("zanier", "_zanier_a_unknown"),
    ],
)
def test_an_unknown_word_gets_its_lemma(grammar, words, predicate):
    assert grammar.unknown_predicate(words, predicate.split("_")[2]) == predicate
    assert grammar.belongs(predicate, words)


@pytest.mark.parametrize(
    ("graph", "problems"),
    [
        (OWLS, []),
        (changed(2, label="_bit_v_unknown"), []),
        (changed(2, label="_bit_v_1"), ["node 2: _bit_v_1 is not in the SEM-I"]),
        (changed(0, label="new_q"), ["node 0: new_q is not in the SEM-I"]),
        (changed(2, label="_bid_v_1"), ['node 2: _bid_v_1 does not belong to "bit."']),
        (
            replace(changed(1, label="pron"), edges=()),
            ["node 0: udef_q binds 0 nodes, not one", "node 1: pron has 0 quantifiers, not one"],
        ),
        (
            replace(OWLS, edges=(*OWLS.edges, Edge(0, 2, "BV"))),
            ["node 0: udef_q binds 2 nodes, not one"],
        ),
        (
            replace(OWLS, edges=(*OWLS.edges, Edge(2, 1, "BV"))),
            [
                "node 1: _owl_n_1 has 2 quantifiers, not one",
                "node 2: _bite_v_1 binds a node, but is no quantifier",
            ],
        ),
        (changed(2, properties=(("type", "e"), ("TENSE", "past"))), []),
        (changed(2, properties=(("type", "x"),)), ["node 2: _bite_v_1 has 0 quantifiers, not one"]),
    ],
)
def test_each_rule_is_checked(grammar, graph, problems):
    assert conformance.problems(graph, grammar) == problems


def test_validate_names_the_graph_and_the_fault(folder, fixtures, tmp_path, capsys):
    path = tmp_path / "graphs.mrp"
    formats.write([OWLS, replace(changed(2, label="_bid_v_1"), id="2")], path)
    assert main(["validate", str(path)]) == 0
    capsys.readouterr()
    assert main(["validate", str(path), "--semi", str(folder)]) == 1
    out, err = capsys.readouterr()
    assert out == "2 graphs, 1 invalid\n"
    assert 'graph 2: node 2: _bid_v_1 does not belong to "bit."' in err
    assert main(["validate", str(fixtures / "ucca/dev.mrp"), "--semi", str(folder)]) == 1
    assert "only EDS graphs" in capsys.readouterr().err
    for wrong, cause in (tmp_path, "no SEM-I"), (tmp_path / "lost", "no such folder"):
        assert main(["validate", str(path), "--semi", str(wrong)]) == 1
        assert f"{wrong}: {cause}" in capsys.readouterr().err


def test_gold_graphs_pass_and_swapped_predicates_do_not(mrp_data):
    erg = read_grammar(mrp_data / "erg")
    graphs = list(formats.read(mrp_data / "eds/mixed-dev.mrp.gz"))
    assert sum(bool(conformance.problems(graph, erg)) for graph in graphs) <= 0.01 * len(graphs)
    verbs = {
        node.label.split("_")[1]: (node.label, graph.input[slice(*node.anchors[0])])
        for graph in graphs
        for node in graph.nodes
        if "_v_" in node.label
    }
    # In the order of the alphabet, neighbours are most alike.
    predicates, words = zip(*(verbs[lemma] for lemma in sorted(verbs)), strict=True)
    assert sum(map(erg.belongs, predicates, words[1:])) <= 0.03 * len(verbs)
