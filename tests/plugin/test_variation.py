import inspect
import random

import pytest

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.graph import Anchor, Graph, Node
from mrp_parser.graphs.validation import problems
from mrp_parser.plugin.habits import lower_cased, without_final_stop
from mrp_parser.plugin.reader import GraphReader
from mrp_parser.plugin.variation import VariedLoader


def named(text, *nodes):
    nodes = (Node(n, "named", (Anchor(a, b),), (("carg", c),)) for n, (a, b, c) in enumerate(nodes))
    return Graph("1", text, "eds", tuple(nodes), tops=(0,))


def test_a_copied_name_is_lowered_and_a_learned_one_is_not():
    lowered = lower_cased(named("Kim, U.S.", (0, 4, "Kim"), (5, 9, "US")))
    assert lowered == named("kim, u.s.", (0, 4, "kim"), (5, 9, "US"))


def test_anchors_end_with_the_shorter_text():
    assert without_final_stop(named("Kim?!", (0, 5, "Kim"))) == named("Kim", (0, 3, "Kim"))


@pytest.mark.parametrize(
    ("change", "graph"),
    [
        (lower_cased, named("İzmir won", (0, 5, "İzmir"))),
        (without_final_stop, named("Kim !", (0, 3, "Kim"), (4, 5, "!"))),
        (without_final_stop, Graph("1", "...", "eds")),
    ],
)
def test_a_change_that_would_spoil_the_graph_is_not_made(change, graph):
    assert change(graph) == graph


def test_changed_fixtures_are_valid(eds_fixtures):
    for graph in formats.read(eds_fixtures / "train.mrp"):
        assert problems(without_final_stop(lower_cased(graph))) == []


def test_each_epoch_changes_other_sentences_and_the_originals_stay(build_parser, eds_fixtures):
    reader, model = build_parser()
    path = str(eds_fixtures / "train.mrp")
    loader = VariedLoader(lower_case=0.5, reader=reader, data_path=path, batch_size=8)
    loader.index_with(model.vocab)
    random.seed(0)
    first, second = ([s.text for batch in loader for s in batch["sentence"]] for _ in "12")
    originals = [graph.input for graph in formats.read(path)]
    assert originals != first != second
    assert all(text in (given, given.lower()) for text, given in zip(first, originals, strict=True))
    assert [i["sentence"].metadata.text for i in loader.iter_instances()] == originals


def test_given_tokens_and_wrong_shares_are_refused(fixtures):
    options = {"reader": GraphReader({}, "ud"), "data_path": str(fixtures / "ud/dev.conllu")}
    with pytest.raises(MrpParserError, match="from 0 to 1"):
        VariedLoader(lower_case=15, batch_size=1, **options)
    loader = VariedLoader(lower_case=0.1, batch_size=1, **options)
    with pytest.raises(InputError, match="dev.conllu:1: .*given tokens"):
        loader._varied(next(loader.iter_instances()))


def test_a_model_learns_from_every_change_at_once(build_parser, eds_fixtures):
    reader, model = build_parser(overrides={"dataset_reader.tokenizer": "everyday"})
    options = inspect.signature(VariedLoader.__init__).parameters
    shares = {name: 0.5 for name, option in options.items() if option.default == 0}
    path = str(eds_fixtures / "train.mrp")
    loader = VariedLoader(**shares, reader=reader, data_path=path, batch_size=50)
    loader.index_with(model.vocab)
    random.seed(0)
    (batch,) = loader
    texts = " ".join(sentence.text for sentence in batch["sentence"])
    assert "@" in texts or "://" in texts.lower()
    assert model.train()(**batch)["loss"].isfinite()
