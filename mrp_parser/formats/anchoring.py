"""Finding tokens in their text, for the formats that keep the two apart or lack the text.

>>> [token[1:3] for token in locate(["``", "Owls", "''"], '"Owls"')]
[(0, 1), (1, 5), (5, 6)]
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from mrp_parser.errors import InputError
from mrp_parser.graphs import validation
from mrp_parser.graphs.graph import Anchor, Graph, Token

# Tokenizers respell marks. Within a group, longer spellings come first.
_SPELLINGS = [
    ("``", "''", '"', "“", "”"),
    ("'", "`", "‘", "’"),
    ("---", "--", "—", "–"),
    ("...", ". . .", "…"),
    ("@-@", "-"),
    ("@:@", ":"),
    ("@/@", "/"),
]
_PATTERNS = {mark: "|".join(map(re.escape, group)) for group in _SPELLINGS for mark in group}
_PIECE = re.compile("|".join(_PATTERNS.values()) + "|.", re.DOTALL)
_SPACE = re.compile(r"\s*")


def spaced(forms: Iterable[str]) -> tuple[str, tuple[Token, ...]]:
    """The text of tokens joined by spaces, and their places in it."""
    tokens, start = [], 0
    for form in forms:
        tokens.append(Token(form, start, start + len(form)))
        start += len(form) + 1
    return " ".join(token.form for token in tokens), tuple(tokens)


def locate(forms: Iterable[str], text: str) -> tuple[Token, ...] | None:
    """None unless the tokens spell the text, apart from spaces, case and the style of marks."""
    tokens, end = [], 0
    for form in forms:
        start = end + len(_SPACE.match(text, end)[0])  # type: ignore[index]
        if text[start : start + len(form)].lower() == form.lower():
            end = start + len(form)
        elif match := _pattern(form).match(text, start):
            end = match.end()
        else:
            return None
        tokens.append(Token(form, start, end))
    return None if text[end:].strip() else tuple(tokens)


def _pattern(form: str) -> re.Pattern[str]:
    pieces = (f"(?>{_PATTERNS.get(piece) or re.escape(piece)})" for piece in _PIECE.findall(form))
    return re.compile("".join(pieces), re.IGNORECASE)


def with_text(graph: Graph, text: str) -> Graph:
    """`graph` with `text` as its input. If it had only its tokens, their anchors move."""
    anchors = {anchor for node in graph.nodes for anchor in node.anchors}
    if graph.input not in (None, text) and (anchors or graph.tokens):
        graph = _moved(graph, sorted(anchors.union(Anchor(*t[1:3]) for t in graph.tokens)), text)
    graph = replace(graph, input=text)
    for problem in validation.structural_problems(graph):
        raise InputError(problem, graph_id=graph.id)
    return graph


def _moved(graph: Graph, places: list[Anchor], text: str) -> Graph:
    found = locate(((graph.input or "")[start:end] for start, end in places), text)
    if found is None:
        raise InputError("its tokens do not spell the text given for it", graph_id=graph.id)
    new = {old: Anchor(*token[1:3]) for old, token in zip(places, found, strict=True)}
    return replace(
        graph,
        nodes=tuple(n._replace(anchors=tuple(new[a] for a in n.anchors)) for n in graph.nodes),
        tokens=tuple(Token(t.form, *new[Anchor(*t[1:3])], t.tags) for t in graph.tokens),
    )
