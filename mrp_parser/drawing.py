"""Pictures of graphs, through the Graphviz that comes inside PyGraphviz.

A node shows its label, the text that it covers and its properties. One without a label or
properties, as in UCCA, is its bare text or a dot. An arrow from nowhere points at each top, and an
edge with attributes, such as a remote one, is dashed.

`dot`, `svg` and `png` raise `InputError` for a graph that is too large to draw.
"""

import html
import os
import re
import tempfile
import textwrap
import threading
from collections.abc import Collection
from functools import cache, lru_cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from mrp_parser.errors import InputError, MrpParserError, importing_for
from mrp_parser.graphs.dependencies import ENHANCED
from mrp_parser.graphs.graph import REMOTE, Edge, Graph, Node, Value

LARGEST = 4000  # nodes and edges together
_LARGEST_IN_LAYERS, _MOST_TANGLED_IN_LAYERS = 600, 3000
_MOST_PROPERTIES = 20
_LONGEST_LABEL, _LONGEST_QUOTE, _LONGEST_CAPTION = 80, 32, 2000

# These have much the same widths, so an SVG fits its boxes with whichever its viewer has.
_FONT = "Roboto,Arial,sans-serif"
_FONT_PACKAGE = "font_roboto"
_SYSTEM_FONTS = ("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts")
_INK, _FAINT, _LINE, _PAPER = "#1c2733", "#5b6875", "#8794a1", "#f3f6f9"
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_GRAPHVIZ = threading.Lock()  # it keeps global state


class Marks(NamedTuple):
    """The parts of a graph to pick out. Nodes go by id, and edges by place in `graph.edges`."""

    nodes: Collection[int] = ()
    edges: Collection[int] = ()
    tops: Collection[int] = ()
    labels: Collection[int] = ()
    anchors: Collection[int] = ()
    properties: Collection[tuple[int, int]] = ()  # a node, and a place in its properties
    colour: str = "#c2410c"


_NO_MARKS = Marks()


def dot(graph: Graph, marks: Marks = _NO_MARKS, panel: bool = False) -> str:
    """The graph in Graphviz's language.

    A `panel` is meant to stand beside another: it runs from left to right and has no caption.
    """
    size = len(graph.nodes) + len(graph.edges)
    if size > LARGEST:
        cause = f"{size:,} nodes and edges are too many to draw; the limit is {LARGEST:,}"
        raise InputError(cause, graph_id=graph.id)
    plain = {edge[:3] for edge in graph.edges if not edge.attributes}
    edges = {
        place: edge
        for place, edge in enumerate(graph.edges)
        # Most enhanced dependencies repeat a basic one.
        if place in marks.edges or edge.attributes != (ENHANCED,) or edge[:3] not in plain
    }
    lines = [
        f"graph [{_layout(graph, len(edges), panel)}]",
        f'graph [pad=0.1 fontname="{_FONT}" fontsize=13 fontcolor="{_INK}"]',
        f'node [shape=box style="rounded,filled" width=0 height=0 margin="0.09,0.05" '
        f'fontname="{_FONT}" fontsize=12 fontcolor="{_INK}" color="{_LINE}" fillcolor="{_PAPER}"]',
        f'edge [arrowsize=0.6 fontname="{_FONT}" fontsize=10 fontcolor="{_FAINT}" color="{_LINE}"]',
    ]
    if not panel and graph.input and graph.input.strip():
        rows = textwrap.wrap(clipped(graph.input, _LONGEST_CAPTION), 90)
        lines.append(f"label=< <br/>{'<br/>'.join(map(_escaped, rows))}>")
    # Graphviz keeps the order in which it meets nodes and edges, unless that makes edges cross.
    starts = _starts(graph)
    for node in sorted(graph.nodes, key=lambda node: starts[node.id]):
        name = _naming("node", node.id, marks.nodes)
        lines.append(f'"{node.id}" [{_node(node, graph.input, marks)}{name}]')
    for top in dict.fromkeys(graph.tops):
        pen = _pen(marks) if top in marks.tops else f'color="{_INK}"'
        pen += _naming("top", top, marks.tops)
        lines += [f'"top {top}" [shape=point style=invis]', f'"top {top}" -> "{top}" [{pen}]']
    for place, edge in sorted(edges.items(), key=lambda item: starts[item[1].target]):
        pen = " " + _pen(marks) if place in marks.edges else ""
        pen += _naming("edge", place, marks.edges)
        lines.append(f'"{edge.source}" -> "{edge.target}" [{_edge(edge)}{pen}]')
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def svg(graph: Graph, marks: Marks = _NO_MARKS, panel: bool = False) -> str:
    """An `<svg>` element, fit for a file of its own or a place in a page."""
    picture = _render(dot(graph, marks, panel), "svg").decode()
    # Graphviz's names for the parts would show as tooltips, and its ids would clash in a page.
    picture = re.sub(r"<(?:!--.*-->|title>.*</title>)\n", "", picture)
    picture = re.sub(r'<g id="\w+"', "<g", picture).replace('<g id="mark:', '<g data-mark="')
    return picture[picture.index("<svg") :]


def png(graph: Graph, marks: Marks = _NO_MARKS, panel: bool = False) -> bytes:
    """A picture at 144 dots an inch, shrunk if need be to 5,760 dots a side."""
    return _render(dot(graph, marks, panel), "png", dpi="144", size="40,40")


def font() -> bytes:
    """The TrueType font by which text is measured."""
    with importing_for("drawing"):
        return files(_FONT_PACKAGE).joinpath("files", "Roboto-Regular.ttf").read_bytes()


def _layout(graph: Graph, edges: int, panel: bool) -> str:
    # Layers are slow where many edges cross many of them, which only those beyond a tree's must do.
    nodes = len(graph.nodes)
    if nodes + edges > _LARGEST_IN_LAYERS or nodes * (edges - nodes) > _MOST_TANGLED_IN_LAYERS:
        return "layout=neato mode=sgd maxiter=10 overlap=scale"
    return f"rankdir={'LR' if panel else 'TB'} ranksep=0.22 nodesep=0.16 nslimit=4"


def _node(node: Node, text: str | None, marks: Marks) -> str:
    def row(content: str, size: int, colour: str, marked: bool) -> str:
        colour = marks.colour if marked else colour
        return f'<font point-size="{size}" color="{colour}">{_escaped(content)}</font>'

    bare = not node.label and not node.properties
    rows = []
    if node.label:
        rows.append(row(clipped(node.label), 12, _INK, node.id in marks.labels))
    quote = _quote(node, text)
    if quote and (quote != node.label or node.id in marks.anchors):
        style = (quote, 12, _INK) if bare else (f"\u201c{quote}\u201d", 10, _FAINT)
        rows.append(row(*style, node.id in marks.anchors))
    for place, (name, value) in enumerate(node.properties[:_MOST_PROPERTIES]):
        for line in _wrapped(_named(name, value)):
            rows.append(row(line, 10, _FAINT, (node.id, place) in marks.properties))
    if len(node.properties) > _MOST_PROPERTIES:
        rows.append(row("…", 10, _FAINT, False))

    marked = node.id in marks.nodes
    if not rows:
        colour = marks.colour if marked else _FAINT
        return f'shape=point width=0.12 height=0.12 color="{colour}" fillcolor="{colour}"'
    pen = f' color="{marks.colour}" fillcolor="{marks.colour}18" penwidth=1.8' if marked else ""
    cells = "".join(f"<tr><td>{row}</td></tr>" for row in rows)
    return f'label=<<table border="0" cellpadding="0" cellspacing="1">{cells}</table>>{pen}'


@lru_cache(maxsize=2**12)
def _wrapped(text: str) -> tuple[str, ...]:
    return tuple(textwrap.wrap(text, _LONGEST_QUOTE, replace_whitespace=False))


def _edge(edge: Edge) -> str:
    notes = [_named(*pair) for pair in edge.attributes if pair not in (ENHANCED, REMOTE)]
    label = clipped(" ".join([edge.label or "", *(f"({note})" for note in notes)]).strip())
    return f"label=< {_escaped(label)} >" + " style=dashed" * bool(edge.attributes)


def _naming(kind: str, number: int, marked: Collection[int]) -> str:
    """A marked part is named in the SVG, as in `data-mark="edge3"`, so that a page can find it."""
    return f' id="mark:{kind}{number}"' if number in marked else ""


def _pen(marks: Marks) -> str:
    return f'color="{marks.colour}" fontcolor="{marks.colour}" penwidth=2'


def _quote(node: Node, text: str | None) -> str:
    pieces = (text[start:end] if text else f"{start}:{end}" for start, end in node.anchors)
    return clipped(" ".join(pieces), _LONGEST_QUOTE)


def _named(name: str, value: Value) -> str:
    return clipped(name if value is True else f"{name}: {value}")


def _starts(graph: Graph) -> dict[int, float]:
    """Where each node begins in the text. One without an anchor goes by the nodes below it."""
    starts = {node.id: min(node.anchors, default=[float("inf")])[0] for node in graph.nodes}
    parents: dict[int, list[int]] = {node.id: [] for node in graph.nodes}
    unanchored = {node.id for node in graph.nodes if not node.anchors}
    for edge in graph.edges:
        if not edge.attributes:
            parents[edge.target].append(edge.source)
    for first in sorted(starts.keys() - unanchored, key=starts.__getitem__):
        above = list(parents[first])
        for node in above:
            if node in unanchored:
                unanchored.remove(node)
                starts[node] = starts[first]
                above += parents[node]
    return starts


def clipped(text: str, length: int = _LONGEST_LABEL) -> str:
    """`text`, without its middle if it is too long."""
    return text if len(text) <= length else f"{text[: length // 2]}…{text[1 - length // 2 :]}"


@lru_cache(maxsize=2**12)  # labels and roles recur
def _escaped(text: str) -> str:
    """For a label in angle brackets, where Graphviz reads markup and then escapes such as `\\N`."""
    text = _INVISIBLE.sub(lambda match: repr(match[0])[1:-1], text)
    return html.escape(text).replace("\\", "\\\\").replace("]", "&#93;")


def _render(source: str, format: str, **settings: str) -> bytes:
    with _GRAPHVIZ:
        graph = _graphviz().AGraph(string=source)
        graph.graph_attr.update(settings)
        picture: bytes = graph.draw(format=format, prog="dot")
        graph.close()
    return picture


@cache
def _graphviz() -> ModuleType:
    """PyGraphviz, having found our font, and the system's (if any) for other scripts."""
    from unittest.mock import patch  # slow to import

    try:
        with importing_for("drawing"):
            graphviz = import_module("pygraphviz")
    except ImportError as error:
        raise MrpParserError(f"cannot draw, as Graphviz does not load: {error}") from None
    folders = str(files(_FONT_PACKAGE)), *_SYSTEM_FONTS
    entries = "".join(f"<dir>{html.escape(folder)}</dir>" for folder in folders)
    entries += '<cachedir prefix="xdg">mrp_parser/fonts</cachedir>'
    # Its fontconfig reads the settings once, at the first text, and being older than the system's
    # it then complains of files that it does not use.
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "wb") as nowhere:
        config = Path(folder, "fonts.conf")
        config.write_text(f"<fontconfig>{entries}</fontconfig>", encoding="utf-8")
        with patch.dict(os.environ, FONTCONFIG_FILE=str(config)), open(os.dup(2), "wb") as stderr:
            os.dup2(nowhere.fileno(), 2)
            try:
                graphviz.AGraph(string="graph { a }").draw(format="svg", prog="dot")
            finally:
                os.dup2(stderr.fileno(), 2)
    return graphviz
