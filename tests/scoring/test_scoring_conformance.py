"""Our counts against those that mtool gave for the same files."""

import json
from itertools import product

import pytest

from mrp_parser.formats import read
from mrp_parser.scoring import score

EDS = ["eds-lpps-peking", "eds-missing-graphs", "eds-wsj-pet"]
BILEXICAL = ["dm-lpps-damaged", "dm-peking", "psd-107480", "psd-lpps-damaged"]
OTHERS = [
    "amr-lpps-damaged",
    "amr-test",
    "ucca-anchors",
    "ucca-small",
]


def both_scores(mrp_data, name, metric):
    folder = mrp_data / "scorer"
    case = json.loads((folder / "expected.json").read_text(encoding="utf-8"))[name]
    ours = score(read(folder / case["gold"]), read(folder / case["system"]), metric)
    official = case["metrics"][metric]["output"]
    del official["scores"]
    return ours.to_json(), official


@pytest.mark.parametrize(
    ("name", "metric"),
    # mtool's MRP metric crashes on the empty gold graphs.
    [*product(EDS, ["mrp", "edm"]), *product(BILEXICAL, ["mrp", "sdp"]), ("dm-empty", "sdp")],
)
def test_scores_equal_mtools(mrp_data, name, metric):
    ours, official = both_scores(mrp_data, name, metric)
    assert ours == {key: pytest.approx(value) for key, value in official.items()}


@pytest.mark.parametrize("name", OTHERS)
def test_other_frameworks_have_mtools_totals(mrp_data, name):
    ours, official = both_scores(mrp_data, name, "mrp")
    assert ours["all"] == pytest.approx(official["all"])


def test_ucca_can_exceed_mtool_which_restricts_the_correspondence(mrp_data):
    ours, official = both_scores(mrp_data, "ucca-lpps-damaged", "mrp")
    assert [ours["all"][key] for key in "gs"] == [official["all"][key] for key in "gs"]
    assert ours["all"]["c"] >= official["all"]["c"]
