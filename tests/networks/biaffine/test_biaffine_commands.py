"""A biaffine parser that has learned the fixtures, through the real commands."""

import json
import sys
from dataclasses import replace
from math import exp

import pytest
from allennlp.commands import main as allennlp_main
from allennlp.models import load_archive
from more_itertools import map_reduce

import mrp_parser
from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.graphs.validation import problems
from mrp_parser.parsing.calibration import Calibration
from mrp_parser.parsing.predictions import content
from mrp_parser.scoring import score

NONSENSE = "Zyxq glorped quickly near twelve of those blim , and wugs"
# A new kind, a new role, and new supertags of new kinds and of old ones.
NOVEL = Graph(
    "novel",
    "Zyxq glorped.",
    "eds",
    nodes=(
        Node(0, "alien", (Anchor(0, 4),)),
        Node(1, "_glorp_v_into", (Anchor(5, 13),)),
        Node(2, "udef_q", (Anchor(0, 13),)),
    ),
    edges=(Edge(1, 0, "AGENT"), Edge(2, 1, "BV")),
    tops=(1,),
)


@pytest.fixture(scope="module")
def train(configs, tmp_path_factory):
    """`allennlp train` in this process, which spares importing torch each time."""

    def run(overrides, name="eds_biaffine"):
        folder = tmp_path_factory.mktemp("run")
        arguments = "train", configs / f"{name}.jsonnet", "-s", folder, "-o", json.dumps(overrides)
        with pytest.MonkeyPatch.context() as patch:
            # Training would otherwise take over the logging of all later tests.
            patch.setattr("allennlp.common.logging.prepare_global_logging", lambda *_, **__: None)
            patch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
            allennlp_main()
        return folder / "model.tar.gz"

    return run


@pytest.fixture(scope="module")
def tiny(tiny_overrides):
    widths = {f"model.{h}.hidden_dim": 64 for h in ("supertagger", "arc_scorer", "span_scorer")}
    shared = {key: value for key, value in tiny_overrides.items() if "state_encoder" not in key}
    return shared | widths | {"model.precision": "float32"}


@pytest.fixture(scope="module")
def archive(train, tiny):
    schedule = {"trainer.num_epochs": 2, "data_loader.batches_per_epoch": 70}
    return train(tiny | schedule | {"trainer.optimizer.lr": 0.005})


@pytest.fixture
def parse(tmp_path):
    def run(model, source, *options):
        output = tmp_path / "parsed.mrp"
        assert main(["parse", *map(str, (source, "--model", model, "-o", output, *options))]) == 0
        return list(formats.read(output))

    return run


def test_it_learns_the_fixtures(archive, parse, eds_fixtures):
    first, last = (
        json.loads(archive.with_name(f"metrics_epoch_{n}.json").read_text()) for n in "01"
    )
    assert last["training_loss"] < first["training_loss"] / 2
    gold = eds_fixtures / "train.mrp"
    assert score(formats.read(gold), parse(archive, gold)).total.f1 > 0.95


def test_confidences_are_fitted_and_lower_on_unseen_sentences(archive, parse, eds_fixtures):
    assert Calibration() not in load_archive(archive).model.calibrator.calibrations.values()
    plain = parse(archive, eds_fixtures / "dev.mrp")
    seen, unseen = (
        parse(archive, eds_fixtures / f, "--confidence") for f in ("train.mrp", "dev.mrp")
    )
    assert list(map(content, unseen)) == list(map(content, plain))
    for part in "nodes", "edges":
        means = []
        for graphs in seen, unseen:
            values = [p for graph in graphs for p in graph.metadata["confidence"][part]]
            assert len(values) == sum(len(getattr(graph, part)) for graph in graphs)
            means.append(sum(values) / len(values))
        assert 1 > means[0] > means[1] > 0


def test_n_best_gives_different_valid_graphs_in_order(archive, parse, eds_fixtures):
    parsed = parse(archive, eds_fixtures / "dev.mrp", "--n-best", 4, "--confidence")
    lists = map_reduce(parsed, lambda graph: graph.id.partition("#")[0])
    assert list(lists) == [graph.id for graph in formats.read(eds_fixtures / "dev.mrp")]
    assert not any(map(problems, parsed))
    for graphs in lists.values():
        totals = [graph.metadata["log_probability"] for graph in graphs]
        assert len(set(map(content, graphs))) == len(graphs) == 4
        assert totals == sorted(totals, reverse=True)
        assert sum(map(exp, totals)) <= 1.001  # they are rounded


def test_a_wider_beam_finds_likelier_graphs(archive, parse, tmp_path):
    words = NONSENSE.split()
    (source := tmp_path / "in.txt").write_text(
        "\n".join(" ".join(words[start:] + words[:start]) for start in range(len(words)))
    )
    greedy, wide = (list(map(content, parse(archive, source, "--beam", n))) for n in (1, 16))
    assert greedy != wide

    def total(beam):
        graphs = parse(archive, source, "--beam", beam, "--n-best", 1)
        return sum(graph.metadata["log_probability"] for graph in graphs)

    assert total(16) > total(1)


def test_fine_tuning_starts_as_the_old_model_and_learns_the_new_labels(
    train, archive, parse, eds_fixtures, tmp_path
):
    data = str(tmp_path / "novel.mrp")
    formats.write([replace(NOVEL, id=str(number)) for number in range(2)], data)
    overrides = {"train_data_path": data, "validation_data_path": data, "trainer.num_epochs": 1}
    overrides["model"] = {"type": "from_archive", "archive_file": str(archive)}
    grown = train(overrides | {"trainer.optimizer": {"type": "sgd", "lr": 0}})
    old, new = (load_archive(path).model.inventory.decoder for path in (archive, grown))
    assert (new.kinds.keys() - old.kinds, new.roles.keys() - old.roles) == ({"alien"}, {"AGENT"})
    assert new.supertags.ids.keys() - old.supertags.ids == {("alien",), ("_v", "udef_q")}
    for source in eds_fixtures / "train.mrp", eds_fixtures / "dev.mrp":
        before, after = (parse(path, source, "--n-best", 1) for path in (archive, grown))
        assert list(map(content, after)) == list(map(content, before))
        totals = [graph.metadata["log_probability"] for graph in before]
        assert [g.metadata["log_probability"] for g in after] == pytest.approx(totals, abs=0.01)
    assert score(formats.read(data), parse(grown, data)).total.f1 < 0.6

    tuned = train(overrides | {"data_loader.batches_per_epoch": 80, "trainer.optimizer.lr": 0.01})
    assert score(formats.read(data), parse(tuned, data)).total.f1 == 1


def test_each_member_of_an_ensemble_has_a_say_and_confidences_are_fitted_again(
    train, tiny, archive, eds_fixtures, tmp_path
):
    other, dev = train(tiny | {"model.arc_scorer.hidden_dim": 16}), eds_fixtures / "dev.mrp"

    def joined(name, *arguments):
        assert main(["ensemble", *map(str, arguments), "-o", str(tmp_path / name)]) == 0
        return tmp_path / name

    def totals(path):
        graphs = mrp_parser.load(path).n_best("The owl hunted a mouse.", 3)
        return [graph.metadata["log_probability"] for graph in graphs]

    both, alone = joined("both", archive, other, "--dev", dev), totals(archive)
    assert totals(joined("twice", archive, archive)) == pytest.approx(alone, abs=1e-3)
    assert totals(joined("turned", other, archive)) == pytest.approx(totals(both), abs=1e-3)
    assert totals(both) != pytest.approx(alone, abs=0.1)
    fitted, first = (load_archive(path).model.calibrator.calibrations for path in (both, archive))
    assert all(fitted[part] != pytest.approx(first[part], abs=0.01) for part in fitted)


def test_a_transition_model_cannot_join_it(archive, small_archive, tmp_path, capsys):
    capsys.readouterr()
    assert main(["ensemble", str(archive), str(small_archive), "-o", str(tmp_path / "both")]) == 1
    line = capsys.readouterr().err.splitlines()[-1]  # training in this process has left its logging
    assert f"{small_archive}: cannot join {archive}" in line and "the same system" in line
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        (
            "eds_biaffine",
            {"model.state_encoder": {"type": "stack_lstm"}},
            "the model takes no 'state_encoder'",
        ),
        ("eds_biaffine", {"vocabulary.macros": 5}, "biaffine, the vocabulary takes no 'macros'"),
        ("eds_stack_lstm", {"model.arc_scorer": {}}, "the model takes no 'arc_scorer'"),
        ("dm", {"vocabulary.system": "biaffine"}, "dm has no system 'biaffine'; choose from"),
    ],
)
def test_an_option_of_another_family_is_named(train, tiny_overrides, name, overrides, message):
    shared = {key: value for key, value in tiny_overrides.items() if "state_encoder" not in key}
    with pytest.raises(MrpParserError, match=message):
        train(shared | overrides, name)
