"""The seam between a family of parsers and all that the families share.

A decoder turns a network's scores into skeletons. Labels, confidences, lists of the best graphs
and frameworks lie above it. docs/extending.md has a whole example.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import log
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Kind, Role, Skeleton
from mrp_parser.network import EncodedBatch

FAMILIES: dict[str, type["Decoder"]] = {}

GUESS = log(0.1)  # the log-probability of a part that no decision has built

SomeFamily = TypeVar("SomeFamily", bound=type["Decoder"])


class Search(NamedTuple):
    """What is asked of a decoder."""

    beam: int = 1  # how many hypotheses of a sentence to follow
    n_best: int | None = None  # how many different graphs are wanted, if the runners-up are
    confidence: bool = False  # whether each candidate needs its `parts`


class PartScores(NamedTuple):
    """Log-probabilities for the parts of a skeleton, in their order."""

    vertices: Sequence[float]  # of the decisions that made the vertex and its spans
    arcs: Sequence[float]
    # For each vertex, of all decisions that were made at it. Doubt there often means a mistake.
    nearby: Sequence[float]


class Candidate(NamedTuple):
    """A skeleton without tags."""

    skeleton: Skeleton
    log_probability: float
    parts: PartScores | None = None


class Example(NamedTuple):
    """A sentence to learn from. One without a gold graph has a skeleton of length 0."""

    sentence: Sentence
    gold: Skeleton
    targets: Any  # from `Decoder.targets`


class Decoder(ABC):
    """It knows the kinds and roles of a corpus, and whatever else its `to_json` gives.

    Both are numbered in the order of their first use, and kind 0 is None.
    """

    family: ClassVar[str]
    frameworks: ClassVar[tuple[str, ...]]  # that it serves

    def __init__(self, kinds: Sequence[Kind], roles: Sequence[Role]) -> None:
        self.kinds = {kind: index for index, kind in enumerate(kinds)}
        self.roles = {role: index for index, role in enumerate(roles)}

    @staticmethod
    def register(family: str) -> Callable[[SomeFamily], SomeFamily]:
        """The family's `Heads` are registered under the same name."""

        def add(decoder: SomeFamily) -> SomeFamily:
            decoder.family = family
            FAMILIES[family] = decoder
            return decoder

        return add

    @classmethod
    def systems(cls) -> Mapping[str, tuple[str, ...]]:
        """The values of `vocabulary.system` that choose this family, each with its frameworks."""
        return {cls.family: cls.frameworks}

    @property
    def name(self) -> str:
        """Which of the `systems` it is."""
        return self.family

    # Its part of the inventory.

    @classmethod
    def fit(cls, system: str, framework: Framework, golds: Sequence[Skeleton]) -> Self:
        """A subclass may take further options, which a config gives in its `vocabulary`."""
        return cls(*kinds_and_roles(golds))

    def extended(self, golds: Sequence[Skeleton]) -> Self:
        """With what a further corpus adds, for fine-tuning. All that it knew stays."""
        return type(self)(*kinds_and_roles(golds, self.kinds, self.roles))

    def to_json(self) -> dict[str, Any]:
        return {"kinds": list(self.kinds), "roles": list(self.roles)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**data)

    # Gold graphs.

    @abstractmethod
    def targets(self, gold: Skeleton) -> Any:
        """What the family's heads should learn of it. Training asks once for each sentence.

        In validation, `gold` can have roles that the decoder does not know. For a sentence without
        a gold graph, its length is 0.
        """

    def buildable(self, gold: Skeleton) -> Skeleton:
        """The most of `gold` that it can build, with the vertices where they were."""
        return gold

    def replay(self, gold: Skeleton) -> Skeleton:
        """What it would build from perfect scores, with the gold tags."""
        return self.buildable(gold)

    def trace(self, gold: Skeleton, words: Sequence[str]) -> Iterable[tuple[str, ...]]:
        """The rows of a table, header first, that shows the decisions for `gold`."""
        raise MrpParserError(f"{self.name} cannot show its decisions")

    # Parsing.

    @abstractmethod
    def decode(
        self, batch: EncodedBatch, framework: Framework, search: Search
    ) -> Sequence[Iterable[Candidate]]:
        """For each sentence at least one candidate, the best first, whatever the scores.

        A sentence can have no tokens.
        Only as many candidates are taken as are needed, so they may be built on demand.
        """

    def usual_width(self, search: Search) -> int:
        """How many hypotheses of a sentence it mostly holds, which bounds the size of a batch."""
        return search.n_best or 1


def kinds_and_roles(
    golds: Sequence[Skeleton], kinds: Iterable[Kind] = (None,), roles: Iterable[Role] = ()
) -> tuple[list[Kind], list[Role]]:
    """Those that are given, then the others of `golds`. There is always some role."""
    all_kinds = [*kinds, *(vertex.kind for gold in golds for vertex in gold.vertices)]
    all_roles = [*roles, *(arc.role for gold in golds for arc in gold.arcs)]
    return list(dict.fromkeys(all_kinds)), list(dict.fromkeys(all_roles)) or [None]


def systems_for(framework: str) -> dict[str, type[Decoder]]:
    """The systems that serve a framework, each with its family. The first is the default."""
    return {
        system: family
        for family in FAMILIES.values()
        for system, frameworks in family.systems().items()
        if framework in frameworks
    }
