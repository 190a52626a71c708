"""Word pieces for a Hugging Face encoder, in overlapping windows where the text is long."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrp_parser.archives.tokenizer import PieceTokenizer
from mrp_parser.errors import MrpParserError
from mrp_parser.parsing.word_features import Word

_DEFAULT_WINDOW = 512
_CACHED_WORDS = 1 << 17


class Pieces(NamedTuple):
    """A sentence's windows, laid end to end. Each list has a number for each piece."""

    pieces: list[int]  # its id
    positions: list[int]  # its place in its window, from 1, so that 0 is padding
    owners: list[int]  # the word whose vector it goes into, from 1, or 0 for none


class PieceSplitter:
    """A window has `max_length` pieces, special ones included.

    `pooling` says which pieces a word owns: all ("mean"), or its "first" or "last".
    """

    def __init__(self, tokenizer: PieceTokenizer, max_length: int | None, pooling: str) -> None:
        if pooling not in ("mean", "first", "last"):
            raise MrpParserError(f'pooling is "mean", "first" or "last", not {pooling!r}')
        self._pooling = pooling
        self._tokenizer, limit, self._unknown = tokenizer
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

    def split(self, words: Sequence[Word]) -> Pieces:
        ids: list[int] = []
        owners: list[int] = []
        # Byte-level vocabularies tell a word's start by the space before it.
        texts = [" " * word.follows_space + word.form for word in words]
        for word, pieces in enumerate(map(self._pieces_of, texts), 1):
            others = [word if self._pooling == "mean" else 0] * (len(pieces) - 1)
            owners += [word, *others] if self._pooling == "first" else [*others, word]
            ids += pieces
        result = Pieces([], [], [])
        for window, owned in _windows(len(ids), self._room):
            pieces = self._opening + ids[window.start : window.stop] + self._closing
            inner = [owners[piece] if piece in owned else 0 for piece in window]
            result.pieces.extend(pieces)
            result.positions.extend(range(1, len(pieces) + 1))
            result.owners.extend([0] * len(self._opening) + inner + [0] * len(self._closing))
        return result

    def _pieces_of(self, word: str) -> list[int]:
        if (known := self._cache.get(word)) is not None:
            return known
        if len(self._cache) >= _CACHED_WORDS:
            self._cache.clear()
        # A "[SEP]" in a user's text is text. Pickling a tokenizer resets this.
        self._tokenizer.encode_special_tokens = True
        # Not `encode_batch`, whose threads do not survive a fork.
        ids: list[int] = self._tokenizer.encode(word, add_special_tokens=False).ids
        # Tokenizers drop some characters, such as the zero-width space.
        self._cache[word] = ids = ids or [self._unknown]
        return ids


def _windows(length: int, room: int) -> Iterator[tuple[range, range]]:
    """Windows over `length` pieces, each with the part for which it has the best context."""
    margin, start, done = room // 8, 0, 0
    while start + room < length:
        yield range(start, start + room), range(done, start + room - margin)
        done = start + room - margin
        start = done - margin
    yield range(start, length), range(done, length)
