from dataclasses import replace

import pytest

import mrp_parser
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

CHASE = "The barking dog chased a big cat that Lee owns."


@pytest.mark.parametrize("view", [meaning.full, meaning.plain, meaning.with_properties])
def test_a_node_knows_its_words_and_neighbours(parsed, view):
    verb = view(parsed[CHASE]).walk().top
    cat = verb.arguments["ARG2"]
    assert (verb.text, verb.lemma, verb.pos) == ("chased", "chase", "v")
    assert verb.properties["TENSE"] == "past"
    assert (cat.words, cat.quantifier.text) == (("cat", 29, 32), "a")
    assert cat.phrase == ("a big cat that Lee owns", 23, 46)
    assert [node.lemma for node in cat.modifiers] == ["big", "own"]
    assert cat.modifiers[1].arguments["ARG1"].lemma == "Lee"


def test_positions_count_from_the_document(parsed):
    graph = replace(parsed[CHASE], metadata={"offset": 100})
    assert graph.walk().top.words == ("chased", 116, 122)
    assert replace(graph, metadata={"offset": "1:30"}).walk().top.words == ("chased", 16, 22)


@pytest.mark.parametrize(
    ("path", "role", "lemma", "pos", "phrase"),
    [
        ("ud/dev.conllu", "obj", "open", "VERB", "a box"),
        ("dm/dev.sdp", "ARG2", "open", "VBD", "a box"),
        ("amr/dev.amr", "ARG1", "open", None, None),
    ],
)
def test_other_frameworks(fixtures, path, role, lemma, pos, phrase):
    top = next(mrp_parser.read(fixtures / path)).walk().top
    found = top.arguments[role].phrase
    assert (top.lemma, top.pos, found and found.text) == (lemma, pos, phrase)


def test_a_ucca_unit_has_the_phrase_of_its_leaves(fixtures):
    scene = next(mrp_parser.read(fixtures / "ucca/dev.mrp")).walk().top.arguments["H"]
    participants = [link.node.phrase.text for link in scene.outgoing if link.role == "A"]
    assert (scene.text, participants) == (None, ["The cat", "a box"])


def test_a_chain_deeper_than_the_stack():
    size = 3000
    nodes = tuple(Node(i, "_say_v_1", (Anchor(4 * i, 4 * i + 3),)) for i in range(size))
    edges = tuple(Edge(i, i + 1, "ARG2") for i in range(size - 1))
    graph = Graph("1", "say " * size, "eds", nodes, edges, (size - 1,))
    assert graph.walk()[1].phrase[1:] == (4, 4 * size - 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('"a fine," ', "a fine"),
        ("a fine. . . .", "a fine"),
        ("a fine --", "a fine"),
        ("the U.S.", "the U.S."),
        ('a "fine."', 'a "fine."'),
        ("(a) fine", "(a) fine"),
        ("5 %.", "5 %"),
        ("--", "--"),
    ],
)
def test_punctuation_stays_only_where_it_belongs_to_the_words(text, words):
    graph = Graph("1", text, "eds", (Node(0, "named", (Anchor(0, len(text)),)),))
    assert graph.walk()[0].text == words
