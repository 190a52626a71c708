"""`mrp-parser study`, and its figures."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from mrp_parser import formats
from mrp_parser.cli import common, main
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.scoring import Counts, mrp
from mrp_parser.study import plots, tables
from mrp_parser.study.comparison import Result
from mrp_parser.study.dev import Dev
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

    def arguments(*options, names=("eds_am",)):
        paths = [str(configs / f"{name}.jsonnet") for name in names]
        data = "--train", "train.mrp", "--dev", str(eds_fixtures / "dev.mrp")
        return ["study", *paths, *data, "--overrides", json.dumps(overrides), *options]

    def run(*options, **names):
        status = main(arguments(*options, **names))
        out, err = capfd.readouterr()
        assert "Traceback" not in err
        return status, out, err.splitlines()[-1]

    run.arguments = arguments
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


def test_an_interrupted_study_goes_on_even_after_a_move(study, tmp_path, monkeypatch):
    def interrupt(line):
        if line == "  epoch 2 of 5":
            raise KeyboardInterrupt

    options = "--seeds", "1", "--epochs", "5", "--timed", "0"
    with monkeypatch.context() as patch:
        patch.setattr(common, "report", interrupt)
        assert main(study.arguments(*options)) == 130
    first_epoch = (
        tmp_path / "study/eds_am/rate-1-seed-1/training/metrics_epoch_0.json"
    ).read_text()
    (tmp_path / "moved here").mkdir()
    for name in "study", "train.mrp":
        shutil.move(name, "moved here")
    monkeypatch.chdir("moved here")
    assert study(*options)[0] == 0
    run = tmp_path / "moved here/study/eds_am/rate-1-seed-1"
    assert (run / "metrics_epoch_0.json").read_text() == first_epoch  # which has its duration
    assert (run / "metrics_epoch_4.json").exists() and not (run / "training").exists()


def test_a_mistake_in_a_later_config_is_found_before_any_training(study, configs, tmp_path):
    typo = tmp_path / "typo.jsonnet"
    typo.write_text(f"(import '{configs}/eds_am.jsonnet') + {{ model+: {{ edge_modle: {{}} }} }}")
    status, _, message = study(names=["eds_am", tmp_path / "typo"])
    assert status == 1 and "typo, rate 1, seed 1" in message and "takes no 'edge_modle'" in message
    assert not (tmp_path / "study/eds_am").exists()


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (["eds_am", "eds_am"], [], "two configs are called eds_am"),
        (["eds_am", "ucca_am"], [], "different frameworks: eds_am for eds, ucca_am for ucca"),
        (["absent"], [], "absent.jsonnet"),
        (["eds_am"], ["--train", "absent.mrp"], "absent.mrp"),
        (["eds_am"], ["--dev", "absent.mrp"], "absent.mrp"),
        (["eds_am"], ["--dev", "twice.mrp"], "twice.mrp:2: graph 1: an earlier graph has this id"),
        (["ucca_am"], [], "dev.mrp:1: graph dev-01: the framework is 'eds', not 'ucca'"),
        (["{folder}/list"], ["--overrides", "{}"], "list.jsonnet: a config is an object"),
        (["eds_am"], ["--rates-from", "."], "no finished study of eds_am"),
        (["eds_am"], ["-o", "train.mrp"], "train.mrp: File exists"),
    ],
)
def test_a_mistake_is_named_before_any_training(study, tmp_path, names, options, cause):
    (tmp_path / "twice.mrp").write_text(2 * (json.dumps(formats.mrp.to_json(graph())) + "\n"))
    (tmp_path / "list.jsonnet").write_text("[1]")
    status, out, message = study(*options, names=[n.format(folder=tmp_path) for n in names])
    assert status and not out and cause in message
    assert not (tmp_path / "study").exists()
