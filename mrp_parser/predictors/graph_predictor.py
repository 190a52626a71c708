"""The predictor: `{"input": "Owls hunt."}`, plain text or any readable file in, graphs out."""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import torch
from allennlp.common import JsonDict
from allennlp.data import Batch, Instance
from allennlp.nn.util import move_to_device
from allennlp.predictors import Predictor
from overrides import overrides

from mrp_parser import formats
from mrp_parser.dataset_readers.batching import cut, pieces
from mrp_parser.dataset_readers.graph_reader import GraphReader, sentence_of
from mrp_parser.errors import InputError
from mrp_parser.formats import Record, mrp, text
from mrp_parser.graph import Graph
from mrp_parser.models.graph_parser import GraphParser
from mrp_parser.modules.tensors import Words

_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')
# Small groups need little padding. Decoding joins them, to spread the fixed cost of a step.
_PIECES_TO_ENCODE, _GROUPS_TO_DECODE = 1536, 24
# Attention over the words pads them to the longest sentence that is decoded with them.
_PADDED_PIECES = 1 << 17


@contextmanager
def _without_collection() -> Iterator[None]:
    """Parsing makes many objects, and each full collection would walk all of torch's too."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@Predictor.register("mrp_parser")
class GraphPredictor(Predictor):
    """Keeps the input's `id`. A line without one gets its number. Gold graphs are ignored."""

    _model: GraphParser
    _dataset_reader: GraphReader
    _output: tuple[str, str] | None = None  # the format and the path, unless the format is MRP

    # Lines that `allennlp predict` reads ahead in a file, to sort them by length.
    default_batch_size = 1000

    def predict(self, sentence: str) -> JsonDict:
        return self.predict_json({"input": sentence})

    @overrides
    def load_line(self, line: str) -> JsonDict:
        return self._load(Record("<input>", 1, line.rstrip("\r\n"), _json_or_text))

    @overrides
    def load_file(self, path: str) -> Iterator[JsonDict]:
        """The suffix names the format. Without a known one, each line is JSON or text."""
        if formats.format_by_suffix(path):
            return map(self._load, formats.records(path))
        return (
            self._load(line._replace(parse=_json_or_text)) for line in formats.records(path, "text")
        )

    def _load(self, record: Record) -> JsonDict:
        """Finds the faults here, where their file and line are still known."""
        graph = record.graph()
        if graph.input is None:
            raise InputError('there is no "input" text', record.path, record.line, graph.id)
        if companion := self._dataset_reader.companion:
            companion.tokens(graph, record.path, record.line)
        return mrp.to_json(_text_of(graph))

    @overrides
    def begin_output(self, path: str) -> str:
        """The suffix names the format. Without a writable one, it is MRP."""
        format = formats.format_by_suffix(path)
        self._output = (format, path) if format in formats.WRITABLE.keys() - {"mrp"} else None
        return formats.WRITABLE[self._output[0]].HEADER if self._output else ""

    @overrides
    def dump_line(self, outputs: JsonDict) -> str:
        if self._output:
            return formats.encode(mrp.from_json(outputs, ""), *self._output).decode()
        # Escaped, because standard output may not be UTF-8.
        return json.dumps(outputs) + "\n"

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """Only parses: the model's `forward` would also score against any gold graphs."""
        with _without_collection():
            return self._parse(instances)

    def _parse(self, instances: list[Instance]) -> list[JsonDict]:
        for instance in instances:
            self._dataset_reader.apply_token_indexers(instance)
            instance.index_fields(self._model.vocab)
        sentences = [sentence_of(instance) for instance in instances]
        graphs: dict[int, JsonDict] = {}
        for joined in _groups(pieces(instances)):
            words = Words.join([self._encode([instances[row] for row in g]) for g in joined])
            rows = [row for group in joined for row in group]
            parsed = self._model.parse(words, [sentences[row] for row in rows])
            graphs.update((row, p.to_json()) for row, p in zip(rows, parsed, strict=True))
        return [graphs[row] for row in range(len(instances))]

    @torch.inference_mode()
    def _encode(self, instances: list[Instance]) -> Words:
        tensors = move_to_device(Batch(instances).as_tensor_dict(), self.cuda_device)
        return self._model.encode_words(tensors["words"], tensors["sentence"])

    @overrides
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._batch_json_to_instances([json_dict])[0]

    @overrides
    def _batch_json_to_instances(self, json_dicts: list[JsonDict]) -> list[Instance]:
        graphs = (mrp.from_json(obj, str(number)) for number, obj in enumerate(json_dicts, 1))
        return [self._dataset_reader.text_to_instance(_text_of(graph)) for graph in graphs]


def _groups(lengths: list[int]) -> Iterator[list[list[int]]]:
    """Rows to encode together, in lists to decode together.

    The longest sentence sets the number of steps, so the short ones are left over.
    """
    groups = list(cut(range(len(lengths)), lengths, _PIECES_TO_ENCODE))
    while groups:
        joined = [groups.pop()]
        room = _PADDED_PIECES // lengths[joined[0][-1]] - len(joined[0])
        while groups and len(joined) < _GROUPS_TO_DECODE and (room := room - len(groups[-1])) >= 0:
            joined.append(groups.pop())
        yield joined


def _json_or_text(line: str, path: str, number: int) -> Graph:
    return (mrp if _JSON_OBJECT.match(line) else text).parse_line(line, path, number)


def _text_of(graph: Graph) -> Graph:
    return replace(graph, framework=None, nodes=(), edges=(), tops=())
