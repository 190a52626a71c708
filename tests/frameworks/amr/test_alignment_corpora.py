import gzip
import json
from collections import Counter

import pytest

from mrp_parser import formats
from mrp_parser.formats.companion import Companion
from mrp_parser.frameworks.amr.aligner import Aligner
from mrp_parser.frameworks.amr.given import AlignmentCompanion
from mrp_parser.graphs.tokens import treebank_tokens


def tokenized(*paths):
    graphs = (graph for path in paths for graph in formats.read(path))
    return {graph.id: (graph, treebank_tokens(graph.input, split_hyphens=True)) for graph in graphs}


def characters(tokens):
    """The places of each token's characters in the text without its spaces."""
    places, start = [], 0
    for token in tokens:
        places.append(set(range(start, start := start + len(token))))
    return places


def leamr_concepts(entry, graph, tokens, alignment):
    """For each concept that LEAMR aligns: its node, our characters and LEAMR's."""
    concepts = {key: part for key, part in entry["addresses"].items() if "concept" in part}
    assert [part["concept"].lower() for part in concepts.values()] == [n.label for n in graph.nodes]
    assert "".join(entry["tokens"]) == "".join(token.form for token in tokens)
    nodes = dict(zip(concepts, graph.nodes, strict=True))
    ours, theirs = characters(token.form for token in tokens), characters(entry["tokens"])
    for subgraph in entry["subgraph"]:
        gold = set().union(*(theirs[index] for index in subgraph["tokens"]))
        for node in (nodes[key] for key in subgraph["nodes"] if key in nodes):
            first, last = alignment[node.id, None]
            yield node, set().union(*ours[first : last + 1]), gold


def test_nine_in_ten_concepts_agree_with_leamr(mrp_data):
    corpus = tokenized(*(mrp_data / f"amr/lpp-{part}.mrp.gz" for part in ("train", "dev", "test")))
    aligner, counts = Aligner.fit(corpus.values()), Counter()
    with gzip.open(mrp_data / "amr/lpp-leamr-gold.jsonl.gz") as lines:
        for entry in map(json.loads, lines):
            graph, tokens = corpus[entry["mrp_id"]]
            alignment = aligner.align(graph, tokens)
            counts["concepts"] += len(graph.nodes)
            for _, ours, gold in leamr_concepts(entry, graph, tokens, alignment):
                counts.update(overlap=bool(ours & gold), inside=ours <= gold)
    assert counts["concepts"] == 588
    assert counts["overlap"] >= counts["inside"] >= 0.9 * counts["concepts"]


@pytest.mark.parametrize("name", ["isi", "jamr"])
def test_the_official_companions_put_names_on_their_words(mrp_data, name):
    samples = mrp_data / "samples"
    companion = AlignmentCompanion(samples / f"companion/{name}.mrp")
    syntax, spelled = Companion(str(samples / "companion/udpipe.mrp")), []
    for graph, tokens in tokenized(samples / "amr/wsj.mrp").values():
        if graph.id not in companion:
            continue
        given = companion.alignment(graph, tokens, syntax.tokens(graph, None, None))
        assert Aligner().align(graph, tokens, given).items() >= given.items()
        for node in graph.nodes:
            for index, (_, value) in enumerate(node.properties):
                if node.label == "name" and (span := given.get((node.id, index))):
                    words = graph.input[tokens[span.first].start : tokens[span.last].end]
                    spelled.append(words.lower() == value.lower())
    assert len(spelled) > 100
    assert sum(spelled) > 0.9 * len(spelled)
