"""The decoder of the transition family: a transition system, driven by the head "macros"."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from mrp_parser.arrays import Flags, Floats, flags, log_softmax
from mrp_parser.decoders.beam import MARGIN, WIDE_MARGIN, beam_search, width_and_margin
from mrp_parser.decoders.decoder import Candidate, Decoder, Search, kinds_and_roles
from mrp_parser.decoders.transition.derivations import derivation_table, part_scores
from mrp_parser.decoders.transition.macros import Macros
from mrp_parser.decoders.transition.reranking import rerank
from mrp_parser.decoders.transition.system import TransitionSystem
from mrp_parser.decoders.transition.systems import SYSTEMS
from mrp_parser.decoders.transition.trace import Hypothesis, Steps, Trace
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.network import EncodedBatch

HEAD = "macros"  # takes `Steps`, and gives scores of shape (states, macros)

_MACRO_SAMPLE = 2000  # sentences, which are enough to find the common runs


class Supervision(NamedTuple):
    """All states of some derivations."""

    steps: Steps
    right: Flags  # (states, macros)


@Decoder.register("transition")
class TransitionDecoder(Decoder):
    """`composing` and `reranker_weight` are facts about the network, whose heads set them."""

    def __init__(
        self,
        system: TransitionSystem,
        composing: bool = False,
        reranker_weight: float | None = None,
    ) -> None:
        super().__init__(list(system.kinds), list(system.roles))
        self.system = system
        self.composing = composing
        self.reranker_weight = reranker_weight

    @classmethod
    def systems(cls) -> Mapping[str, tuple[str, ...]]:
        return {name: system.frameworks for name, system in SYSTEMS.items()}

    @property
    def name(self) -> str:
        return self.system.name

    @classmethod
    def fit(
        cls, system: str, framework: Framework, golds: Sequence[Skeleton], macros: int = 0
    ) -> Self:
        """Up to `macros` runs of actions are learned, each of which is then taken in one step."""
        fitted = SYSTEMS[system].spanning(golds)
        if macros and fitted.has_dynamic_oracle:
            raise MrpParserError(f"{system} judges single actions, so macros must be 0")
        if macros:
            sample = golds[:: len(golds) // _MACRO_SAMPLE + 1]
            derivations = (fitted.derive(gold)[0] for gold in sample)
            fitted.macros = Macros.learn(derivations, len(fitted.actions), macros)
        return cls(fitted)

    def extended(self, golds: Sequence[Skeleton]) -> Self:
        """Actions get new numbers, since each move's variants lie together. No macro is added."""
        old = self.system
        new = type(old)(*kinds_and_roles(golds, old.kinds, old.roles))
        merged = range(len(new.actions), len(new.actions) + len(old.macros.merges))
        numbers = [*(new.action_ids[action] for action in old.actions), *merged]
        merges = [(numbers[left], numbers[right]) for left, right in old.macros.merges]
        new.macros = Macros(len(new.actions), merges)
        return type(self)(new)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"system": self.name, "merges": self.system.macros.merges}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(SYSTEMS[data["system"]](data["kinds"], data["roles"], data["merges"]))

    def targets(self, gold: Skeleton) -> list[int]:
        """The oracle's macros."""
        return self.system.macros.shorten(self.system.derive(gold)[0]) if gold.length else []

    def buildable(self, gold: Skeleton) -> Skeleton:
        return self.system.buildable(gold)

    def replay(self, gold: Skeleton) -> Skeleton:
        return self.system.derive(gold)[1]

    def trace(self, gold: Skeleton, words: Sequence[str]) -> Iterable[tuple[str, ...]]:
        return derivation_table(self.system, gold, words)

    def supervise(
        self, lengths: Sequence[int], golds: Sequence[Skeleton], derivations: Sequence[list[int]]
    ) -> Supervision:
        """Follow each sentence's macros: the oracle's or, if that is dynamic, any others."""
        system, right = self.system, []
        trace = Trace(system, lengths, self.composing)
        for row, (gold, macros) in enumerate(zip(golds, derivations, strict=True)):
            if not gold.length:
                continue
            hypothesis = Hypothesis(trace, row)
            judge = system.oracle(gold) if system.has_dynamic_oracle else None
            for macro in macros:
                hypothesis.observe()
                right.append(judge.right_actions(hypothesis.state) if judge else 1 << macro)
                hypothesis.apply(macro)
        return Supervision(trace.take(), flags(right, len(system.macros)))

    def legal(self, steps: Steps) -> Flags:
        """(states, macros). A macro is legal if its first action is."""
        return flags(steps.legal, len(self.system.actions))[:, self.system.macros.first_actions]

    def search(
        self,
        batch: EncodedBatch,
        lengths: Sequence[int],
        rows: Iterable[int],
        width: int = 1,
        margin: float = MARGIN,
    ) -> list[list[Hypothesis]]:
        """For the sentences in `rows`, up to `width` finished hypotheses, the best first."""
        trace = Trace(self.system, lengths, self.composing)

        def log_probabilities(_: object) -> Floats:
            steps = trace.take()
            (scores,) = batch.score(HEAD, steps)
            return log_softmax(scores, self.legal(steps))

        started = [Hypothesis(trace, row) for row in rows]
        return beam_search(started, log_probabilities, width, margin)

    def decode(
        self, batch: EncodedBatch, framework: Framework, search: Search
    ) -> list[list[Candidate]]:
        width, margin = width_and_margin(search)
        margin = margin if self.reranker_weight is None else WIDE_MARGIN
        beams = self.search(batch, batch.lengths, range(len(batch.lengths)), width, margin)
        if self.reranker_weight is not None:
            beams = [rerank(beam, batch, framework, self.reranker_weight) for beam in beams]
        return [
            [_candidate(hypothesis, search) for hypothesis in (beam if search.n_best else beam[:1])]
            for beam in beams
        ]

    def usual_width(self, search: Search) -> int:
        """Only a reranker's beam is usually full."""
        return max(search.n_best or 1, 1 if self.reranker_weight is None else search.beam)


def _candidate(hypothesis: Hypothesis, search: Search) -> Candidate:
    parts = part_scores(hypothesis) if search.confidence else None
    return Candidate(hypothesis.state.skeleton(), hypothesis.log_probability, parts)
