"""What a framework provides: tokens, and the way from a graph to a skeleton and back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Self

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.companion import Companion
from mrp_parser.graphs import meaning
from mrp_parser.graphs.everyday import everyday_tokens
from mrp_parser.graphs.graph import Graph, NamedValues, Node, Token, same_framework
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Constituent, Skeleton

if TYPE_CHECKING:
    from mrp_parser.frameworks.amr.given import AlignmentCompanion

LABEL, PROPERTY = "label", "property:"  # the tag for a node's label, and the prefix of the others

# The first is a framework's own tokenizer, and that of any archive that names none.
PLAIN, EVERYDAY = TOKENIZERS = "plain", "everyday"


@dataclass(frozen=True)
class Framework(ABC):
    """A subclass's fields are what `fit` learns. They must be JSON values, for the archive."""

    name: ClassVar[str]
    graph_framework: ClassVar[str]  # what its graphs give as their framework
    # If so, the tokens that come with a sentence are used in place of the tokenizer's.
    nodes_are_tokens: ClassVar[bool] = False
    # Whether the parser may rely on which tokens have a space between them.
    has_spacing: ClassVar[bool] = True
    # In a sentence that comes with a graph. Oracles are quadratic at worst.
    max_gold_tokens: ClassVar[int] = 5000

    @classmethod
    def fit(cls, sentences: Iterable[Sentence]) -> Self:
        """The framework with whatever it needs to know of a training corpus."""
        return cls()

    def extended(self, sentences: Sequence[Sentence]) -> Self:
        """With what a further corpus adds. All that was learned stays."""
        return self

    @abstractmethod
    def tokenize(self, text: str) -> list[Token]: ...

    @abstractmethod
    def to_skeleton(self, sentence: Sentence) -> Skeleton:
        """The sentence's gold graph, as a decoder and the tagger should build it."""

    @abstractmethod
    def to_graph(self, skeleton: Skeleton, sentence: Sentence) -> Graph:
        """The graph for a tagged skeleton, with the sentence's id and text."""

    def well_formed(self, skeleton: Skeleton) -> Skeleton:
        """The nearest skeleton that keeps its rules, for a decoder that can build any graph."""
        return skeleton

    def complete(self, skeleton: Skeleton) -> Skeleton:
        """Supply what a model's skeleton lacks and the framework's users expect."""
        return skeleton

    def node_ids(self, skeleton: Skeleton) -> Sequence[int]:
        """For each vertex, the id of the node that `to_graph` makes of it."""
        return range(len(skeleton.vertices))

    def has_gold(self, graph: Graph) -> bool:
        # A graph that names its framework is an analysis even when it is empty.
        return graph.framework is not None

    def count_edges(self, graph: Graph) -> int:
        """Of those that a parse should build."""
        return len(set(graph.edges))

    def blank(self, sentence: Sentence, *token_fields: str) -> Graph:
        """The output before it has nodes. If it has the input's tokens, it keeps their fields."""
        given = sentence.graph
        tokens = given.tokens
        if not self.nodes_are_tokens or [t[:3] for t in tokens] != [t[:3] for t in sentence.tokens]:
            tokens, token_fields = (), ()
        # Language and offset describe the text, and the other fields the input's analysis.
        kept = "language", "offset", *token_fields
        metadata = {key: given.metadata[key] for key in kept if key in given.metadata}
        return Graph(given.id, given.input, self.graph_framework, tokens=tokens, metadata=metadata)

    def check_tokenizer(self, tokenizer: str) -> None:
        if tokenizer not in TOKENIZERS:
            raise MrpParserError(f"no tokenizer {tokenizer!r}; choose from {', '.join(TOKENIZERS)}")
        if tokenizer == EVERYDAY and self.name != "eds":
            raise MrpParserError(f"the tokenizer {EVERYDAY!r} is for eds, not for {self.name}")

    def sentence(
        self,
        graph: Graph,
        path: str | None = None,
        line: int | None = None,
        companion: Companion | None = None,
        alignments: "AlignmentCompanion | None" = None,
        tokenizer: str = PLAIN,
    ) -> Sentence:
        """A companion's tokens take the place of the tokenizer's."""
        if graph.input is None:
            raise InputError('there is no "input" text', path, line, graph.id)
        if graph.nodes and not same_framework(graph.framework, self.graph_framework):
            found = repr(graph.framework) if graph.framework else "missing"
            raise InputError(
                f"the framework is {found}, not {self.graph_framework!r}", path, line, graph.id
            )
        if graph.nodes and not graph.input.strip():
            raise InputError('there are nodes, but "input" is blank', path, line, graph.id)
        tokens: Sequence[Token] = graph.tokens if self.nodes_are_tokens else ()
        spaced = None
        if companion:
            tokens = companion.tokens(graph, path, line)
        elif tokenizer == EVERYDAY:
            tokens, spaced = everyday_tokens(graph.input)
        tokens = tokens or self.tokenize(graph.input)
        if graph.nodes and len(tokens) > self.max_gold_tokens:
            cause = f"a sentence with a gold graph may have {self.max_gold_tokens:,} tokens at most"
            raise InputError(cause, path, line, graph.id)
        # The additions of a full graph are learned apart, and not as its nodes' tags.
        sentence = Sentence(
            meaning.plain(graph), tokens, self.name, self.has_gold(graph), path, line, spaced=spaced
        )
        return self._aligned(sentence, alignments, has_companion=bool(companion))

    def _aligned(
        self, sentence: Sentence, alignments: "AlignmentCompanion | None", has_companion: bool
    ) -> Sentence:
        """With the alignment that the user gives. Anchored graphs need none."""
        return sentence


class TreeFramework(Framework):
    """One whose skeletons have a tree over the tokens, which a reranker can judge."""

    @abstractmethod
    def constituents(self, skeleton: Skeleton) -> list[Constituent]: ...


def tags_of(node: Node) -> dict[str, str]:
    tags = {LABEL: node.label} if node.label else {}
    return tags | {PROPERTY + name: str(value) for name, value in node.properties}


def properties_in(tags: Mapping[str, str]) -> NamedValues:
    return tuple(
        [(tag.removeprefix(PROPERTY), value) for tag, value in tags.items() if tag != LABEL]
    )
