"""The parser: one model for every framework, transition system and state encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from allennlp.common import Lazy
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.dataset_readers.vocabulary import inventory_of
from mrp_parser.formats import mrp
from mrp_parser.frameworks.framework import Sentence
from mrp_parser.graph import Graph
from mrp_parser.models.graph_metric import GraphMetric
from mrp_parser.modules.action_scorer import ActionScorer
from mrp_parser.modules.state_encoders import StateEncoder
from mrp_parser.modules.tagger import Tagger
from mrp_parser.modules.tensors import masks
from mrp_parser.transitions.skeleton import Skeleton
from mrp_parser.transitions.system import Action, ActionSet
from mrp_parser.transitions.trace import Parse, Trace


@dataclass(frozen=True)
class Prediction:
    graph: Graph
    actions: list[tuple[Action, float]]  # each with its log-probability
    tag_log_probabilities: list[float]  # for each node, of all its tags together

    def to_json(self) -> dict[str, Any]:
        return mrp.to_json(self.graph)


@dataclass
class _Choices:
    """For some states, what the action scorer needs besides their vectors."""

    descriptions: list[list[int]] = field(default_factory=list)
    legal: list[ActionSet] = field(default_factory=list)


@Model.register("mrp_parser")
class GraphParser(Model):
    """Words are encoded, actions build a skeleton, and a tagger labels its nodes.

    # Parameters

    embedder : a vector for each word.
    state_encoder : a vector for each parser state.
    contextualizer : runs over the embedder's vectors, if given.
    action_scorer, tagger : the options of `ActionScorer` and `Tagger`.
    system : the transition system; by default the framework's own.
    dropout : on the word vectors.
    metrics : the scorers for validation and `allennlp evaluate`.
    """

    default_predictor = "mrp_parser"

    def __init__(
        self,
        vocab: Vocabulary,
        embedder: TextFieldEmbedder,
        state_encoder: Lazy[StateEncoder],
        contextualizer: Lazy[Seq2SeqEncoder] | None = None,
        action_scorer: Lazy[ActionScorer] = Lazy(ActionScorer),  # noqa: B008
        tagger: Lazy[Tagger] = Lazy(Tagger),  # noqa: B008
        system: str | None = None,
        dropout: float = 0.0,
        metrics: list[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        inventory = inventory_of(vocab)
        self.framework = inventory.framework
        self.system = inventory.system(system)
        self.embedder = embedder
        width = embedder.get_output_dim()
        self.contextualizer = contextualizer and contextualizer.construct(input_size=width)
        if self.contextualizer:
            width = self.contextualizer.get_output_dim()
        self.dropout = nn.Dropout(dropout)
        self.state_encoder = state_encoder.construct(input_dim=width, system=self.system)
        self.action_scorer = action_scorer.construct(
            input_dim=self.state_encoder.get_output_dim(), system=self.system
        )
        self.tagger = tagger.construct(
            input_dim=width, system=self.system, lexicons=inventory.lexicons
        )
        self._metrics = [GraphMetric(name) for name in metrics or ["mrp"]]

    @overrides(check_signature=False)
    def forward(self, words: TextFieldTensors, sentence: list[Sentence]) -> dict[str, Any]:
        """The `loss` on the gold graphs and, outside training, a `prediction` per sentence."""
        vectors = self.encode_words(words)
        output: dict[str, Any] = {"loss": self._loss(vectors, sentence)}
        if not self.training:
            output["prediction"] = predictions = self.parse(vectors, sentence)
            for given, prediction in zip(sentence, predictions, strict=True):
                for metric in self._metrics if given.has_gold else ():
                    metric.add(given.graph, prediction.graph)
        return output

    @overrides(check_signature=False)
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {k: v for metric in self._metrics for k, v in metric.get_metric(reset).items()}

    def encode_words(self, words: TextFieldTensors) -> Tensor:
        """(sentences, tokens, width)"""
        vectors: Tensor = self.dropout(self.embedder(words))
        if self.contextualizer:
            vectors = self.dropout(self.contextualizer(vectors, get_text_field_mask(words)))
        return vectors

    @torch.no_grad()
    def parse(self, words: Tensor, sentences: Sequence[Sentence]) -> list[Prediction]:
        """Decode greedily, all sentences in lock-step."""
        trace, memory = self._trace(words), self.state_encoder.start(words)
        parses = running = [Parse(trace, row, len(s.tokens)) for row, s in enumerate(sentences)]
        while running := [parse for parse in running if not parse.is_final]:
            choices = _Choices()
            for parse in running:
                self._observe(parse, choices)
            states = self.state_encoder.step(memory, trace.take())
            best, actions = self.action_scorer(states, choices.descriptions, choices.legal).max(1)
            for parse, action, score in zip(running, actions.tolist(), best.tolist(), strict=True):
                parse.apply(action, score)
        skeletons = [self.framework.complete(parse.state.skeleton()) for parse in parses]
        taggings = self.tagger.predict(words, sentences, skeletons)
        return [
            Prediction(
                self.framework.decode(tagging.skeleton, sentence),
                [
                    (self.system.actions[a], p)
                    for a, p in zip(parse.actions, parse.log_probabilities, strict=True)
                ],
                tagging.log_probabilities,
            )
            for sentence, parse, tagging in zip(sentences, parses, taggings, strict=True)
        ]

    def _loss(self, words: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        """The negative log-likelihood of the oracle's actions and the gold tags, per action."""
        golds = [self.framework.encode(s) if s.has_gold else Skeleton(0) for s in sentences]
        trace, choices, right = self._trace(words), _Choices(), []
        for row, gold in enumerate(golds):
            parse, oracle = Parse(trace, row, gold.length), self.system.oracle(gold)
            while not parse.is_final:
                self._observe(parse, choices)
                actions = oracle.right_actions(parse.state, choices.legal[-1])
                right.append(sum(1 << action for action in actions))
                parse.apply(actions[0])
        if not right:
            return words[:0].sum()  # zero, and still differentiable
        states = self.state_encoder(words, trace.take())
        scores = self.action_scorer(states, choices.descriptions, choices.legal)
        is_right = masks(right, scores.size(1), scores.device)
        action_loss = -scores.masked_fill(~is_right, -float("inf")).logsumexp(dim=1).sum()
        loss: Tensor = (action_loss + self.tagger(words, sentences, golds)) / len(right)
        return loss

    def _trace(self, words: Tensor) -> Trace:
        return Trace(self.system, words.size(0), words.size(1), self.state_encoder.composing)

    def _observe(self, parse: Parse, choices: _Choices) -> None:
        parse.observe()
        choices.descriptions.append(self.action_scorer.describe(parse.state))
        choices.legal.append(self.system.legal(parse.state))
