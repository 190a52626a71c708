"""Files of several frameworks, and the paired bootstrap."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mrp_parser import formats
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.graph import Graph, Node
from mrp_parser.scoring import Counts, bootstrap, score


@pytest.fixture
def mixed(run, owls):
    formats.write([owls["amr"], owls["eds"], owls["ucca"]], "gold.mrp")
    formats.write([owls["eds"], replace(owls["amr"], edges=())], "system.mrp")


def test_a_mixed_file_is_scored_by_framework(run, mixed):
    status, out, err = run("score gold.mrp system.mrp --json")
    figures = json.loads(out)
    parts = {name: part["all"]["f"] for name, part in figures["frameworks"].items()}
    assert parts == {"amr": 10 / 12, "eds": 1, "ucca": 0}
    assert figures["mean_f"] == pytest.approx(11 / 18)
    assert (status, figures["all"]["g"], figures["all"]["c"]) == (0, 31, 17)
    assert err.endswith("scored as empty: 1 (ucca)\n")

    *tables, mean = run("score gold.mrp system.mrp")[1].split("\n\n")
    assert mean == "mean F1 of the frameworks: 61.11\n"
    assert [(table.splitlines()[0], *table.split()[-2:]) for table in tables] == [
        ("amr: 1 graph", "83.33", "0.00"),
        ("eds: 1 graph", "100.00", "100.00"),
        ("ucca: 1 graph", "0.00", "0.00"),
        ("all frameworks: 3 graphs", "70.83", "33.33"),
    ]


def test_one_framework_can_be_picked(run, mixed):
    status, out, err = run("score gold.mrp system.mrp --framework AMR --metric smatch --json")
    assert (status, json.loads(out)["f"], err) == (0, 10 / 12, "")
    status, _, err = run("score gold.mrp system.mrp --framework dm")
    assert status == 1 and "'dm'; there are amr, eds, ucca" in err


def test_picking_a_framework_says_what_an_sdp_file_holds(owls):
    gold = [owls["dm"], replace(owls["dm"], framework="psd", edges=())]
    system = [replace(owls["dm"], framework="sdp")]
    assert score(gold, system, "sdp", framework="dm").total == Counts(3, 3, 3)


def corpus(right):
    """One node a sentence, so that F1 against all-right graphs is the share of right ones."""
    return [Graph(str(n), "Hi", "amr", (Node(0, f"is-{ok}"),)) for n, ok in enumerate(right)]


def scores(*systems):
    return [score(corpus([True] * len(right)), corpus(right)) for right in systems]


def test_the_bootstrap_agrees_with_the_normal_approximation():
    rng = random.Random(0)
    first, second = ([rng.random() < share for _ in range(400)] for share in (0.8, 0.75))
    gains = np.subtract(first, second, dtype=float)
    expected = stats.ttest_1samp(gains, 0)
    test = bootstrap(*scores(first, second))
    assert test.difference == pytest.approx(gains.mean())
    assert (test.low, test.high) == pytest.approx(expected.confidence_interval(), abs=0.005)
    assert test.p_value == pytest.approx(expected.pvalue, abs=0.03)


def test_the_bootstrap_is_seeded_and_symmetric():
    first, second = scores([True, True, False] * 20, [False, True] * 30)
    test = bootstrap(first, second, 500)
    assert test == bootstrap(first, second, 500) != bootstrap(first, second, 500, seed=1)
    turned = bootstrap(second, first, 500)
    assert (-turned.high, turned.p_value) == pytest.approx((test.low, test.p_value))


def test_equal_systems_and_few_sentences_prove_nothing():
    assert bootstrap(*scores([True, False] * 9, [True, False] * 9), 99)[2:] == (0, 0, 0, 1)
    assert bootstrap(*scores([True] * 3, [False] * 3), 99).p_value == 0.25


def test_scores_of_other_sentences_are_refused():
    with pytest.raises(MrpParserError, match="same gold graphs"):
        bootstrap(*scores([True], [True, True]))


def test_the_command_pairs_sentences_in_any_order(run):
    first, second = [True] * 30, [True, False] * 15
    formats.write(corpus(first), "gold.mrp")
    formats.write(corpus(second)[::-1], "other.mrp")
    expected = bootstrap(*scores(first, second), seed=3)
    command = "score gold.mrp gold.mrp --against other.mrp --seed 3"
    assert json.loads(run(f"{command} --json")[1])["against"] == expected._asdict()
    assert "F1 100.00 against 50.00: +50.00, 95% interval +3" in run(command)[1]


def test_each_framework_has_its_own_test(run, mixed):
    figures = json.loads(run("score gold.mrp gold.mrp --against system.mrp --json")[1])
    gains = [part["against"]["difference"] for part in figures["frameworks"].values()]
    assert gains == pytest.approx([1 / 6, 0, 1])
