"""Which of a parser's words are which gold words, as UD's scorer decides (Zeman et al. 2018).

Two words are the same if they cover the same text. The words of a multiword token, such as French
"du" for "de le", all cover that token, so there the forms decide: an unsplit "du" is neither word.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher

from mrp_parser.graphs import dependencies
from mrp_parser.graphs.graph import Graph, Node

_Stretch = tuple[list[Node], list[Node]]  # gold words and the system's


def aligned_words(gold: Graph, system: Graph) -> dict[int, int]:
    """The id of the gold word for each of the system's that has one."""
    sides = dependencies.words(gold), dependencies.words(system)
    # Words without anchors can only go by their ids.
    bare = [{word.id for word in side if not word.anchors} for side in sides]
    partners = {word: word for word in bare[0] & bare[1]}
    for wanted, found in _stretches(sides):
        if _has_multiword_token(wanted) or _has_multiword_token(found):
            partners |= _by_form(wanted, found)
        else:
            ids = {word.anchors: word.id for word in wanted}
            partners |= {word.id: ids[word.anchors] for word in found if word.anchors in ids}
    return partners


def _stretches(sides: _Stretch) -> Iterator[_Stretch]:
    """The words between the places where both sides have a break."""
    words = [(side, word) for side in (0, 1) for word in sides[side] if word.anchors]
    stretch: _Stretch = [], []
    end = 0
    for side, word in sorted(words, key=lambda entry: entry[1].anchors[0].start):
        if word.anchors[0].start >= end:
            yield stretch
            stretch = [], []
        stretch[side].append(word)
        end = max(end, word.anchors[-1].end, word.anchors[0].start + 1)
    yield stretch


def _has_multiword_token(words: list[Node]) -> bool:
    return len({word.anchors for word in words}) < len(words)


def _by_form(wanted: list[Node], found: list[Node]) -> dict[int, int]:
    forms = [[(word.label or "").lower() for word in side] for side in (wanted, found)]
    blocks = SequenceMatcher(None, forms[0], forms[1], autojunk=False).get_matching_blocks()
    return {found[b + n].id: wanted[a + n].id for a, b, size in blocks for n in range(size)}
