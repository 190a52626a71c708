"""What a study measures of a model's graphs."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import networkx

from mrp_parser import api, formats
from mrp_parser.graphs.graph import Graph
from mrp_parser.parsing.precisions import Precision
from mrp_parser.report.analysis import OWN_METRIC, length_group
from mrp_parser.scoring import Counts, Score, mrp
from mrp_parser.scoring.pairs import on_gold_text, pair_off
from mrp_parser.scoring.triples import Triple


class Figures(NamedTuple):
    """Of one model on one dev file."""

    scores: dict[str, Score]  # by the MRP metric, and by the framework's own
    reentrant: Counts
    by_length: dict[int, Counts]  # by `length_group`

    @property
    def mrp(self) -> Score:
        return self.scores["mrp"]


def measure(gold: Sequence[Graph], parsed: Path) -> Figures:
    scores = {
        name: Score.start(name) for name in ("mrp", OWN_METRIC.get(gold[0].framework)) if name
    }
    reentrant, by_length = Counts(), defaultdict[int, Counts](Counts)
    for wanted, found in pair_off(gold, formats.read(parsed), Score.start("mrp"), None):
        matching = mrp.matching(wanted, on_gold_text(wanted, found))
        comparison = matching.comparison()
        for name, score in scores.items():
            if name == "mrp":
                score.record(wanted, found, comparison)
            else:
                score.add(wanted, found)
        reentrant += reentrant_counts(matching)
        by_length[length_group(wanted.input or "")] += mrp.MRP.total(comparison.counts)
    return Figures(scores, reentrant, dict(by_length))


def reentrant_counts(matching: mrp.Matching) -> Counts:
    """Of the edges that lie on a cycle when direction is ignored, which no tree could all have.

    Nearly every noun of an EDS has two incoming edges, so that usual test would pick out little.
    """
    wanted, found = _on_cycles(matching.gold), _on_cycles(matching.system)
    partners = matching.best.partners
    shared = [
        triple
        for triple in wanted
        if (partners.get(triple.source), partners.get(triple.target), *triple[2:]) in found
    ]
    return Counts(len(wanted), len(found), len(shared))


def _on_cycles(triples: Iterable[Triple]) -> set[Triple]:
    edges = [triple for triple in triples if triple.kind == "edges"]
    bridges = set(map(frozenset, networkx.bridges(networkx.MultiGraph(e[:2] for e in edges))))
    return {edge for edge in edges if frozenset(edge[:2]) not in bridges}


def pooled(seeds: Sequence[Score]) -> Score:
    """Each sentence counts once for each seed, and its counts are resampled together."""
    score = Score.start(seeds[0].metric)
    score.counts = {kind: sum((s.counts[kind] for s in seeds), Counts()) for kind in score.counts}
    score.sentences = {
        key: sum((s.sentences[key] for s in seeds), Counts()) for key in seeds[0].sentences
    }
    return score


def sentences_per_second(
    archive: Path, sentences: Sequence[Graph], precision: Precision | None
) -> float:
    """On one thread, without loading the model. It is the faster of two passes."""
    parser, passes = api.load(archive, precision=precision, threads=1), []
    for _ in range(2):
        start = time.perf_counter()
        deque(parser.parse_many(sentences), maxlen=0)
        passes.append(time.perf_counter() - start)
    return len(sentences) / min(passes)
