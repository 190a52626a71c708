"""Which operators of a clause reach the next clause, across a conjunction.

"Not" reaches "dance" in "did not sing and dance", and not in "did not sing and danced". The words
decide. A parser's scope labels often miss this, and an MRS cannot keep those that conflict.
"""

import re

from mrp_parser.extraction import english
from mrp_parser.extraction.coordination import conjunction_word
from mrp_parser.extraction.walking import NodeView

_SEAM = re.compile(r"[,;:]|\b(?:and|or|nor|but)\b")
_FINITE_AUXILIARY = re.compile(
    r"\b(?:am|is|are|was|were|has|had|do|does|did|will|would|shall|should|can|could|may|might|must)"
    r"\b|n['’]t\b"
)
_BARE_AUXILIARY = re.compile(r"\b(?:be|have)\b")
_BEFORE_PARTICIPLE = re.compile(
    r"\b(?:am|is|are|was|were|be|been|has|have|had)(?:n['’]t)? (?:not |never )?(?:\w+ly )?$"
)
_DID = re.compile(r"\bdid(?:n['’]t)?\b")
_LOOK_BACK = 24  # characters


def continues(conjunction: NodeView, first: NodeView, second: NodeView, has_modal: bool) -> bool:
    """Whether the second verb or adjective can stand under the first one's auxiliary."""
    if _start(second) <= _start(first) or _has_own_subject(first, second):
        return False
    text = first.walk.phrases.text
    lead = _SEAM.split(text[_start(first) : _start(second)].lower())[-1]
    if _FINITE_AUXILIARY.search(lead) or second.sense == "modal":
        return False
    if (
        second.pos != "v"
        or conjunction_word(conjunction) == "or"
        or not (first.text and second.text)
    ):
        return True
    before = text[max(_start(first) - _LOOK_BACK, 0) : _start(first)].lower()
    wanted = _form(first) if first.pos == "v" else None
    if wanted == "base" and _BEFORE_PARTICIPLE.search(before):
        wanted = "past"  # "has not come"
    found = "base" if _BARE_AUXILIARY.search(lead) else _form(second)
    if found == "base" and second.stem in english.SAME_IN_THE_PAST:
        # "Did not stop and hit a tree" has two readings, and this is the usual one.
        is_next_event = conjunction.stem == "and" and _DID.search(before)
        found = "past" if is_next_event or wanted == "past" else found
    return found == wanted or (found == "base" and has_modal)


def is_over_both(adverbial: NodeView, first: NodeView, second: NodeView) -> bool:
    """For an adverb or a subordinate clause: not if it stands inside the first clause alone."""
    start = _start(adverbial)
    if start > _start(first):
        return start > _start(second)
    is_fronted = all(start <= _start(argument) for argument in first.arguments.values())
    return is_fronted or not _has_own_subject(first, second)


def _has_own_subject(first: NodeView, second: NodeView) -> bool:
    nouns = (node for node in second.arguments.values() if node.is_nominal and node.is_spoken)
    return any(_start(first) < _start(noun) < _start(second) for noun in nouns)


def _form(verb: NodeView) -> str:
    """A past participle counts as `past`."""
    word = (verb.text or "").lower().partition(" ")[0]
    # The word may have a prefix, or the British -ise.
    if word.replace("z", "s").endswith(verb.stem.replace("z", "s")):
        return "base"
    if word.endswith("ing"):
        return "progressive"
    return "present" if word.endswith("s") and word != "was" else "past"


def _start(node: NodeView) -> int:
    return node.node.anchors[0].start if node.node.anchors else 0
