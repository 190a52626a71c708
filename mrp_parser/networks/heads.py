"""The torch half of a family of parsers. Its other half is a `Decoder`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from allennlp.common import Registrable
from torch import Tensor, nn

from mrp_parser.arrays import Floats
from mrp_parser.decoders import Decoder, Example
from mrp_parser.errors import MrpParserError
from mrp_parser.networks.growth import Growing
from mrp_parser.networks.tensors import Words, in_float32

Head = Callable[[Any], Sequence[Tensor]]  # from a query to its scores


class Loss(NamedTuple):
    total: Tensor
    decisions: int  # by which the total, with the tagger's added, is divided


class Heads(nn.Module, Registrable, Growing, ABC):
    """The layers between the word vectors and a decoder. Register them under its family's name.

    The constructor gets `input_dim`, the width of a word's vector, and `decoder` and `framework`
    if it names them. Its other parameters are keys of the config's `model`.
    """

    # Whether `model.precision` "int8" applies. It pays only for layers that get many rows at once.
    gains_by_int8 = False

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder  # that the model parses with

    @abstractmethod
    def loss(self, words: Words, examples: Sequence[Example]) -> Loss:
        """There is an example for each sentence, and at least one has a gold graph."""

    @abstractmethod
    def bind(self, words: Words) -> Mapping[str, Head]:
        """By name, the heads that the decoder may ask about these words.

        The names "rules" and "additions" are taken.
        """

    def blank_queries(self) -> Mapping[str, Any]:
        """For each head, a query with a `blank` for each array. Only an export needs them."""
        raise MrpParserError(f"a parser with the system {self.decoder.name} cannot be exported")

    def check_partner(self, partner: "Heads") -> None:
        """Raise `MrpParserError` if one decoder could not ask both, in an ensemble."""


class TorchBatch:
    """An `EncodedBatch`."""

    keeps_apart = False

    def __init__(self, words: Words, heads: Mapping[str, Head]) -> None:
        self.lengths = words.lengths
        self._device = words.vectors.device
        self._heads = heads

    def score(self, head: str, query: Any) -> list[Floats]:
        with torch.inference_mode(), in_float32(self._device):
            return [scores.cpu().numpy() for scores in self._heads[head](query)]
