"""What every metric shares: integer counts that are added first and divided last."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from mrp_parser.graphs.graph import Graph


@dataclass(frozen=True, slots=True)
class Counts:
    """How many tuples are in the gold graphs, in the system's, and in both."""

    gold: int = 0
    system: int = 0
    correct: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.gold + other.gold, self.system + other.system, self.correct + other.correct
        )

    @property
    def mistakes(self) -> int:
        """The tuples that only one side has."""
        return self.gold + self.system - 2 * self.correct

    @property
    def precision(self) -> float:
        return self.correct / self.system if self.system else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.system) if self.correct else 0.0

    def to_json(self) -> dict[str, float]:
        return {
            "g": self.gold,
            "s": self.system,
            "c": self.correct,
            "p": self.precision,
            "r": self.recall,
            "f": self.f1,
        }


class Comparison(NamedTuple):
    counts: dict[str, Counts]
    exact: bool = True  # false when a search stopped before proving its result the best


def compare_sets(
    gold: Mapping[str, set[Hashable]], system: Mapping[str, set[Hashable]]
) -> Comparison:
    """For tuples, by kind, that name their nodes and so need no search."""
    return Comparison(
        {
            kind: Counts(len(gold[kind]), len(system[kind]), len(gold[kind] & system[kind]))
            for kind in gold
        }
    )


@dataclass(frozen=True, slots=True)
class Metric:
    """A way to count the tuples, of several kinds, that two graphs share."""

    kinds: tuple[str, ...]
    match: Callable[[Graph, Graph], Comparison]
    searches: bool = False  # whether `match` can be inexact
    headline: str | None = None  # the kind that stands for the score, where kinds do not add up
    # mtool's JSON has a key for each kind, or splits `a_b` into two levels, or has the total only.
    layout: Literal["kinds", "nested", "total"] = "kinds"

    def total(self, counts: Mapping[str, Counts]) -> Counts:
        return counts[self.headline] if self.headline else sum(counts.values(), Counts())

    def compare(self, gold: Graph, system: Graph) -> dict[str, Counts]:
        """Count one sentence's tuples, by kind."""
        return self.match(gold, system).counts
