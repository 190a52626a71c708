"""The parser: one model for every framework, transition system and state encoder."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy
import torch
from allennlp.common import Lazy
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.decoders.transition import search as decoding
from mrp_parser.decoders.transition.trace import Hypothesis, Steps, Trace
from mrp_parser.errors import MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.frameworks.framework import Sentence
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.networks.int8 import use_int8
from mrp_parser.networks.tagger import Tagger, Tagging
from mrp_parser.networks.tensors import Words, masks, on_device, pooled
from mrp_parser.networks.transition import StateEncoder
from mrp_parser.networks.transition.action_scorer import ActionScorer
from mrp_parser.networks.transition.reranker import Reranker
from mrp_parser.parsing.calibration import Calibration
from mrp_parser.parsing.certainty import Certainty, certainties, verdicts
from mrp_parser.parsing.precisions import check_precision
from mrp_parser.plugin.metrics import GraphMetric
from mrp_parser.plugin.vocabulary import inventory_of
from mrp_parser.scoring.mrp import matching
from mrp_parser.scoring.ucca import gather


@dataclass(frozen=True)
class Prediction:
    graph: Graph
    certainties: Mapping[str, list[Certainty]] = field(default_factory=dict)  # for confidence

    def to_json(self) -> dict[str, Any]:
        return mrp.to_json(self.graph)


@Model.register("mrp_parser")
class GraphParser(Model):
    """Words are encoded, actions build a skeleton, and a tagger labels its nodes.

    # Parameters

    embedder : a vector for each word.
    state_encoder : a vector for each parser state.
    contextualizer : runs over the embedder's vectors, if given.
    action_scorer, tagger : the options of `ActionScorer` and `Tagger`.
    reranker : the options of a `Reranker`, if one is to choose among the beam's parses.
    dropout : on the word vectors.
    metrics : the scorers for validation and `allennlp evaluate`.
    exploration : with a dynamic oracle, the share of training sentences on which the model
        follows its own choices.
    precision : "int8" parses in 8 bits on an x86 CPU, and is otherwise like "float32".
        "bfloat16" runs the embedder in 16 bits, in training too.
    beam : how many parses of a sentence are followed at once. 1 is greedy.
    partners : more models of this type, which make an ensemble with this one. Each has its own
        layers, and its embedder picks its own token indexers by their keys. This model's `metrics`,
        `exploration`, `beam` and reranker's weight hold for all, and its `precision` by default.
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
        reranker: Lazy[Reranker] | None = None,
        dropout: float = 0.0,
        metrics: list[str] | None = None,
        exploration: float = 0.5,
        precision: str = "float32",
        beam: int = 1,
        partners: list[Lazy[Model]] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        check_precision(precision)
        if beam < 1:
            raise MrpParserError(f"beam must be at least 1, not {beam}")
        inventory = inventory_of(vocab)
        self.framework = inventory.framework
        self.system = inventory.system
        self.embedder = embedder
        width = embedder.get_output_dim()
        self.contextualizer = contextualizer and contextualizer.construct(input_size=width)
        if self.contextualizer:
            width = self.contextualizer.get_output_dim()
        self.dropout = nn.Dropout(dropout)
        self.action_scorer = action_scorer.construct(system=self.system)
        self.state_encoder = state_encoder.construct(
            input_dim=width, output_dim=self.action_scorer.hidden_dim, system=self.system
        )
        self.tagger = tagger.construct(
            input_dim=width, system=self.system, lexicons=inventory.lexicons
        )
        self.reranker: Reranker | None = None
        if reranker is not None:
            self.reranker = reranker.construct(
                input_dim=width, framework=self.framework, system=self.system
            )
        self.partners = nn.ModuleList(
            partner.construct(vocab=vocab, precision=precision) for partner in partners or ()
        )
        for partner in self.partners:
            self.check_partner(partner)
        self._width = width
        self._metrics = [GraphMetric(name) for name in metrics or ["mrp"]]
        self.calibrations = nn.ModuleDict({"nodes": Calibration(), "edges": Calibration()})
        self._is_calibrated = True  # until training changes the weights
        self._exploration = exploration
        self.beam = beam
        self._bfloat16 = precision == "bfloat16"
        if precision == "int8":
            # The layers that run at every step get too few rows to gain by it.
            use_int8(self.embedder)
            use_int8(self.tagger)

    def check_partner(self, partner: nn.Module) -> None:
        if not isinstance(partner, GraphParser) or partner.partners:
            raise MrpParserError('a partner is a model of type "mrp_parser" without partners')
        if (partner.reranker is None) != (self.reranker is None):
            raise MrpParserError("in an ensemble, all models have a reranker, or none has")
        # They read one trace.
        if partner.state_encoder.composing != self.state_encoder.composing:
            raise MrpParserError("in an ensemble, all state encoders compose nodes, or none does")

    @property
    def members(self) -> list["GraphParser"]:
        """This model and its partners."""
        return [self, *cast(Iterable[GraphParser], self.partners)]

    def _shares(self, words: Words) -> list[tuple["GraphParser", Words]]:
        """Each member, with its own columns of what `encode_words` gave."""
        columns = words.vectors.split([member._width for member in self.members], dim=1)
        pairs = zip(self.members, columns, strict=True)
        return [(member, Words(own, words.lengths)) for member, own in pairs]

    @overrides(check_signature=False)
    def forward(self, words: TextFieldTensors, sentence: list[Sentence]) -> dict[str, Any]:
        """The `loss` on the gold graphs and, outside training, a `prediction` per sentence."""
        vectors = self.encode_words(words, sentence)
        output: dict[str, Any] = {"loss": self._loss(vectors, sentence)}
        if self.training:
            self._is_calibrated = False
        else:
            output["prediction"] = predictions = self.parse(vectors, sentence, confidence=True)
            for given, prediction in zip(sentence, predictions, strict=True):
                if given.has_gold:
                    self._judge(given.graph, prediction)
        return output

    def _judge(self, gold: Graph, prediction: Prediction) -> None:
        matched = matching(gold, prediction.graph)
        for metric in self._metrics:
            metric.add(gold, prediction.graph, matched)
        for kind, are_right in verdicts(prediction.graph, matched).items():
            cast(Calibration, self.calibrations[kind]).observe(
                prediction.certainties[kind], are_right
            )

    @overrides(check_signature=False)
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        figures = {k: v for metric in self._metrics for k, v in metric.get_metric(reset).items()}
        if reset and not self.training:
            for name, calibration in self.calibrations.items():
                error = cast(Calibration, calibration).conclude(refit=not self._is_calibrated)
                if error is not None:
                    figures[f"{name}_calibration_error"] = error
            self._is_calibrated = True
        return figures

    def encode_words(self, words: TextFieldTensors, sentences: Sequence[Sentence]) -> Words:
        """The vectors of an ensemble's members lie side by side."""
        if self.partners:
            own = [m._embed(_inputs_of(m.embedder, words)) for m in self.members]
            padded = torch.cat(own, dim=2)
        else:
            padded = self._embed(words)
        lengths = [len(sentence.tokens) for sentence in sentences]
        real = numpy.flatnonzero(numpy.arange(padded.size(1)) < numpy.array(lengths)[:, None])
        return Words(padded.flatten(0, 1).index_select(0, on_device(real, padded.device)), lengths)

    def _embed(self, words: TextFieldTensors) -> Tensor:
        """(sentences, words, width)"""
        mask = get_text_field_mask(words)
        device = mask.device.type
        with torch.autocast(device, torch.bfloat16) if self._bfloat16 else nullcontext():
            vectors: Tensor = self.dropout(self.embedder(words).float())
        if self.contextualizer:
            with _in_float32(vectors):
                vectors = self.dropout(self.contextualizer(vectors, mask))
        return vectors

    @torch.inference_mode()
    def parse(
        self, words: Words, sentences: Sequence[Sentence], confidence: bool = False
    ) -> list[Prediction]:
        margin = decoding.WIDE_MARGIN if self.reranker else decoding.MARGIN
        ranked = self._rank(words, self.beam, margin)
        return self._predictions(words, sentences, [parses[0] for parses in ranked], confidence)

    @torch.inference_mode()
    def n_best(
        self, words: Words, sentences: Sequence[Sentence], n: int, confidence: bool = False
    ) -> list[list[Graph]]:
        """Up to `n` different graphs for each sentence, with their `log_probability`."""
        # Twice as wide, since several derivations can build one graph.
        ranked = self._rank(words, max(2 * n, self.beam), decoding.WIDE_MARGIN)
        found: list[dict[Hashable, Graph]] = [{} for _ in sentences]
        for rank in range(max(map(len, ranked))):
            parses = [row[min(rank, len(row) - 1)] for row in ranked]
            predictions = self._predictions(words, sentences, parses, confidence)
            for graphs, parse, prediction in zip(found, parses, predictions, strict=True):
                graph = prediction.graph
                metadata = {**graph.metadata, "log_probability": round(parse.log_probability, 4)}
                graphs.setdefault(_content(graph), replace(graph, metadata=metadata))
            if all(len(graphs) >= n for graphs in found):
                break
        return [list(graphs.values())[:n] for graphs in found]

    def _rank(self, words: Words, width: int, margin: float) -> list[list[Hypothesis]]:
        ranked = self.decode(words, self._start(words), width, margin)
        if self.reranker is None:
            return ranked
        (_, own), *others = self._shares(words)
        partners = [(cast(Reranker, partner.reranker), theirs) for partner, theirs in others]
        with _in_float32(words.vectors):
            return self.reranker.rerank(own, ranked, partners)

    def _predictions(
        self,
        words: Words,
        sentences: Sequence[Sentence],
        parses: Sequence[Hypothesis],
        confidence: bool,
    ) -> list[Prediction]:
        skeletons = [self.framework.complete(parse.state.skeleton()) for parse in parses]
        (_, own), *others = self._shares(words)
        partners = [(partner.tagger, theirs) for partner, theirs in others]
        with _in_float32(words.vectors):
            taggings = self.tagger.predict(own, sentences, skeletons, partners)
        graphs = map(self.framework.to_graph, (tagging.skeleton for tagging in taggings), sentences)
        if not confidence:
            return list(map(Prediction, graphs))
        return self._with_confidence(list(graphs), parses, taggings)

    def _with_confidence(
        self, graphs: Sequence[Graph], parses: Sequence[Hypothesis], taggings: Sequence[Tagging]
    ) -> list[Prediction]:
        found = [
            certainties(graph, self.framework, parse, *tagging)
            for graph, parse, tagging in zip(graphs, parses, taggings, strict=True)
        ]
        by_kind = {
            kind: calibration([parts[kind] for parts in found])
            for kind, calibration in self.calibrations.items()
        }
        predictions = []
        for row, graph in enumerate(graphs):
            confidence = {kind: probabilities[row] for kind, probabilities in by_kind.items()}
            metadata = {**graph.metadata, "confidence": confidence}
            predictions.append(Prediction(replace(graph, metadata=metadata), found[row]))
        return predictions

    def decode(
        self,
        words: Words,
        parses: Sequence[Hypothesis],
        width: int = 1,
        margin: float = decoding.MARGIN,
    ) -> list[list[Hypothesis]]:
        def score(steps: Steps) -> Tensor:
            states = ((m, m.state_encoder.step(memory, steps)) for m, memory in memories)
            return pooled([member.action_scorer(own, steps) for member, own in states])

        with _in_float32(words.vectors):
            memories = [(m, m.state_encoder.start(own)) for m, own in self._shares(words)]
            return decoding.search(parses, score, width, margin)

    def _loss(self, words: Words, sentences: Sequence[Sentence]) -> Tensor:
        """The negative log-likelihood of the oracle's macros and the gold parts, per step."""
        golds = [self.framework.to_skeleton(s) if s.has_gold else Skeleton(0) for s in sentences]
        system, trace, right = self.system, self._trace(words), []
        explored = self._explore(words) if self.training and system.has_dynamic_oracle else {}
        for row, gold in enumerate(golds):
            if not gold.length:
                continue
            parse = Hypothesis(trace, row)
            judge = system.oracle(gold) if system.has_dynamic_oracle else None
            for macro in explored.get(row) or system.macros.shorten(system.derive(gold)[0]):
                parse.observe()
                right.append(judge.right_actions(parse.state) if judge else 1 << macro)
                parse.apply(macro)
        if not right:
            return words.vectors[:0].sum()  # zero, and still differentiable
        steps = trace.take()
        is_right = masks(right, len(system.macros), words.vectors.device)
        # An ensemble's members each learn alone, so that they make different mistakes.
        loss = words.vectors.new_zeros(())
        with _in_float32(words.vectors):
            for member, own in self._shares(words):
                scores = member.action_scorer(member.state_encoder(own, steps), steps)
                loss = loss - scores.where(is_right, -float("inf")).logsumexp(dim=1).sum()
                loss = loss + member.tagger(own, sentences, golds)
                if member.reranker:
                    loss = loss + member.reranker(own, golds)
        return loss / (len(right) * len(self.members))

    @torch.no_grad()
    def _explore(self, words: Words) -> dict[int, list[int]]:
        """The model's own derivations for some sentences, so that it learns from its mistakes."""
        trace, draws = self._trace(words), torch.rand(len(words.lengths)).tolist()
        parses = [
            Hypothesis(trace, row) for row, draw in enumerate(draws) if draw < self._exploration
        ]
        return {parse.sentence: parse.actions for (parse,) in self.decode(words, parses)}

    def _start(self, words: Words) -> list[Hypothesis]:
        trace = self._trace(words)
        return [Hypothesis(trace, row) for row in range(len(words.lengths))]

    def _trace(self, words: Words) -> Trace:
        return Trace(self.system, words.lengths, self.state_encoder.composing)


def _inputs_of(embedder: TextFieldEmbedder, words: TextFieldTensors) -> TextFieldTensors:
    return {key: part for key, part in words.items() if hasattr(embedder, f"token_embedder_{key}")}


def _content(graph: Graph) -> Hashable:
    """What is left of a graph without the order of its parts."""
    # A node with nothing of its own is known by the words below it.
    below = gather(graph, {n.id: sum(1 << a.start for a in n.anchors) for n in graph.nodes})
    nodes = {n.id: n[1:] if n.label or n.anchors else below[n.id] for n in graph.nodes}
    edges = ((nodes[source], nodes[target], *rest) for source, target, *rest in graph.edges)
    return frozenset(Counter([*nodes.values(), *edges, *((nodes[t],) for t in graph.tops)]).items())


def _in_float32(vectors: Tensor) -> torch.autocast:
    """Mixed precision is for the embedder. The layers after it are too small to gain by it."""
    return torch.autocast(vectors.device.type, enabled=False)
