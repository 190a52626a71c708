"""Word pieces and word features, as AllenNLP's token indexers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from overrides import overrides

from mrp_parser.archives.tokenizer import PieceTokenizer
from mrp_parser.errors import MrpParserError
from mrp_parser.networks.pretrained import fetch_tokenizer, most_pieces
from mrp_parser.parsing.word_features import WORD_FEATURES, FeatureIds, Word
from mrp_parser.parsing.word_pieces import Pieces, PieceSplitter


@TokenIndexer.register("mrp_word_pieces")
class WordPieceIndexer(TokenIndexer):
    """Gives the fields of `Pieces`, and a `mask` over the words.

    # Parameters

    model_name : a model on the Hugging Face hub, or a folder. A config may leave it to the
        embedder with the same key.
    max_length : pieces in a window, special ones included. By default 512, or the encoder's
        limit if that is lower.
    pooling : "mean" of a word's pieces, or only its "first" or "last".
    saved : set by training and by loading, to the folder that stands in for `model_name`.
    """

    def __init__(
        self,
        model_name: str,
        max_length: int | None = None,
        pooling: str = "mean",
        saved: str | None = None,
    ) -> None:
        super().__init__()
        tokenizer = PieceTokenizer.load(Path(saved)) if saved else fetch_tokenizer(model_name)
        if saved and max_length:
            # Training refuses a longer one, but an archive or an override may still have it.
            max_length = min(max_length, most_pieces(Path(saved)) or max_length)
        self.options: dict[str, Any] = {"max_length": max_length, "pooling": pooling}
        self._splitter = PieceSplitter(tokenizer, **self.options)

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """The encoder has its own vocabulary."""

    @overrides
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        return self._splitter.split(_words(tokens))._asdict() | {"mask": [True] * len(tokens)}

    @overrides
    def get_empty_token_list(self) -> IndexedTokenList:
        return {name: [] for name in (*Pieces._fields, "mask")}


@TokenIndexer.register("mrp_word_feature")
class WordFeatureIndexer(TokenIndexer):
    """Indexes each word's "shape", "suffix", "lemma" or "pos", in the namespace of that name."""

    def __init__(self, feature: str) -> None:
        super().__init__()
        if feature not in WORD_FEATURES:
            raise MrpParserError(f"no feature {feature!r}; choose from {', '.join(WORD_FEATURES)}")
        self._feature = feature

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        # A token alone does not say what precedes it.
        words = (_word(token, follows_space) for follows_space in (True, False))
        for value in dict.fromkeys(map(WORD_FEATURES[self._feature], words)):
            counter[self._feature][value] += 1

    @overrides
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        return {"tokens": self.ids(vocabulary).of(_words(tokens))}

    def ids(self, vocabulary: Vocabulary) -> FeatureIds:
        ids = vocabulary.get_token_to_index_vocabulary(self._feature)
        return FeatureIds(self._feature, ids, ids[vocabulary._oov_token])

    @overrides
    def get_empty_token_list(self) -> IndexedTokenList:
        return {"tokens": []}


def _words(tokens: Sequence[Token]) -> list[Word]:
    return [
        _word(token, index == 0 or tokens[index - 1].idx_end != token.idx)
        for index, token in enumerate(tokens)
    ]


def _word(token: Token, follows_space: bool) -> Word:
    return Word(token.ensure_text(), follows_space, token.lemma_, token.tag_)
