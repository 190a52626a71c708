"""Word pieces for a Hugging Face encoder, in overlapping windows where the text is long."""

from collections.abc import Iterator
from pathlib import Path

from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from overrides import overrides

from mrp_parser.errors import MrpParserError
from mrp_parser.networks.pretrained import PieceTokenizer
from mrp_parser.plugin.word_features import follows_space

_DEFAULT_WINDOW = 512
_CACHED_WORDS = 1 << 17


@TokenIndexer.register("mrp_word_pieces")
class WordPieceIndexer(TokenIndexer):
    """Lays a sentence's windows end to end. For each piece it gives

    - `pieces`: its id;
    - `positions`: its place in its window, from 1, so that 0 is padding;
    - `owners`: the word whose vector it goes into, from 1, or 0 for none.

    # Parameters

    model_name : a model on the Hugging Face hub, or a folder.
    max_length : pieces in a window, special ones included. By default 512, or the encoder's
        limit if that is lower.
    pooling : "mean" of a word's pieces, or only its "first" or "last".
    saved : set when an archive is loaded, to the folder that stands in for `model_name`.
    """

    def __init__(
        self,
        model_name: str,
        max_length: int | None = None,
        pooling: str = "mean",
        saved: str | None = None,
    ) -> None:
        super().__init__()
        if pooling not in ("mean", "first", "last"):
            raise MrpParserError(f'pooling is "mean", "first" or "last", not {pooling!r}')
        self._pooling = pooling
        self._tokenizer, limit, self._unknown = (
            PieceTokenizer.load(Path(saved)) if saved else PieceTokenizer.fetch(model_name)
        )
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        sample = self._tokenizer.encode("a")
        ids, special = sample.ids, sample.special_tokens_mask
        self._opening = ids[: special.index(0)]
        self._closing = ids[len(ids) - special[::-1].index(0) :]
        max_length = max_length or min(limit, _DEFAULT_WINDOW)
        self._room = max_length - len(self._opening) - len(self._closing)
        if self._room < 1:
            raise MrpParserError(f"a max_length of {max_length} leaves no room for words")
        self._cache: dict[str, list[int]] = {}

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        """The encoder has its own vocabulary."""

    @overrides
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        ids: list[int] = []
        words: list[int] = []
        # Byte-level vocabularies tell a word's start by the space before it.
        texts = [" " * follows_space(tokens, i) + t.ensure_text() for i, t in enumerate(tokens)]
        for word, pieces in enumerate(self._split(texts), 1):
            others = [word if self._pooling == "mean" else 0] * (len(pieces) - 1)
            words += [word, *others] if self._pooling == "first" else [*others, word]
            ids += pieces
        indexed = self.get_empty_token_list()
        for window, owned in _windows(len(ids), self._room):
            pieces = self._opening + ids[window.start : window.stop] + self._closing
            owners = [words[piece] if piece in owned else 0 for piece in window]
            indexed["pieces"] += pieces
            indexed["positions"] += range(1, len(pieces) + 1)
            indexed["owners"] += [0] * len(self._opening) + owners + [0] * len(self._closing)
        indexed["mask"] = [True] * len(tokens)
        return indexed

    @overrides
    def get_empty_token_list(self) -> IndexedTokenList:
        return {"pieces": [], "positions": [], "owners": [], "mask": []}

    def _split(self, words: list[str]) -> list[list[int]]:
        if len(self._cache) >= _CACHED_WORDS:
            self._cache.clear()
        if new := [word for word in words if word not in self._cache]:
            # A "[SEP]" in a user's text is text. Pickling a tokenizer resets this.
            self._tokenizer.encode_special_tokens = True
            split = self._tokenizer.encode_batch(new, add_special_tokens=False)
            for word, pieces in zip(new, split, strict=True):
                # Tokenizers drop some characters, such as the zero-width space.
                self._cache[word] = pieces.ids or [self._unknown]
        return [self._cache[word] for word in words]


def _windows(length: int, room: int) -> Iterator[tuple[range, range]]:
    """Windows over `length` pieces, each with the part for which it has the best context."""
    margin, start, done = room // 8, 0, 0
    while start + room < length:
        yield range(start, start + room), range(done, start + room - margin)
        done = start + room - margin
        start = done - margin
    yield range(start, length), range(done, length)
