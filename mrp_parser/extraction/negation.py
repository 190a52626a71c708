"""The many ways to negate a clause: "not", "never", "nobody", "neither", "nowhere", "un-"."""

import re
from collections.abc import Sequence

from mrp_parser.extraction import english
from mrp_parser.extraction.contexts import Context, means_none
from mrp_parser.extraction.coordination import conjunction_word, conjunctions_over
from mrp_parser.extraction.raising import roles_of
from mrp_parser.extraction.walking import NodeView

_PRONOUNS = "person", "thing", "place_n"  # in "nobody", "nothing" and "nowhere"
_FOCUS = re.compile(r"\S*(?: not)? (?:(only|merely)|just|simply)\b", re.IGNORECASE)


def negators(head: NodeView, context: Context, adjuncts: Sequence[NodeView]) -> list[NodeView]:
    """The nodes that negate a clause, if it is negated.

    Two operators cancel, as in "cannot not go". A negative noun only agrees with them, as in "did
    not see nobody".
    """
    candidates = dict.fromkeys([*context.operators, *adjuncts])
    operators = [node for node in candidates if _is_negation(node)]
    if context.is_clause and context.embedding and context.embedding.node.stem == "without":
        operators.append(context.embedding.node)
    if len(operators) % 2:
        return operators
    joined = conjunctions_over(head, context.operators)
    return [
        *(conjunction for conjunction in joined if conjunction_word(conjunction) == "nor"),
        *(node for node in roles_of(head).values() if _negates(node, head, context)),
        *(noun for node in adjuncts if (noun := _negative_complement(node))),
    ]


def is_negative_prefix(node: NodeView) -> bool:
    """As in "unchanged", and not as in "uncover"."""
    return node.stem.endswith("-") and node.sense == "neg"


def is_excluded(modifier: NodeView) -> bool:
    """As "to Lee" is in "to Kim, and not to Lee"."""
    return any(
        link.node.label == "neg" or (link.role == "ARG2" and link.node.stem in english.CONTRASTS)
        for link in modifier.incoming
    )


def _is_negation(node: NodeView) -> bool:
    if node.label == "neg":
        return not _is_not_only(node)
    if node.pos == "c":
        return node.stem in english.CONTRASTS
    return node.stem in english.NEGATIONS or is_negative_prefix(node)


def _is_not_only(negation: NodeView) -> bool:
    """Since "cannot simply leave" does negate, "just" and "simply" count only before a "but"."""
    under = negation.arguments.get("ARG1")
    if under and under.label == "_only_a_1":
        return True
    phrases = negation.walk.phrases
    anchor = phrases.anchors.get(negation)
    if not (found := anchor and _FOCUS.match(phrases.text, anchor.start)):
        return False
    joined = conjunctions_over(under or negation, [negation])
    return bool(found[1]) or any(node.stem in ("but", "but also") for node in joined)


def _is_negative(noun: NodeView) -> bool:
    if not (quantifier := noun.quantifier):
        return False
    numbers = (node for role, node, *_ in noun.incoming if role == "ARG1" and node.label == "card")
    return (
        means_none(noun)
        or (noun.pos == "c" and conjunction_word(noun) == "nor")
        or any(map(_follows_not, (quantifier, *numbers)))
    )


def _follows_not(determiner: NodeView) -> bool:
    """As in "not all" and "not one", but not in "not one but two"."""
    links = determiner.incoming
    is_negated = any(link.node.stem in ("not", "neg", "not even") for link in links)
    return is_negated and not any(link.node.pos == "c" for link in links)


def _negates(noun: NodeView, head: NodeView, context: Context) -> bool:
    """In "no owl that hunts tried to sleep", only "tried" is negated."""
    if not _is_negative(noun) or head.walk.hierarchy.dominates(noun, head):
        return False
    return not (context.embedding and noun in roles_of(context.embedding.node).values())


def _negative_complement(adjunct: NodeView) -> NodeView | None:
    noun = adjunct.arguments.get("ARG2")
    if not noun or not _is_negative(noun) or adjunct.stem == "for":  # "worked for nothing"
        return None
    is_negating = noun.label in _PRONOUNS or noun.stem in english.NEGATING_NOUNS
    return noun if is_negating or (adjunct.stem, noun.stem) == ("at", "time") else None
