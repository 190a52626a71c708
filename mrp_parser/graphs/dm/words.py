"""Which tokens a node of an EDS stands on."""

import re
from collections.abc import Mapping, Sequence

import regex

from mrp_parser.graphs.dm import rules
from mrp_parser.graphs.dm.predications import Predication
from mrp_parser.graphs.graph import Token
from mrp_parser.graphs.tokens import tokens_under

# An anchor with more tokens, punctuation included, is a phrase's whatever its predicate.
_LONGEST_WORD = 10
_PUNCTUATION = regex.compile(r"[[\p{P}`]--[%&#@§]]+", regex.VERSION1)
_NEGATION = re.compile(r"n['’]t|not", re.IGNORECASE)
# These abstract predicates can be several words: "Hong Kong", "not much", "no one", "3 1/2".
_MULTIWORD = frozenset(
    {
        *("named", "named_n", "holiday", "era", "person", "recip_pro", "greet"),
        *("much-many_a", "little-few_a", "card", "ord", "fraction", "numbered_hour"),
    }
)


def words_of(
    predications: Mapping[int, Predication], tokens: Sequence[Token]
) -> dict[int, list[int]]:
    """The positions of each node's tokens, its head last. A node over a phrase has none."""
    words = {node: _own_words(predication, tokens) for node, predication in predications.items()}
    multiwords = {predications[n].node.anchors: own for n, own in words.items() if len(own) > 1}
    for node, (eds_node, _, _, rule) in predications.items():
        # What "a few" counts, where no noun follows, lies on those two words and is no phrase.
        if rule.is_word and not words[node]:
            words[node] = multiwords.get(eds_node.anchors, [])
    return words


def _own_words(predication: Predication, tokens: Sequence[Token]) -> list[int]:
    if not (predication.rule.is_word and predication.node.anchors):
        return []
    under = tokens_under(predication.node.anchors[0], tokens)
    if len(under) < 2:
        return list(under)
    if len(under) > _LONGEST_WORD:
        return []
    words = [at for at in under if not _PUNCTUATION.fullmatch(tokens[at].form)] or [under[0]]
    if len(words) == 2 and _is_contraction(tokens[words[0]], tokens[words[1]]):
        return words[1:] if predication.predicate == "neg" else words[:1]
    can_be_several = rules.surface(predication.predicate) or predication.predicate in _MULTIWORD
    return words if len(words) == 1 or can_be_several else []


def _is_contraction(first: Token, second: Token) -> bool:
    """The grammar has one word for "isn't" and "cannot", and DM has two."""
    return first.end == second.start and bool(_NEGATION.fullmatch(second.form))
