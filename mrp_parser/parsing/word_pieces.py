"""Word pieces for a Hugging Face encoder, in overlapping windows where the text is long."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tokenizers import Tokenizer, models

from mrp_parser.archives.tokenizer import PieceTokenizer
from mrp_parser.errors import MrpParserError
from mrp_parser.parsing.word_features import Word

_DEFAULT_WINDOW = 512
_CACHED_WORDS = 1 << 17
# The steps of a tokenizer that put a space before its text, and the settings that stop them.
_NO_OPENING_SPACE: dict[str, dict[str, object]] = {
    "Metaspace": {"prepend_scheme": "never"},
    "ByteLevel": {"add_prefix_space": False},
    "Prepend": {"prepend": ""},
}


class Pieces(NamedTuple):
    """A sentence's windows, laid end to end. Each list has a number for each piece."""

    pieces: list[int]  # its id
    positions: list[int]  # its place in its window, from 1, so that 0 is padding
    owners: list[int]  # the word whose vector it goes into, from 1, or 0 for none


class PieceSplitter:
    """A window has `max_length` pieces, special ones included.

    `pooling` says which pieces a word owns: all ("mean"), or its "first" or "last".
    Each word is split alone, so that no piece belongs to two.
    """

    def __init__(self, tokenizer: PieceTokenizer, max_length: int | None, pooling: str) -> None:
        if pooling not in ("mean", "first", "last"):
            raise MrpParserError(f'pooling is "mean", "first" or "last", not {pooling!r}')
        self._pooling = pooling
        self._tokenizer, limit, self._unknown, self._is_running_text = tokenizer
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
        self._cache: dict[tuple[Tokenizer, str], list[int]] = {}
        self._attached = self._spaced = self._tokenizer
        if self._is_running_text:
            self._attached = inner = _without_opening_space(self._tokenizer)
            # Some drop every space, and then put their own before each word.
            if inner.encode(" a").ids != inner.encode("a").ids:
                self._spaced = inner

    def split(self, words: Sequence[Word]) -> Pieces:
        ids: list[int] = []
        owners: list[int] = []
        for word, pieces in enumerate(self._pieces_by_word(words), 1):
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

    def _pieces_by_word(self, words: Sequence[Word]) -> Iterator[list[int]]:
        for place, word in enumerate(words):
            if place == 0 and self._is_running_text:
                yield self._pieces_of(self._tokenizer, word.form)
            elif word.follows_space:
                yield self._pieces_of(self._spaced, " " + word.form)
            else:
                yield self._pieces_of(self._attached, word.form)

    def _pieces_of(self, tokenizer: Tokenizer, word: str) -> list[int]:
        if (known := self._cache.get((tokenizer, word))) is not None:
            return known
        if len(self._cache) >= _CACHED_WORDS:
            self._cache.clear()
        # A "[SEP]" in a user's text is text. Pickling a tokenizer resets this.
        tokenizer.encode_special_tokens = True
        # Not `encode_batch`, whose threads do not survive a fork.
        ids: list[int] = tokenizer.encode(word, add_special_tokens=False).ids
        # Tokenizers drop some characters, such as the zero-width space.
        self._cache[tokenizer, word] = ids = ids or [self._unknown]
        return ids


def _without_opening_space(tokenizer: Tokenizer) -> Tokenizer:
    """For text that goes on after other text. Else a comma would start a word, as "▁", ","."""

    def changed(step: dict[str, Any]) -> dict[str, Any]:
        return step | _NO_OPENING_SPACE.get(step.get("type", ""), {})

    # Only its steps go through JSON. The vocabulary is large, and can be shared.
    steps = Tokenizer(models.BPE())
    steps.normalizer, steps.pre_tokenizer = tokenizer.normalizer, tokenizer.pre_tokenizer
    settings = json.loads(steps.to_str(), object_hook=changed)
    if settings == json.loads(steps.to_str()):
        return tokenizer
    inner = Tokenizer.from_str(json.dumps(settings))
    inner.model = tokenizer.model
    return inner


def _windows(length: int, room: int) -> Iterator[tuple[range, range]]:
    """Windows over `length` pieces, each with the part for which it has the best context."""
    margin, start, done = room // 8, 0, 0
    while start + room < length:
        yield range(start, start + room), range(done, start + room - margin)
        done = start + room - margin
        start = done - margin
    yield range(start, length), range(done, length)
