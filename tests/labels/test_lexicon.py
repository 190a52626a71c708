import json
import os
import pickle
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.frameworks.eds import Eds
from mrp_parser.labels.lexicon import Lexicon
from mrp_parser.labels.rules import Edit, Rule, learn_rules, rules_for

LEXICON = Lexicon.fit(
    {
        ("_n", "owls", "_owl_n_1"): 3,
        ("_n", "Cats", "_cat_n_1"): 1,
        ("_n", "hen", "_hen_n_1"): 2,
        ("_n", "dog", "_dog_n_1"): 1,
        ("_n", "mice", "_mouse_n_1"): 1,
        ("_v", "went", "_go_v_1"): 1,
        ("udef_q", "owls", "udef_q"): 3,
        ("udef_q", "red hens", "udef_q"): 1,
    }
)


def sentences(path):
    return [Eds().sentence(graph) for graph in formats.read(path)]


@given(st.text("abAß İ-", max_size=9), st.text("abAs_+", max_size=9))
def test_every_candidate_rule_gives_the_value(words, value):
    assert {rule.apply(words) for rule in rules_for(words, value)} == {value}


@pytest.mark.parametrize(
    ("examples", "words", "value"),
    [
        ({"Studies": "_study_n_1", "cities": "_city_n_1"}, "Berries", "_berry_n_1"),
        ({"at all": "_at+all_a_1", "in fact": "_in+fact_a_1"}, "Of course", "_of+course_a_1"),
        ({"untie": "_tie_v_1", "undo": "_do_v_1"}, "unzip", "_zip_v_1"),
        ({"FORD": "Ford", "SUN": "Sun"}, "ZOË", "Zoë"),
    ],
)
def test_one_rule_reaches_unseen_words(examples, words, value):
    (rule,) = set(learn_rules(examples.items()).values())
    assert rule.apply(words) == value


def test_options_are_the_kinds_rules_that_fit_the_words():
    def values(kind, words):
        fitting = LEXICON.options(kind, words).rules
        return {rule.apply(words) for n, rule in enumerate(LEXICON.rules) if fitting >> n & 1}

    assert values("_n", "yaks") == {"_yak_n_1", "_yaks_n_1", "_mouse_n_1"}
    assert values("_n", "yak") == {"_yak_n_1", "_mouse_n_1"}


@pytest.mark.parametrize(
    ("words", "evidence"),
    [("OWLS", [("_owl_n_1", 3, 3)]), ("hens", [("_hen_n_1", 0, 2)]), ("yaks", [])],
)
def test_evidence_counts_words_and_values(words, evidence):
    assert [found[1:] for found in LEXICON.options("_n", words).evidence] == evidence


def test_an_abstract_kind_leaves_no_choice():
    assert LEXICON.only_rules["udef_q"] == Rule("udef_q")
    assert "_n" not in LEXICON.only_rules


def test_a_stored_inventory_is_the_same(eds_fixtures):
    inventory = Inventory.fit(sentences(eds_fixtures / "train.mrp"), macros=5)
    stored, system = json.dumps(inventory.to_json()), inventory.decoder.system
    for copy in Inventory.from_json(json.loads(stored)), pickle.loads(pickle.dumps(inventory)):
        assert copy.framework == inventory.framework
        assert list(map(str, copy.decoder.system.actions)) == list(map(str, system.actions))
        assert copy.decoder.system.macros.runs == system.macros.runs
        for tag, lexicon in inventory.lexicons.items():
            assert copy.lexicons[tag].rules == lexicon.rules
            assert copy.lexicons[tag].options("_n", "dogs") == lexicon.options("_n", "dogs")


def test_no_phrase_of_the_training_text_is_stored():
    phrase = "which the owls in the old barn had left"
    stored = Lexicon.fit({(None, phrase, "relative_mod"): 1, (None, "o'clock", "hour"): 1})
    assert stored.tables.word_rules.keys() == {"", "o'clock"}
    assert stored.rules[stored.rule_for(None, phrase, "relative_mod")] == Rule("relative_mod")


def test_the_inventory_does_not_depend_on_hashing(eds_fixtures):
    code = (
        "import json, sys; from mrp_parser import formats;"
        "from mrp_parser.decoders.inventory import Inventory;"
        "from mrp_parser.frameworks import Eds;"
        "graphs = formats.read(sys.argv[1]);"
        "inventory = Inventory.fit([Eds().sentence(g) for g in graphs], macros=9);"
        "print(json.dumps(inventory.to_json()))"
    )
    command = [sys.executable, "-c", code, eds_fixtures / "train.mrp"]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    )
    assert first == second


def test_rules_from_the_treebank_reach_the_dev_labels(mrp_data):
    inventory = Inventory.fit(sentences(mrp_data / "eds" / "train.mrp.gz"))
    labels, reached = inventory.lexicons["label"], []
    for sentence in sentences(mrp_data / "eds" / "dev.mrp.gz"):
        for vertex in inventory.framework.to_skeleton(sentence).vertices:
            words, label = sentence.words(vertex), vertex.tags["label"]
            rule = labels.rule_for(vertex.kind, words, label)
            reached.append(rule is not None and labels.rules[rule].apply(words) == label)
    assert sum(reached) / len(reached) >= 0.998


def test_lower_case_words_give_a_known_value_its_capitals():
    seen = [("dofw", "Friday", "Fri"), ("dofw", "Monday", "Mon"), ("named", "Kim", "Kim")]
    seen += [("quoted", "the", "the"), ("quoted", "The", "The"), ("quoted", "The", "The")]
    lexicon, copy = Lexicon.fit(Counter(seen)), Rule("", Edit("keep", "+", "", ""))
    day = lexicon.rules[lexicon.rule_for("dofw", "Friday", "Fri")]
    assert lexicon.value("dofw", "friday", day) == "Fri"
    cases = [("named", "kim"), ("named", "KIM"), ("named", "zed"), ("quoted", "the")]
    assert [lexicon.value(*case, copy) for case in cases] == ["Kim", "KIM", "zed", "the"]


def test_a_further_corpus_can_add_capitals_and_take_them_away():
    old = Lexicon.fit(Counter(("named", name, name) for name in ("Apple", "Kim", "bell")))
    new = old.extended(Counter(("named", name, name) for name in ("apple", "Zed", "Bell")))
    copy, words = Rule("", Edit("keep", "+", "", "")), ["apple", "kim", "zed", "bell"]
    assert [new.value("named", word, copy) for word in words] == ["apple", "Kim", "Zed", "bell"]
    assert old.value("named", "apple", copy) == "Apple"
