import gzip
import json

import pytest
from allennlp.data.data_loaders import MultiProcessDataLoader
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.errors import InputError
from mrp_parser.parsing.batches import cut
from mrp_parser.plugin.batching import PieceSampler
from mrp_parser.plugin.indexers import WordFeatureIndexer
from mrp_parser.plugin.reader import GraphReader
from mrp_parser.plugin.vocabulary import InventoryVocabulary


@pytest.fixture
def reader():
    return GraphReader({"shape": WordFeatureIndexer("shape")})


def ids(instances):
    return [instance["sentence"].metadata.graph.id for instance in instances]


def test_globs_and_lists_are_read_in_order(reader, eds_fixtures):
    files = [str(eds_fixtures / name) for name in ("dev.mrp", "train.mrp")]
    expected = [graph_id for path in files for graph_id in ids(reader.read(path))]
    assert len(expected) == 60
    assert ids(reader.read(str(eds_fixtures / "*.mrp"))) == ids(reader.read(files)) == expected


def test_a_name_that_looks_like_a_glob_is_a_name(reader, tmp_path):
    path = tmp_path / "notes[1].TXT.gz"
    path.write_bytes(gzip.compress("\ufeffOwls hunt.\r\n\r\nSo do cats.".encode()))
    sentences = [instance["sentence"].metadata for instance in reader.read(path)]
    found = [(s.graph.id, s.text, s.has_gold) for s in sentences]
    assert found == [("1", "Owls hunt.", False), ("3", "So do cats.", False)]


def test_workers_share_the_graphs_without_loss_or_doubling(reader, eds_fixtures):
    path = str(eds_fixtures / "*.mrp")
    loader = MultiProcessDataLoader(reader, path, batch_size=4, num_workers=2)
    assert sorted(ids(loader.iter_instances())) == sorted(ids(reader.read(path)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"framework": "eds"}, 'there is no "input"'),
        ({"input": "a", "nodes": [{"id": 0}]}, "the framework is missing"),
        ({"framework": "eds", "input": " ", "nodes": [{"id": 0}]}, "there are nodes, but"),
    ],
)
def test_a_graph_it_cannot_use_is_named(reader, tmp_path, line, cause):
    path = tmp_path / "bad.mrp"
    path.write_text('{"input": "Fine."}\n' + json.dumps({"id": "g7"} | line))
    with pytest.raises(InputError, match=f"bad.mrp:2: graph g7: {cause}"):
        list(reader.read(path))


def test_a_glob_without_matches_is_named(reader, tmp_path):
    with pytest.raises(InputError, match=r"\*\.mrp"):
        list(reader.read(str(tmp_path / "*.mrp")))


def test_the_vocabulary_does_not_depend_on_the_order_of_arrival(reader, eds_fixtures):
    instances = list(reader.read(str(eds_fixtures / "*.mrp")))
    first, second = (InventoryVocabulary.from_graphs(i) for i in (instances, instances[::-1]))
    assert first.inventory.to_json() == second.inventory.to_json()
    for namespace in first.get_namespaces():
        assert first.get_index_to_token_vocabulary(
            namespace
        ) == second.get_index_to_token_vocabulary(namespace)


def test_text_is_refused_as_training_data(reader, tmp_path):
    (tmp_path / "raw.txt").write_text("\nOwls hunt.")
    with pytest.raises(InputError, match="raw.txt:2: graph 2: .*text without a graph"):
        InventoryVocabulary.from_graphs(reader.read(tmp_path / "raw.txt"))


@given(st.lists(st.integers(0, 12)), st.integers(1, 30))
def test_batches_hold_every_row_once_and_keep_to_their_limit(lengths, limit):
    batches = list(cut(range(len(lengths)), lengths, limit))
    rows = [row for batch in batches for row in batch]
    assert rows == sorted(range(len(lengths)), key=lengths.__getitem__)
    assert all(len(b) == 1 or 0 <= len(b) * lengths[b[-1]] <= limit for b in batches) and all(
        batches
    )


def test_the_sampler_cuts_by_word_pieces(build_parser, eds_fixtures):
    reader, model = build_parser()
    loader = MultiProcessDataLoader(
        reader, str(eds_fixtures / "train.mrp"), batch_sampler=PieceSampler(150)
    )
    loader.index_with(model.vocab)
    first, second = ([batch["words"]["pieces"]["pieces"].shape for batch in loader] for _ in "12")
    assert len(first) == len(loader) and first != second and sorted(first) == sorted(second)
    assert 100 < max(shape.numel() for shape in first) <= 150


def test_lemmas_and_tags_come_only_from_a_companion(fixtures, tmp_path):
    trees = str(fixtures / "ud/dev.conllu")
    for path, framework in (trees, "ud"), (fixtures / "dm/dev.sdp", "dm"):
        words = next(iter(GraphReader({}, framework).read(path)))["words"]
        assert {(word.lemma_, word.tag_) for word in words} == {(None, None)}

    reader, path = GraphReader({}, "eds", companion=trees), tmp_path / "in.mrp"
    path.write_text('{"id": "dev-03", "input": "Hens sleep on straw."}')
    (instance,) = reader.read(path)
    assert [(word.lemma_, word.tag_) for word in instance["words"]][0] == ("hen", "NNS")
    for graph_id, cause in ("dev-01", "has another text"), ("x", "lacks this id"):
        path.write_text(json.dumps({"id": graph_id, "input": "Hens sleep on straw."}))
        with pytest.raises(InputError, match=f"in.mrp:1: graph {graph_id}: .*dev.conllu {cause}"):
            list(reader.read(path))
