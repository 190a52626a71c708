"""Everything that is learned from a training corpus before any weight is."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Self

from mrp_parser.decoders.transition.macros import Macros
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.systems import SYSTEMS, system_named
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.frameworks.framework import Framework, Sentence
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.labels.lexicon import Lexicon

logger = logging.getLogger(__name__)

_MACRO_SAMPLE = 2000  # sentences, which are enough to find the common runs

_Examples = Counter[tuple[str | None, str, str | None]]


@dataclass(frozen=True)
class Inventory:
    """A fitted framework, a transition system with its labels and macros, and the lexicons.

    The order of everything follows from the order of the corpus, never from hashing,
    because `allennlp train --recover` learns it again and expects the same numbering.
    """

    framework: Framework
    system: TransitionSystem
    lexicons: Mapping[str, Lexicon]

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        system: str | None = None,
        macros: int = 0,
        framework: Framework | None = None,
    ) -> Self:
        """A `framework` that is given counts as fitted already."""
        framework = framework or FRAMEWORKS[sentences[0].framework].fit(sentences)
        system_class = system_named(framework.name, system)
        if macros and system_class.has_dynamic_oracle:
            raise MrpParserError(f"{system_class.name} judges single actions, so macros must be 0")
        golds = [framework.to_skeleton(sentence) for sentence in sentences]
        fitted = system_class.spanning(golds)
        _report_changes(fitted, golds, [framework.count_edges(s.graph) for s in sentences])
        if macros:
            sample = golds[:: len(golds) // _MACRO_SAMPLE + 1]
            derivations = (fitted.derive(gold)[0] for gold in sample)
            fitted.macros = Macros.learn(derivations, len(fitted.actions), macros)
        return cls(framework, fitted, _lexicons(sentences, golds))

    def dumps(self) -> str:
        """One line of ASCII."""
        return json.dumps(
            {
                "framework": self.framework.name,
                "learned": asdict(self.framework),
                "system": self.system.name,
                "kinds": list(self.system.kinds),
                "roles": list(self.system.roles),
                "merges": self.system.macros.merges,
                "lexicons": {tag: lexicon.to_json() for tag, lexicon in self.lexicons.items()},
            }
        )

    @classmethod
    def loads(cls, line: str) -> Self:
        data = json.loads(line)
        return cls(
            FRAMEWORKS[data["framework"]](**data["learned"]),
            SYSTEMS[data["system"]](data["kinds"], data["roles"], data["merges"]),
            {tag: Lexicon.from_json(lexicon) for tag, lexicon in data["lexicons"].items()},
        )


def _lexicons(sentences: Sequence[Sentence], golds: Sequence[Skeleton]) -> dict[str, Lexicon]:
    vertices: Counter[tuple[str | None, str]] = Counter()
    tagged: dict[str, _Examples] = defaultdict(Counter)
    for sentence, gold in zip(sentences, golds, strict=True):
        for vertex in gold.vertices:
            words = sentence.words(vertex)
            vertices[vertex.kind, words] += 1
            for tag, value in vertex.tags.items():
                tagged[tag][vertex.kind, words, value] += 1
    return {tag: Lexicon.fit(found + _untagged(vertices, found)) for tag, found in tagged.items()}


def _report_changes(
    system: TransitionSystem, golds: Sequence[Skeleton], edge_counts: Sequence[int]
) -> None:
    graphs = edges = 0
    for gold, count in zip(golds, edge_counts, strict=True):
        buildable = system.buildable(gold)
        lost = max(count - len(set(gold.arcs) & set(buildable.arcs)), 0)
        graphs += lost > 0 or len(buildable.arcs) > len(gold.arcs) or buildable.tops != gold.tops
        edges += lost
    if graphs:
        logger.warning(
            f"{system.name} cannot build {graphs:,} of the {len(golds):,} training graphs. It"
            f" trains on the nearest ones that it can, which lack {edges:,} of their edges."
        )


def _untagged(vertices: Counter[tuple[str | None, str]], tagged: _Examples) -> _Examples:
    """The vertices that lack a tag, as examples of the value None."""
    rest = vertices.copy()
    for (kind, words, _), frequency in tagged.items():
        rest[kind, words] -= frequency
    return Counter({(kind, words, None): n for (kind, words), n in rest.items() if n})
