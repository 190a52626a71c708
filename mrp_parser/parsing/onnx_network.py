"""The `Network` under ONNX Runtime. It reads one sentence at a time.

That is about as fast as a batch. And the runtime rounds a whole tensor to 8 bits with one scale,
so in a batch a sentence would feel its neighbours.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from mrp_parser.archives import exports
from mrp_parser.archives.exports import ENCODER, HEAD, SUFFIX, VECTORS, WORDS
from mrp_parser.arrays import Floats, Ids
from mrp_parser.errors import MrpParserError, cause_of
from mrp_parser.network import EncodedBatch, Inputs, arrays_of


class _Graph:
    def __init__(self, path: Path) -> None:
        self._session = exports.open_graph(path)
        self.inputs = [given.name for given in self._session.get_inputs()]
        self._outputs = [output.name for output in self._session.get_outputs()]

    def run(self, arrays: Sequence[NDArray[Any]]) -> list[Floats]:
        try:
            feed = dict(zip(self.inputs, arrays, strict=True))
            outputs: list[Floats] = self._session.run(self._outputs, feed)
        # The runtime's errors have no common base.
        except Exception as error:
            raise MrpParserError(f"the exported network failed: {cause_of(error)}") from error
        return outputs


class OnnxNetwork:
    def __init__(self, folder: Path) -> None:
        # An encoder's input is named after the key of its token indexer.
        encoders = map(_Graph, folder.glob(f"{ENCODER}*{SUFFIX}"))
        self._encoders = {encoder.inputs[0]: encoder for encoder in encoders}
        self._words = _Graph(folder / (WORDS + SUFFIX))
        self._word_inputs = [name.rpartition(".")[::2] for name in self._words.inputs]
        for key, name in self._word_inputs:
            if name == VECTORS and key not in self._encoders:
                raise MrpParserError(f"it lacks the encoder of {key!r}")
        self._heads = {
            path.stem.removeprefix(HEAD): _Graph(path) for path in folder.glob(f"{HEAD}*{SUFFIX}")
        }

    def encode(self, groups: Sequence[Inputs]) -> EncodedBatch:
        """Each group is one sentence. All take a step before any takes the next, so that the
        step's weights and code stay in the processor's cache."""
        inputs = [
            [
                self._piece_vectors(key, arrays[key]) if name == VECTORS else arrays[key][name]
                for key, name in self._word_inputs
            ]
            for arrays, _ in groups
        ]
        lengths = [length for _, (length,) in groups]
        vectors = [self._words.run(own)[0][:n] for own, n in zip(inputs, lengths, strict=True)]
        return _OnnxBatch(numpy.concatenate(vectors), lengths, self._heads)

    def _piece_vectors(self, key: str, arrays: Mapping[str, Ids]) -> Floats:
        """(1, pieces, width). Each window is encoded alone, and so needs no mask."""
        pieces, positions = arrays["pieces"], arrays["positions"][0]
        starts = [*(positions == 1).nonzero()[0].tolist(), None]
        windows = [self._encoders[key].run([pieces[:, a:b]])[0] for a, b in pairwise(starts)]
        return numpy.concatenate(windows, axis=1)


class _OnnxBatch:
    keeps_apart = True

    def __init__(self, vectors: Floats, lengths: list[int], heads: Mapping[str, _Graph]) -> None:
        self.lengths = lengths
        self._vectors = vectors
        self._heads = heads

    def score(self, head: str, query: Any) -> Sequence[Floats]:
        if head not in self._heads:
            raise MrpParserError(f"the exported network lacks its head {head!r}")
        return self._heads[head].run([self._vectors, *arrays_of(query)])
