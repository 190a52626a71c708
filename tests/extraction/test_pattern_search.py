import json
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrp_parser
from mrp_parser.errors import UsageError
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Edge, Graph, Node

TRIED = "Kim tried to buy and sell the old house."
STAR = Graph(
    "star",
    "x",
    "eds",
    tuple(Node(i, "n") for i in range(30)),
    tuple(Edge(0, i, "ARG1") for i in range(1, 30)),
    (0,),
)
COSTLY = "(a :* b :* c :* d :* e :* f :* g :* h :none i)"


def texts(graph, pattern):
    return [" ".join(node.text for node in match.values()) for match in graph.find(pattern)]


@pytest.mark.parametrize("view", [meaning.full, meaning.plain, meaning.with_properties])
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('(v / _buy_v_* :ARG1 (n / named :carg "Kim") :ARG2 x)', ["buy Kim house"]),
        ('(v / _buy_v_* :ARG1 (n / named :carg "Lee"))', []),
        ("(v / _buy*|_sell* :arg2 x)", ["buy house", "sell house"]),
        ("(v :TENSE past)", ["tried"]),
        ("(v :ARG1 x :ARG2 (w :ARG1 x))", ["tried Kim buy"]),
        ("(x :ARG1-of (a / *_a_*))", ["house old"]),
        ("(v :ARG2 _house_*)", ["buy", "sell"]),
        ('(v :text "tri??")', ["tried"]),
        ("(v / _buy_v_1 :ARG* a :ARG* b)", ["buy Kim house", "buy house Kim"]),
    ],
)
def test_patterns(parsed, pattern, expected, view):
    assert texts(view(parsed[TRIED]), pattern) == expected


def test_any_framework(fixtures):
    def first(path):
        return next(mrp_parser.read(fixtures / path))

    assert texts(first("ud/dev.conllu"), "(v :upos VERB :nsubj s :obj o)") == ["opened cat box"]
    assert texts(first("dm/dev.sdp"), "(v / open :ARG2 o)") == ["opened box"]
    (match,) = first("ucca/dev.mrp").find('(s :P (p :text "opened") :A (a :C (c :text box)))')
    assert match["a"].phrase.text == "a box"


def test_an_amr_matches_however_it_is_nested(tmp_path):
    (path := tmp_path / "a.amr").write_text("(b / boy :ARG0-of (g / go-02 :polarity -))")
    (graph,) = mrp_parser.read(path)
    for pattern in "(g / go-* :ARG0 b :polarity -)", "(b :ARG0-of g)":
        assert [(m["g"].label, m["b"].label) for m in graph.find(pattern)] == [("go-02", "boy")]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.sampled_from("AB"))))
def test_against_brute_force(edges):
    graph = Graph("1", None, "dm", tuple(map(Node, range(4))), tuple(Edge(*e) for e in edges))
    found = graph.find("(x :A (y :B z) :A-of z)")
    expected = [
        (x, y, z)
        for x, y, z in permutations(range(4), 3)
        if {(x, y, "A"), (y, z, "B"), (z, x, "A")} <= set(edges)
    ]
    assert sorted(tuple(match[name].id for name in "xyz") for match in found) == expected


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("buy", "one graph in brackets"),
        ("", "one graph in brackets"),
        ("(a) (b)", "one graph in brackets"),
        ("(a) :ARG1 b", "one graph in brackets"),
        ("(a :ARG1 (b)", "not closed"),
        ("(a :ARG1)", "nothing follows :ARG1"),
        ("(a / )", "nothing follows /"),
        ("(_buy_* :ARG1 b)", "a variable must follow"),
        ("(a :ARG1 (b) :ARG2 (b))", "b is in brackets twice"),
        ("(a" + " :r (a" * 2000, "over 50 roles"),
        ("(a" + " :r b" * 51 + ")", "over 50 roles"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_is_refused(pattern, cause):
    with pytest.raises(UsageError, match=cause):
        STAR.find(pattern)


def test_a_costly_pattern_is_given_up(command):
    with pytest.raises(mrp_parser.InputError, match="too many steps"):
        STAR.find(COSTLY)
    mrp_parser.write([STAR] * 50, "stars.mrp")
    status, _, err = command("search", COSTLY, "stars.mrp")
    assert status == 1 and err.startswith("stars.mrp:1: graph star: the pattern takes too many")
    assert err.count("\n") == 11 and "the search stops" in err


def test_the_three_outputs(command, parsed_file, parsed):
    search = "search", "(v / _deny_* :ARG2 x)", parsed_file
    assert command(*search) == (0, "2\tKim [denied] that Lee [left].\n", "")
    bound = json.loads(command(*search, "--bindings")[1])["bindings"]
    assert bound["x"]["phrase"] == {"text": "Lee left", "from": 16, "to": 24}
    command(*search, "-o", "found.mrp")
    assert list(mrp_parser.read("found.mrp")) == [parsed["Kim denied that Lee left."]]
    assert "_deny_v_to" in command(*search, "--to", "mrs")[1]


def test_marks_ignore_the_offset_and_the_line_stays_one(command, parsed_file, tmp_path):
    fields = json.loads(parsed_file.read_text().splitlines()[1])
    fields |= {"offset": 70, "input": "Kim denied\nthat\x1bLee left."}
    (tmp_path / "in.mrp").write_text(json.dumps(fields))
    assert command("search", "(v / _leave*)", "in.mrp")[1] == (
        "2\tKim denied\\nthat\\x1bLee [left].\n"
    )


def test_no_match_says_what_the_graphs_lack(command, eds_fixtures):
    status, out, err = command("search", "(v :TENSE past)", eds_fixtures / "dev.mrp")
    assert (status, out) == (0, "") and "no role or property :TENSE" in err


def test_the_search_goes_on_after_a_bad_graph_or_file(command, parsed_file, tmp_path):
    (tmp_path / "empty.mrp").touch()
    (tmp_path / "bad.mrp").write_text("{broken\n")
    status, out, err = command("search", "(v / _deny_*)", "empty.mrp", "bad.mrp", parsed_file)
    assert (status, out.count("\n")) == (1, 1)
    assert "empty.mrp: the file is empty" in err and "bad.mrp:1: " in err
