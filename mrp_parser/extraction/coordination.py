"""Lists, which the grammar builds from pairs: "a, b and c" is `implicit_conj(a, and(b, c))`."""

from collections.abc import Iterator, Sequence

from mrp_parser.extraction.walking import NodeView

_COMMA = "implicit_conj"


def conjunction_word(conjunction: NodeView) -> str:
    """A comma means what the last conjunction of its list does, or else "and"."""
    seen = set()
    while conjunction.label == _COMMA and conjunction not in seen:
        seen.add(conjunction)
        rest = conjunction.arguments.get("ARG2", conjunction)
        # A list of clauses points at its next clause, and so does the next conjunction.
        later = (link.node for link in rest.incoming if link.role == "ARG1")
        conjunction = next((node for node in (rest, *later) if node.pos == "c"), conjunction)
    return "and" if conjunction.label == _COMMA else conjunction.stem


def conjuncts(conjunction: NodeView) -> Iterator[NodeView]:
    """In order. In "a and b or c", the pair with the other conjunction stays whole."""
    word, hierarchy = conjunction_word(conjunction), conjunction.walk.hierarchy
    waiting, seen = [conjunction], set()
    while waiting:
        node = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if node.pos == "c" and (node.label == _COMMA or node.stem == word):
            waiting += filter(None, map(node.arguments.get, ("ARG2", "ARG1")))
        elif hierarchy.dominates(conjunction, node):
            yield node


def conjunctions_over(head: NodeView, operators: Sequence[NodeView]) -> list[NodeView]:
    """Those that join a clause to another."""
    clause = head, *operators
    return [link.node for node in clause for link in node.incoming if link.node.pos == "c"]
