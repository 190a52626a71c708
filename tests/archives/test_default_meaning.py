"""What the package's model makes of everyday text, and the whole meaning that it gives."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import regex
from delphin.mrs import is_well_formed

import mrp_parser
from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.graphs import meaning
from mrp_parser.labels import conformance
from mrp_parser.labels.grammar_files import read_grammar


@pytest.fixture(scope="module")
def parser():
    return mrp_parser.load()


def labels(graph):
    return [node.label for node in graph.nodes]


def values(graph):
    """The label of each constant's node."""
    return {dict(n.properties)["carg"]: n.label for n in graph.nodes if n.properties}


@pytest.mark.parametrize(
    "text",
    [
        *("I havent paid.", "It isnt working.", "I cant log in.", "lol he didnt even show up"),
        *("We weren´t told.", "I can`t swim.", "DO NOT DELETE THIS FILE", "I DONT KNOW"),
    ],
)
def test_a_negation_is_kept_however_it_is_typed(parser, text):
    assert labels(parser.parse(text)).count("neg") == 1


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (
            "Kim does n't like Lee 's dog -LRB- a poodle -RRB- .",
            "Kim doesn't like Lee's dog (a poodle).",
        ),
        ("Kim said , `` I ca n't go . ''", 'Kim said, "I can\'t go."'),
        ("Kim sold\u200b ten \ufeffbooks.", "Kim sold ten books."),
        ("The com\xadpany made a proﬁt.", "The company made a profit."),
        ("We're walkin' home.", "We're walking home."),
    ],
)
def test_untidy_text_gets_the_graph_of_clean_text(parser, typed, clean):
    found, wanted = parser.parse(typed), parser.parse(clean)
    assert found.input == typed
    assert (labels(found), values(found), found.edges) == (
        labels(wanted),
        values(wanted),
        wanted.edges,
    )


def test_anchors_point_into_the_original(parser):
    graph = parser.parse("The \u200bcom\xadpany made a proﬁt")
    nouns = [graph.input[slice(*n.anchors[0])] for n in graph.nodes if "_n_" in n.label]
    assert nouns == ["com\xadpany", "proﬁt"]


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("The dog bit the man.", "bite"),
        ("My laptop froze.", "freeze"),
        ("They withheld my refund.", "withhold"),
        ("He messaged me.", "message"),
        ("We were singin' and dancin'.", "sing"),
    ],
)
def test_a_verb_gets_its_own_lemma(parser, text, lemma):
    assert any(label.startswith(f"_{lemma}_v_") for label in labels(parser.parse(text)))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It was -5 degrees.", {"-5": "card"}),
        ("Revenue fell by $1.2bn.", {"1.2": "card", "1000000000": "card"}),
        ("I paid €49.99 for it on 2024-03-15.", {"49.99": "card", "2024-03-15": "dofm"}),
        ("The bill is due on 12/03/2024.", {"12/03/2024": "dofm"}),
        ("Email john.doe@example.com if you have questions.", {"john.doe@example.com": "named"}),
        ("See https://acme.com/a.b?x=1 for details.", {"https://acme.com/a.b?x=1": "named"}),
    ],
)
def test_amounts_dates_and_addresses_stay_whole(parser, text, wanted):
    assert values(parser.parse(text)) == wanted


def test_an_amount_keeps_its_currency(parser):
    graphs = parser.parse_many(f"It costs {sign}20." for sign in "$€£")
    nouns = [label for graph in graphs for label in labels(graph) if "_n_" in label]
    assert nouns == ["_dollar_n_1", "_euro_n_1", "_pound_n_cur"]


def test_no_value_has_markup(parser):
    graph = parser.parse("The term ad hoc means improvised.")
    assert all(value in graph.input for value in values(graph))


@pytest.mark.parametrize("text", ["I'd never seen it.", "He'd already paid."])
def test_had_is_not_would(parser, text):
    (verb,) = (n for n in meaning.full(parser.parse(text)).nodes if "_v_" in n.label)
    assert "would" not in verb.label and ("PERF", "+") in verb.properties


def test_a_greeting_is_part_of_one_well_formed_meaning(parser):
    graph = parser.parse("Hi Tom, thanks for the update!")
    assert values(graph) == {"hi": "greet", "Tom": "named"}
    assert is_well_formed(graph.to_mrs())


def test_properties_tell_apart_what_plain_graphs_do_not(parser):
    def marked(text, kind):
        nodes = parser.parse(text, properties=True).nodes
        return [dict(node.properties) for node in nodes if regex.search(kind, node.label)]

    assert marked("Acme bought Beta.", "_v_") == [{"TENSE": "past"}]
    assert marked("Acme will buy Beta.", "_v_") == [{"TENSE": "fut"}]
    assert marked("Did Acme buy Beta?", "_v_") == [{"SF": "ques", "TENSE": "past"}]
    me, you = {"PERS": "1", "NUM": "sg"}, {"PERS": "2"}
    assert marked("I paid you.", "^pron$") == [me, you]
    assert marked("You paid me.", "^pron$") == [you, me]
    assert not any(node.properties for node in parser.parse("I paid you.").nodes)


def test_symbols_can_be_written_in_every_format(parser):
    for graph in parser.parse_many(["<<Alberta Transmission>> x, y", "Note: <> (a) [b] {c}"]):
        for format in "eds", "penman", "mrs", "dmrs", "sdp":
            assert formats.encode(graph, format, "-")


def test_every_interface_gives_the_same_meaning(parser, tmp_path):
    (text := tmp_path / "in.txt").write_text("The owl that I fed will not hunt.\n")
    graph = parser.parse("The owl that I fed will not hunt.")
    assert is_well_formed(graph.to_mrs())
    for name, options, wanted in [
        ("a.mrp", ["--properties"], meaning.with_properties(graph)),
        ("b.mrp", ["--full"], meaning.full(graph)),
        ("c.mrp", ["--erg-anchors"], meaning.with_erg_anchors(graph)),
    ]:
        assert main(["parse", str(text), *options, "-o", str(tmp_path / name)]) == 0
        assert list(mrp_parser.read(tmp_path / name)) == [wanted] != [graph]
    allennlp = Path(sys.executable).with_name("allennlp"), "predict", "mrp_parser:default", text
    subprocess.run(
        [*allennlp, "--output-file", tmp_path / "d.mrs", "--silent"],
        check=True,
        capture_output=True,
    )
    assert (tmp_path / "d.mrs").read_bytes() == formats.encode(graph, "mrs", "-")


def test_the_predictor_gives_properties():
    from allennlp.predictors import Predictor

    predictor = Predictor.from_path("mrp_parser:default", properties=True)
    assert '"past"' in json.dumps(predictor.predict("Owls hunted."))


def test_negations_survive_typing_and_tokenizing(parser, mrp_data):
    texts = [g.input for g in mrp_parser.read(mrp_data / "eds/dev.mrp.gz") if "n't" in g.input]

    def negations(spelling):
        graphs = parser.parse_many(text.replace("n't", spelling) for text in texts)
        return [labels(graph).count("neg") for graph in graphs]

    plain = negations("n't")
    for spelling in "nt", " n't":
        assert sum(map(min, plain, negations(spelling))) >= 0.98 * sum(plain) > 100


def test_web_text_gets_graphs_that_the_grammar_allows(parser, mrp_data):
    texts = [graph.input for graph in mrp_parser.read(mrp_data / "ud/ewt-dev.conllu.gz")][::2][
        :1000
    ]
    graphs, grammar = list(parser.parse_many(texts)), read_grammar(mrp_data / "erg")
    assert sum(bool(conformance.problems(graph, grammar)) for graph in graphs) <= 10
    assert sum(bool(graph.nodes) and is_well_formed(graph.to_mrs()) for graph in graphs) >= 970
    for format in "eds", "penman", "mrs", "dmrs":
        assert all(formats.encode(graph, format, "-") for graph in graphs)


@pytest.mark.parametrize(
    ("text", "predicate"),
    [
        ("Kim turned off the light.", "_turn_v_off"),
        ("Kim turned the light on.", "_turn_v_on"),
        ("The plane took off.", "_take_v_off"),
        ("Lee will take over.", "_take_v_over"),
        ("Kim gave in.", "_give_v_in"),
        ("The car broke down.", "_break_v_down"),
    ],
)
def test_a_verb_gets_the_particle_that_follows_it(parser, text, predicate):
    assert predicate in [node.label for node in parser.parse(text).nodes]
