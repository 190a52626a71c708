"""The tagger's choice of a predicate obeys a grammar."""

import math
import pickle

import numpy
import pytest

from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.graphs.tokens import tokenize
from mrp_parser.labels.grammar_files import read_grammar
from mrp_parser.labels.lexicon import Lexicon
from mrp_parser.labels.tagging import Tagging

TREEBANK = {
    "_v": "hunt _hunt_v_1 walk _walk_v_1 hunted _hunt_v_1 walked _walk_v_1 bid _bid_v_1"
    " hunting _hunt_v_1 walking _walk_v_1 pick _pick_v_off cut _cut_v_off gotta _have_v_qmodal",
    "_a": "big _big_a_1 red _red_a_1 unhappy _un-_a_neg unhappy _happy_a_with",
    "_q": "the _the_q",
    "udef_q": "owls udef_q",
    None: "time time_n place place_n",
}


class Scores:
    """Stands in for the network: it favours the rules that end in a certain way."""

    def __init__(self, lexicon, ending):
        self.row = [4.0 * (prefix + suffix).endswith(ending) for prefix, _, suffix in lexicon.rules]

    keeps_apart = False

    def score(self, head, query):
        return [numpy.tile(numpy.float32(self.row), (len(query.tags[0].vertices), 1))]


@pytest.fixture(scope="module")
def tagging(fixtures):
    examples = {
        (kind, words, value): 1
        for kind, pairs in TREEBANK.items()
        for words, value in zip(pairs.split()[::2], pairs.split()[1::2], strict=True)
    }
    lexicons, grammar = {"label": Lexicon.fit(examples)}, read_grammar(fixtures / "grammar")
    return Tagging(list(TREEBANK), ["ARG1", "ARG2", "MOD"], lexicons, {"label": grammar})


def tag(tagging, word, kinds=("_v",), roles=(), ending="_1"):
    """The label of the first of some vertices over the word, and its probability."""
    sentence = Sentence(Graph("1", word), tokenize(word), "eds", has_gold=False)
    vertices = tuple(Vertex(kind, (Span(0, 0),)) for kind in (*kinds, "udef_q"))
    skeleton = Skeleton(1, vertices, tuple(Arc(0, len(kinds), role) for role in roles))
    [tagged] = tagging.tag(Scores(tagging.lexicons["label"], ending), [sentence], [skeleton])
    return tagged.skeleton.vertices[0].tags["label"], math.exp(tagged.log_probabilities[0])


@pytest.mark.parametrize(
    ("word", "kind", "predicate"),
    [
        ("bit", "_v", "_bite_v_1"),
        ("WITHHELD", "_v", "_withhold_v_1"),
        ("chasing", "_v", "_chase_v_1"),
        ("walkin", "_v", "_walk_v_1"),
        ("messaging", "_v", "_message_v_unknown"),
        ("gotta", "_v", "_have_v_qmodal"),  # only the treebank has it
        ("some", "_q", "_some_q"),  # although the kind has a single rule
        ("dog", "_a", "_dog_a_unknown"),
    ],
)
def test_a_word_gets_its_own_predicate(tagging, word, kind, predicate):
    assert tag(tagging, word, [kind])[0] == predicate


def test_without_the_grammar_the_rules_invent_a_predicate(tagging):
    plain = Tagging(list(TREEBANK), [], tagging.lexicons)
    assert tag(plain, "chasing")[0] not in ("_chase_v_1", "_chase_v_unknown")


def test_a_rare_abstract_predicate_is_not_invented(tagging):
    assert tag(tagging, "reason", [None], ending="_n")[0] == "_reason_u_unknown"
    assert tag(tagging, "place", [None], ending="_n")[0] == "place_n"


def test_the_scores_of_other_words_rules_choose_the_sense(tagging):
    usual, other = (tag(tagging, "bit", roles=["ARG1", "ARG2"], ending=e) for e in ("_1", "_off"))
    assert usual[0] == "_bite_v_1" and 0.999 < usual[1] < 1 and other[1] < 0.9


@pytest.mark.parametrize(
    ("text", "particle_has_vertex", "predicate"),
    [
        ("bit it off", False, "_bite_v_off"),
        ("bit OFF it", False, "_bite_v_off"),
        ("bit it", False, "_bite_v_1"),
        ("bit it off", True, "_bite_v_1"),
        ("bit it in the dark and ran off", False, "_bite_v_1"),
    ],
)
def test_a_particle_without_a_vertex_chooses_the_sense(
    tagging, text, particle_has_vertex, predicate
):
    sentence = Sentence(Graph("1", text), tokenize(text), "eds", has_gold=False)
    spans = Span(0, 0), Span(0, 0), *[Span(2, 2)] * particle_has_vertex
    vertices = tuple(map(Vertex, ["_v", "udef_q", "_a"], zip(spans)))
    skeleton = Skeleton(len(sentence.tokens), vertices, (Arc(0, 1, "ARG1"), Arc(0, 1, "ARG2")))
    [tagged] = tagging.tag(Scores(tagging.lexicons["label"], ""), [sentence], [skeleton])
    assert tagged.skeleton.vertices[0].tags["label"] == predicate


def test_the_roles_choose_the_sense(tagging):
    assert tag(tagging, "froze", roles=["ARG1", "MOD"])[0] == "_freeze_v_1"
    assert tag(tagging, "froze", roles=["ARG1", "ARG2"], ending="_off")[0] == "_freeze_v_cause"


def test_a_prefix_is_cut_only_if_it_has_a_vertex(tagging):
    assert tag(tagging, "rebuilt", ["_v", "_a"])[0] == "_build_v_1"
    assert tag(tagging, "rebuilt", ["_a", "_v"], ending="_neg")[0] == "_re-_a_again"
    assert tag(tagging, "rebuilt", ["_v"])[0] == "_rebuild_v_unknown"
    assert tag(tagging, "unhappy", ["_a", "_a"], ending="_with")[0] == "_happy_a_with"
    assert tag(tagging, "unhappy", ["_a"], ending="_with")[0] != "_happy_a_with"


def test_a_tagging_can_be_sent_to_another_process(tagging):
    assert tag(pickle.loads(pickle.dumps(tagging)), "bit") == tag(tagging, "bit")
