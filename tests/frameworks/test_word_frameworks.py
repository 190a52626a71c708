import logging
import re
from dataclasses import replace

import pytest

from mrp_parser import formats
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.decoders.replay import gold_sentence
from mrp_parser.decoders.replay import replay as replay_all
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks import Dm, EnhancedUd, Ud
from mrp_parser.graphs import dependencies
from mrp_parser.graphs.graph import Anchor, Graph
from mrp_parser.graphs.skeleton import Arc
from mrp_parser.graphs.tokens import treebank_tokens
from mrp_parser.scoring import score


@pytest.fixture
def trees(fixtures):
    return list(formats.read(fixtures / "ud/train.conllu"))


def replay(graph, system=None, companion=None):
    return replay_all([gold_sentence(graph, system, companion=companion)], system)[0]


def rebuilt(gold, system):
    return [replay(graph, system).graph for graph in gold]


@pytest.mark.parametrize(
    ("system", "wrong"),
    [("swap", 0), ("arc_standard", 1), ("arc_eager", 1), ("arc_eager_dynamic", 1)],
)
def test_only_swap_rebuilds_the_crossing_arc(trees, system, wrong):
    counts = score(trees, rebuilt(trees, system), "las").total
    assert (counts.system, counts.correct) == (counts.gold, counts.gold - wrong)


def test_training_says_how_many_graphs_it_changes(trees, caplog):
    sentences = [Ud().sentence(graph) for graph in trees]
    with caplog.at_level(logging.WARNING):
        Inventory.fit(sentences, "swap")
        assert not caplog.text
        Inventory.fit(sentences, "arc_eager")
    assert "arc_eager cannot build 1 of the 12 training graphs" in caplog.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"system": "eds"}, "choose from swap, arc_standard"),
        ({"system": "arc_eager_dynamic", "macros": 5}, "macros must be 0"),
    ],
)
def test_a_system_that_does_not_fit_is_refused(trees, options, cause):
    with pytest.raises(MrpParserError, match=cause):
        Inventory.fit([Ud().sentence(graph) for graph in trees], **options)


def test_replay_names_the_systems_that_fit_and_the_layer_that_is_missing(trees):
    with pytest.raises(InputError, match="eds does not build ud graphs; choose from swap"):
        replay(trees[0], "eds")
    with pytest.raises(InputError, match="no enhanced_ud dependencies"):
        replay(replay(trees[0], "swap").graph, "attach")


def test_enhanced_labels_lose_their_markers_and_regain_them(trees):
    encoded = [EnhancedUd().to_skeleton(EnhancedUd().sentence(graph)) for graph in trees]
    subtyped = {arc.role for skeleton in encoded for arc in skeleton.arcs if ":" in arc.role}
    assert subtyped == {"obl:*", "nmod:*", "conj:*", "acl:relcl", "nsubj:xsubj"}
    gold = [graph for graph in trees if dependencies.words(graph) == list(graph.nodes)]
    assert score(gold, rebuilt(gold, "list_arc_eager"), "las").counts["enhanced"].f1 == 1


def test_words_that_share_an_anchor_stay_apart(trees):
    graph = trees[0]
    first, second, *rest = graph.tokens
    tokens = first._replace(end=second.end), second._replace(start=0), *rest
    pairs = zip(graph.nodes, tokens, strict=True)
    nodes = [node._replace(anchors=(Anchor(token.start, token.end),)) for node, token in pairs]
    gold = [replace(graph, tokens=tokens, nodes=tuple(nodes))]
    assert score(gold, rebuilt(gold, "swap"), "las").total.correct == 4


@pytest.mark.parametrize("name", ["dm", "psd"])
def test_semantic_dependencies_replay_as_the_same_file(fixtures, name):
    path = fixtures / name / "train.sdp"
    lines = map(formats.sdp.encode, rebuilt(formats.read(path), None))
    assert formats.sdp.HEADER + "".join(lines) == path.read_text()


def test_tokens_outside_the_graph_get_no_node(fixtures):
    sentence = Dm().sentence(list(formats.read(fixtures / "dm/train.sdp"))[3])
    graph = Dm().to_graph(Dm().complete(Dm().to_skeleton(sentence)), sentence)
    assert [(node.id, node.label) for node in graph.nodes] == [(0, "Kim"), (1, "want"), (3, "sing")]
    assert set(graph.edges) == set(sentence.graph.edges)


@pytest.mark.parametrize(
    ("framework", "tokens"),
    [
        (Dm(), "Dr. Kim ca n't pay US$ 1,250.50 for a seven-day U.S. trip , O'Neil 's said ..."),
        (Ud(), "Dr. Kim ca n't pay US$ 1,250.50 for a seven - day U.S. trip , O'Neil 's said ..."),
    ],
)
def test_raw_text_is_cut_as_in_the_treebanks(framework, tokens):
    text = "Dr. Kim can't pay US$1,250.50 for a seven-day U.S. trip, O'Neil's said..."
    assert [token.form for token in framework.sentence(Graph("1", text)).tokens] == tokens.split()


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_swap_rebuilds_every_basic_tree_of_ewt(mrp_data, split):
    def basic_columns(graph):
        rows = (line.split("\t") for line in formats.conllu.encode(graph).split("\n"))
        return [row[:8] + row[9:] for row in rows if not re.fullmatch(r"\d+\.\d+", row[0])]

    for graph in formats.read(mrp_data / f"ud/ewt-{split}.conllu.gz"):
        assert basic_columns(replay(graph, "swap").graph) == basic_columns(graph)


def test_list_arc_eager_rebuilds_the_enhanced_edges_between_words(mrp_data):
    def between_words(graph):
        place = {None: None} | {word.id: n for n, word in enumerate(dependencies.words(graph))}
        relations = (r for r in dependencies.enhanced(graph) if {*r[:2]} <= place.keys())
        return {(graph.id, place[head], place[word], label) for head, word, label in relations}

    gold = list(formats.read(mrp_data / "ud/ewt-dev.conllu.gz"))
    wanted, found = (
        set().union(*map(between_words, graphs))
        for graphs in (gold, rebuilt(gold, "list_arc_eager"))
    )
    assert found == wanted


@pytest.mark.parametrize("name", ["dm/wsj", "dm/lpps", "dm/peking-output", "psd/wsj", "psd/lpps"])
def test_list_arc_eager_rebuilds_dm_and_psd(mrp_data, name):
    gold = list(formats.read(mrp_data / f"{name}.mrp.gz"))
    built = rebuilt(gold, "list_arc_eager")
    assert score(gold, built, "sdp").total.f1 == score(gold, built, "mrp").total.f1 == 1


def test_the_tokenizer_finds_the_anchors_of_the_gold_sample(mrp_data):
    for graph in formats.read(mrp_data / "dm/wsj.mrp.gz"):
        spans = {token[1:3] for token in treebank_tokens(graph.input)}
        assert {node.anchors[0] for node in graph.nodes} <= spans


def test_edges_at_empty_nodes_count_as_changes(trees, caplog):
    Inventory.fit([EnhancedUd().sentence(graph) for graph in trees])
    assert "cannot build 1 of the 12" in caplog.text and "lack 4 of their edges" in caplog.text


def test_a_parse_with_two_labels_on_an_edge_can_be_written_as_sdp():
    sentence = Dm().sentence(Graph("1", "Owls hunt"))
    parsed = (
        Dm().to_skeleton(sentence)._replace(arcs=(Arc(1, 0, "a"), Arc(0, 1, "b"), Arc(1, 0, "c")))
    )
    rows = formats.sdp.encode(Dm().to_graph(Dm().complete(parsed), sentence)).split("\n")[1:3]
    assert [row.split("\t")[7:] for row in rows] == [["_", "a"], ["b", "_"]]


def test_ranges_are_kept_only_with_the_tokens_that_they_number(trees, tmp_path):
    graph, path = trees[5], tmp_path / "companion.mrp"
    dogs, do, _, *rest = graph.nodes
    merged = do._replace(label="don't", anchors=(Anchor(5, 10),))
    for nodes, is_kept in (graph.nodes, True), ((dogs, merged, *rest), False):
        formats.write([replace(graph, nodes=nodes, edges=())], path)
        text = formats.conllu.encode(replay(graph, companion=Companion(str(path))).graph)
        assert ("2-3\tdon't" in text) == is_kept
        (tmp_path / "out.conllu").write_text(text)
        assert next(formats.read(tmp_path / "out.conllu")).input == graph.input
