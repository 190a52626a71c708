"""The transition family's layers: a state encoder, the action scorer and perhaps a reranker."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from allennlp.common import Lazy
from torch import Tensor

from mrp_parser.decoders import Example
from mrp_parser.decoders.transition import reranking
from mrp_parser.decoders.transition.decoder import HEAD, TransitionDecoder
from mrp_parser.decoders.transition.trace import Hypothesis, Steps
from mrp_parser.errors import MrpParserError
from mrp_parser.frameworks.framework import Framework
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.networks.heads import Head, Heads, Loss, TorchBatch
from mrp_parser.networks.tensors import Words, only
from mrp_parser.networks.transition.action_scorer import ActionScorer
from mrp_parser.networks.transition.reranker import Reranker
from mrp_parser.networks.transition.state_encoder import StateEncoder


@Heads.register("transition")
class TransitionHeads(Heads):
    """
    # Parameters

    state_encoder : a vector for each parser state.
    action_scorer : the options of the `ActionScorer`.
    reranker : the options of a `Reranker`, if one is to choose among the beam's hypotheses.
    exploration : with a dynamic oracle, the share of training sentences on which the network
        follows its own choices.
    """

    decoder: TransitionDecoder

    def __init__(
        self,
        input_dim: int,
        decoder: TransitionDecoder,
        framework: Framework,
        state_encoder: Lazy[StateEncoder],
        action_scorer: Lazy[ActionScorer] = Lazy(ActionScorer),  # noqa: B008
        reranker: Lazy[Reranker] | None = None,
        exploration: float = 0.5,
    ) -> None:
        super().__init__(decoder)
        system = decoder.system
        self.action_scorer = action_scorer.construct(system=system)
        self.state_encoder = state_encoder.construct(
            input_dim=input_dim, output_dim=self.action_scorer.hidden_dim, system=system
        )
        self.reranker: Reranker | None = None
        if reranker is not None:
            self.reranker = reranker.construct(
                input_dim=input_dim, framework=framework, system=system
            )
        weight = self.reranker.weight if self.reranker else None
        self.decoder = TransitionDecoder(system, self.state_encoder.composing, weight)
        self._exploration = exploration

    def check_partner(self, partner: Heads) -> None:
        assert isinstance(partner, TransitionHeads)
        if (partner.reranker is None) != (self.reranker is None):
            raise MrpParserError("in an ensemble, all models have a reranker, or none has")
        # They read one trace.
        if partner.state_encoder.composing != self.state_encoder.composing:
            raise MrpParserError("in an ensemble, all state encoders compose nodes, or none does")

    def bind(self, words: Words) -> Mapping[str, Head]:
        """The head for macros remembers the states that it has seen, so it serves one search."""
        memory = self.state_encoder.start(words)

        def macros(steps: Steps) -> list[Tensor]:
            return [self.action_scorer(self.state_encoder.step(memory, steps), steps)]

        if self.reranker is None:
            return {HEAD: macros}
        return {
            HEAD: macros,
            reranking.HEAD: partial(self.reranker, words.vectors.split(words.lengths)),
        }

    def loss(self, words: Words, examples: Sequence[Example]) -> Loss:
        golds, explored = [example.gold for example in examples], self.explore(words)
        derivations = [
            explored[row].actions if row in explored else example.targets
            for row, example in enumerate(examples)
        ]
        total, decisions = self.macro_loss(words, golds, derivations)
        return Loss(total + self.reranker.loss(words, golds) if self.reranker else total, decisions)

    def macro_loss(
        self, words: Words, golds: Sequence[Skeleton], derivations: Sequence[list[int]]
    ) -> Loss:
        steps, right = self.decoder.supervise(words.lengths, golds, derivations)
        scores = self.action_scorer(self.state_encoder(words, steps), steps)
        log_probabilities = only(scores, self.decoder.legal(steps)).log_softmax(dim=1)
        # A dynamic oracle can accept several macros in a state.
        return Loss(-only(log_probabilities, right).logsumexp(dim=1).sum(), len(right))

    @torch.inference_mode()
    def explore(self, words: Words) -> dict[int, Hypothesis]:
        """By row, its own parses of some training sentences, to learn from its mistakes."""
        if not (self.training and self.decoder.system.has_dynamic_oracle):
            return {}
        draws = torch.rand(len(words.lengths)).tolist()
        rows = [row for row, draw in enumerate(draws) if draw < self._exploration]
        beams = self.decoder.search(TorchBatch(words, self.bind(words)), words.lengths, rows)
        return {best.sentence: best for (best,) in beams}
