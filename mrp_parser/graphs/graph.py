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

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from mrp_parser.errors import InputError, importing_for

if TYPE_CHECKING:
    import delphin.dmrs
    import delphin.eds
    import delphin.mrs
    import networkx
    import penman

    from mrp_parser.extraction.facts import Fact
    from mrp_parser.extraction.walking import NodeView, Walk

Value = str | int | float | bool
NamedValues = tuple[tuple[str, Value], ...]

REMOTE = ("remote", True)  # the attribute of a remote edge in UCCA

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

    @property
    def is_remote(self) -> bool:
        return is_set(self.attributes, REMOTE[0])


class Additions(NamedTuple):
    """What a DMRS adds to an EDS graph, by the ids of its nodes. See `graphs.meaning`."""

    variables: Mapping[int, NamedValues]  # each node's type and properties; a quantifier has none
    scopes: Mapping[tuple[int, int, str | None], str]  # by an edge's source, target and label
    modifications: tuple[tuple[int, int], ...]  # the sources and targets of the MOD links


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
    # Of a plain EDS graph that was parsed, or made from a full one.
    additions: Additions | None = field(default=None, compare=False, repr=False)

    # These import late, since what they call is itself built on this module.

    def walk(self) -> "Walk":
        """The nodes by id, each with its words, lemma, arguments, modifiers and phrase."""
        from mrp_parser.extraction.walking import Walk

        return Walk(self)

    def facts(self) -> list["Fact"]:
        """One for each verb and predicative adjective. Raises `InputError` unless it is an EDS."""
        from mrp_parser.extraction.facts import facts_of

        return facts_of(self)

    def find(self, pattern: str) -> list[dict[str, "NodeView"]]:
        """The matches of a PENMAN pattern, such as `(v / _buy_v_* :ARG2 x)`, by its variables.

        Raises `UsageError` for a bad pattern, and `InputError` for one that takes too many steps.
        """
        from mrp_parser.extraction import matching, patterns

        matches = matching.find(patterns.read(pattern), self)
        nodes: Mapping[int, NodeView] = self.walk() if matches else {}
        return [{variable: nodes[node] for variable, node in match.items()} for match in matches]

    def to_pydelphin(self) -> "delphin.eds.EDS":
        """An EDS as PyDelphin's. Raises `InputError` if that cannot hold all of it."""
        from mrp_parser.formats import eds

        return self._converted(eds.to_delphin)

    def to_mrs(self) -> "delphin.mrs.MRS":
        """A full EDS graph as PyDelphin's MRS. Raises `InputError` for any other."""
        from mrp_parser.formats import full_graphs

        return self._converted(full_graphs.to_mrs)

    def to_dmrs(self) -> "delphin.dmrs.DMRS":
        """A full EDS graph as PyDelphin's DMRS. Raises `InputError` for any other."""
        from mrp_parser.formats import full_graphs

        return self._converted(full_graphs.to_dmrs)

    def to_penman(self) -> "penman.Graph":
        """An AMR or EDS as Penman's graph. Raises `InputError` if that cannot hold all of it."""
        from mrp_parser.formats import penman

        return self._converted(penman.to_penman)

    def to_networkx(self) -> "networkx.MultiDiGraph[int]":
        """Nodes and edges carry their fields as data, and each node says whether it is a `top`."""
        with importing_for("to_networkx"):
            import networkx

        graph: networkx.MultiDiGraph[int] = networkx.MultiDiGraph(
            id=self.id, input=self.input, framework=self.framework
        )
        for node, label, anchors, properties in self.nodes:
            top = node in self.tops
            graph.add_node(node, label=label, anchors=anchors, properties=dict(properties), top=top)
        for source, target, label, attributes, normal in self.edges:
            graph.add_edge(source, target, label=label, attributes=dict(attributes), normal=normal)
        return graph

    def _repr_svg_(self) -> str | None:
        """A notebook shows this picture, or the text of a graph that is too large to draw."""
        from mrp_parser import drawing

        try:
            return drawing.svg(self)
        except InputError:
            return None

    def _converted(self, convert: Callable[["Graph"], Any]) -> Any:
        try:
            return convert(self)
        except ValueError as error:
            raise InputError(str(error), graph_id=self.id) from None


def is_set(values: NamedValues, name: str) -> bool:
    """Whether a flag such as `remote` is there and not false, however the file spells that."""
    return any(key.lower() == name and str(value).lower() != "false" for key, value in values)


def same_framework(first: str | None, second: str | None) -> bool:
    return first == second or first in OTHER_NAMES.get(second, ())
