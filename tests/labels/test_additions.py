"""Types, properties, scope labels and MOD links, under either family of parsers."""

from dataclasses import replace

import pytest
import torch
from allennlp.common import Params
from allennlp.models import Model

from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.io.record import Item
from mrp_parser.frameworks import Eds
from mrp_parser.graphs import meaning
from mrp_parser.graphs.graph import Additions
from mrp_parser.networks.growth import grow_weights
from mrp_parser.parsing import shards
from mrp_parser.plugin.reader import sentence_of
from mrp_parser.plugin.vocabulary import with_inventory
from mrp_parser.scoring import score

FAMILIES = ["eds_stack_lstm", "eds_biaffine"]


def made_full(graph):
    """By made-up rules: verbs in -ed are past, and the top has a MOD link to the last node."""
    bindings = [edge for edge in graph.edges if edge.label == "BV"]
    variables = {}
    for node in graph.nodes:
        word = graph.input[slice(*node.anchors[0])].rstrip(".")
        tense = "past" if word.endswith("ed") else "pres"
        variables[node.id] = (("type", "e"), ("TENSE", tense))
    variables |= {edge.source: () for edge in bindings}
    variables |= {edge.target: (("type", "x"), ("NUM", "sg")) for edge in bindings}
    scopes = {edge[:3]: "H" if edge.label == "BV" else "NEQ" for edge in graph.edges}
    link = graph.tops[0], graph.nodes[-1].id
    links = (link,) if link[0] != link[1] else ()
    return meaning.full(replace(graph, additions=Additions(variables, scopes, links)))


@pytest.fixture
def plain(eds_fixtures):
    return list(formats.read(eds_fixtures / "train.mrp"))[:8]


@pytest.fixture
def full_path(plain, tmp_path):
    formats.write(map(made_full, plain), path := str(tmp_path / "full.mrp"))
    return path


def test_the_views_lose_nothing(plain):
    for graph in plain:
        full = made_full(graph)
        assert meaning.plain(full) == graph != full
        assert (
            meaning.full(meaning.plain(full)) == meaning.full(meaning.with_properties(full)) == full
        )


def test_an_edited_graph_keeps_the_additions_of_what_is_left(plain):
    graph = meaning.plain(made_full(plain[1]))
    last = graph.nodes[-1].id
    assert graph.additions.modifications[0][1] == last
    edges = tuple(edge for edge in graph.edges if last not in edge[:2])
    edited = meaning.full(replace(graph, nodes=graph.nodes[:-1], edges=edges))
    assert [edge[:3] for edge in edited.edges] == [edge[:3] for edge in edges]


def test_a_full_graph_is_scored_as_plain_beside_a_plain_one(plain):
    full = list(map(made_full, plain))
    assert score(full, plain).total == score(plain, full).total == score(plain, plain).total
    assert score(full, full).counts["attributes"].correct == sum(len(g.edges) for g in full)


def test_a_missing_or_empty_graph_costs_all_of_its_full_partner(plain):
    full = list(map(made_full, plain))
    empty = replace(plain[0], nodes=(), edges=(), tops=())
    assert score(full, [empty, *full[1:4]]).total.gold == score(full, full).total.gold


def test_a_full_graph_is_scored_with_properties_beside_such_graphs(plain):
    full = list(map(made_full, plain))
    marked = [replace(meaning.with_properties(graph), additions=None) for graph in full]
    assert score(full, marked).total == score(marked, full).total == score(marked, marked).total


def test_beside_full_graphs_those_with_properties_teach_as_plain_ones(plain):
    eds, named = Eds(knows_full_graphs=True), plain[2]
    marked = replace(meaning.with_properties(made_full(named)), additions=None)
    assert {"CARG", "NUM"} <= {name for node in marked.nodes for name, _ in node.properties}
    assert eds.to_skeleton(eds.sentence(marked)) == eds.to_skeleton(eds.sentence(named))
    assert Eds.fit([eds.sentence(made_full(named))]).knows_full_graphs
    assert not Eds.fit([eds.sentence(marked)]).knows_full_graphs


def test_native_eds_gives_properties_after_their_type(plain):
    text = formats.encode(meaning.with_properties(made_full(plain[0])), "eds", "-").decode()
    assert "{x NUM sg}" in text and "{e TENSE past}" in text


def test_convert_says_that_plain_graphs_have_no_more(eds_fixtures, tmp_path, capsys):
    assert (
        main(["convert", str(eds_fixtures / "dev.mrp"), "--full", "-o", f"{tmp_path}/a.mrp"]) == 0
    )
    assert capsys.readouterr().err.count("hold no properties or scope") == 1


def test_a_written_profile_pairs_with_its_skeleton_and_is_no_output_for_itself(
    full_path, tmp_path, capsys
):
    gold, ours = str(tmp_path / "gold"), str(tmp_path / "ours")
    assert main(["convert", full_path, "--to", "profile", "-o", gold]) == 0
    assert main(["convert", gold, "--to", "profile", "-o", ours]) == 0
    assert score(formats.read(gold), formats.read(ours)).total.f1 == 1
    assert main(["convert", ours, "--to", "profile", "-o", ours, "--skeleton", gold]) == 1
    assert "is also an input" in capsys.readouterr().err


def test_a_shard_keeps_the_additions(plain, tmp_path):
    graph = meaning.plain(made_full(plain[1]))
    shards.write(tmp_path / "shard", [Item(graph)])
    ((restored, *_),) = shards.read(tmp_path / "shard")
    assert (restored, restored.additions) == (graph, graph.additions)


@pytest.mark.parametrize("name", FAMILIES)
def test_they_are_learned(build_parser, tensors, plain, full_path, name):
    reader, model = build_parser(name, {"train_data_path": full_path, "model.precision": "float32"})
    batch = tensors(reader, model, reader.read(full_path))
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(120):
        optimizer.zero_grad()
        model.train()(**batch)["loss"].backward()
        optimizer.step()
    parsed = list(model.eval().parser(reader).parse_many(plain))
    assert score(plain, parsed).total.f1 == 1
    assert score(map(made_full, plain), map(meaning.full, parsed)).total.f1 == 1


def test_plain_graphs_teach_nothing_of_them(build_parser, tensors, plain, full_path):
    reader, model = build_parser(overrides={"train_data_path": full_path})
    full, bare = reader.text_to_instance(made_full(plain[0])), reader.text_to_instance(plain[1])
    (network,), tagging = model.members, model.inventory.addition_tagging

    model.train()(**tensors(reader, model, [bare]))["loss"].backward()
    assert all(parameter.grad is None for parameter in network.additions.parameters())
    sentences = [sentence_of(bare), sentence_of(full)]
    golds = list(map(model.inventory.framework.to_skeleton, sentences))
    targets = tagging.targets(sentences, golds)
    assert len(targets.variables) == len(plain[0].nodes)
    assert targets.query.ends.min() == len(sentences[0].tokens)


@pytest.mark.parametrize("value", [None, float("nan")])
def test_any_weights_give_types_that_fit_the_bindings(build_parser, plain, full_path, value):
    reader, model = build_parser("eds_biaffine", {"train_data_path": full_path})
    for parameter in model.members[0].additions.parameters() if value else ():
        parameter.data.fill_(value)
    graphs = list(model.parser(reader).parse_many([*plain, ""]))
    for graph in graphs:
        quantifiers = {edge.source for edge in graph.edges if edge.label == "BV"}
        bound = {edge.target for edge in graph.edges if edge.label == "BV"} - quantifiers
        types = {n: dict(own).get("type") for n, own in graph.additions.variables.items()}
        assert types == {
            node.id: None if node.id in quantifiers else "x" if node.id in bound else "e"
            for node in graph.nodes
        }
        assert len(graph.to_mrs().rels) == len(graph.nodes)
    assert any(graph.edges for graph in graphs)


def test_a_model_of_plain_graphs_says_so_and_can_be_fine_tuned_on_full_ones(
    build_parser, configs, tiny_overrides, full_path
):
    reader, old = build_parser()
    parser = old.parser(reader)
    for ask in lambda: parser.parse("Hi", properties=True), lambda: parser.check_output("mrs"):
        with pytest.raises(MrpParserError, match="not trained on full EDS graphs"):
            ask()
    inventory = old.vocab.inventory.extended(list(map(sentence_of, reader.read(full_path))))
    params = Params.from_file(configs / "eds_stack_lstm.jsonnet", tiny_overrides)["model"]
    new = Model.from_params(params, vocab=with_inventory(inventory, old.vocab)).eval()
    new.load_state_dict(grow_weights(old, new))
    before, after = parser.parse("Hi"), new.parser(reader).parse("Hi")
    assert after == before and len(after.additions.variables) == len(before.nodes) > 0
