"""Companion files, which give the tokens, lemmas and tags of another file's sentences.

The MRP shared tasks supply them as dependency trees in MRP lines. CoNLL-U serves as well.
"""

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.graph import Graph, Node, Token


class Companion:
    def __init__(self, path: str) -> None:
        self._path = path
        self._entries: dict[str, tuple[str | None, tuple[Token, ...]]] = {}
        for record in formats.records(path):
            graph = record.graph()
            words = dependencies.words(graph)
            if not words or any(len(word.anchors) != 1 or not word.label for word in words):
                cause = "a companion needs a node for each token, with its form and one anchor"
                raise InputError(cause, record.path, record.line, graph.id)
            tokens = sorted(map(_token, words), key=lambda token: token.start)
            self._entries.setdefault(graph.id, (graph.input, tuple(tokens)))

    def tokens(self, graph: Graph, path: str | None, line: int | None) -> tuple[Token, ...]:
        """`path` and `line` are where `graph` was read."""
        if graph.id not in self._entries:
            cause = f"the companion {self._path} lacks this id; name another companion, or none"
            raise InputError(cause, path, line, graph.id)
        text, tokens = self._entries[graph.id]
        if text not in (None, graph.input) or tokens[-1].end > len(graph.input or ""):
            cause = f"the companion {self._path} has another text under this id"
            raise InputError(cause, path, line, graph.id)
        return tokens


def _token(word: Node) -> Token:
    tags = dict(word.properties)
    found = {"lemma": tags.get("lemma"), "pos": tags.get("xpos") or tags.get("upos")}
    return Token(word.label or "", *word.anchors[0], tuple((k, v) for k, v in found.items() if v))
