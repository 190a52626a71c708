import os
import pickle
import random
import struct
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mrp_parser import drawing
from mrp_parser.errors import InputError
from mrp_parser.graphs.dependencies import ENHANCED
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(svg, colour=None):
    found = [e for e in elements(svg, "text") if colour in (None, e.get("fill"))]
    return sorted(filter(None, ((e.text or "").strip(" \xa0") for e in found)))


def test_a_picture_shows_every_part(owls):
    assert texts(drawing.svg(owls["amr"])) == sorted(
        ["Owls hunt mice.", "owl", "hunt-01", "polarity: -", "mouse", "ARG0", "ARG1"]
    )
    ucca = drawing.svg(owls["ucca"], panel=True)
    assert texts(ucca) == sorted(["Owls", "hunt", "mice", ".", *"APAUHA"])
    assert (ucca.count("stroke-dasharray"), len(elements(ucca, "ellipse"))) == (1, 2)


def test_an_enhanced_edge_is_drawn_only_if_it_adds_something(owls):
    enhanced = Edge(1, 0, "nsubj", (ENHANCED,)), Edge(1, 2, "obl:on", (ENHANCED,))
    found = texts(drawing.svg(replace(owls["ud"], edges=owls["ud"].edges + enhanced)))
    assert (found.count("nsubj"), found.count("obl:on")) == (1, 1)


def test_marked_parts_take_the_colour(owls):
    marks = drawing.Marks(edges={2}, labels={1}, anchors={2}, colour="#123456")
    assert texts(drawing.svg(owls["eds"], marks), "#123456") == ["BV", "_hunt_v_1", "“mice”"]


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*"<>&\"'\\]{}|;#é猫", "N", "n", "lt;", "-->"]), min_size=1, max_size=6
    ).map("".join)
)
@example("</svg><script>alert(1)")
@example(r"\N \G \l &#65; ]]> \\")
def test_text_stays_text(text):
    node = Node(0, f"n{text}", (Anchor(0, len(text)),), (("p", text),))
    svg = drawing.svg(Graph(text, text, None, (node,), (Edge(0, 0, text),)))
    assert texts(svg) == sorted([text, text, f"n{text}", f"“{text}”", f"p: {text}"])


def test_control_characters_are_spelt_out():
    graph = Graph("1", nodes=(Node(0, "a\0\n\x1b\ud800\uffff"),))
    assert texts(drawing.svg(graph)) == [r"a\x00\n\x1b\ud800\uffff"]


def test_long_text_is_clipped_and_a_png_stays_bounded():
    text = "long " * 20_000
    nodes = tuple(Node(n, text, (Anchor(0, len(text)),), (("p", text),)) for n in range(12))
    graph = Graph("1", text, nodes=nodes)
    assert "…" in drawing.svg(graph)
    assert 5700 < max(struct.unpack(">II", drawing.png(graph)[16:24])) <= 5760


def test_a_tangle_is_drawn_whole_but_not_in_layers():
    rng = random.Random(0)
    edges = [Edge(n, n + 1, "e") for n in range(99)]
    edges += [Edge(rng.randrange(100), rng.randrange(100), "e") for _ in range(200)]
    graph = Graph("1", nodes=tuple(Node(n, "n") for n in range(100)), edges=tuple(edges))
    assert "layout=neato" in drawing.dot(graph)
    assert texts(drawing.svg(graph)) == ["e"] * 299 + ["n"] * 100


def test_a_huge_graph_is_refused():
    with pytest.raises(InputError, match="graph big: 4,001 nodes and edges are too many"):
        drawing.svg(Graph("big", nodes=tuple(map(Node, range(4001)))))


def test_a_picture_needs_no_programs_and_no_system_fonts(owls, tmp_path):
    code = (
        "import pickle, sys; from mrp_parser import drawing; drawing._SYSTEM_FONTS = ();"
        "sys.stdout.buffer.write(drawing.png(pickle.load(sys.stdin.buffer)))"
    )
    bare = subprocess.run(
        [sys.executable, "-c", code],
        input=pickle.dumps(owls["eds"]),
        env=os.environ | {"PATH": "", "XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
    )
    assert bare.stderr == b""
    assert bare.stdout == drawing.png(owls["eds"])
    assert bare.stdout.startswith(b"\x89PNG")
