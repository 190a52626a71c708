"""A network, cut into the graphs that `OnnxNetwork` runs. Each reads one sentence."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import onnx
import torch
from torch import Tensor

from mrp_parser.archives.exports import ENCODER, HEAD, VECTORS, WORDS
from mrp_parser.network import arrays_of
from mrp_parser.networks.export.recurrences import make_traceable
from mrp_parser.networks.export.tracing import Tracer
from mrp_parser.networks.tensors import Blank, Words, blank
from mrp_parser.networks.torch_network import TorchNetwork
from mrp_parser.networks.word_embedder import TransformerWordEmbedder, word_means

_EMBEDDER = "token_embedder_"  # AllenNLP's name for one, before its key


def graphs(network: TorchNetwork, trace: Tracer) -> Iterator[tuple[str, onnx.ModelProto]]:
    """Each with its name. The network is changed, and can no longer parse."""
    make_traceable(network.words)
    vectors = blank("words of the sentence", network.words.output_dim, dtype=torch.float32)
    for head, query in network.blank_queries().items():
        arrays = {f"query.{number}": array for number, array in enumerate(arrays_of(query))}
        answer = partial(_answer, network, head, query)
        yield HEAD + head, trace(answer, {VECTORS: vectors} | arrays)

    inputs: dict[str, Blank] = {}
    for number, (name, embedder) in enumerate(network.words.embedder.named_children()):
        key = name.removeprefix(_EMBEDDER)
        if not isinstance(embedder, TransformerWordEmbedder):
            inputs[f"{key}.tokens"] = blank(1, "words")
            continue
        yield f"{ENCODER}{number}", trace(embedder.encode, {key: blank(1, "pieces")})
        pieces, width = f"pieces of {key}", embedder.get_output_dim()
        inputs[f"{key}.{VECTORS}"] = blank(1, pieces, width, dtype=torch.float32)
        inputs[f"{key}.owners"] = blank(1, pieces)
        inputs[f"{key}.mask"] = blank(1, "words", dtype=torch.bool)
        vars(embedder)["forward"] = _pooled
    yield WORDS, trace(partial(_word_vectors, network, list(inputs)), inputs)


def _answer(network: TorchNetwork, head: str, query: Any, vectors: Tensor, *arrays: Tensor) -> Any:
    return network.heads_over(Words(vectors, []))[head](_filled(query, iter(arrays)))


def _filled(query: Any, arrays: Iterator[Tensor]) -> Any:
    """The opposite of `arrays_of`."""
    if isinstance(query, Blank):
        return next(arrays)
    parts = [_filled(part, arrays) for part in query]
    return parts if isinstance(query, list) else query._make(parts)


def _pooled(vectors: Tensor, owners: Tensor, mask: Tensor) -> Tensor:
    return word_means(vectors[0], owners[0], mask)


def _word_vectors(network: TorchNetwork, names: list[str], *arrays: Tensor) -> Tensor:
    inputs: dict[str, dict[str, Tensor]] = {}
    for name, array in zip(names, arrays, strict=True):
        key, _, own = name.rpartition(".")
        inputs.setdefault(key, {})[own] = array
    return network.words.padded(inputs)[0]
