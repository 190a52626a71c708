"""Semantic graphs, as the MRP shared tasks define them (Oepen et al. 2019, 2020).

"Owls hunt." in Elementary Dependency Structures:

    Graph(
        id="1",
        input="Owls hunt.",
        framework="eds",
        nodes=(
            Node(0, "udef_q", (Anchor(0, 4),)),
            Node(1, "_owl_n_1", (Anchor(0, 4),)),
            Node(2, "_hunt_v_1", (Anchor(5, 10),)),
        ),
        edges=(Edge(0, 1, "BV"), Edge(2, 1, "ARG1")),
        tops=(2,),
    )
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Value = str | int | float | bool
NamedValues = tuple[tuple[str, Value], ...]

# An SDP file does not say which framework it holds, and companion files call UD "conllu".
_SDP = ("dm", "psd", "pas", "ccd")
OTHER_NAMES: dict[str | None, tuple[str, ...]] = {
    "sdp": _SDP,
    **dict.fromkeys(_SDP, ("sdp",)),
    "ud": ("conllu",),
    "conllu": ("ud",),
}


class Anchor(NamedTuple):
    """The code points `input[start:end]`."""

    start: int
    end: int


class Token(NamedTuple):
    form: str
    start: int
    end: int
    tags: NamedValues = ()  # what its file says of it


class Node(NamedTuple):
    id: int
    label: str | None = None
    anchors: tuple[Anchor, ...] = ()
    properties: NamedValues = ()


class Edge(NamedTuple):
    source: int
    target: int
    label: str | None = None
    attributes: NamedValues = ()
    normal: str | None = None  # the plain role of an inverted edge: ARG0 for ARG0-of


@dataclass(frozen=True, slots=True)
class Graph:
    """A sentence and its analysis. Text that awaits parsing is a graph without nodes."""

    id: str
    input: str | None = None
    framework: str | None = None
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    tops: tuple[int, ...] = ()
    tokens: tuple[Token, ...] = ()  # if the file gives them
    # The file's other fields (`time`, `version`, `language`, ...), kept so that none is lost.
    metadata: Mapping[str, Any] = field(default_factory=dict, compare=False)


def same_framework(first: str | None, second: str | None) -> bool:
    return first == second or first in OTHER_NAMES.get(second, ())
