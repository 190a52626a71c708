"""What is over each clause: the negations and modals of its own, and whatever embeds it.

In "Kim said that Lee cannot leave", "leave" has the operators `neg` and `_can_v_modal`, and is
embedded by "said". A context passes down the hierarchy of phrases.
"""

import re
from typing import NamedTuple

from mrp_parser.extraction import english, sharing
from mrp_parser.extraction.walking import NodeView, Walk

_AFTER_COPULA = re.compile(
    r"(?:\b(?:am|is|are|was|were|be|been|being|seem|appear|remain|become|became|look|make|made"
    r"|find|found)(?:s|ed|n['’]?t)?|['’](?:s|re|m))\s+(?:\S+\s+){0,3}\W?$",
    re.IGNORECASE,
)
_LOOK_BACK = 60  # characters
# Constructions that add nothing to the clause inside them.
_TRANSPARENT = frozenset(
    {"nominalization", "eventuality", "unknown", "discourse", "parenthetical", "relative_mod"}
    | {"appos", "with_p", "id", "polite", "fw_seq"}
)


class Embedding(NamedTuple):
    node: NodeView
    condition: NodeView | None = None  # the clause after "if", for the clause that depends on it


class Context(NamedTuple):
    embedding: Embedding | None = None
    operators: tuple[NodeView, ...] = ()  # from the outermost in
    is_clause: bool = False  # and not a modifier, as "old" is in "the old house"


_MAIN, _MODIFIER = Context(is_clause=True), Context()


def contexts_of(walk: Walk) -> dict[NodeView, Context]:
    contexts: dict[NodeView, Context] = {}
    # For each node, what embeds the things that are said in passing inside its phrase.
    inherited: dict[NodeView, Embedding | None] = {}
    children = walk.hierarchy.children
    for node, (parent, role) in walk.hierarchy.parents.items():
        if not children[node] and node.pos not in ("v", "a"):
            continue
        if parent is None:
            context = _MAIN if node is walk.top else _MODIFIER
        elif role:
            context = _of_argument(parent, role, node, contexts[parent])
        elif node.pos == "c" and not node.is_nominal:
            context = _of_conjunction(node, parent, contexts[parent])
        else:
            context = Context(inherited[parent]) if inherited[parent] else _MODIFIER
        contexts[node] = context
        if not node.quantifier or not parent:
            inherited[node] = context.embedding
        elif means_none(node):
            inherited[node] = Embedding(node.quantifier)
        else:
            is_definite = node.quantifier.stem in english.DEFINITE_QUANTIFIERS
            inherited[node] = None if is_definite else inherited[parent]
    return contexts


def means_none(noun: NodeView) -> bool:
    """As "no owl" does, and "nobody but Kim" and "no fewer than ten" do not."""
    if not noun.quantifier or noun.quantifier.stem not in english.NEGATIVE_QUANTIFIERS:
        return False
    return not any(
        (node.pos == "p" and node.stem in english.EXCEPTIONS) or node.label.endswith("comp")
        for role, node, *_ in noun.incoming
        if role == "ARG1" and "ARG2" in node.arguments
    )


def _of_argument(parent: NodeView, role: str, node: NodeView, outer: Context) -> Context:
    if parent.pos == "c":
        is_excluded = role == "ARG2" and parent.stem in english.CONTRASTS
        return outer._replace(operators=(*outer.operators, parent)) if is_excluded else outer
    if parent.label in _TRANSPARENT:
        return outer
    is_linking = _is_linking(parent)
    if role == "ARG1" and (is_linking or is_operator(parent)):
        condition = _condition(parent) if is_linking else None
        return Context(condition or outer.embedding, (*outer.operators, parent), outer.is_clause)
    if is_linking and _holds_after(parent, node):
        return Context(outer.embedding, (), True)
    return Context(Embedding(parent), (), True)


def _condition(link: NodeView) -> Embedding | None:
    clause = link.arguments.get("ARG2")
    if clause and link.label == "subord" and is_supposition(clause):
        return Embedding(clause, clause.arguments["ARG2"])
    return Embedding(link, clause) if link.stem in english.CONDITIONS else None


def is_supposition(verb: NodeView) -> bool:
    """Not so in "Assuming control, Kim fired Lee"."""
    supposed = verb.arguments.get("ARG2")
    if not supposed or not any(link.node.label == "subord" for link in verb.incoming):
        return False
    is_word = (verb.text or "").lower() in english.SUPPOSITIONS and "ARG1" not in verb.arguments
    return is_word and not (supposed.is_nominal and verb.stem == "assume")


def _holds_after(link: NodeView, clause: NodeView) -> bool:
    if link.stem in english.FACTIVES_IN_THE_PAST:
        return clause.properties.get("TENSE") == "past"
    if link.pos == "p" and link.stem in ("for", "in", "with", "as"):
        return not clause.is_nominal  # "interested in buying"
    return link.stem in english.FACTIVES


def _of_conjunction(conjunction: NodeView, first: NodeView, outer: Context) -> Context:
    """In "did not sing or dance" the operators reach both verbs, but not with "but danced"."""
    if not outer.operators:
        return outer
    first, second = _leading(core_of(first)), _leading(conjunction.arguments.get("ARG2", first))
    has_modal = any(map(is_modal, outer.operators))
    continues = sharing.continues(conjunction, first, second, has_modal)
    # "Should sign and not pay" shares its modal, and "did not sign and never paid" no negation.
    is_negated = any(link.node.stem in english.NEGATIONS for link in second.incoming)

    def reaches(operator: NodeView) -> bool:
        if operator.stem in english.NEGATIONS or operator.pos == "c":
            return continues and not is_negated and not conjunction.stem.startswith("but")
        return continues if is_modal(operator) else sharing.is_over_both(operator, first, second)

    return outer._replace(operators=tuple(filter(reaches, outer.operators)))


def _leading(clause: NodeView) -> NodeView:
    """Its first verb, which may be a modal, or its adjective or preposition."""
    seen = {clause}
    while (inner := clause.arguments.get("ARG1")) and inner not in seen:
        if inner.is_nominal or clause.pos == "v" or (clause.pos == "a" and not is_adverb(clause)):
            break
        seen.add(clause := inner)
    return clause


def core_of(node: NodeView) -> NodeView:
    """The verb under a clause's operators and subordinators. A noun is its own core."""
    parents = node.walk.hierarchy.parents
    while (inner := node.arguments.get("ARG1")) and parents[inner].parent is node:
        is_wrapper = _is_linking(node) or node.label == "nominalization" or is_operator(node)
        if inner.is_nominal or not is_wrapper:
            break
        node = inner
    return node


def _is_linking(node: NodeView) -> bool:
    """A preposition or a subordinating conjunction."""
    return node.pos in ("p", "x") or node.label == "subord"


def is_modal(node: NodeView) -> bool:
    return node.pos == "v" and "modal" in (node.sense or "")


def is_operator(node: NodeView) -> bool:
    """Whether it changes the clause that is its ARG1, and says nothing of its own."""
    return node.label == "neg" or is_modal(node) or is_adverb(node)


def is_adverb(node: NodeView) -> bool:
    """The grammar has one part of speech for "possibly" and "It is possible that"."""
    argument = node.arguments.get("ARG1")
    if node.pos != "a" or argument is None or argument.is_nominal:
        return False
    word = (node.text or "").lower()
    if node.stem in english.SENTENCE_ADVERBS or word.endswith("ly") and "likely" not in word:
        return True
    phrases = node.walk.phrases
    start = phrases.anchors[node].start if word else 0
    return not _AFTER_COPULA.search(phrases.text, max(start - _LOOK_BACK, 0), start)
