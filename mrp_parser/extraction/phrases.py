"""The stretches of text that nodes stand for."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from mrp_parser.graphs.graph import Anchor, Graph, Node
from mrp_parser.graphs.meaning import bare

if TYPE_CHECKING:
    from mrp_parser.extraction.walking import NodeView, Walk

OFFSET = "offset"  # the key in the metadata, for a sentence of a document
NO_PHRASE = {"text": None, "from": None, "to": None}  # as JSON

_EXPLETIVE = re.compile(r"\b(?:it|there)(?:['’]s)?(?: (?:\w+ ){0,2})?$", re.IGNORECASE)
_LOOK_BACK = 24  # characters
_DASHES = "-–—"
_LOOSE_MARKS = _DASHES + ' .,;:!?…"”'
_PAIRS = ("(", ")"), ("[", "]"), ("{", "}"), ("“", "”"), ('"', '"')
_MARKS = frozenset(mark for pair in _PAIRS for mark in pair)
_ABSTRACT_WORDS = frozenset({"named", "named_n", "card", "ord", "dofw", "mofy", "yofc", "pron"})


class Phrase(NamedTuple):
    """`start` and `end` count code points, from the start of the document if there is one."""

    text: str
    start: int
    end: int

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "from": self.start, "to": self.end}


def offset_of(graph: Graph) -> int:
    """Another program's file may have a field of this name that means something else."""
    offset = graph.metadata.get(OFFSET)
    return offset if type(offset) is int and offset > 0 else 0


def words_of(node: Node, graph: Graph) -> Phrase | None:
    anchor = _anchor_of(node, graph.input or "")
    return _phrase(graph, *anchor) if anchor else None


def spans_of(nodes: Iterable[Node], text: str) -> list[tuple[int, int]]:
    """Where their words are in the sentence, in order. It is quicker than `words_of` on each."""
    anchors = filter(None, {_anchor_of(node, text) for node in nodes})
    return sorted([_trimmed(text, *anchor) for anchor in anchors])


class Phrases:
    def __init__(self, walk: "Walk") -> None:
        self._walk = walk
        self.text = walk.graph.input or ""
        found = ((node, _anchor_of(node.node, self.text)) for node in walk.nodes.values())
        self.anchors = {node: anchor for node, anchor in found if anchor}

    def headed(self, head: "NodeView", without: "NodeView | None" = None) -> Phrase | None:
        """The run of words around the head that hang from it, less those under `without`."""
        hierarchy, anchors = self._walk.hierarchy, self.anchors
        inside = hierarchy.under(head)
        members = set(hierarchy.order[inside.start : inside.stop])
        if without:
            left_out = hierarchy.under(without)
            members.difference_update(hierarchy.order[left_out.start : left_out.stop])
        if head not in anchors:
            spans = [anchors[node] for node in members if node in anchors]
            return _phrase(self._walk.graph, *_around(spans)) if spans else None
        start, end = anchors[head]
        least, most = self._limits(start, end, members)
        for node in members:
            first, last = anchors.get(node, (start, end))
            if least <= first and last <= most:
                if node.pos == "q" and not node.is_word:
                    last = end  # it spans the phrase, and at times a word more
                if node.pos == "v" and node.sense and last >= end:
                    last = self._with_particle(last, node.sense, most)
                start, end = first if first < start else start, last if last > end else end
        if not head.is_nominal and self._walk.is_eds:
            start = self._with_expletive(start, least)
        return _phrase(self._walk.graph, start, end)

    @cached_property
    def _words(self) -> tuple[list[Anchor], list["NodeView"]]:
        """In order. A construction, such as a compound, spans other nodes' words."""
        is_eds = self._walk.is_eds
        nodes = [
            node
            for node in self.anchors
            if not is_eds or node.is_word or (node.label in _ABSTRACT_WORDS and node.is_spoken)
        ]
        nodes.sort(key=self.anchors.__getitem__)
        return [self.anchors[node] for node in nodes], nodes

    def _limits(self, start: int, end: int, members: set["NodeView"]) -> tuple[int, int]:
        """Where the nearest words of other nodes are, on both sides."""
        anchors, nodes = self._words
        left = right = bisect_left(anchors, (start,))
        while left and (nodes[left - 1] in members or anchors[left - 1].end > start):
            left -= 1
        while right < len(nodes) and (nodes[right] in members or anchors[right].start < end):
            right += 1
        least = anchors[left - 1].end if left else 0
        return least, anchors[right].start if right < len(nodes) else len(self.text)

    def _with_particle(self, end: int, sense: str, most: int) -> int:
        """The "up" of `_give_v_up` has no node of its own."""
        after = end + 1 + len(sense)
        is_next = after <= most and self.text[end:after] == f" {sense}"
        return after if is_next and not self.text[after : after + 1].isalnum() else end

    def _with_expletive(self, start: int, least: int) -> int:
        """Neither has the subject of "it rains" or "there is"."""
        found = _EXPLETIVE.search(self.text, max(least, start - _LOOK_BACK), start)
        return found.start() if found else start


def _anchor_of(node: Node, text: str) -> Anchor | None:
    """One around all of the node's, if the text has it."""
    if not (anchors := node.anchors):
        return None
    whole = anchors[0] if len(anchors) == 1 else _around(anchors)
    return whole if 0 <= whole.start < whole.end <= len(text) else None


def _phrase(graph: Graph, start: int, end: int) -> Phrase:
    text = graph.input or ""
    start, end = _trimmed(text, start, end)
    offset = offset_of(graph)
    return Phrase(text[start:end], start + offset, end + offset)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    if text[start:end].isalnum():
        return start, end
    if text[end - 1] == "," and text[start : end - 1].isalnum():  # the next commonest case
        return start, end - 1
    if not (text[start].isalnum() and text[end - 1].isalnum()):
        # A mark after a space, such as a dash or the dots of an ellipsis, is no word's own.
        while (space := text.rfind(" ", start + 1, end)) > 0:
            if text[space:end].strip(_LOOSE_MARKS):
                break
            end = space
        end = start + (len(text[start:end].rstrip(_DASHES)) or end - start)
        last_word = Anchor(max(start, text.rfind(" ", start, end - 1) + 1), end)
        start, end = bare(Anchor(start, end), text).start, bare(last_word, text).end
    return (start, end) if _MARKS.isdisjoint(text[start:end]) else _balanced(text, start, end)


def _around(anchors: Sequence[Anchor]) -> Anchor:
    return Anchor(min(anchor.start for anchor in anchors), max(anchor.end for anchor in anchors))


def _balanced(text: str, start: int, end: int) -> tuple[int, int]:
    """With a bracket or a quotation mark from just outside, if its partner is inside."""
    for opening, closing in _PAIRS:
        count = text.count(opening, start, end)
        unpaired = count % 2 if opening == closing else count - text.count(closing, start, end)
        following = text[end : end + 3]
        if unpaired and following.lstrip(".,!?")[:1] == closing:
            end += following.index(closing) + 1
        elif unpaired and text[start - 1 : start] == opening:
            start -= 1
    return start, end
