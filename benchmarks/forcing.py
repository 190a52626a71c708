"""A transition parser with random weights that takes as many steps as a trained one would."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from allennlp.data import Token
from allennlp.data.fields import TextField

from mrp_parser.arrays import Floats
from mrp_parser.decoders.transition.decoder import HEAD
from mrp_parser.graphs.graph import Graph
from mrp_parser.network import EncodedBatch, Ensemble, Inputs
from mrp_parser.parsing.batches import BatchRunner
from mrp_parser.parsing.parser import Parser
from mrp_parser.plugin.featurizer import ReaderFeaturizer
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader


def forced_parser(model: GraphParser, reader: GraphReader, gold: Iterable[Graph]) -> Parser:
    """It parses the texts of `gold` greedily, along the oracle's derivations."""
    forced = _Forced(model, reader, gold)
    return Parser(BatchRunner(forced, forced), model.inventory, model.calibrator.calibrations)


class _Forced(ReaderFeaturizer):
    """The parser's network. It is its featurizer too, to learn which sentences a batch has."""

    def __init__(self, model: GraphParser, reader: GraphReader, gold: Iterable[Graph]) -> None:
        super().__init__(reader, model.vocab)
        framework, decoder = model.inventory.framework, model.inventory.decoder
        self._network = Ensemble(model.members)
        self._derivations = {
            _forms(reader.tokens(sentence)): decoder.targets(framework.to_skeleton(sentence))
            for sentence in map(framework.sentence, gold)
        }
        self._next_batch: list[Iterator[int]] = []

    def inputs(self, rows: Sequence[TextField], lengths: list[int]) -> Inputs:
        self._next_batch += (iter(self._derivations[_forms(row.tokens)]) for row in rows)
        return super().inputs(rows, lengths)

    def encode(self, groups: Sequence[Inputs]) -> EncodedBatch:
        derivations, self._next_batch = self._next_batch, []
        return _ForcedBatch(self._network.encode(groups), derivations)


class _ForcedBatch:
    def __init__(self, batch: EncodedBatch, derivations: Sequence[Iterator[int]]) -> None:
        self.lengths, self.keeps_apart = batch.lengths, batch.keeps_apart
        self._batch = batch
        self._derivations = derivations

    def score(self, head: str, query: Any) -> Sequence[Floats]:
        answer = self._batch.score(head, query)
        if head == HEAD:
            (scores,) = answer
            macros = [next(self._derivations[row]) for row in query.states.sentence.tolist()]
            scores[numpy.arange(len(macros)), macros] = scores.max() + 1
        return answer


def _forms(tokens: Iterable[Token]) -> tuple[str | None, ...]:
    return tuple(token.text for token in tokens)
