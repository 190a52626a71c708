"""The registered model: one for every framework, decoder and state encoder."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast
from weakref import WeakKeyDictionary

import torch
from allennlp.common import Params
from allennlp.data import TextFieldTensors, Vocabulary
from allennlp.models import Model
from allennlp.nn import RegularizerApplicator
from allennlp.nn.parallel import DdpAccelerator
from overrides import overrides
from torch import Tensor, nn

from mrp_parser.decoders import Example, Search
from mrp_parser.errors import MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.graphs.skeleton import Skeleton
from mrp_parser.network import Ensemble, pooled
from mrp_parser.networks.environment import parsing_environment
from mrp_parser.networks.tensors import Words
from mrp_parser.networks.torch_network import Targets, TorchNetwork
from mrp_parser.parsing.batches import BatchRunner
from mrp_parser.parsing.calibration import with_confidence
from mrp_parser.parsing.parser import Parser
from mrp_parser.parsing.predictions import predict
from mrp_parser.plugin.calibrator import Calibrator
from mrp_parser.plugin.featurizer import ReaderFeaturizer
from mrp_parser.plugin.metrics import GraphMetric
from mrp_parser.plugin.reader import GraphReader
from mrp_parser.plugin.vocabulary import inventory_of
from mrp_parser.scoring.mrp import matching

_TYPE = "mrp_parser"


@dataclass(frozen=True)
class Output:
    """A graph that AllenNLP can write as JSON."""

    graph: Graph

    def to_json(self) -> dict[str, Any]:
        return mrp.to_json(self.graph)


@Model.register(_TYPE)
class GraphParser(Model):
    """Presents the networks, the inventory's decoder, the calibrator and the metrics to AllenNLP.

    # Parameters

    metrics : the scorers for validation and `allennlp evaluate`.
    beam : how many hypotheses of a sentence are followed at once. 1 is greedy.
    partners : more models of this type, whose networks make an ensemble with this one's. Each
        embedder picks its own token indexers by their keys. This model's `metrics`, `beam` and
        reranker's weight hold for all, and its `precision` by default.
    network : all other keys, for the `TorchNetwork`.
    """

    default_predictor = "mrp_parser"

    def __init__(
        self,
        vocab: Vocabulary,
        metrics: list[str] | None = None,
        beam: int = 1,
        partners: list[Any] | None = None,
        regularizer: RegularizerApplicator | None = None,
        serialization_dir: str | None = None,
        ddp_accelerator: DdpAccelerator | None = None,
        **network: Any,
    ) -> None:
        super().__init__(vocab, regularizer, serialization_dir, ddp_accelerator)
        if beam < 1:
            raise MrpParserError(f"beam must be at least 1, not {beam}")
        self.beam = beam
        inventory = inventory_of(vocab)
        self.networks = nn.ModuleList(
            TorchNetwork.from_params(
                Params(options, history="model."),
                inventory=inventory,
                vocab=vocab,
                serialization_dir=serialization_dir,
            )
            for options in (network, *(_partner_options(p, network) for p in partners or ()))
        )
        first, *others = self.members
        for other in others:
            first.heads.check_partner(other.heads)
        self.inventory = replace(inventory, decoder=first.heads.decoder)
        self.calibrator = Calibrator()
        self._derived: WeakKeyDictionary[Sentence, tuple[Skeleton, Any]] = WeakKeyDictionary()
        self._metrics = [GraphMetric(name) for name in metrics or ["mrp"]]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_derived": None}  # weak references cannot be pickled

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_derived": WeakKeyDictionary()})

    @property
    def members(self) -> list[TorchNetwork]:
        """The networks: one, unless this is an ensemble."""
        return list(cast(Iterable[TorchNetwork], self.networks))

    def parser(self, reader: GraphReader, threads: int | None = None) -> Parser:
        runner = BatchRunner(
            ReaderFeaturizer(reader, self.vocab),
            Ensemble(self.members),
            partial(self._environment, threads),
        )
        return Parser(runner, self.inventory, self.calibrator.calibrations, self.beam)

    def _environment(self, threads: int | None) -> AbstractContextManager[None]:
        return parsing_environment(threads, next(self.parameters()).device)

    @overrides(check_signature=False)
    def forward(self, words: TextFieldTensors, sentence: list[Sentence]) -> dict[str, Any]:
        """The `loss` on the gold graphs and, outside training, a `prediction` per sentence."""
        lengths = [len(given.tokens) for given in sentence]
        vectors = [member.words(words, lengths) for member in self.members]
        output: dict[str, Any] = {"loss": self._loss(vectors, sentence)}
        if self.training:
            self.calibrator.is_stale = True
        else:
            output["prediction"] = list(map(Output, self._validate(vectors, sentence)))
        return output

    def _loss(self, vectors: Sequence[Words], sentences: Sequence[Sentence]) -> Tensor:
        """An ensemble's members each learn alone, so that they make different mistakes."""
        examples = list(map(self._example, sentences))
        golds = [example.gold for example in examples]
        if not any(gold.length for gold in golds):
            return vectors[0].vectors[:0].sum()  # zero, and still differentiable
        rules = self.inventory.tagging.targets(sentences, golds, are_counted=self.training)
        adding = self.inventory.addition_tagging
        targets = Targets(examples, rules, adding.targets(sentences, golds) if adding else None)
        pairs = zip(self.members, vectors, strict=True)
        return torch.stack([member.loss(own, targets) for member, own in pairs]).mean()

    def _example(self, sentence: Sentence) -> Example:
        """Converting, aligning and deriving a graph is done once, and not in every epoch."""
        known = self._derived
        if sentence not in known:
            gold = (
                self.inventory.framework.to_skeleton(sentence) if sentence.has_gold else Skeleton(0)
            )
            known[sentence] = gold, self.inventory.decoder.targets(gold)
        return Example(sentence, *known[sentence])

    def _validate(self, vectors: Sequence[Words], sentences: Sequence[Sentence]) -> list[Graph]:
        batch = pooled(
            [member.bind(own) for member, own in zip(self.members, vectors, strict=True)]
        )
        search = Search(self.beam, confidence=True)
        predictions = [best for (best,) in predict(self.inventory, batch, sentences, search)]
        for sentence, prediction in zip(sentences, predictions, strict=True):
            if sentence.has_gold:
                matched = matching(sentence.graph, prediction.graph)
                self.calibrator.observe(prediction, matched)
                for metric in self._metrics:
                    metric.add(sentence.graph, prediction.graph, matched)
        return with_confidence(predictions, self.calibrator.calibrations)

    @overrides(check_signature=False)
    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        figures = {k: v for metric in self._metrics for k, v in metric.get_metric(reset).items()}
        if reset and not self.training:
            errors = self.calibrator.conclude()
            figures |= {f"{part}_calibration_error": error for part, error in errors.items()}
        return figures


def _partner_options(partner: Any, first: dict[str, Any]) -> dict[str, Any]:
    """The keys of a partner's config that are for its network."""
    options = dict(partner) if isinstance(partner, Params | dict) else {}
    if options.pop("type", None) != _TYPE or options.pop("partners", None):
        raise MrpParserError(f'a partner is a model of type "{_TYPE}" without partners')
    inherited = {"precision": first["precision"]} if "precision" in first else {}
    return inherited | {k: v for k, v in options.items() if k not in ("metrics", "beam")}
