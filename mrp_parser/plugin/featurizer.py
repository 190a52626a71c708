"""A parser's input, made by the token indexers of a dataset reader."""

from collections.abc import Sequence

from allennlp.data import Vocabulary
from allennlp.data.fields import TextField

from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.network import Inputs
from mrp_parser.plugin.reader import GraphReader


class ReaderFeaturizer:
    """A `Featurizer` that serves any token indexer, and so a user's own too."""

    def __init__(self, reader: GraphReader, vocabulary: Vocabulary) -> None:
        self._reader = reader
        self._vocabulary = vocabulary

    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        return self._reader.sentence(graph, path, line)

    def features(self, sentence: Sentence) -> TextField:
        field = TextField(self._reader.tokens(sentence), self._reader.token_indexers)
        field.index(self._vocabulary)
        return field

    def size(self, features: TextField) -> int:
        return max(features.get_padding_lengths().values())

    def inputs(self, rows: Sequence[TextField], lengths: list[int]) -> Inputs:
        sizes = [field.get_padding_lengths() for field in rows]
        padded = {name: max(own[name] for own in sizes) for name in sizes[0]}
        tensors = rows[0].batch_tensors([field.as_tensor(padded) for field in rows])
        arrays = {
            key: {name: tensor.numpy() for name, tensor in by_name.items()}
            for key, by_name in tensors.items()
        }
        return Inputs(arrays, lengths)
