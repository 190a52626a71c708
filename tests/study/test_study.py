"""`mrp-parser study`, and its figures."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.scoring import Counts, mrp
from mrp_parser.study import plots, tables
from mrp_parser.study.comparison import Dev, Result
from mrp_parser.study.figures import measure, reentrant_counts
from mrp_parser.study.runs import Run


def graph(*edges):
    nodes = tuple(Node(n, f"n{n}", (Anchor(2 * n, 2 * n + 1),)) for n in range(4))
    return Graph("1", "a b c d", "eds", nodes, tuple(Edge(*edge) for edge in edges), (0,))


def test_reentrant_edges_are_those_on_a_cycle():
    tree = (0, 1, "ARG1"), (0, 2, "ARG2"), (3, 1, "BV")
    control = graph(*tree, (2, 1, "ARG1"))
    assert reentrant_counts(mrp.matching(control, graph(*tree))) == Counts(3, 0, 0)
    assert reentrant_counts(mrp.matching(control, graph(*tree, (2, 1, "ARG2")))) == Counts(3, 3, 2)
    parallel = graph(*tree, (0, 1, "ARG3"))
    assert reentrant_counts(mrp.matching(parallel, parallel)) == Counts(2, 2, 2)


def test_seeds_are_pooled_and_names_stay_text(eds_fixtures, tmp_path):
    gold = list(formats.read(eds_fixtures / "dev.mrp"))
    formats.write([replace(g, nodes=(), edges=(), tops=()) for g in gold], tmp_path / "empty.mrp")
    perfect, empty = (
        {"dev": measure(gold, path)} for path in (eds_fixtures / "dev.mrp", tmp_path / "empty.mrp")
    )
    odd = "_a|$b$<c>"
    results = [
        Result("eds_a", {1: 1.0}, 1, tmp_path, [perfect, perfect], speed=10),
        Result(odd, {1: 0.5, 2: 1.0}, 2, tmp_path, [perfect, empty], speed=2000),
    ]
    text = tables.markdown(results, [Dev("dev", None, gold)])
    assert r"| \_a\|\$b\$\<c\> | 66.7 | 66.7 | 50.0 | 66.7 | 100.0, 0.0 |" in text
    assert r"| eds_a − \_a\|\$b\$\<c\> | +33.33 (+33.33 to +33.33) |" in text
    assert r"\<c\> | 50.00 | **100.00** |" in text
    for plot in plots.by_length, plots.by_speed:
        assert odd in ElementTree.fromstring(plot(results)).itertext()


@pytest.fixture
def study(configs, eds_fixtures, tiny_overrides, tmp_path, monkeypatch, capfd):
    """It gives the exit status, stdout and the last line of stderr."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(eds_fixtures / "train.mrp", "train.mrp")
    overrides = {key: value for key, value in tiny_overrides.items() if "state_encoder" not in key}

    def run(*options, names=("eds_am",)):
        paths = [str(configs / f"{name}.jsonnet") for name in names]
        data = "--train", "train.mrp", "--dev", str(eds_fixtures / "dev.mrp")
        status = main(["study", *paths, *data, "--overrides", json.dumps(overrides), *options])
        out, err = capfd.readouterr()
        assert "Traceback" not in err
        return status, out, err.splitlines()[-1]

    return run


def test_it_trains_each_run_once_and_never_mixes_studies(study, tmp_path, monkeypatch):
    options = "--seeds", "3", "--rates", "1e-9", "2", "--epochs", "3"
    status, first, _ = study(*options, "--timed", "0")
    folder = tmp_path / "study"
    assert status == 0 and (folder / "results.md").read_text(encoding="utf-8") == first
    assert json.loads((folder / "rates.json").read_text()) == {"eds_am": 2}
    config = json.loads((folder / "eds_am/rate-2-seed-3/config.json").read_text())
    optimizer = config["trainer"]["optimizer"]
    assert (optimizer["lr"], optimizer["parameter_groups"][0][1]["lr"]) == (4e-3, 6e-4)
    assert (config["pytorch_seed"], config["trainer"]["num_epochs"]) == (3, 3)

    monkeypatch.setattr(Run, "_call", lambda *_: pytest.fail("a finished step was repeated"))
    status, again, _ = study(*options, "--timed", "2")
    assert status == 0 and again.startswith(first) and "Sentences/s" in again
    assert "eds_am" in (folder / "speed.svg").read_text(encoding="utf-8")
    assert study("--seeds", "3", "--epochs", "3", "--rates-from", "study", "--timed", "0")[0] == 0

    assert "another config or other data" in study(*options, "--epochs", "4")[2]
    formats.write(list(formats.read("train.mrp"))[1:], "train.mrp")
    assert "another config or other data" in study(*options)[2]


def test_an_unfinished_training_is_recovered_and_its_archive_is_not_taken(study, monkeypatch):
    calls = []

    def interrupted(run, step, *arguments):
        calls.append(arguments[-1])
        (run.folder / "training").mkdir(exist_ok=True)
        for name in "config.json", "model.tar.gz":
            (run.folder / "training" / name).touch()
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "_call", interrupted)
    assert [study()[0], study()[0]] == [130, 130] and calls == ["--force", "--recover"]


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (["eds_am", "eds_am"], [], "two configs are called eds_am"),
        (["eds_am", "ucca_am"], [], "different frameworks: eds_am for eds, ucca_am for ucca"),
        (["absent"], [], "absent.jsonnet"),
        (["eds_am"], ["--train", "absent.mrp"], "absent.mrp"),
        (["eds_am"], ["--dev", "absent.mrp"], "absent.mrp"),
        (["eds_am"], ["--rates-from", "."], "no finished study of eds_am"),
        (["eds_am"], ["-o", "train.mrp"], "train.mrp: File exists"),
    ],
)
def test_a_mistake_is_named_before_any_training(study, tmp_path, names, options, cause):
    status, out, message = study(*options, names=names)
    assert status and not out and cause in message
    assert not (tmp_path / "study").exists()
