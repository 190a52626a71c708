"""Gold graphs over varied text."""

import random

import pytest

from mrp_parser import formats
from mrp_parser.graphs.everyday import everyday_tokens
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.validation import problems
from mrp_parser.plugin import habits, substitutes
from mrp_parser.plugin.habits import carg_of

CHANGES = [
    *(habits.lower_cased, habits.upper_cased, habits.without_apostrophes, habits.with_dropped_gs),
    *(substitutes.with_other_numbers, substitutes.with_signed_number, substitutes.with_date),
    *(substitutes.with_other_currency, substitutes.with_address),
]
# Each of these values also occurs in the text of RICH.
GRAMMAR = (("type", "e"), ("PERS", "3"), ("TENSE", "past"), ("PROG", "-"), ("X", "Kim"))


def eds(text, *nodes, edges=()):
    """A node is a label, the words of its anchor, and perhaps a carg."""
    built = []
    for index, (label, words, *carg) in enumerate(nodes):
        start = (" " + text).find(" " + words) if " " + words in text else text.index(words)
        anchor = Anchor(start, start + len(words))
        built.append(Node(index, label, (anchor,), (*(("carg", c) for c in carg), *GRAMMAR)))
    return Graph("1", text, "eds", tuple(built), tuple(Edge(*edge) for edge in edges), (0,))


def described(graph):
    return [(n.label, graph.input[slice(*n.anchors[0])], carg_of(n)) for n in graph.nodes]


RICH = eds(
    "Kim, past-master, isn't paying $35 in 1988.",
    *(("named", "Kim,", "Kim"), ("proper_q", "Kim,"), ("neg", "isn't"), ("_pay_v_for", "paying")),
    *(("_dollar_n_1", "$"), ("card", "35", "35"), ("udef_q", "$35"), ("_in_p_temp", "in")),
    *(("yofc", "1988.", "1988"), ("proper_q", "1988.")),
    edges=[(1, 0, "BV"), (5, 4, "ARG1"), (6, 4, "BV"), (7, 8, "ARG2"), (9, 8, "BV")],
)


@pytest.fixture(autouse=True)
def seeded():
    random.seed(0)


@pytest.mark.parametrize("change", CHANGES)
def test_the_grammars_properties_and_the_edges_stay(change):
    changed = change(RICH)
    assert changed.input != RICH.input
    assert changed.edges == RICH.edges
    assert all(node.properties[-len(GRAMMAR) :] == GRAMMAR for node in changed.nodes)


def test_all_changes_together_leave_the_fixtures_valid(eds_fixtures):
    for graph in formats.read(eds_fixtures / "train.mrp"):
        for change in reversed(CHANGES):
            graph = change(graph)
            assert problems(graph) == []


def test_capitals_change_a_name_but_not_a_month():
    graph = eds("Kim in October", ("named", "Kim", "Kim"), ("mofy", "October", "Oct"))
    expected = [("named", "KIM", "KIM"), ("mofy", "OCTOBER", "Oct")]
    assert described(habits.upper_cased(graph)) == expected


def test_names_and_possessives_keep_their_apostrophes():
    nodes = ("named", "O'Neil", "O'Neil"), ("poss", "'s"), ("neg", "isn't"), ("_ill_a_1", "ill.")
    changed = habits.without_apostrophes(eds("O'Neil's owl isn't ill.", *nodes))
    assert changed.input == "O'Neil's owl isnt ill."
    assert [words for _, words, _ in described(changed)] == ["O'Neil", "'s", "isnt", "ill."]


def test_only_an_ending_loses_its_g():
    nodes = ("_king_n_of", "Kings"), ("_bring_v_1", "bring"), ("_sing_v_1", "singing.")
    graph = eds("Kings bring nothing singing.", *nodes)
    assert {described(habits.with_dropped_gs(graph))[2][1] for _ in range(20)} == {
        "singin.",
        "singin'.",
    }
    assert habits.with_dropped_gs(graph).input.startswith("Kings bring nothing ")


@pytest.mark.parametrize(
    ("change", "index", "label"),
    [
        (substitutes.with_address, 0, "named"),
        (substitutes.with_other_numbers, 5, "card"),
        (substitutes.with_signed_number, 5, "card"),
        (substitutes.with_date, 8, "dofm"),
    ],
)
def test_a_substitute_is_one_token_and_its_nodes_value(change, index, label):
    for _ in range(200):
        graph = change(RICH)
        node = graph.nodes[index]
        (anchor,) = node.anchors
        (token,) = (t for t in everyday_tokens(graph.input).tokens if t.start == anchor.start)
        assert (node.label, carg_of(node)) == (label, token.form)
        assert graph.input[token.end : anchor.end] in ("", ",", ".")


def test_the_words_around_a_substitute_fit_it():
    assert described(substitutes.with_date(RICH))[7] == ("_on_p_temp", "on", "")
    found = {described(substitutes.with_other_currency(RICH))[4][:2] for _ in range(40)}
    assert {("_euro_n_1", "€"), ("_pound_n_cur", "£"), ("_yen_n_2", "¥")} <= found


@pytest.mark.parametrize(
    ("change", "graph"),
    [
        (substitutes.with_other_currency, eds("US$5", ("_dollar_n_1", "$"))),
        (substitutes.with_other_numbers, eds("1 owl", ("card", "1", "1"))),
        (substitutes.with_signed_number, eds("5-day", ("card", "5", "5"), edges=[(0, 0, "ARG1")])),
        (substitutes.with_signed_number, eds("Boeing 747", ("card", "747", "747"))),
        (
            substitutes.with_address,
            eds(
                "Kim Lee",
                *(("named", "Kim", "Kim"), ("proper_q", "Kim"), ("compound", "Kim Lee")),
                edges=[(2, 0, "ARG2")],
            ),
        ),
    ],
)
def test_a_substitute_that_would_not_fit_is_not_made(change, graph):
    assert change(graph) is graph
