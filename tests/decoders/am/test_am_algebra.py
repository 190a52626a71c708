"""The operations, on the examples that they were made for."""

import pytest

from mrp_parser.decoders.am.algebra import (
    APPLY,
    EMPTY,
    JOIN,
    MODIFY,
    Attachment,
    Fragment,
    IllTyped,
    Operation,
    Source,
    Tree,
    evaluate,
)

S, O = Source("S"), Source("O")  # noqa: E741
NOUN = Fragment(("_n",))
VERB = Fragment(("_v",), arcs=((0, "S", "ARG1"),), type=(S,))
CONTROL = Fragment(
    ("_v",), arcs=((0, "S", "ARG1"), (0, "O", "ARG2")), type=(Source("O", ("S",)), S)
)
# It modifies at O, and shares S with its head: "smiling" in "Owls left smiling".
SHARING = Fragment(("_v",), arcs=((0, "S", "ARG1"), (0, "O", "ARG2")), type=(O, S))


def tree(*words):
    """Each word is a fragment, then its head, operation and source unless it is the root."""
    attachments = {
        word: Attachment(rest[0], Operation(*rest[1:]))
        for word, (_, *rest) in enumerate(words)
        if rest
    }
    return Tree([fragment for fragment, *_ in words], attachments)


def arcs(*words):
    return sorted(map(tuple, evaluate(tree(*words)).skeleton.arcs))


def test_a_modifier_keeps_its_heads_root_and_shares_its_sources():
    words = (NOUN, 1, APPLY, "S"), (VERB,), (SHARING, 1, MODIFY, "O")
    assert arcs(*words) == [(1, 0, "ARG1"), (2, 0, "ARG1"), (2, 1, "ARG2")]
    assert evaluate(tree(*words)).skeleton.tops == (1,)


def test_a_modifiers_source_is_not_its_heads_of_the_same_name():
    words = (NOUN, 1, APPLY, "S"), (VERB,), (VERB, 1, MODIFY, "S")
    assert arcs(*words) == [(1, 0, "ARG1"), (2, 1, "ARG1")]


def test_join_adds_no_arc_and_an_empty_word_no_vertex():
    skeleton = evaluate(tree((NOUN,), (EMPTY,), (NOUN, 0, JOIN))).skeleton
    assert ([vertex.spans[0].first for vertex in skeleton.vertices], skeleton.arcs) == ([0, 2], ())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([(VERB,)], r"\[S\] are left"),
        ([(NOUN,), (NOUN, 0, APPLY, "S")], "APP S is not defined"),
        ([(VERB,), (NOUN, 0, APPLY, "S"), (NOUN, 0, APPLY, "S")], "APP S is not defined"),
        ([(CONTROL,), (NOUN, 0, APPLY, "O"), (NOUN, 0, APPLY, "S")], "APP O is not defined"),
        ([(NOUN,), (CONTROL, 0, MODIFY, "O"), (NOUN, 1, APPLY, "S")], "while it is requested"),
        ([(NOUN,), (SHARING, 0, MODIFY, "O")], "MOD O is not defined"),
        ([(VERB,), (CONTROL, 0, MODIFY, "O")], "MOD O is not defined"),
        ([(NOUN,), (VERB, 0, JOIN)], "JOIN is not defined"),
        ([(NOUN,), (NOUN,)], "one tree"),
        ([(NOUN,), (NOUN, 2, JOIN), (NOUN, 1, JOIN)], "one tree"),
    ],
)
def test_an_ill_typed_tree_does_not_evaluate(words, cause):
    with pytest.raises(IllTyped, match=cause):
        evaluate(tree(*words))
