"""The dataset reader with the tokenizer for everyday text."""

import pytest

from mrp_parser import formats
from mrp_parser.decoders.replay import replay
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.skeleton import Span, Vertex
from mrp_parser.plugin.reader import GraphReader
from mrp_parser.scoring import score

EVERYDAY = GraphReader({}, tokenizer="everyday")


def sentence(text, reader=EVERYDAY):
    return reader.sentence(Graph("1", text), None, None)


def test_without_the_option_the_text_is_not_cleaned():
    tokens = sentence("ﬁrms dont", GraphReader({})).tokens
    assert [token.form for token in tokens] == ["ﬁrms", "dont"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokenizer": "new"}, "choose from plain, everyday"),
        ({"tokenizer": "everyday", "framework": "ud"}, "is for eds, not for ud"),
    ],
)
def test_a_wrong_tokenizer_is_refused(options, message):
    with pytest.raises(MrpParserError, match=message):
        GraphReader({}, **options)


def test_label_rules_see_the_clean_text_of_a_phrase():
    words = sentence("ad\u200b-hoc  proﬁt 's").words
    assert words(Vertex(None, (Span(0, 4),), {})) == "ad-hoc profit's"


def test_the_network_gets_the_input_of_the_plain_text(build_parser, tensors):
    reader, model = build_parser(overrides={"dataset_reader.tokenizer": "everyday"})
    texts = (
        "Kim said , `` I ca n't pay Lee 's ﬁrm $1.2bn\u200b. ''",
        "Kim said, \"I can't pay Lee's firm $1.2 billion.\"",
        "Kim said,\"I can't pay Lee's firm $1.2 billion.\"",
    )
    words = tensors(reader, model, (reader.text_to_instance(Graph("1", t)) for t in texts))["words"]
    assert all(rows[0].equal(rows[1]) for arrays in words.values() for rows in arrays.values())
    assert not words["shape"]["tokens"][1].equal(words["shape"]["tokens"][2])


@pytest.mark.parametrize("name", ["dev", "mixed-dev"])
def test_gold_graphs_can_be_built_over_its_tokens(mrp_data, name):
    golds = list(formats.read(mrp_data / f"eds/{name}.mrp.gz"))
    replays = replay([EVERYDAY.sentence(graph, None, None) for graph in golds], "biaffine")
    assert score(golds, [rebuilt.graph for rebuilt in replays]).total.f1 >= 0.997


@pytest.mark.parametrize("typed", ["nt", " n't", "n´t"])
def test_every_negation_of_a_corpus_survives_another_spelling(mrp_data, typed):
    texts = [g.input for g in formats.read(mrp_data / "eds/dev.mrp.gz") if "n't" in g.input]
    assert len(texts) > 100
    for text in texts:
        plain, untidy = sentence(text), sentence(text.replace("n't", typed))
        assert [t.form for t in untidy.tokens] == [t.form for t in plain.tokens]
