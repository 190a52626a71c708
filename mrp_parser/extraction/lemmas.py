"""A word's lemma with what the grammar takes off, as from "uncover", "give up" and "taller"."""

import re

from mrp_parser.extraction import english, negation
from mrp_parser.extraction.walking import NodeView

_NEXT_WORDS = re.compile(r"(?: +[^\s,;:]+){1,6}")
# Without its degree, "has never been happier" would deny happiness.
_DEGREES = {
    **dict.fromkeys(("more_comp", "comp", "_more_x_comp"), "more"),
    **{"_less_x_comp": "less", "comp_equal": "as", "superl": "most"},
}


def full_lemma(node: NodeView) -> str:
    lemma = "be" if node.label == "_colon_v_id" else node.lemma
    for link in node.incoming:
        if link.node.stem.endswith("-") and not negation.is_negative_prefix(link.node):
            lemma = _with_prefix(lemma, link.node)
    if node.pos == "a" and (degree := _degree(node)):
        return f"{degree} {lemma}"
    return f"{lemma} {node.sense}" if _has_particle(node) else lemma


def _degree(adjective: NodeView) -> str | None:
    for role, node, *_ in adjective.incoming:
        if role == "ARG1" and node.label in _DEGREES:
            word = (node.text or "").lower()
            return word if word in ("less", "least") else _DEGREES[node.label]
    return None


def _with_prefix(lemma: str, prefix: NodeView) -> str:
    """Only if the word has it, since a parser may also find "re-" in "resurrect"."""
    whole = prefix.stem[:-1] + lemma
    verb = prefix.arguments.get("ARG1", prefix)
    # The two nodes share the word, unless a hyphen parts it.
    words = dict.fromkeys(node.text or "" for node in (prefix, verb))
    spelling = "".join(words).lower().replace("-", "")
    return whole if not spelling or spelling.startswith(whole[: len(prefix.stem)]) else lemma


def _has_particle(node: NodeView) -> bool:
    """A predicate's sense may name a particle, or a preposition that is not even there."""
    phrases = node.walk.phrases
    if node.pos != "v" or node.sense not in english.PARTICLES or node not in phrases.anchors:
        return False
    if any(argument.stem == node.sense for argument in node.arguments.values()):
        return False  # in "based on it", "on" heads an argument
    following = _NEXT_WORDS.match(phrases.text, phrases.anchors[node].end)
    words = re.findall(r"\w+", following[0].lower()) if following else []
    # Further off, these two are prepositions, as in "blame it on Kim".
    return node.sense in (words[:1] if node.sense in ("in", "on") else words)
