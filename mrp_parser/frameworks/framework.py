"""What a framework provides: tokens, and the way from a graph to a skeleton and back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.graph import Graph
from mrp_parser.tokens import Token
from mrp_parser.transitions.skeleton import Skeleton, Vertex
from mrp_parser.transitions.system import TransitionSystem


@dataclass(frozen=True, slots=True)
class Sentence:
    """A graph, gold or still without nodes, as one framework tokenizes it."""

    graph: Graph
    tokens: Sequence[Token]
    framework: str
    path: str | None = None  # with `line`, where it was read, for messages
    line: int | None = None

    @property
    def text(self) -> str:
        return self.graph.input or ""

    @property
    def has_gold(self) -> bool:
        # A graph that names its framework is an analysis even when it is empty.
        return self.graph.framework is not None

    def words(self, vertex: Vertex) -> str:
        """The text under a vertex, with single spaces."""
        text, tokens = self.text, self.tokens
        parts = [text[tokens[first].start : tokens[last].end] for first, last in vertex.spans]
        return " ".join(" ".join(parts).split())

    def to_json(self) -> dict[str, Any]:
        """For AllenNLP, which writes a batch's inputs beside its predictions."""
        return mrp.to_json(self.graph)


@dataclass(frozen=True)
class Framework(ABC):
    """A subclass's fields are what `fit` learns. They must be JSON values, for the archive."""

    name: ClassVar[str]
    systems: ClassVar[tuple[type[TransitionSystem], ...]]  # that can build it; the default first

    @classmethod
    @abstractmethod
    def fit(cls, sentences: Iterable[Sentence]) -> Self:
        """The framework with whatever it needs to know of a training corpus."""

    @abstractmethod
    def tokenize(self, text: str) -> list[Token]: ...

    @abstractmethod
    def encode(self, sentence: Sentence) -> Skeleton:
        """The sentence's gold graph, as a transition system and the taggers should build it."""

    @abstractmethod
    def decode(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        """The graph for a tagged skeleton, with the sentence's id and text."""

    def complete(self, skeleton: Skeleton) -> Skeleton:
        """Supply what a model's skeleton lacks and the framework's users expect."""
        return skeleton

    def system_named(self, name: str | None) -> type[TransitionSystem]:
        for system in self.systems:
            if name in (None, system.name):
                return system
        names = ", ".join(system.name for system in self.systems)
        raise MrpParserError(f"{self.name} has no transition system {name!r}; choose from {names}")

    def sentence(self, graph: Graph, path: str | None = None, line: int | None = None) -> Sentence:
        if graph.input is None:
            raise InputError('there is no "input" text', path, line, graph.id)
        if graph.nodes and graph.framework != self.name:
            found = repr(graph.framework) if graph.framework else "missing"
            raise InputError(f"the framework is {found}, not {self.name!r}", path, line, graph.id)
        if graph.nodes and not graph.input.strip():
            raise InputError('there are nodes, but "input" is blank', path, line, graph.id)
        return Sentence(graph, self.tokenize(graph.input), self.name, path, line)
