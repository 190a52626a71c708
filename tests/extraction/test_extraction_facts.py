import csv
import io
import json
import random
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import mrp_parser
from benchmarks.facts import agreement
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

DEAL = "The deal was not approved by the board on Monday."
# A fact is spelt `not modal lemma(arguments) <within`, with `_` for an unspoken argument.
EXPECTED = {
    "The book was stolen.": "steal(_, The book)",
    "Kim denied that Lee left.": "deny(Kim, Lee left); leave(Lee) <deny",
    "The claim that Lee left is false.": "leave(Lee) <claim; false(The claim that Lee left)",
    "Kim wants to be hired.": "want(Kim, hired); hire(_, Kim) <want",
    "Kim tried to give up.": "try(Kim, give up); give up(Kim) <try",
    "Kim tried to buy and sell the old house.": "try(Kim, buy and sell the old house); "
    "buy(Kim, the old house) <try; sell(Kim, the old house) <try",
    "The man who never smiled was happy.": "not smile(The man); happy(The man who never smiled)",
    "Nobody saw no cats.": "not see(Nobody, no cats)",
    "None of the dogs barked.": "not bark(None of the dogs)",
    "Not all dogs bark.": "not bark(Not all dogs)",
    "Nobody tried to leave.": "not try(Nobody, leave); leave(Nobody) <try",
    "No owl that hunts sleeps.": "hunt(No owl) <no; not sleep(No owl that hunts)",
    "Kim ate nothing and went nowhere.": "not eat(Kim, nothing); not go(Kim)",
    "Kim left for no reason.": "leave(Kim)",
    "Kim no longer has to work.": "not have to work(Kim)",
    "Kim can't not go.": "can go(Kim)",
    "The price is unchanged.": "not change(_, The price)",
    "Kim uncovered the plot.": "uncover(Kim, the plot)",
    "Kim resurrected the plan.": "resurrect(Kim, the plan)",
    "Kim left without paying.": "leave(Kim); not pay(_) <without",
    "Kim neither sang nor danced.": "not sing(Kim); not dance(Kim)",
    "Kim did not sing or dance.": "not sing(Kim); not dance(Kim)",
    "Kim did not sing but danced.": "not sing(Kim); dance(Kim)",
    "Kim sang but did not dance.": "sing(Kim); not dance(Kim)",
    "Kim sang or danced.": "sing(Kim) <or; dance(Kim) <or",
    "If it rains, we can't stay.": "rain() <if; not can stay(we) <if",
    "If Kim buys a car that flies, Lee will cry.": "buy(Kim, a car that flies) <if; "
    "fly(a car) <if; cry(Lee) <if",
    "Kim must not leave, because Lee may be sick.": "not must leave(Kim); may sick(Lee)",
    "Kim left before Lee arrived.": "leave(Kim); arrive(Lee) <before",
    "Kim left after Lee arrived.": "leave(Kim); arrive(Lee)",
    "According to Lee, Kim left.": "leave(Kim) <according to",
    "Kim has a book to read.": "have(Kim, a book to read); read(_, a book) <to",
    "Kim probably gave up the job yesterday to help Lee.": "probably give up(Kim, the job); "
    "help(_, Lee) <in order to",
    "Kim is likely to win.": "likely(win); win(Kim) <likely",
    "Smoking cigars is bad.": "smoke(_, cigars) <bad; bad(Smoking cigars)",
    "Early trading was slow.": "slow(Early trading)",
    "Please close the door.": "close(_, the door)",
    "Kim saw the film (a comedy).": "see(Kim, the film (a comedy))",
    "The driver did not stop and hit a tree.": "not stop(The driver); hit(The driver, a tree)",
    "Kim did not sign the deal and left.": "not sign(Kim, the deal); leave(Kim)",
    "Kim did not sign the deal and leave.": "not sign(Kim, the deal); not leave(Kim)",
    "Kim did not hit Lee and left.": "not hit(Kim, Lee); leave(Kim)",
    "Kim could not sing and went home.": "not can sing(Kim); go(Kim)",
    "Kim has not come and gone.": "not come(Kim); not go(Kim)",
    "Kim may sign and be paid.": "may sign(Kim); may pay(_, Kim)",
    "They are not happy and want to leave.": "not happy(They); "
    "want(They, leave); leave(They) <want",
    "Kim probably sang but Lee danced.": "probably sing(Kim); dance(Lee)",
    "Perhaps Kim sang and Lee danced.": "perhaps sing(Kim); perhaps dance(Lee)",
    "Not one customer complained.": "not complain(Not one customer)",
    "Not even Kim signed.": "not sign(Not even Kim)",
    "Nobody but Kim signed.": "sign(Nobody but Kim)",
    "No one other than Kim signed.": "sign(No one other than Kim)",
    "Kim bought nothing but milk.": "buy(Kim, nothing but milk)",
    "No fewer than ten people died.": "die(No fewer than ten people)",
    "Kim not only signed but also paid.": "sign(Kim); pay(Kim)",
    "Kim did not just sign but paid.": "sign(Kim); pay(Kim)",
    "Kim cannot simply leave.": "not can leave(Kim)",
    "Kim has never been happier.": "not more happy(Kim)",
    "Kim is less happy than Lee.": "less happy(Kim)",
    "Assuming Kim signs, we win.": "sign(Kim) <assume; win(we) <assume",
    "Assuming control, Kim fired Lee.": "assume(_, control); fire(Kim, Lee)",
    "Nobody failed to pay.": "not fail(Nobody, pay); pay(Nobody) <fail",
    "Kim stopped paying.": "stop(Kim, paying); pay(Kim) <stop",
    "Kim seems to have begun to pay.": "seem(Kim, begun to pay); "
    "begin(Kim, pay) <seem; pay(Kim) <begin",
    "The bill began to be paid by Kim.": "begin(The bill, paid by Kim); pay(Kim, The bill) <begin",
    "It seems that Kim left.": "seem(Kim left); leave(Kim) <seem",
}


def spelt(graph):
    def spell(fact):
        arguments = ", ".join("_" if a.unspoken else a.text for a in fact.arguments.values())
        words = [*["not"] * fact.negated, *fact.modals, f"{fact.lemma}({arguments})"]
        return " ".join(words + [f"<{fact.within.relation}"] if fact.within else words)

    return "; ".join(map(spell, graph.facts()))


def only_plain(graph):
    return replace(meaning.plain(graph), additions=None)


@pytest.mark.parametrize("view", [meaning.full, meaning.plain, only_plain])
@pytest.mark.parametrize("sentence", EXPECTED)
def test_constructions(parsed, sentence, view):
    assert spelt(view(parsed[sentence])) == EXPECTED[sentence]


@pytest.mark.parametrize("suffix", ["mrs", "dmrs"])
def test_a_parse_has_the_same_facts_from_its_mrs(parsed, tmp_path, suffix):
    mrp_parser.write(parsed.values(), path := tmp_path / f"all.{suffix}")
    again = {graph.input: spelt(graph) for graph in mrp_parser.read(path)}
    assert again == {sentence: spelt(graph) for sentence, graph in parsed.items()}


@pytest.mark.parametrize("subject", [Anchor(0, 12), Anchor(6, 12)])
def test_a_command_has_its_subject_wherever_that_is_anchored(subject):
    verbs = Node(0, "_start_v_1", (Anchor(0, 5),)), Node(1, "_hike_v_1", (Anchor(6, 12),))
    nodes, edges = (*verbs, Node(2, "pron", (subject,))), (Edge(0, 1, "ARG1"), Edge(1, 2, "ARG1"))
    graph = Graph("1", "Start hiking", "eds", nodes, edges, (0,))
    assert spelt(graph) == "start(_, hiking); hike(_) <start"


def test_a_whole_record(parsed):
    (fact,) = parsed[DEAL].facts()
    assert fact.to_json() == {
        **{"id": "1", "predicate": "_approve_v_1", "lemma": "approve", "negated": True},
        **{"tense": "past", "force": "statement", "modals": [], "within": None, "confidence": None},
        "arguments": {
            "ARG1": {"text": "the board", "from": 29, "to": 38},
            "ARG2": {"text": "The deal", "from": 0, "to": 8},
        },
        "modifiers": [{"relation": "on", "text": "Monday", "from": 42, "to": 48}],
        **{"text": "approved", "from": 17, "to": 25},
    }


@pytest.mark.parametrize(
    ("sentence", "tense", "force"),
    [
        ("Did Kim leave?", "past", "question"),
        ("Please close the door.", None, "command"),
        ("Kim has left.", "present perfect", "statement"),
        ("Kim will hire Lee or Sandy.", "future", "statement"),
        ("Kim is going to leave.", "present", "statement"),
    ],
)
def test_tense_and_force_are_given_where_the_graph_has_them(parsed, sentence, tense, force):
    graph = parsed[sentence]
    for view in graph, replace(meaning.with_properties(graph), additions=None):
        assert [(fact.tense, fact.force) for fact in view.facts()] == [(tense, force)]
    assert [(fact.tense, fact.force) for fact in only_plain(graph).facts()] == [(None, None)]


def test_a_list_has_its_members(parsed):
    (fact,) = parsed["Kim and Lee bought apples, pears and plums."].facts()
    bought = fact.to_json()["arguments"]["ARG2"]
    assert [part["text"] for part in bought["conjuncts"]] == ["apples", "pears", "plums"]
    assert bought["conjunction"] == "and"
    assert parsed["Kim will hire Lee or Sandy."].facts()[0].arguments["ARG2"].conjunction == "or"


def test_an_embedded_fact_and_its_embedder_name_each_other(parsed):
    deny, leave = parsed["Kim denied that Lee left."].facts()
    assert leave.within[1:] == deny.word and deny.arguments["ARG2"].node == leave.node
    assert parsed["If it rains, we can't stay."].facts()[1].within == ("if", "it rains", 3, 11)


def test_modifiers(parsed):
    fact = parsed["Kim probably gave up the job yesterday to help Lee."].facts()[0]
    assert [m[:2] for m in fact.modifiers] == [(None, "yesterday"), ("in order to", "help Lee")]
    assert parsed["Kim is not taller than Lee."].facts()[0].modifiers[0][:2] == ("than", "Lee")


def test_an_excluded_modifier_says_so():
    text = "go to Rome, and not to Oslo"
    words = {0: (0, 2), 1: (3, 5), 2: (6, 10), 3: (12, 19), 4: (20, 22), 5: (23, 27)}
    labels = "_go_v_1", "_to_p", "named", "_and+not_c", "_to_p", "named"
    nodes = tuple(Node(i, label, (Anchor(*words[i]),)) for i, label in enumerate(labels))
    pairs = {1: (0, 2), 3: (1, 4), 4: (0, 5)}
    edges = tuple(Edge(s, t, f"ARG{n}") for s, ends in pairs.items() for n, t in enumerate(ends, 1))
    (fact,) = Graph("1", text, "eds", nodes, edges, (0,)).facts()
    assert [modifier[:2] for modifier in fact.modifiers] == [("to", "Rome"), ("not to", "Oslo")]


def test_confidence_is_that_of_the_weakest_part_of_the_fact(parsed):
    graph = meaning.plain(parsed[DEAL])
    labels = [node.label for node in graph.nodes]

    def confidence(weak):
        nodes = [0.5 if label == weak else 0.9 for label in labels]
        given = {"nodes": nodes, "edges": [0.95] * len(graph.edges)}
        return replace(graph, metadata={"confidence": given}).facts()[0].confidence

    assert list(map(confidence, ["neg", "_board_n_of", "dofw"])) == [0.5, 0.5, 0.9]
    assert replace(graph, metadata={"confidence": {"nodes": [1]}}).facts()[0].confidence is None


def test_only_eds_has_facts(fixtures):
    with pytest.raises(mrp_parser.InputError, match="need an EDS graph, not amr"):
        next(mrp_parser.read(fixtures / "amr/dev.amr")).facts()


def stretches(value):
    if isinstance(value, dict) and value.get("text") is not None:
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from stretches(part)


def test_every_position_points_at_its_text_in_the_document(parsed, default_parser):
    chance = random.Random(0)
    names = "Zoe\u0308", "Jose\u0301", "👩‍🔬 Kim", "Ng\u0303 🦉", "𝒦im", "Kim"
    checked = 0
    for _ in range(25):
        document = chance.choice(["", "\ufeff", "\r\n", "# 🎉 Notes\r\n\r\n"])
        for sentence in chance.sample(sorted(parsed), 4):
            words = sentence.replace("Kim", chance.choice(names)).split(" ")
            gaps = chance.choices([" ", "\r\n", "\n", "  "], [12, 2, 1, 1], k=len(words) - 1)
            gaps.append(chance.choice([" ", "\r\n", "\r\n\r\n", " 😀\r\n\r\n- "]))
            document += "".join(map(str.__add__, words, gaps))
        flat = document.replace("\r", " ").replace("\n", " ")
        for graph in default_parser.parse_document(document):
            for stretch in stretches([fact.to_json() for fact in graph.facts()]):
                assert flat[stretch["from"] : stretch["to"]] == stretch["text"] != ""
                checked += 1
    assert checked > 300


LABELS = (
    *("_go_v_up", "_can_v_modal", "neg", "_big_a_1", "_un-_a_neg", "_re-_a_again", "_or_c", ""),
    *("implicit_conj", "_no_q", "named", "pron", "nominalization", "_if_x_then", "_to_p", None),
)
TEXT = 'it is -- ("to go") up.'


@example([("_go_v_up", 0, 2), ("", 3, 2)], [(1, 0, "ARG1")], TEXT)
@given(
    st.lists(st.tuples(st.sampled_from(LABELS), st.integers(0, 23), st.integers(0, 6)), max_size=7),
    st.lists(
        st.tuples(
            st.integers(0, 6), st.integers(0, 6), st.sampled_from(["ARG1", "ARG2", "BV", "MOD"])
        ),
        max_size=14,
    ),
    st.sampled_from([TEXT, None]),
)
def test_any_graph_has_facts_even_with_cycles_or_without_text(nodes, edges, text):
    made = (Node(i, label, (Anchor(at, at + n),)) for i, (label, at, n) in enumerate(nodes))
    graph = Graph("1", text, "eds", tuple(made), tuple(Edge(*edge) for edge in edges), (0,))
    for stretch in stretches([fact.to_json() for fact in graph.facts()]):
        assert text[stretch["from"] : stretch["to"]] == stretch["text"]


def test_the_benchmark_counts_lemma_negation_and_heads(parsed):
    gold = parsed[DEAL]
    roles = {"ARG1": "ARG2", "ARG2": "ARG1"}
    verb = gold.facts()[0].node
    swapped = [e._replace(label=roles[e.label]) if e.source == verb else e for e in gold.edges]
    affirmed = replace(gold, nodes=tuple(n for n in gold.nodes if n.label != "neg"), tops=(verb,))
    system = only_plain(gold), replace(gold, edges=tuple(swapped)), affirmed
    assert agreement([gold] * 3, system) == (3, 3, 1)


def test_the_command_on_text_and_on_its_graphs(command, tmp_path):
    document = "Owls hunt mice.\r\n\r\nKim denied that\r\nLee left. Owls did not sleep."
    (tmp_path / "in.txt").write_bytes(document.encode())
    status, out, _ = command("facts", "in.txt", "--split-sentences")
    facts = list(map(json.loads, out.splitlines()))
    assert status == 0 and all(0 < fact["confidence"] <= 1 for fact in facts)
    assert [document[f["from"] : f["to"]] for f in facts] == ["hunt", "denied", "left", "sleep"]
    command("parse", "in.txt", "--split-sentences", "--full", "-o", "out.mrp")
    again = list(map(json.loads, command("facts", "out.mrp")[1].splitlines()))
    assert again == [fact | {"confidence": None} for fact in facts]
    status, _, err = command("facts", "out.mrp", "in.txt")
    assert status == 2 and "give text or graphs" in err


def test_json_lines_of_text_are_parsed(command, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"id": "a", "text": "Owls hunt."}\n')
    fact = json.loads(command("facts", "in.jsonl")[1])
    assert (fact["id"], fact["lemma"]) == ("a", "hunt")


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_a_spreadsheet_runs_nothing(command, tmp_path, name):
    nodes = Node(0, "named", (Anchor(0, len(name)),)), Node(1, "_go_v_1", (Anchor(9, 11),))
    text = f'{name:9}go,\n"é"'
    mrp_parser.write(Graph(name, text, "eds", nodes, (Edge(1, 0, "ARG1"),), (1,)), "in.mrp")
    assert command("facts", "in.mrp", "-o", "out.csv")[0] == 0
    content = (tmp_path / "out.csv").read_bytes().decode()
    (row,) = csv.DictReader(io.StringIO(content.removeprefix("\ufeff")))
    assert content[0] == "\ufeff"
    assert (row["id"], row["ARG1"], row["sentence"]) == (f"'{name}", f"'{name}", f"'{text}")


def test_a_bad_graph_is_named_and_the_rest_is_kept(command, tmp_path, parsed_file, fixtures):
    amr = command("convert", fixtures / "amr/dev.amr")[1].splitlines()[0]
    first = parsed_file.read_text().splitlines()[0]
    (tmp_path / "in.mrp").write_text(f"{{broken\n{amr}\n{first}\n")
    status, out, err = command("facts", "in.mrp")
    assert (status, json.loads(out)["lemma"]) == (1, "approve")
    assert "in.mrp:1: " in err and "in.mrp:2: graph 13: facts need an EDS graph" in err


def piped(content, *arguments):
    command = sys.executable, "-m", "mrp_parser.cli", "facts", *arguments
    done = subprocess.run(command, input=content, capture_output=True, text=True, check=True)
    return [(fact["id"], fact["lemma"]) for fact in map(json.loads, done.stdout.splitlines())]


def test_graphs_are_not_parsed_again_wherever_they_come_from(command, tmp_path, parsed_file):
    edited = parsed_file.read_text().splitlines()[0].replace("_approve_v_1", "_veto_v_1")
    assert piped(f"\n{edited}\n\n{edited}\n") == [("1", "veto")] * 2
    for name in "graphs.txt", "graphs.out":
        (tmp_path / name).write_text(edited)
        assert json.loads(command("facts", name)[1])["lemma"] == "veto"


def test_a_pipe_of_text_loses_no_line():
    assert piped("\nOwls hunt.\nKim left.\n") == [("2", "hunt"), ("3", "leave")]


def test_several_files_are_named(command, tmp_path, parsed):
    for name in "ab":
        mrp_parser.write(parsed[DEAL], f"{name}.mrp")
        (tmp_path / f"{name}.csv").write_text("id,text\n1,Owls hunt.\n")
    for names in ["a.mrp", "b.mrp"], ["a.csv", "b.csv"]:
        facts = map(json.loads, command("facts", *names)[1].splitlines())
        assert [(fact["file"], fact["id"]) for fact in facts] == [(name, "1") for name in names]
    table = command("facts", "a.mrp", "b.mrp", "--to", "csv")[1]
    assert [row["file"] for row in csv.DictReader(io.StringIO(table))] == ["a.mrp", "b.mrp"]
    search = "search", "(v / _approve_*)", "a.mrp", "b.mrp"
    lines = command(*search)[1].splitlines()
    assert [line.split("\t")[0] for line in lines] == ["a.mrp:1", "b.mrp:1"]
    lines = command(*search, "--bindings")[1].splitlines()
    assert [json.loads(line)["file"] for line in lines] == ["a.mrp", "b.mrp"]


def test_the_output_is_what_its_suffix_says(command, tmp_path, parsed):
    mrp_parser.write(parsed[DEAL], "in.mrp")
    assert command("facts", "in.mrp", "-o", "out.TSV")[0] == 0
    header, row = (tmp_path / "out.TSV").read_text("utf-8-sig").splitlines()
    assert dict(zip(header.split("\t"), row.split("\t"), strict=True))["ARG1"] == "the board"
    status, _, err = command("facts", "in.mrp", "-o", "out.xlsx")
    assert status == 2 and "not written as .xlsx" in err
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize("start", [["facts"], ["search", "(v)"]])
def test_graphs_without_their_text_get_one_warning(command, parsed, start):
    mrp_parser.write([replace(parsed[DEAL], id=name, input=None) for name in "12"], "in.mrp")
    status, out, err = command(*start, "in.mrp")
    assert (status, len(out.splitlines())) == (0, 2)
    assert err.count("in.mrp:1: graph 1: it has no sentence") == err.count("--texts") == 1
