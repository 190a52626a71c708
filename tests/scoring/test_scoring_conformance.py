"""Our counts against those that mtool gave for the same files."""

import json
from itertools import product

import pytest

from mrp_parser.formats import read
from mrp_parser.scoring import score

EDS = ["eds-lpps-peking", "eds-missing-graphs", "eds-wsj-pet"]
BILEXICAL = ["dm-lpps-damaged", "dm-peking", "psd-107480", "psd-lpps-damaged"]
AMR = ["amr-lpps-damaged", "amr-test"]
UCCA = ["ucca-anchors", "ucca-lpps-damaged", "ucca-small"]


def flat(figures, prefix=""):
    for key, value in figures.items():
        yield from (
            flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
        )


@pytest.mark.parametrize(
    ("name", "metric"),
    [
        *product(EDS, ["mrp", "edm"]),
        *product(BILEXICAL, ["mrp", "sdp"]),
        *product(AMR, ["mrp", "smatch"]),
        *product(UCCA, ["mrp", "ucca"]),
        ("dm-empty", "sdp"),  # mtool's MRP metric crashes on its empty gold graphs
    ],
)
def test_scores_equal_mtools(mrp_data, name, metric):
    folder = mrp_data / "scorer"
    case = json.loads((folder / "expected.json").read_text(encoding="utf-8"))[name]
    ours = score(read(folder / case["gold"]), read(folder / case["system"]), metric).to_json()
    official = case["metrics"][metric]["output"]
    del official["scores"], ours["whole"], ours["paired_by"]
    if metric == "smatch":
        assert ours.pop("exact") == ours["n"]
    assert dict(flat(ours)) == pytest.approx(dict(flat(official)))


def test_the_shared_tasks_mixed_file_scores_1_in_each_framework(mrp_data):
    graphs = list(read(mrp_data / "samples/lpps.mrp.gz"))
    parts = score(graphs, reversed(graphs)).frameworks
    assert {name: (part.pairs, part.total.f1) for name, part in parts.items()} == dict.fromkeys(
        ["amr", "dm", "eds", "psd", "ucca"], (100, 1)
    )
