"""Pair the graphs of two corpora and add up their counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from mrp_parser.errors import MrpParserError
from mrp_parser.graph import Graph
from mrp_parser.scoring.edm import EDM
from mrp_parser.scoring.metric import Counts, Metric
from mrp_parser.scoring.mrp import MRP

METRICS: dict[str, Metric] = {"mrp": MRP, "edm": EDM}

_Key = tuple[str, str | None, str]


@dataclass(slots=True)
class Score:
    """A corpus's counts, and the ids of the graphs that did not pair off."""

    metric: Metric
    counts: dict[str, Counts]
    pairs: int = 0
    empty: int = 0  # pairs whose system graph is missing or has no nodes
    exact: int = 0  # pairs whose counts are proved the best
    missing: list[str] = field(default_factory=list)  # only in gold: scored against nothing
    surplus: list[str] = field(default_factory=list)  # only in the system's: ignored
    repeated: list[str] = field(default_factory=list)  # again in either: the first is scored

    @classmethod
    def start(cls, metric: str) -> Self:
        """The score of no graphs."""
        if metric not in METRICS:
            raise MrpParserError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")
        return cls(METRICS[metric], dict.fromkeys(METRICS[metric].kinds, Counts()))

    @property
    def total(self) -> Counts:
        return sum(self.counts.values(), Counts())

    def add(self, gold: Graph, system: Graph) -> None:
        """Score one more pair."""
        comparison = self.metric.match(gold, system)
        for kind, counts in comparison.counts.items():
            self.counts[kind] += counts
        self.pairs += 1
        self.empty += not system.nodes
        self.exact += comparison.exact

    def to_json(self) -> dict[str, Any]:
        """The score under mtool's keys."""
        search = {"null": self.empty, "exact": self.exact} if self.metric.searches else {}
        kinds = {kind: counts.to_json() for kind, counts in self.counts.items()}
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
        elif key in unpaired:
            result.add(unpaired.pop(key), graph)
        else:
            result.surplus.append(graph.id)
        seen.add(key)

    for graph in unpaired.values():
        result.missing.append(graph.id)
        result.add(graph, Graph(graph.id))
    result.repeated = list(dict.fromkeys(result.repeated))
    return result


def _key(graph: Graph) -> _Key:
    # MRP 2019 was all English and has no `language` field.
    return str(graph.metadata.get("language") or "eng"), graph.framework, graph.id
