"""A vector for each word, in its context."""

from collections.abc import Mapping
from contextlib import nullcontext

import numpy
import torch
from allennlp.data import TextFieldTensors
from allennlp.modules import Embedding, Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn.util import get_text_field_mask
from torch import Tensor, nn

from mrp_parser.networks.growth import Growing, Rows
from mrp_parser.networks.tensors import Words, in_float32, on_device

_UNKNOWN = 1  # in AllenNLP's vocabularies


class WordEncoder(nn.Module, Growing):
    def __init__(
        self,
        embedder: TextFieldEmbedder,
        contextualizer: Seq2SeqEncoder | None,
        dropout: float,
        bfloat16: bool,
    ) -> None:
        super().__init__()
        self.embedder = embedder
        self.contextualizer = contextualizer
        self.dropout = nn.Dropout(dropout)
        self.in_bfloat16 = bfloat16
        self.output_dim = (contextualizer or embedder).get_output_dim()

    def forward(self, inputs: TextFieldTensors, lengths: list[int]) -> Words:
        padded = self.padded(inputs)
        real = numpy.flatnonzero(numpy.arange(padded.size(1)) < numpy.array(lengths)[:, None])
        return Words(padded.flatten(0, 1).index_select(0, on_device(real, padded.device)), lengths)

    def padded(self, inputs: TextFieldTensors) -> Tensor:
        """(sentences, words, output_dim)"""
        # The other keys are for the other members of an ensemble.
        own = {k: v for k, v in inputs.items() if hasattr(self.embedder, f"token_embedder_{k}")}
        mask = get_text_field_mask(own or inputs)
        with (
            torch.autocast(mask.device.type, torch.bfloat16) if self.in_bfloat16 else nullcontext()
        ):
            vectors: Tensor = self.dropout(self.embedder(own or inputs).float())
        if self.contextualizer:
            with in_float32(mask.device):
                vectors = self.dropout(self.contextualizer(vectors, mask))
        return vectors

    def rows(self) -> Mapping[nn.Module, Rows]:
        """A new word feature starts as the unknown one that it was."""
        return {
            module: Rows(range(module.num_embeddings), like=lambda _: [_UNKNOWN])
            for module in self.embedder.modules()
            if isinstance(module, Embedding)
        }
