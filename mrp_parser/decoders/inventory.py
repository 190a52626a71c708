"""Everything that is learned from a training corpus before any weight is."""

import inspect
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

from mrp_parser.decoders.decoder import FAMILIES, Decoder, systems_for
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks import FRAMEWORKS
from mrp_parser.frameworks.framework import LABEL, Framework
from mrp_parser.graphs.graph import NamedValues
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.labels.additions import AdditionTagging, variables_of
from mrp_parser.labels.grammar import Grammar
from mrp_parser.labels.learning import extend_lexicons, fit_lexicons
from mrp_parser.labels.lexicon import Lexicon
from mrp_parser.labels.tagging import Tagging

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inventory:
    """A fitted framework, a fitted decoder, and a lexicon for each tag.

    The order of everything follows from the order of the corpus, never from hashing,
    because `allennlp train --recover` learns it again and expects the same numbering.
    """

    framework: Framework
    decoder: Decoder
    lexicons: Mapping[str, Lexicon]
    variables: Sequence[NamedValues] = ()  # those of the full graphs, if there were any
    grammar: Grammar | None = None  # that the predicates obey

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], system: str | None = None, **options: Any) -> Self:
        """`system` chooses the decoder, and `options` are the decoder's."""
        framework = FRAMEWORKS[sentences[0].framework].fit(sentences)
        golds = list(map(framework.to_skeleton, sentences))
        decoder = fit_decoder(framework, golds, system, **options)
        _report_changes(framework, decoder, sentences, golds)
        return cls(framework, decoder, fit_lexicons(sentences, golds), variables_of(sentences))

    def extended(self, sentences: Sequence[Sentence]) -> Self:
        """With what a further corpus adds, for fine-tuning."""
        framework = self.framework.extended(sentences)
        golds = list(map(framework.to_skeleton, sentences))
        decoder = self.decoder.extended(golds)
        _report_changes(framework, decoder, sentences, golds)
        lexicons = extend_lexicons(self.lexicons, self.decoder.kinds, sentences, golds)
        variables = list(dict.fromkeys([*self.variables, *variables_of(sentences)]))
        return type(self)(framework, decoder, lexicons, variables, self.grammar)

    def with_grammar(self, grammar: Grammar) -> Self:
        """No weight depends on the grammar, so a trained model can take one."""
        if self.framework.name != "eds":
            raise MrpParserError(f"a grammar is for eds, not for {self.framework.name}")
        return replace(self, grammar=grammar)

    @cached_property
    def tagging(self) -> Tagging:
        grammars = {LABEL: self.grammar} if self.grammar else {}
        return Tagging(list(self.decoder.kinds), list(self.decoder.roles), self.lexicons, grammars)

    @cached_property
    def addition_tagging(self) -> AdditionTagging | None:
        if not self.variables:
            return None
        return AdditionTagging(self.decoder.kinds, self.decoder.roles, self.variables)

    def to_json(self) -> dict[str, Any]:
        return {
            "framework": self.framework.name,
            "learned": asdict(self.framework),
            "family": self.decoder.family,
            "decoder": self.decoder.to_json(),
            "variables": self.variables,
            "lexicons": {tag: lexicon.to_json() for tag, lexicon in self.lexicons.items()},
            **({"grammar": self.grammar.to_json()} if self.grammar else {}),
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        if data["family"] not in FAMILIES:
            raise MrpParserError(
                f"no decoder {data['family']!r} is registered; import the package that has it"
            )
        return cls(
            FRAMEWORKS[data["framework"]](**data["learned"]),
            FAMILIES[data["family"]].from_json(data["decoder"]),
            {tag: Lexicon.from_json(lexicon) for tag, lexicon in data["lexicons"].items()},
            [tuple(map(tuple, variable)) for variable in data["variables"]],
            Grammar(**data["grammar"]) if "grammar" in data else None,
        )


def fit_decoder(
    framework: Framework, golds: Sequence[Skeleton], system: str | None = None, **options: Any
) -> Decoder:
    families = systems_for(framework.name)
    system = next(iter(families)) if system is None else system
    if system not in families:
        names = ", ".join(families)
        raise MrpParserError(f"{framework.name} has no system {system!r}; choose from {names}")
    fit = families[system].fit
    known = inspect.signature(fit).parameters.keys() - {"framework", "golds"}
    if unknown := sorted(options.keys() - known):
        raise MrpParserError(f"with the system {system}, the vocabulary takes no {unknown[0]!r}")
    return fit(system, framework, golds, **options)


def _report_changes(
    framework: Framework, decoder: Decoder, sentences: Sequence[Sentence], golds: Sequence[Skeleton]
) -> None:
    graphs = edges = 0
    for sentence, gold in zip(sentences, golds, strict=True):
        buildable = decoder.buildable(gold)
        kept = len(set(gold.arcs) & set(buildable.arcs))
        lost = max(framework.count_edges(sentence.graph) - kept, 0)
        graphs += lost > 0 or len(buildable.arcs) > len(gold.arcs) or buildable.tops != gold.tops
        edges += lost
    if graphs:
        logger.warning(
            f"{decoder.name} cannot build {graphs:,} of the {len(golds):,} training graphs. It"
            f" trains on the nearest ones that it can, which lack {edges:,} of their edges."
        )
