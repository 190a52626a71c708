"""Add up the counts of a corpus, in all and by framework."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Self

from mrp_parser.errors import InputError, MrpParserError, OnError
from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.attachment import LAS
from mrp_parser.scoring.correspondence import TooLargeError
from mrp_parser.scoring.edm import EDM
from mrp_parser.scoring.metric import Comparison, Counts, Metric
from mrp_parser.scoring.mrp import MRP
from mrp_parser.scoring.pairs import Key, Pairing, key_of, listed, on_gold_text, pair_off
from mrp_parser.scoring.sdp import SDP
from mrp_parser.scoring.smatch import SMATCH
from mrp_parser.scoring.smatch_package import SMATCH_PACKAGE
from mrp_parser.scoring.ucca import UCCA, UCCA_CHILDREN

METRICS: dict[str, Metric] = {
    "mrp": MRP,
    "edm": EDM,
    "sdp": SDP,
    "ucca": UCCA,
    "ucca_children": UCCA_CHILDREN,
    "smatch": SMATCH,
    "smatch_package": SMATCH_PACKAGE,
    "las": LAS,
}
ALL = "all"  # stands for a metric's total, where its kinds are listed


class TooLargePairError(InputError):
    key: Key  # of the system's graph


@dataclass(slots=True, kw_only=True)
class Score(Pairing):
    """A corpus's counts, and the ids of the graphs that did not pair off."""

    metric: Metric = field(repr=False)
    counts: dict[str, Counts]
    pairs: int = 0
    empty: int = 0  # pairs whose system graph is missing or has no nodes
    inexact: list[str] = field(default_factory=list)  # the ids of those whose search stopped early
    # The pairs without a mistake in each kind, and under `ALL` those without one in the total.
    whole: Counter[str] = field(default_factory=Counter)
    sentences: dict[Key, Counts] = field(default_factory=dict, repr=False)  # each pair's total
    frameworks: dict[str, "Score"] = field(default_factory=dict, repr=False)  # each one's counts

    @classmethod
    def start(cls, metric: str | Metric) -> Self:
        """The score of no graphs."""
        if isinstance(metric, str):
            if metric not in METRICS:
                raise MrpParserError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")
            metric = METRICS[metric]
        return cls(metric=metric, counts=dict.fromkeys(metric.kinds, Counts()))

    @property
    def total(self) -> Counts:
        return self.metric.total(self.counts)

    @property
    def exact(self) -> int:
        """The pairs whose counts are proved the best."""
        return self.pairs - len(self.inexact)

    @property
    def mean_f1(self) -> float:
        """The mean over frameworks, by which the MRP shared tasks ranked parsers."""
        return fmean(part.total.f1 for part in self.frameworks.values() or [self])

    def share_whole(self, kind: str = ALL) -> float:
        """The share of pairs without a mistake in one kind, or by default in the total."""
        return self.whole[kind] / self.pairs if self.pairs else 0.0

    def add(self, gold: Graph, system: Graph) -> None:
        """Score one more pair."""
        self.record(gold, system, self.metric.match(gold, on_gold_text(gold, system)))

    def record(self, gold: Graph, system: Graph, comparison: Comparison) -> None:
        """Add a pair that has already been compared."""
        framework = gold.framework or "unknown"
        if framework not in self.frameworks:
            self.frameworks[framework] = self.start(self.metric)
            self.frameworks[framework].paired_by = self.paired_by
        total = self.metric.total(comparison.counts)
        # A metric may find no tuple in the gold graph, and so no mistake in the lack of a graph.
        is_whole = not total.mistakes and bool(system.nodes or not gold.nodes)
        for score in self, self.frameworks[framework]:
            for kind, counts in comparison.counts.items():
                score.counts[kind] += counts
                score.whole[kind] += not counts.mistakes
            score.whole[ALL] += is_whole
            score.pairs += 1
            score.empty += not system.nodes
            score.inexact += [] if comparison.exact else [gold.id]
            score.sentences[key_of(gold)] = total

    def warnings(self, system: str) -> Iterator[str]:
        yield from Pairing.warnings(self, system)
        yield from self.search_warnings()

    def search_warnings(self) -> Iterator[str]:
        return listed(self.inexact, "whose search stopped early, so the true score may be higher")

    def to_json(self) -> dict[str, Any]:
        """The score under mtool's keys and ours, and each framework's if there are several."""
        figures: dict[str, Any] = {"n": self.pairs, "paired_by": self.paired_by}
        figures |= {"whole": self.share_whole()} | self._figures()
        if len(self.frameworks) > 1:
            parts = {name: part.to_json() for name, part in sorted(self.frameworks.items())}
            figures |= {"frameworks": parts, "mean_f": self.mean_f1}
        return figures

    def _figures(self) -> dict[str, Any]:
        kinds = {kind: counts.to_json() for kind, counts in self.counts.items()}
        if self.metric.layout == "total":
            return {"exact": self.exact, **self.total.to_json()}
        if self.metric.layout == "nested":
            nested: dict[str, Any] = {}
            for kind, figures in kinds.items():
                outer, _, inner = kind.partition("_")
                nested.setdefault(outer, {})[inner] = figures
            return nested
        if self.metric.headline:
            return {kind: kinds[kind] | {"m": self.share_whole(kind)} for kind in kinds}
        search = {"null": self.empty, "exact": self.exact} if self.metric.searches else {}
        return {**search, **kinds, ALL: self.total.to_json()}


def score(
    gold: Iterable[Graph | None],
    system: Iterable[Graph | None],
    metric: str = "mrp",
    framework: str | None = None,
    on_error: OnError | None = None,
) -> Score:
    """Score graphs paired by id, text or order. None keeps the place of an unreadable item.

    A pair too large to search raises `InputError`, unless `on_error` takes that. Its system graph
    then counts as empty.
    """
    result = Score.start(metric)
    for wanted, found in pair_off(gold, system, result, framework):
        add_unless_too_large(result.add, wanted, found, on_error)
    return result


def add_unless_too_large(
    add: Callable[[Graph, Graph], None], gold: Graph, system: Graph, on_error: OnError | None
) -> None:
    """Add a pair, or if it is too large to search, say so and add its gold graph alone."""
    try:
        add(gold, system)
    except TooLargeError as error:
        refusal = TooLargePairError(str(error), graph_id=system.id)
        refusal.key = key_of(system)
        if on_error is None:
            raise refusal from None
        on_error(refusal)
        add(gold, Graph(gold.id))
