"""Encoders of several architectures and tokenizers, all tiny and random."""

import json
import shutil
import string
from pathlib import Path

import pytest
import transformers
from allennlp.common import Params
from allennlp.data import Token, Vocabulary
from allennlp.models import load_archive
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

import mrp_parser
from mrp_parser.archives.tokenizer import PieceTokenizer
from mrp_parser.cli import main
from mrp_parser.errors import MrpParserError
from mrp_parser.graphs.validation import problems
from mrp_parser.parsing.word_features import Word
from mrp_parser.parsing.word_pieces import PieceSplitter

INDEXER = "dataset_reader.token_indexers.pieces"
EMBEDDER = "model.embedder.token_embedders.pieces"
TEXT = "Owls, Kim's (old) owls hunt."
FORMS = "Owls", ",", " Kim", "'s", " (", "old", ")", " owls", " hunt", "."
WORDS = [Word(form.strip(), n == 0 or form[0] == " ") for n, form in enumerate(FORMS)]

BERT = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
BERT |= {"intermediate_size": 16, "max_position_embeddings": 40}
BART = {"d_model": 16, "max_position_embeddings": 40}
for part in "encoder", "decoder":
    BART |= {f"{part}_layers": 2, f"{part}_attention_heads": 2, f"{part}_ffn_dim": 16}
IDS = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
ARCHITECTURES = {
    "t5": {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2},
    "bart": BART,
    "xlnet": {"d_model": 16, "n_layer": 2, "n_head": 2, "d_inner": 16},
    "xlm-roberta": BERT,
    "modernbert": BERT | IDS,
    "xmod": BERT,  # which must be told its language
}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Makes a folder with a SentencePiece tokenizer that knows no limit, and an architecture."""
    letters = "▁" + string.ascii_letters + string.digits + string.punctuation
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *letters, "▁owls", "▁(", "'s"]

    def make(kind):
        folder = tmp_path_factory.mktemp(kind)
        transformers.XLMRobertaTokenizer(vocab=[(p, -1.0) for p in pieces]).save_pretrained(folder)
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(pieces), **ARCHITECTURES[kind]
        )
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture
def train(allennlp, configs):
    def run(name, overrides=None, *flags, folder="run"):
        quick = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 4}
        given = json.dumps(quick | {f"{EMBEDDER}.model_name": name} | (overrides or {}))
        allennlp("train", configs / "eds_biaffine.jsonnet", "-s", folder, "-o", given, *flags)
        return f"{folder}/model.tar.gz"

    return run


def pieces_in(archive, overrides=""):
    indexer = load_archive(archive, overrides=overrides).dataset_reader.token_indexers["pieces"]
    tokens, end = [], 0
    for word in WORDS:
        start = TEXT.index(word.form, end)
        tokens.append(Token(word.form, start, end := start + len(word.form)))
    return indexer.tokens_to_indices(tokens, Vocabulary())


@pytest.mark.parametrize(
    ("kind", "layers"),
    [("t5", None), ("t5", 1), ("bart", 1), ("xlnet", 1), ("xlm-roberta", None), ("modernbert", 1)],
)
def test_an_architecture_trains_and_parses_a_long_sentence(train, encoder, kind, layers):
    name = encoder(kind)
    archive = train(name, {f"{EMBEDDER}.layers": layers})
    shutil.rmtree(name)
    graph = mrp_parser.load(archive).parse("The old owls hunt mice and " * 6 + "sleep.")
    assert graph.nodes and not problems(graph)
    weights = load_archive(archive).model.state_dict()
    assert sum(".mix.scalar_parameters." in key for key in weights) == (layers or 2)
    assert not any(".decoder." in key for key in weights)


def test_an_architecture_that_needs_more_than_pieces_is_refused_at_the_start(train, encoder):
    with pytest.raises(MrpParserError, match=r"cannot encode words: .*language"):
        train(encoder("xmod"))
    assert not Path("run").exists()


@pytest.mark.parametrize(("kind", "limit"), [("xlm-roberta", 38), ("bart", 40)])
def test_a_window_cannot_be_longer_than_the_encoder_takes(train, encoder, kind, limit):
    name = encoder(kind)
    with pytest.raises(MrpParserError, match=f"max_length is {limit + 1}, .* only {limit} pieces"):
        train(name, {f"{INDEXER}.max_length": limit + 1})
    assert not Path("run").exists()
    archive = train(name, {f"{INDEXER}.max_length": limit})
    reader = load_archive(archive, overrides={f"{INDEXER}.max_length": 99}).dataset_reader
    assert reader.token_indexers["pieces"].options["max_length"] == limit


def test_two_encoders_under_one_key_are_refused(train, encoder, tiny_encoder):
    with pytest.raises(MrpParserError, match="the key 'pieces' has two encoders"):
        train(encoder("xlm-roberta"), {f"{INDEXER}.model_name": tiny_encoder})
    assert not Path("run").exists()
    assert Path(train(tiny_encoder, {f"{INDEXER}.model_name": tiny_encoder + "/"})).exists()


@pytest.mark.parametrize(
    ("config", "name"),
    [
        ("eds_default", "sentence-transformers/all-MiniLM-L6-v2"),
        ("eds_large", "sentence-transformers/all-MiniLM-L12-v2"),
        ("ucca_modernbert_large", "answerdotai/ModernBERT-large"),
    ],
)
def test_the_indexer_takes_the_embedders_name(configs, config, name):
    for overrides, wanted in ({}, name), ({f"{EMBEDDER}.model_name": "other"}, "other"):
        flat = Params.from_file(configs / f"{config}.jsonnet", overrides).as_flat_dict()
        assert flat[f"{INDEXER}.model_name"] == flat[f"{EMBEDDER}.model_name"] == wanted


@pytest.mark.parametrize(
    ("normalizer", "pre_tokenizer"),
    [
        (None, pre_tokenizers.ByteLevel(add_prefix_space=False)),
        (None, pre_tokenizers.ByteLevel(add_prefix_space=True)),
        (None, pre_tokenizers.Metaspace()),
        (None, pre_tokenizers.Metaspace(prepend_scheme="first")),
        (
            None,
            pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]),
        ),
        (normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]), None),
        (normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()),
    ],
    ids=["roberta", "spaced bytes", "xlnet", "mistral", "xlm-r", "llama", "bert"],
)
def test_words_get_the_pieces_of_the_whole_text(normalizer, pre_tokenizer):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    # From single words, so that no piece spans two.
    trainer = trainers.BpeTrainer(show_progress=False, initial_alphabet=list("▁Ġa" + TEXT))
    tokenizer.train_from_iterator([form.strip() for form in FORMS], trainer)
    expected = tokenizer.encode(TEXT).ids
    splitter = PieceSplitter(PieceTokenizer(tokenizer, 512, 0, running_text=True), None, "mean")
    pieces = splitter.split(WORDS)
    assert pieces.pieces == expected and set(pieces.owners) == set(range(1, len(WORDS) + 1))


def test_older_runs_keep_their_pieces_wherever_they_go(train, encoder, allennlp, monkeypatch):
    name = encoder("xlm-roberta")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    own = tokenizer(TEXT).input_ids
    spaced = tokenizer(" ".join(word.form for word in WORDS)).input_ids
    assert pieces_in(train(name))["pieces"] == own != spaced

    shutil.copytree("run", "old")
    path = Path("old/encoders/pieces/tokenizer_config.json")
    path.write_text(json.dumps({"model_max_length": 38, "unk_token_id": 3}))
    recovered = train(name, None, "--recover", folder="old")
    tuned = {"model": {"type": "from_archive", "archive_file": recovered}}
    config = Params.from_file("old/config.json", tuned)
    config.to_file("tuned.json")
    allennlp("train", "tuned.json", "-s", "tuned")
    assert pieces_in(recovered)["pieces"] == pieces_in("tuned")["pieces"] == spaced

    assert main(["export", "run", "-o", "exported.tar.gz"]) == 0
    split, seen = PieceSplitter.split, []
    monkeypatch.setattr(
        PieceSplitter, "split", lambda *given: seen.append(split(*given)) or seen[-1]
    )
    mrp_parser.load("exported.tar.gz").parse(TEXT)
    assert seen[-1].pieces == own
