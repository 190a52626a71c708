import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mrp_parser import formats
from mrp_parser.errors import InputError
from mrp_parser.formats import mrp
from mrp_parser.graphs import validation
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node

QUICK = settings(max_examples=150, derandomize=True, database=None, deadline=None)

OWLS = {
    "id": "owls",
    "flavor": 1,
    "framework": "eds",
    "version": 1.0,
    "time": "2020-06-01",
    "language": "eng",
    "input": "Owls hunt.",
    "tops": [7],
    "nodes": [
        {
            "id": 3,
            "label": "_owl_n_1",
            "properties": ["NUM", "PERS"],
            "values": ["pl", 3],
            "anchors": [{"from": 0, "to": 4}],
        },
        {"id": 7, "label": "_hunt_v_1", "anchors": [{"from": 5, "to": 10}]},
    ],
    "edges": [
        {"source": 7, "target": 3, "label": "ARG1", "attributes": ["remote"], "values": [True]}
    ],
}


def parse(obj):
    return mrp.parse_line(obj if isinstance(obj, str) else json.dumps(obj), "a.mrp", 5)


def test_reads_every_field_and_keeps_sparse_node_ids():
    graph = parse(OWLS)
    assert graph == Graph(
        "owls",
        "Owls hunt.",
        "eds",
        nodes=(
            Node(3, "_owl_n_1", (Anchor(0, 4),), (("NUM", "pl"), ("PERS", 3))),
            Node(7, "_hunt_v_1", (Anchor(5, 10),)),
        ),
        edges=(Edge(7, 3, "ARG1", (("remote", True),)),),
        tops=(7,),
    )
    assert graph.metadata == {"flavor": 1, "version": 1.0, "time": "2020-06-01", "language": "eng"}
    assert mrp.to_json(graph) == OWLS


def test_reads_the_2019_spelling_of_attributes():
    assert parse(json.dumps(OWLS).replace("attributes", "properties")) == parse(OWLS)


def test_ids_are_strings_and_default_to_the_line_number():
    assert parse({"input": "Hi"}) == Graph("5", "Hi")
    assert parse({"id": 0, "input": "Hi"}).id == "0"


def test_string_node_ids_are_renumbered():
    nodes = [{"id": "e2"}, {"id": 0}]
    graph = parse({"nodes": nodes, "edges": [{"source": 0, "target": "e2"}], "tops": [0]})
    assert graph == Graph("5", nodes=(Node(0), Node(1)), edges=(Edge(1, 0),), tops=(1,))


def test_nulls_and_empty_lists_are_absent_fields():
    node = {"id": 0, "label": None, "anchors": [], "properties": None, "values": []}
    assert parse({"nodes": [node], "edges": None, "tops": None}) == Graph("5", nodes=(Node(0),))


def test_graphs_share_labels_and_anchors():
    first, second = parse(OWLS).nodes[0], parse(OWLS).nodes[0]
    assert first.label is second.label
    assert first.anchors is second.anchors


def test_writer_supplies_what_the_official_reader_needs():
    obj = mrp.to_json(Graph("1", framework="amr", metadata={"flavor": 1, "time": 3, "x": None}))
    assert validation.is_time(obj.pop("time"))
    header = {"id": "1", "flavor": 2, "framework": "amr", "version": 1.1}
    assert obj == header | {"tops": [], "nodes": [], "edges": []}


def test_writer_drops_nested_nulls():
    graph = Graph("1", "Hi", metadata={"x": [{"a": None, "b": 1}, None]})
    assert mrp.to_json(graph)["x"] == [{"b": 1}]


def with_node(**fields):
    return {"nodes": [OWLS["nodes"][0] | fields, OWLS["nodes"][1]]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"input": ["Owls"]}, '"input" must be a string, but is a list'),
        ({"nodes": {}}, '"nodes" must be a list'),
        ({"edges": [3]}, 'each of "edges" must be an object, but is 3'),
        ({"tops": [4]}, "top 4 is not a node"),
        ({"tops": ["7"]}, "top '7' is not a node"),
        ({"tops": [7.0]}, "top must be the id of a node"),
        ({"edges": [{"source": 7, "target": 9}]}, "target 9 is not a node"),
        ({"edges": [{"target": 3}]}, "source must be the id of a node, but is missing"),
        ({"nodes": [{"id": "x"}, {"id": "x"}]}, "two nodes have the id 'x'"),
        (with_node(id=7), "two nodes have the id 7"),
        (with_node(id=True), '"id" must be an integer or a string, but is true'),
        (with_node(label=1), 'node 3: "label" must be a string'),
        (with_node(anchors=[{"from": 0, "to": 11}]), "anchor 0:11 is outside the text"),
        (with_node(anchors=[{"from": "0", "to": 4}]), '"from" must be an integer'),
        (with_node(values=["pl"]), 'has 2 "properties" but 1 "values"'),
        (with_node(values=["pl", None]), 'each of "values" must be a string'),
        ({"x": json.loads("[" * 33 + "]" * 33)}, "nested more than 32"),
        ({"x": float("nan")}, "NaN"),
        ({"x": "\ud83d"}, "surrogate"),
    ],
)
def test_bad_graphs_are_named_by_file_line_id_and_cause(change, cause):
    with pytest.raises(InputError) as caught:
        parse(OWLS | change)
    assert str(caught.value).startswith("a.mrp:5: graph owls: ")
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "a", "input": "Ow', "a.mrp:5: graph a: broken JSON"),
        ('[{"input": "Hi"}]', "must be a JSON object, but is a list"),
        ('{"id": [], "input": "Hi"}', '"id" must be a string or a number'),
        ('{"sentence": "Hi"}', 'neither "input" nor "nodes"'),
        ('{"input": "Hi", "x": 1e999}', "too large"),
        pytest.param('{"id": ' + "9" * 5000 + "}", "too large", id="long number"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_lines(line, message):
    with pytest.raises(InputError, match=message):
        parse(line)


@st.composite
def graphs(draw):
    words = st.text(min_size=1, max_size=5)
    text = draw(st.text(max_size=10))
    offsets = st.integers(0, len(text))
    anchor = st.builds(lambda a, b: Anchor(*sorted((a, b))), offsets, offsets)

    def few(items):
        return st.lists(items, max_size=3).map(tuple)

    label = st.none() | words
    pairs = few(st.tuples(words, words | st.booleans() | st.integers()))
    ids = draw(st.lists(st.integers(0, 50), min_size=1, max_size=4, unique=True))
    nodes = tuple(Node(i, draw(label), draw(few(anchor)), draw(pairs)) for i in ids)
    node = st.sampled_from(ids)
    edges = draw(few(st.builds(Edge, node, node, label, pairs, label)))
    return Graph(draw(words), text, draw(label), nodes, edges, draw(few(node)))


@QUICK
@given(graphs())
def test_any_graph_survives_writing(graph):
    assert parse(mrp.encode(graph)) == graph


def places(value):
    """Every (container, key) inside a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("value", [None, True, -1, 99, 0.5, "", "x", [], [[]], [3], {}, {"id": {}}])
def test_any_value_in_any_place_is_refused_or_survives_writing(value):
    obj = json.loads(json.dumps(OWLS))
    for container, key in list(places(obj)):
        original, container[key] = container[key], value
        line = json.dumps(obj)
        container[key] = original
        try:
            graph = parse(line)
        except InputError as error:
            assert (error.path, error.line) == ("a.mrp", 5)
        else:
            assert parse(mrp.encode(graph)) == graph


@pytest.mark.parametrize("suffix", [".mrp", ".mrp.gz", ".mrp.bz2", ".mrp.xz"])
@QUICK
@given(start=st.integers(0, 1000), length=st.integers(0, 20), patch=st.binary(max_size=3))
def test_damaged_files_are_refused_or_well_formed(tmp_path_factory, suffix, start, length, patch):
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    if not (clean := path.with_name(f"clean{suffix}")).exists():
        formats.write([parse(OWLS), replace(parse(OWLS), id="2")], clean)
    data = clean.read_bytes()
    start %= len(data)
    path.write_bytes(data[:start] + patch + data[start + length :])
    try:
        found = list(formats.read(path))
    except InputError as error:
        assert error.path == str(path)
    else:
        assert [parse(mrp.encode(graph)) for graph in found] == found
        if suffix != ".mrp":  # a checksum guards the contents
            assert found == list(formats.read(clean))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("eds/open-dev.properties.mrp.gz", 557),
        ("samples/lpps.mrp.gz", 500),
        ("samples/ucca/wsj.mrp", 87),
        ("samples/amr/wsj.mrp", 87),
    ],
)
def test_real_corpora_are_valid_and_survive_writing(mrp_data, tmp_path, name, count):
    gold = list(formats.read(mrp_data / name))
    assert len(gold) == count
    assert [problem for graph in gold for problem in validation.problems(graph)] == []
    formats.write(gold, tmp_path / "copy.mrp")
    copy = list(formats.read(tmp_path / "copy.mrp"))
    assert copy == gold
    assert [graph.metadata for graph in copy] == [graph.metadata for graph in gold]
