from dataclasses import replace

import pytest

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graphs.graph import Anchor, Edge, Graph, Node
from mrp_parser.scoring import Counts, score


@pytest.fixture
def conllu(tmp_path):
    def read(*rows):
        """Each row is "id form head deprel deps"."""
        cells = (row.split() for row in rows)
        lines = ("\t".join([n, form, *"____", *rest, "_"]) for n, form, *rest in cells)
        (tmp_path / "a.conllu").write_text("\n".join(lines))
        return list(formats.read(tmp_path / "a.conllu"))

    return read


def test_attachment_scores(conllu):
    gold = conllu(
        "1 My 2 nmod:poss 2:nmod:poss",
        "2 owl 3 nsubj 3:nsubj",
        "3 ran 0 root 0:root",
        "4 . 3 punct 3:punct",
    )
    system = conllu(
        "1 My 2 nmod 2:nmod",
        "2 owl 3 obj 3:nsubj|1:dep",
        "3 ran 0 root 0:root",
        "4 . 2 punct 2:punct",
    )
    result = score(gold, system, "las")
    assert list(result.counts.values()) == [Counts(4, 4, 3), Counts(4, 4, 2), Counts(4, 5, 2)]
    assert result.total == result.counts["labeled"]


def test_other_tokens_cost_only_their_own_arcs(conllu):
    gold = conllu("1 Do 3 aux _", "2 n't 3 advmod _", "3 go 0 root _", "4 home 3 obl _")
    system = conllu("1 Don't 2 aux _", "2 go 0 root _", "3 home 2 obl _")
    result = score(gold, system, "las")
    assert (result.total, result.other_text) == (Counts(4, 3, 2), [])
    with pytest.raises(MrpParserError, match="their texts differ"):
        score(gold, conllu("1 Stay 0 root _"), "las")


def test_a_path_through_empty_nodes_is_one_relation(conllu):
    gold = conllu(
        "1 a 0 root 0:root",
        "1.1 _ _ _ 1:conj|1.2:loop",
        "1.2 _ _ _ 1.1:xcomp",
        "2 b 1 conj 1.2:obj",
    )
    system = conllu("1 a 0 root 0:root", "2 b 1 conj 1:conj>xcomp>obj")
    assert score(gold, system, "las").counts["enhanced"] == Counts(2, 2, 2)


def test_sdp_files_pair_with_either_framework_whatever_their_spacing(fixtures):
    gold = next(formats.read(fixtures / "dm/train.sdp"))
    nodes = (
        Node(7, "x", (Anchor(1, 5),)),
        Node(8, "y", (Anchor(7, 11),)),
        Node(9, "z", (Anchor(12, 17),)),
    )
    system = Graph(
        gold.id, " Owls  hunt mice.", "dm", nodes, (Edge(8, 7, "arg1"), Edge(8, 9, "x")), (8,)
    )
    found = score([gold], [system], "sdp").to_json()
    assert [(found[kind]["c"], found[kind]["m"]) for kind in ("labeled", "unlabeled")] == [
        (2, 0),
        (3, 1),
    ]
    assert score([system], [gold], "sdp").total == Counts(3, 3, 2)
    with pytest.raises(InputError, match="could be dm or psd"):
        score([system, replace(system, framework="psd")], [gold], "sdp")


@pytest.mark.parametrize("metric", ["mrp", "sdp"])
def test_another_spelling_of_the_text_costs_nothing(metric):
    def graph(text, *words):
        spans = (Anchor(start := text.index(word), start + len(word)) for word in words)
        nodes = tuple(Node(n, "x", (span,)) for n, span in enumerate(spans))
        return Graph("1", text, "dm", nodes, (Edge(1, 0, "a"), Edge(2, 3, "b")), (2,))

    gold = graph('"Owls"--they hunt, a lot', "Owls", "they", "hunt", ",")
    system = graph("“ Owls ” – they hunt , a lot", "Owls", "they", "hunt", ",")
    for result in score([gold], [system], metric), score([system], [gold], metric):
        assert (result.total.f1, result.other_text) == (1, [])


def test_attachment_scores_refuse_other_graphs(fixtures):
    gold = list(formats.read(fixtures / "eds/dev.mrp"))
    with pytest.raises(InputError, match="not for eds"):
        score(gold, gold, "las")
