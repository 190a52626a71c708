"""What each format has a place for, so that none drops anything in silence.

A graph whose nodes and edges do not fit is refused. What goes with them is reported as lost.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrp_parser.graphs import meaning
from mrp_parser.graphs.dependencies import TAGS
from mrp_parser.graphs.graph import Graph, Token, same_framework
from mrp_parser.graphs.tokens import tokens_around, treebank_tokens


class _Capacity(NamedTuple):
    holds: str
    frameworks: tuple[str, ...]
    fields: tuple[str, ...]  # as MRP names them
    tags: tuple[str, ...] = ()  # of tokens


# These hold full graphs, as `graphs.meaning` describes them, and no others.
FULL_FORMATS = ("mrs", "mrs-json", "dmrs", "dmrs-json", "latex", "profile")

_EDS_FIELDS = "variables", "types"
# MRP holds everything, and nobody reads a picture back.
_CAPACITIES = {
    "eds": _Capacity("the format holds EDS", ("eds",), _EDS_FIELDS),
    "eds-json": _Capacity("the format holds EDS", ("eds",), ("input", *_EDS_FIELDS)),
    **dict.fromkeys(
        FULL_FORMATS,
        _Capacity("the format holds full EDS graphs", ("eds",), ("input", "variables")),
    ),
    "penman": _Capacity(
        "PENMAN holds AMR and EDS",
        ("amr", "eds"),
        ("input", "tokenization", "penman", "alignments", "wiki", *_EDS_FIELDS),
    ),
    "sdp": _Capacity(
        "SDP holds semantic dependencies, and EDS as DM",
        ("sdp", "eds"),
        ("tokenization",),
        ("lemma", "pos", "frame"),
    ),
    "conllu": _Capacity(
        "CoNLL-U holds Universal Dependencies and UCCA",
        ("ud", "ucca"),
        ("input", "tokenization", "conllu"),
        ("misc",),
    ),
}
_STAMPS = "flavor", "version", "time"  # which writing MRP supplies again
_NAMES = {"input": "the text", "tokenization": "the tokens"}


def check_framework(format: str, framework: str | None) -> None:
    """Raises `ValueError`."""
    capacity = _CAPACITIES.get(format)
    if capacity and not any(same_framework(framework, own) for own in capacity.frameworks):
        found = framework or 'a bare sentence or a graph without a "framework"'
        raise ValueError(f"{capacity.holds}, not {found}")


def losses(graph: Graph, format: str) -> Iterator[str]:
    """The names of what `graph` has, and `format` has no place for."""
    if not (capacity := _CAPACITIES.get(format)):
        return
    if format not in FULL_FORMATS and meaning.is_full(graph):
        yield "a full graph's types, properties and scope"
    fields = {"input": graph.input, "tokenization": graph.tokens or None, **graph.metadata}
    if format == "sdp":  # whose tokens may spell the text
        if graph.framework == "eds":
            tokens: Sequence[Token] = treebank_tokens(graph.input or "")
        else:
            tokens = graph.tokens or tokens_around(graph)
        if graph.input == " ".join(token.form for token in tokens):
            del fields["input"]
    tags = capacity.tags
    if format == "conllu" and same_framework(graph.framework, "sdp"):
        tags = *tags, *TAGS, "pos"  # its tokens hold the columns
    elif format == "conllu" and "conllu" not in fields and _has_outer_spaces(graph.input or ""):
        yield "the spaces around the text"
    for field, value in fields.items():
        if value is not None and field not in capacity.fields and field not in _STAMPS:
            yield _NAMES.get(field) or f"the field {field[:40]!r}"
    for token in graph.tokens if "tokenization" in capacity.fields else ():
        yield from (f"the tokens' {tag[:40]!r}" for tag, _ in token.tags if tag not in tags)


def _has_outer_spaces(text: str) -> bool:
    return text != text.strip()
