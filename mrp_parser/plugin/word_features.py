"""Small vocabularies over words: case and spacing, ending, lemma and part of speech."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import regex
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from overrides import overrides

from mrp_parser.errors import MrpParserError

_CLASSES = regex.compile(r"(?<X>\p{Lu}+)|(?<x>\p{L}[\p{Ll}\p{Lo}\p{M}]*)|(?<d>\d+)|(?<p>.)")


def follows_space(tokens: Sequence[Token], index: int) -> bool:
    return index == 0 or tokens[index - 1].idx_end != tokens[index].idx


@lru_cache(maxsize=1 << 14)
def shape(word: str) -> str:
    """`Xx` for Kim, `X` for IBM, `dpd` for 1.5."""
    return "".join(str(match.lastgroup) for match in _CLASSES.finditer(word[:12]))[:4]


_FEATURES: dict[str, Callable[[Token], str]] = {
    "shape": lambda token: shape(token.ensure_text()),
    "suffix": lambda token: token.ensure_text()[-3:].lower(),
    # These two come from a companion file. Without one, the word stands in for its lemma.
    "lemma": lambda token: (token.lemma_ or token.ensure_text()).lower(),
    "pos": lambda token: (token.tag_ or "_").lower(),
}


@TokenIndexer.register("mrp_word_feature")
class WordFeatureIndexer(TokenIndexer):
    """Indexes each word's "shape", "suffix", "lemma" or "pos", in the namespace of that name."""

    def __init__(self, feature: str) -> None:
        super().__init__()
        if feature not in _FEATURES:
            raise MrpParserError(f"no feature {feature!r}; choose from {', '.join(_FEATURES)}")
        self._feature = feature

    @overrides
    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        # A token alone does not say what precedes it.
        for value in dict.fromkeys(self._value(token, spaced) for spaced in (True, False)):
            counter[self._feature][value] += 1

    @overrides
    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        values = (self._value(token, follows_space(tokens, i)) for i, token in enumerate(tokens))
        return {"tokens": [vocabulary.get_token_index(value, self._feature) for value in values]}

    @overrides
    def get_empty_token_list(self) -> IndexedTokenList:
        return {"tokens": []}

    def _value(self, token: Token, spaced: bool) -> str:
        value = _FEATURES[self._feature](token)
        # A shape also tells "a - b" from "a-b".
        return value if spaced or self._feature != "shape" else "+" + value
