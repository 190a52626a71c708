import shutil

import pytest
import torch
from allennlp.data import Batch, Instance, Token, Vocabulary
from allennlp.data.fields import TextField
from transformers import AutoTokenizer

from mrp_parser.errors import MrpParserError
from mrp_parser.networks.word_embedder import TransformerWordEmbedder
from mrp_parser.parsing.word_features import shape
from mrp_parser.plugin.indexers import WordPieceIndexer


def index(indexer, *texts):
    fields = [
        TextField([Token(word) for word in text.split(" ")], {"p": indexer}) for text in texts
    ]
    batch = Batch([Instance({"words": field}) for field in fields])
    batch.index_instances(Vocabulary())
    return batch.as_tensor_dict()["words"]["p"]


@pytest.fixture(scope="module")
def embedder(tiny_encoder):
    return TransformerWordEmbedder(tiny_encoder).eval()


@pytest.mark.parametrize(
    ("pooling", "pieces"), [("mean", [3, 4, 5]), ("first", [3]), ("last", [5])]
)
def test_a_word_is_pooled_from_the_encoders_own_output(tiny_encoder, embedder, pooling, pieces):
    plain = AutoTokenizer.from_pretrained(tiny_encoder)("an owl", return_tensors="pt")
    expected = embedder.encoder(**plain).last_hidden_state[0, pieces].mean(0)
    vectors = embedder(**index(WordPieceIndexer(tiny_encoder, pooling=pooling), "an owl"))
    torch.testing.assert_close(vectors[0, 1], expected)


@pytest.mark.parametrize("max_length", [3, 10, 20, None])
def test_windows_give_each_piece_to_its_word_once(tiny_encoder, max_length):
    words = ["owl", "a", "b" * 70, *"cd" * 30]
    indexed = index(WordPieceIndexer(tiny_encoder, max_length), " ".join(words))
    assert indexed["positions"].max() == (max_length or 48)
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    owned = [indexed["pieces"][indexed["owners"] == n + 1] for n in range(len(words))]
    assert [tokenizer.decode(pieces) for pieces in owned] == words


def test_long_and_short_sentences_do_not_disturb_each_other(tiny_encoder, embedder):
    indexer, texts = WordPieceIndexer(tiny_encoder), ["an owl", "some more owls " * 20 + "go"]
    together = embedder(**index(indexer, *texts))
    for vectors, text in zip(together, texts, strict=True):
        (alone,) = embedder(**index(indexer, text))
        torch.testing.assert_close(vectors[: len(alone)], alone)


def test_special_and_invisible_words_are_text(tiny_encoder):
    indexed = index(WordPieceIndexer(tiny_encoder), "[SEP] \u200b")
    pieces = AutoTokenizer.from_pretrained(tiny_encoder).convert_ids_to_tokens(indexed["pieces"][0])
    assert " ".join(pieces) == "[CLS] [ s ##e ##p ] [UNK] [SEP]"


def test_masking_hides_its_share_of_the_words_pieces_in_training_only(tiny_encoder):
    embedder, seen = TransformerWordEmbedder(tiny_encoder, masking=0.25), []
    embedder.encoder.get_input_embeddings().register_forward_pre_hook(lambda _, x: seen.extend(x))
    indexed = index(WordPieceIndexer(tiny_encoder), *["some more owls"] * 40, *["an owl"] * 10)
    torch.manual_seed(0)
    embedder.train()(**indexed)
    embedder.eval()(**indexed)
    trained, parsed = seen
    assert torch.equal(parsed, indexed["pieces"])
    changed, in_words = trained != parsed, indexed["owners"] > 0
    assert set(trained[changed].tolist()) == {
        AutoTokenizer.from_pretrained(tiny_encoder).mask_token_id
    }
    assert not changed[~in_words].any()
    assert changed[in_words].float().mean() == pytest.approx(0.25, abs=0.05)


def test_masking_needs_a_share_and_a_mask_token(tiny_encoder, tmp_path):
    with pytest.raises(MrpParserError, match="masking is a share from 0 to below 1, not 15"):
        TransformerWordEmbedder(tiny_encoder, masking=15)
    shutil.copytree(tiny_encoder, tmp_path, dirs_exist_ok=True)
    AutoTokenizer.from_pretrained(tiny_encoder, mask_token=None).save_pretrained(tmp_path)
    with pytest.raises(MrpParserError, match="has no mask token, so masking must be 0"):
        TransformerWordEmbedder(str(tmp_path), masking=0.1)


def test_a_frozen_encoder_trains_only_its_layer_mix(tiny_encoder):
    embedder = TransformerWordEmbedder(tiny_encoder, train_parameters=False, layer_mix=True).train()
    indexed = index(WordPieceIndexer(tiny_encoder), "an owl")
    assert torch.equal(embedder(**indexed), embedder(**indexed))
    embedder(**indexed).square().sum().backward()
    trained = {name.split(".")[0] for name, p in embedder.named_parameters() if p.grad is not None}
    assert trained == {"mix"}


@pytest.mark.parametrize("component", [WordPieceIndexer, TransformerWordEmbedder])
def test_a_folder_without_an_encoder_is_named(component, tmp_path):
    with pytest.raises(MrpParserError, match=tmp_path.name):
        component(str(tmp_path))


def test_shapes():
    words = ["Kim", "IBM", "owl", "1.5", "McCoy", "Éire"]
    assert [shape(word) for word in words] == ["Xx", "X", "x", "dpd", "XxXx", "Xx"]
