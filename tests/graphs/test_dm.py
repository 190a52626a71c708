"""DM from EDS. A node is written `name predicate <words> ROLE=name`, and a `*` marks the top."""

import random
import re
from dataclasses import replace
from pathlib import Path

import networkx
import pytest

import mrp_parser
from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.graphs import dm, validation
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.tokens import treebank_tokens


def eds(text, spelt):
    rows = [re.fullmatch(r"(\*?)(\w+) (\S+) <(.*)>(.*)", row.strip()) for row in spelt.split(";")]
    ids = {row[2]: number for number, row in enumerate(rows)}
    nodes, edges = [], []
    for number, row in enumerate(rows):
        found = re.search(rf"(?<!\w){re.escape(row[4])}(?!\w)", text)
        start = found.start() if found else text.index(row[4])
        nodes.append(Node(number, row[3], (Anchor(start, start + len(row[4])),)))
        arguments = (argument.split("=") for argument in row[5].split())
        edges += [Edge(number, ids[name], role) for role, name in arguments]
    tops = tuple(ids[row[2]] for row in rows if row[1])
    return Graph("1", text, "eds", tuple(nodes), tuple(edges), tops)


def dependencies(graph):
    form = {node.id: graph.input[slice(*node.anchors[0])] for node in graph.nodes}
    edges = [f"{form[edge.source]} {edge.label} {form[edge.target]}" for edge in graph.edges]
    return sorted([*edges, *(f"top {form[top]}" for top in graph.tops)])


RULES = {
    "words keep their edges, and abstract quantifiers vanish": (
        "The owl hunts mice.",
        "q _the_q <The> BV=o; o _owl_n_1 <owl>; *h _hunt_v_1 <hunts> ARG1=o ARG2=m;"
        "u udef_q <mice.> BV=m; m _mouse_n_1 <mice.>",
        "top hunts, The BV owl, hunts ARG1 owl, hunts ARG2 mice",
    ),
    "transparent nodes": (
        "Tired of waiting.",
        "*u unknown <Tired of waiting.> ARG=t; t _tired_a_of <Tired> ARG2=n;"
        "n nominalization <waiting.> ARG1=w; w _wait_v_1 <waiting.>",
        "top Tired, Tired ARG2 waiting",
    ),
    "a construction is an edge": (
        "Kim's barn owl",
        "k named <Kim>; p poss <'s> ARG1=o ARG2=k; c compound <barn owl> ARG1=o ARG2=b;"
        "b _barn_n_1 <barn>; *o _owl_n_1 <owl>",
        "top owl, Kim poss owl, barn compound owl",
    ),
    "an edge into a construction ends at its head": (
        "Leave early Monday.",
        "*v _leave_v_1 <Leave>; e _early_a_1 <early> ARG1=l;"
        "l loc_nonsp <Monday.> ARG1=v ARG2=m; m dofw <Monday.>",
        "top Leave, early ARG1 Monday, Monday loc Leave",
    ),
    "the first conjunct stands for all": (
        "Owls, bats and cats hunt.",
        "o _owl_n_1 <Owls,>; i implicit_conj <bats and cats> L-INDEX=o R-INDEX=a;"
        "b _bat_n_1 <bats>; a _and_c <and> L-INDEX=b R-INDEX=c; c _cat_n_1 <cats>;"
        "*h _hunt_v_1 <hunt.> ARG1=i",
        "top hunt, hunt ARG1 Owls, Owls conj bats, bats _and_c cats",
    ),
    "a handle wins over an index": (
        "Never run or hide.",
        "n _never_a_1 <Never> ARG1=r; r _run_v_1 <run>; h _hide_v_1 <hide.>;"
        "*o _or_c <or> L-INDEX=r L-HNDL=n R-INDEX=h R-HNDL=h",
        "top Never, Never ARG1 run, Never _or_c hide",
    ),
    "the top of 2025 moves to the first conjunct": (
        "Run or hide.",
        "r _run_v_1 <Run>; o _or_c <or> ARG1=r ARG2=h; *h _hide_v_1 <hide.>",
        "top Run, Run _or_c hide",
    ),
    "a conjunction that opens a sentence is a word, and the top": (
        "But run.",
        "b _but_c <But> ARG2=r; *r _run_v_1 <run.>",
        "top But, But ARG2 run",
    ),
    "a contraction is split": (
        "Kim can’t swim.",
        "k named <Kim>; *n neg <can’t> ARG1=c; c _can_v_modal <can’t> ARG1=s;"
        "s _swim_v_1 <swim.> ARG1=k",
        "top n’t, n’t neg ca, ca ARG1 swim, swim ARG1 Kim",
    ),
    "cannot is a contraction": (
        "It cannot.",
        "*n neg <cannot.> ARG1=c; c _can_v_modal <cannot.>",
        "top not, not neg can",
    ),
    "a partitive": (
        "Some of us",
        "*p part_of <Some> ARG1=u; q _some_q <Some> BV=p; u pron <us>",
        "top Some, Some part us",
    ),
    "a comparative in a suffix": (
        "taller than Kim",
        "*t _tall_a_1 <taller>; c more_comp <taller> ARG1=t ARG2=k; k named <Kim>",
        "top taller, taller than Kim",
    ),
    "an equative": (
        "as tall as Kim",
        "c comp_equal <as> ARG1=t ARG2=k; *t _tall_a_1 <tall>; k named <Kim>",
        "top tall, tall than Kim",
    ),
    "a number of 1214": (
        "two million owls",
        "a card <two>; b card <million> ARG1=o; t times <million> ARG2=a ARG3=b;*o _owl_n_1 <owls>",
        "top owls, two times million, million ARG1 owls",
    ),
    "a number of 2025": (
        "two hundred six owls",
        "a card <two>; b card <hundred>; t times <hundred> ARG2=a ARG3=b; c card <six>;"
        "p plus <hundred> ARG1=o ARG2=t ARG3=c; *o _owl_n_1 <owls>",
        "top owls, two times hundred, hundred plus six, six ARG1 owls",
    ),
    "a time of 2025": (
        "at one o'clock",
        "*a _at_p_temp <at> ARG2=p; p plus_c <one> ARG1=h ARG2=m;"
        "h basic_numbered_hour <one>; m minute_n <o'clock>",
        "top at, at ARG2 one",
    ),
    "the last of several words is their head": (
        'birds ("such as" owls)',
        '*b _bird_n_1 <birds>; s _such+as_p <("such as"> ARG1=b ARG2=o; o _owl_n_1 <owls)>',
        "top birds, as mwe such, as ARG1 birds, as ARG2 owls",
    ),
    "what several words count lies on them": (
        "A few left.",
        "g generic_entity <A few>; f _a+few_a_1 <A few> ARG1=g; *l _leave_v_1 <left.> ARG1=g",
        "top left, few mwe A, left ARG1 few",
    ),
    "a node over a phrase has no token": (
        "Go home.",
        "p pron <Go home.>; *g _go_v_1 <Go> ARG1=p",
        "top Go",
    ),
    "the parts of a token are one node": (
        "ten-day trips",
        "t card <ten> ARG1=d; d _day_n_of <day>; c compound <ten-day trips> ARG1=r ARG2=d;"
        "*r _trip_n_of <trips>",
        "top trips, ten-day compound trips",
    ),
    "a symbol is no punctuation": (
        "up 5%.",
        "*u _up_p <up> ARG2=p; f card <5> ARG1=p; p _percent_n_of <%.>",
        "top up, up ARG2 %, 5 ARG1 %",
    ),
    "a holiday is a word": (
        "Love Easter.",
        "*l _love_v_1 <Love> ARG2=e; e holiday <Easter.>",
        "top Love, Love ARG2 Easter",
    ),
    "a circle is cut": (
        "its share",
        "i pron <its>; p poss <its> ARG1=s ARG2=i; *s _share_n_of <share> ARG1=i",
        "top share, its poss share",
    ),
    "a fragment may have no top": (
        "Not here.",
        "*u unknown <Not here.>; n neg <Not> ARG1=h; h place_n <here.>",
        "Not neg here",
    ),
}


@pytest.mark.parametrize(("text", "spelt", "expected"), RULES.values(), ids=RULES)
def test_rules(text, spelt, expected):
    assert dependencies(dm.from_eds(eds(text, spelt))) == sorted(expected.split(", "))


@pytest.mark.parametrize(
    "names",
    [
        *("appos appos", "compound_name compound", "loc_sp loc", "measure measure"),
        *("nonsp nonsp", "of_p of", "parenthetical parenthetical", "subord subord"),
        *("temp_loc_x temp", "unspec_manner manner", "with_p instrument"),
    ],
)
def test_the_labels_of_constructions(names):
    predicate, label = names.split()
    graph = eds("A B", f"a named <A>; b named <B>; c {predicate} <A B> ARG1=a ARG2=b")
    assert dependencies(dm.from_eds(graph)) == [f"B {label} A"]


@pytest.mark.parametrize(
    ("word", "label"),
    [("more", "comp"), *((word, f"comp_{word}") for word in ("less", "so", "too", "enough"))],
)
def test_both_grammars_compare_alike(word, label):
    for predicate in label, f"_{word}_x_comp":
        spelt = f"c {predicate} <{word}> ARG1=s ARG2=k; s _shy_a_1 <shy>; k named <Kim>"
        graph = dm.from_eds(eds(f"{word} shy than Kim", spelt))
        assert dependencies(graph) == [f"{word} {label} shy", f"{word} than Kim"]


def rows(graph):
    tags = [(token.form, dict(token.tags)) for token in dm.from_eds(graph).tokens]
    names = "lemma", "pos", "frame"
    return [" ".join([form, *(known.get(name, "_") for name in names)]) for form, known in tags]


def test_tags_say_what_the_eds_tells():
    graph = eds(
        "My older cats quickly gave mice to Kim, such as it is.",
        "i pron <My>; p poss <My> ARG1=c ARG2=i; o _old_a_1 <older> ARG1=c;"
        "r more_comp <older> ARG1=o; c _cat_n_1 <cats>; q _quick_a_1 <quickly> ARG1=g;"
        "*g _give_v_up <gave> ARG1=c ARG2=m; m _mouse_n_1 <mice>; t _to_p_dir <to> ARG1=g ARG2=k;"
        "k named <Kim,>; s _such+as_p <such as> ARG2=b; b _be_v_id <is.>",
    )
    assert rows(graph) == [
        "My my PRP$ q:i-h-h",
        "older older JJR a",
        "cats cat NNS n",
        "quickly quickly RB a",
        "gave give _ v_up",
        "mice mouse _ n",
        "to to TO p",
        "Kim Kim NNP named:x-c",
        ", _ _ _",
        "such such+as _ p",
        "as such+as _ p",
        "it _ _ _",
        "is is _ v_id",
        ". _ _ _",
    ]


@pytest.mark.parametrize(
    ("text", "spelt", "expected"),
    [
        ("Run", "r _run_v_1 <Run> ARG1=p; p pron <Run>", "run _ v"),
        ("hunts", "h _hunt_v_1 <hunts>", "hunt VBZ v"),
        ("blorping", "b _blorp_v_unknown <blorping>", "blorp VBG v"),
        ("must", "m _must_v_modal <must>", "must MD v_modal"),
        ("reopened", "o _open_v_1 <reopened>; r _re-_a_again <reopened> ARG1=o", "reopened _ v"),
        ("auto", "a _automobile_n_1 <auto>", "auto _ n"),
        ("now", "t time_n <now>; n _now_a_1 <now> ARG1=t", "now _ time_n:x"),
        ("This", "g generic_entity <This>; t _this_q_dem <This> BV=g", "this DT x:x"),
        ("ours", "p pron <ours>; g generic_entity <ours>; s poss <ours>", "ours PRP pron:x"),
        ("ten-day", "t card <ten-day> ARG1=d; d _day_n_of <ten-day>", "ten-day _ n_of"),
    ],
)
def test_the_tags_of_a_word(text, spelt, expected):
    assert rows(eds(text, spelt)) == [f"{text} {expected}"]


def test_a_full_graph_has_the_same_edges_and_tells_the_number():
    plain = eds("Sheep graze.", "s _sheep_n_1 <Sheep>; *g _graze_v_1 <graze.> ARG1=s")
    sheep = plain.nodes[0]._replace(properties=(("type", "x"), ("NUM", "pl")))
    edges = Edge(1, 0, "ARG1", (("scope", "NEQ"),)), Edge(0, 1, "MOD", (("scope", "EQ"),))
    full = replace(plain, nodes=(sheep, plain.nodes[1]), edges=edges)
    assert dm.from_eds(full).edges == dm.from_eds(plain).edges == (Edge(1, 0, "ARG1"),)
    assert rows(full)[0] == "Sheep sheep NNS n"


def test_what_cannot_be_converted():
    with pytest.raises(InputError, match="not from amr"):
        dm.from_eds(Graph("1", "Hi", "amr"))
    with pytest.raises(InputError, match="needs the text"):
        dm.from_eds(Graph("1", None, "eds"))


def flawed(number, text):
    """Any predicates, anchors and edges at all."""
    chance = random.Random(number)
    labels = sorted({node.label for t, spelt, _ in RULES.values() for node in eds(t, spelt).nodes})
    labels += [None, "", "_", "__", "_a\tb_n_c\nd", "_x/NN_u_unknown"]
    roles = ["ARG1", "ARG2", "ARG1", "ARG2", "ARG3", "ARG", "ARG0", "BV", "L-HNDL", "MOD", None]
    roles += ["_", "", "A\tB"]
    size = chance.randrange(20)
    nodes = []
    for node in range(size):
        start = chance.randrange(len(text) + 2)
        anchors = (Anchor(start, start + chance.randrange(-1, 12)),) * chance.choice([0, 1, 1, 2])
        nodes.append(Node(node, chance.choice(labels), anchors))
    edges = [
        Edge(chance.randint(0, size), chance.randint(0, size), chance.choice(roles))
        for _ in range(3 * size)
    ]
    tops = tuple(chance.randint(0, size) for _ in range(chance.randrange(3)))
    return Graph(str(number), text, "eds", tuple(nodes), tuple(edges), tops)


def test_any_flawed_graph_gives_dm_that_reads_back(tmp_path):
    hard = (Path(__file__).parents[1] / "hard-sentences.txt").read_text("utf-8").split("\n")
    texts = [text for text in hard if treebank_tokens(text)] + [t for t, *_ in RULES.values()]
    graphs = [flawed(number, texts[number % len(texts)]) for number in range(1000)]
    formats.write(graphs, tmp_path / "out.sdp")
    converted = list(map(dm.from_eds, graphs))
    for graph, back in zip(converted, formats.read(tmp_path / "out.sdp"), strict=True):
        assert not validation.problems(graph)
        assert networkx.is_directed_acyclic_graph(graph.to_networkx())
        assert (sorted(back.edges), back.tops) == (list(graph.edges), graph.tops)
        assert [(n.label, n.properties) for n in back.nodes] == [
            (n.label, n.properties) for n in graph.nodes
        ]
    assert sum(len(graph.edges) for graph in converted) > 500


def test_a_long_chain_of_conjunctions():
    size = 5000
    nodes = [Node(n, "_owl_n_1", (Anchor(4 * n, 4 * n + 3),)) for n in range(size)]
    nodes += [Node(size + n, "implicit_conj", (Anchor(0, 4 * n + 7),)) for n in range(size - 1)]
    edges = [Edge(size + n, size + n - 1 if n else 0, "ARG1") for n in range(size - 1)]
    edges += [Edge(size + n, n + 1, "ARG2") for n in range(size - 1)]
    graph = dm.from_eds(Graph("1", "owl " * size, "eds", tuple(nodes[::-1]), tuple(edges), (1,)))
    assert graph.edges == tuple(Edge(0, n, "conj") for n in range(1, size))
    assert graph.tops == (0,)


@pytest.mark.parametrize(
    ("source", "gold", "size", "goal"),
    [
        ("samples/eds/wsj.mrp", "dm/wsj.mrp.gz", 89, 0.97),
        ("samples/lpps.mrp.gz", "dm/lpps.mrp.gz", 100, 0.94),
        ("eds/train.mrp.gz", "dm/wsj.mrp.gz", 89, 0.96),
    ],
)
def test_against_the_official_dm(mrp_data, source, gold, size, goal):
    official = {graph.id: graph for graph in formats.read(mrp_data / gold)}
    graphs = formats.read(mrp_data / source)
    wanted = (graph for graph in graphs if graph.framework == "eds" and graph.id in official)
    converted = [dm.from_eds(next(wanted)) for _ in range(size)]
    assert mrp_parser.score(list(official.values()), converted, "sdp").total.f1 >= goal
