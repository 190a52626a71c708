"""The `Network` in torch: a word encoder, the heads of one family, and the tagger."""

import inspect
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from allennlp.common import FromParams, Lazy, Params
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from torch import Tensor, nn

from mrp_parser.decoders import Decoder, Example
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.errors import MrpParserError
from mrp_parser.labels import additions, tagging
from mrp_parser.network import Inputs
from mrp_parser.networks.additions import AdditionScorer
from mrp_parser.networks.heads import Head, Heads, TorchBatch
from mrp_parser.networks.int8 import use_int8
from mrp_parser.networks.tagger import Tagger
from mrp_parser.networks.tensors import Words, in_float32, on_device
from mrp_parser.networks.word_encoder import WordEncoder
from mrp_parser.parsing.precisions import check_precision


class Targets(NamedTuple):
    """What a batch teaches, which is the same for all members of an ensemble."""

    examples: Sequence[Example]
    rules: tagging.RuleTargets
    additions: additions.AdditionTargets | None


class TorchNetwork(nn.Module, FromParams):
    """
    # Parameters

    embedder : a vector for each word.
    contextualizer : runs over the embedder's vectors, if given.
    tagger : the options of the `Tagger`.
    dropout : on the word vectors.
    precision : "int8" parses in 8 bits on an x86 CPU, and is otherwise like "float32".
        "bfloat16" runs the embedder in 16 bits, in training too.
    heads : all other keys, for the `Heads` of the inventory's decoder.
    """

    def __init__(
        self,
        inventory: Inventory,
        embedder: TextFieldEmbedder,
        contextualizer: Lazy[Seq2SeqEncoder] | None = None,
        tagger: Lazy[Tagger] = Lazy(Tagger),  # noqa: B008
        dropout: float = 0.0,
        precision: str = "float32",
        **heads: Any,
    ) -> None:
        super().__init__()
        check_precision(precision)
        _check_keys(heads, inventory.decoder)
        width = embedder.get_output_dim()
        context = contextualizer.construct(input_size=width) if contextualizer else None
        self.words = WordEncoder(embedder, context, dropout, bfloat16=precision == "bfloat16")
        self.heads = Heads.from_params(
            Params(heads | {"type": inventory.decoder.family}, history="model."),
            input_dim=self.words.output_dim,
            decoder=inventory.decoder,
            framework=inventory.framework,
        )
        self.tagger = tagger.construct(input_dim=self.words.output_dim, tagging=inventory.tagging)
        self.additions = None
        if inventory.addition_tagging:
            self.additions = AdditionScorer(self.words.output_dim, inventory.addition_tagging)
        if precision == "int8":
            use_int8(embedder)
            use_int8(self.tagger)
            if self.additions:
                use_int8(self.additions)
            if self.heads.gains_by_int8:
                use_int8(self.heads)

    def loss(self, words: Words, targets: Targets) -> Tensor:
        """The negative log-likelihood of the gold graphs, per decision of the decoder."""
        with in_float32(words.vectors.device):
            total, decisions = self.heads.loss(words, targets.examples)
            total = total + self.tagger.loss(words, targets.rules)
            if self.additions and targets.additions:
                total = total + self.additions.loss(words, targets.additions)
        loss: Tensor = total / decisions
        return loss

    @torch.inference_mode()
    def encode(self, groups: Sequence[Inputs]) -> TorchBatch:
        return self.bind(Words.join(list(map(self._encode_group, groups))))

    @torch.inference_mode()
    def bind(self, words: Words) -> TorchBatch:
        with in_float32(words.vectors.device):
            return TorchBatch(words, self.heads_over(words))

    def heads_over(self, words: Words) -> dict[str, Head]:
        heads = dict(self.heads.bind(words))
        heads[tagging.HEAD] = partial(self.tagger, words)
        if self.additions:
            heads[additions.HEAD] = partial(self.additions, words)
        return heads

    def blank_queries(self) -> dict[str, Any]:
        queries = {**self.heads.blank_queries(), tagging.HEAD: self.tagger.blank_query()}
        if self.additions:
            queries[additions.HEAD] = self.additions.blank_query()
        return queries

    def _encode_group(self, inputs: Inputs) -> Words:
        device = self.tagger.span.weight.device
        tensors = {
            key: {name: on_device(array, device) for name, array in arrays.items()}
            for key, arrays in inputs.arrays.items()
        }
        words: Words = self.words(tensors, inputs.lengths)
        return words


def _check_keys(keys: Iterable[str], decoder: Decoder) -> None:
    """AllenNLP's own message would name a class, and not the system that chose it."""
    known = inspect.signature(Heads.by_name(decoder.family)).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
        return
    if unknown := sorted(set(keys) - known.keys()):
        raise MrpParserError(f"with the system {decoder.name}, the model takes no {unknown[0]!r}")
