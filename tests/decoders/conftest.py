import pytest
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.cli import main
from mrp_parser.graphs.skeleton import Arc, Skeleton, Span, Vertex
from mrp_parser.scoring import score


@st.composite
def _skeletons(draw):
    length = draw(st.integers(1, 6))
    kinds = st.sampled_from(["_n", "_v", "_c", "udef_q", "nominalization"])
    ends = st.tuples(*[st.integers(0, length - 1)] * 2).map(sorted)
    drawn = draw(st.lists(st.tuples(kinds, ends), min_size=1, max_size=9))
    vertices = [Vertex(kind, (Span(*span),), {"n": str(n)}) for n, (kind, span) in enumerate(drawn)]
    vertex, roles = st.integers(0, len(vertices) - 1), st.sampled_from(["ARG1", "ARG2", "BV"])
    arcs = draw(st.lists(st.builds(Arc, vertex, vertex, roles), max_size=12, unique=True))
    without_loops = tuple(arc for arc in arcs if arc.source != arc.target)
    return Skeleton(length, tuple(vertices), without_loops, (draw(vertex),))


@pytest.fixture(scope="session")
def skeletons():
    """Any small graph without loops: in pieces, with cycles, and with parallel arcs."""
    return _skeletons()


@pytest.fixture
def replayed(tmp_path):
    """The MRP score of what `mrp-parser oracle` makes of gold graphs."""

    def replay(gold, system):
        formats.write(gold := list(gold), given := tmp_path / "gold.mrp")
        assert main(["oracle", str(given), "--system", system, "-o", str(tmp_path / "o.mrp")]) == 0
        return score(gold, formats.read(tmp_path / "o.mrp"))

    return replay
