"""Pair the graphs of two corpora and add up their counts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.graph import OTHER_NAMES, Graph
from mrp_parser.scoring.attachment import LAS
from mrp_parser.scoring.edm import EDM
from mrp_parser.scoring.metric import Counts, Metric
from mrp_parser.scoring.mrp import MRP
from mrp_parser.scoring.realignment import realigned, same_text
from mrp_parser.scoring.sdp import SDP
from mrp_parser.scoring.smatch import SMATCH
from mrp_parser.scoring.ucca import UCCA

METRICS: dict[str, Metric] = {
    "mrp": MRP,
    "edm": EDM,
    "sdp": SDP,
    "ucca": UCCA,
    "smatch": SMATCH,
    "las": LAS,
}

_Key = tuple[str, str | None, str]


@dataclass(slots=True)
class Score:
    """A corpus's counts, and the ids of the graphs that did not pair off."""

    metric: Metric
    counts: dict[str, Counts]
    pairs: int = 0
    empty: int = 0  # pairs whose system graph is missing or has no nodes
    exact: int = 0  # pairs whose counts are proved the best
    whole: Counter[str] = field(default_factory=Counter)  # by kind, the pairs without a mistake
    missing: list[str] = field(default_factory=list)  # only in gold: scored against nothing
    surplus: list[str] = field(default_factory=list)  # only in the system's: ignored
    repeated: list[str] = field(default_factory=list)  # again in either: the first is scored
    other_text: list[str] = field(default_factory=list)  # scored, though the texts differ

    @classmethod
    def start(cls, metric: str) -> Self:
        """The score of no graphs."""
        if metric not in METRICS:
            raise MrpParserError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")
        return cls(METRICS[metric], dict.fromkeys(METRICS[metric].kinds, Counts()))

    @property
    def total(self) -> Counts:
        headline = self.metric.headline
        return self.counts[headline] if headline else sum(self.counts.values(), Counts())

    def share_whole(self, kind: str) -> float:
        return self.whole[kind] / self.pairs if self.pairs else 0.0

    def add(self, gold: Graph, system: Graph) -> None:
        """Score one more pair."""
        if gold.input and system.input:
            if same_text(gold.input, system.input):
                system = realigned(system, gold.input)
            else:
                self.other_text.append(system.id)
        comparison = self.metric.match(gold, system)
        for kind, counts in comparison.counts.items():
            self.counts[kind] += counts
            self.whole[kind] += counts.gold == counts.system == counts.correct
        self.pairs += 1
        self.empty += not system.nodes
        self.exact += comparison.exact

    def to_json(self) -> dict[str, Any]:
        """The score under mtool's keys."""
        search = {"null": self.empty, "exact": self.exact} if self.metric.searches else {}
        kinds = {kind: counts.to_json() for kind, counts in self.counts.items()}
        if self.metric.layout == "total":
            return {"n": self.pairs, **self.total.to_json()}
        if self.metric.layout == "nested":
            nested: dict[str, Any] = {"n": self.pairs}
            for kind, figures in kinds.items():
                outer, _, inner = kind.partition("_")
                nested.setdefault(outer, {})[inner] = figures
            return nested
        if self.metric.headline:
            return {"n": self.pairs} | {k: v | {"m": self.share_whole(k)} for k, v in kinds.items()}
        return {"n": self.pairs, **search, **kinds, "all": self.total.to_json()}


def score(gold: Iterable[Graph], system: Iterable[Graph], metric: str = "mrp") -> Score:
    """Score graphs paired by language, framework and id. Only `gold` is held in memory."""
    result = Score.start(metric)

    unpaired: dict[_Key, Graph] = {}
    for graph in gold:
        if _key(graph) in unpaired:
            result.repeated.append(graph.id)
        else:
            unpaired[_key(graph)] = graph

    seen: set[_Key] = set()
    for graph in system:
        key = _key(graph)
        if key in seen:
            result.repeated.append(graph.id)
        elif partner := _take_partner(key, unpaired):
            result.add(partner, graph)
        else:
            result.surplus.append(graph.id)
        seen.add(key)

    for graph in unpaired.values():
        result.missing.append(graph.id)
        result.add(graph, Graph(graph.id))
    result.repeated = list(dict.fromkeys(result.repeated))
    return result


def _take_partner(key: _Key, unpaired: dict[_Key, Graph]) -> Graph | None:
    language, framework, graph_id = key
    keys = [(language, name, graph_id) for name in OTHER_NAMES.get(framework, ())]
    found = [key] if key in unpaired else [other for other in keys if other in unpaired]
    if len(found) > 1:
        names = " or ".join(str(name) for _, name, _ in found)
        cause = f"it could be {names}, which SDP does not say; give gold graphs of one framework"
        raise InputError(cause, graph_id=graph_id)
    return unpaired.pop(found[0]) if found else None


def _key(graph: Graph) -> _Key:
    # MRP 2019 was all English and has no `language` field.
    return str(graph.metadata.get("language") or "eng"), graph.framework, graph.id
