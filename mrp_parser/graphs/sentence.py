"""A text with its tokens, and with its gold graph if it has one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mrp_parser.graphs.graph import Graph, Token
from mrp_parser.graphs.skeleton import Span, Vertex


# Compared by identity, so that training can remember what it has derived from each.
@dataclass(frozen=True, eq=False, slots=True, weakref_slot=True)
class Sentence:
    """A graph, gold or still without nodes, as one framework tokenizes it."""

    graph: Graph
    tokens: Sequence[Token]
    framework: str
    has_gold: bool
    path: str | None = None  # with `line`, where it was read, for messages
    line: int | None = None
    # Of an unanchored graph, as far as the user has given one. Empty if their file lacks it.
    alignment: Mapping[tuple[int, int | None], Span] | None = None
    # From a tokenizer that cleans the text: for each token, whether a space precedes it there.
    spaced: Sequence[bool] | None = None

    @property
    def text(self) -> str:
        return self.graph.input or ""

    def words(self, vertex: Vertex) -> str:
        """The text under a vertex, with single spaces."""
        tokens = self.tokens
        if len(vertex.spans) == 1 and vertex.spans[0].first == vertex.spans[0].last:
            return tokens[vertex.spans[0].first].form
        return " ".join(" ".join(map(self._text_of, vertex.spans)).split())

    def _text_of(self, span: Span) -> str:
        tokens, spaced = self.tokens, self.spaced
        if spaced is None:
            return self.text[tokens[span.first].start : tokens[span.last].end]
        return "".join([" " * spaced[i] + tokens[i].form for i in range(span.first, span.last + 1)])

    def to_json(self) -> dict[str, Any]:
        """For AllenNLP, which writes a batch's inputs beside its predictions."""
        from mrp_parser.formats import mrp  # which is built on this package

        return mrp.to_json(self.graph)
