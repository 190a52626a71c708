import pytest

from mrp_parser.cli import main
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

TEXT = "Owls hunt mice."
OWLS, HUNT, MICE, STOP = ((Anchor(*span),) for span in [(0, 4), (5, 9), (10, 14), (14, 15)])


@pytest.fixture(scope="session")
def owls():
    """One sentence in each framework, always with the id 1."""

    def graph(framework, nodes, edges):
        nodes = tuple(Node(index, *node) for index, node in enumerate(nodes))
        return Graph("1", TEXT, framework, nodes, tuple(Edge(*edge) for edge in edges), (1,))

    words = [("Owls", OWLS), ("hunt", HUNT, (("upos", "VERB"),)), ("mice", MICE)]
    graphs = [
        graph(
            "amr",
            [("owl",), ("hunt-01", (), (("polarity", "-"),)), ("mouse",)],
            [(1, 0, "ARG0"), (1, 2, "ARG1")],
        ),
        graph("dm", words, [(1, 0, "ARG1"), (1, 2, "ARG2")]),
        graph(
            "eds",
            [("_owl_n_1", OWLS), ("_hunt_v_1", HUNT), ("_mouse_n_1", MICE), ("udef_q", OWLS)],
            [(1, 0, "ARG1"), (1, 2, "ARG2"), (3, 0, "BV")],
        ),
        graph(
            "ucca",
            [(None, OWLS), (), (None, HUNT), (None, MICE), (None, STOP), ()],
            [
                *[(5, 0, "A"), (5, 2, "P"), (5, 3, "A"), (1, 4, "U"), (1, 5, "H")],
                (1, 0, "A", (("remote", True),)),
            ],
        ),
        graph("ud", words, [(1, 0, "nsubj"), (1, 2, "obj")]),
    ]
    return {graph.framework: graph for graph in graphs}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs `mrp-parser` in an empty folder, for its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(command.split()), *capsys.readouterr())
