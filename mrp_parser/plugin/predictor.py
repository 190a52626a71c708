"""The predictor: `{"input": "Owls hunt."}`, plain text or any readable file in, graphs out."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator

from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor
from overrides import overrides

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.record import Item, Outcome, Record
from mrp_parser.parsing import items, reading
from mrp_parser.parsing.parser import Parser
from mrp_parser.parsing.settings import check_confidence
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader

logger = logging.getLogger(__name__)


@Predictor.register("mrp_parser")
class GraphPredictor(Predictor):
    """Keeps the input's `id`. A line without one gets its number. Gold graphs are ignored.

    # Parameters

    confidence : give each node and edge a probability.
    """

    _dataset_reader: GraphReader

    # Lines that `allennlp predict` reads ahead in a file, to sort them by length.
    default_batch_size = items.BATCH_SIZE

    def __init__(
        self, model: GraphParser, dataset_reader: GraphReader, confidence: bool = False
    ) -> None:
        super().__init__(model, dataset_reader)
        self._parser = Parser(model, dataset_reader)
        self._confidence = confidence
        self._bad: BadItems | None = None  # during `allennlp predict`, which goes on after one
        self._waiting: deque[Item] = deque()  # read by it, and not yet written

    def predict(self, sentence: str) -> JsonDict:
        return self.predict_json({"input": sentence})

    @overrides
    def load_line(self, line: str) -> JsonDict:
        record = reading.json_or_text("<input>", 1, line.rstrip("\r\n"))
        return mrp.to_json(record.graph())

    @overrides
    def load_file(self, path: str) -> Iterator[JsonDict]:
        return (mrp.to_json(item.graph) for item, _ in self._load(reading.records(path)))

    @overrides
    def load_instances(self, path: str) -> Iterator[Instance]:
        return (instance for _, instance in self._load(self._dataset_reader.records(path)))

    def _load(self, records: Iterable[Record]) -> Iterator[tuple[Item, Instance]]:
        """Finds the faults here, where their file and line are still known."""
        for outcome in reading.sentences(records):
            try:
                item = _item(outcome)
                instance = self._parser.instance(item)
            except InputError as error:
                if self._bad is None:
                    raise
                self._bad.add(error)
                continue
            if self._bad:
                self._waiting.append(item)
            yield item, instance

    @overrides
    def write_predictions(self, predictions: Iterator[JsonDict], path: str | None) -> None:
        """The suffix names the format. Without a writable one, it is MRP."""
        self._bad = bad = BadItems(logger.error, logger.warning)
        parsed = (self._waiting.popleft()._replace(graph=mrp.from_json(p, "")) for p in predictions)
        try:
            if path is None:
                deque(parsed, maxlen=0)
            else:
                format = formats.format_by_suffix(path)
                format = format if format and format in formats.OUTPUTS else "mrp"
                check_confidence(self._confidence, format)
                self._parser.check_output(format)
                bad.write(parsed, path, format)
        finally:
            self._bad = None
            self._waiting.clear()
        if bad.count:
            raise MrpParserError(f"bad items were left out: {bad.count:,}")

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """Only parses: the model's `forward` would also score against any gold graphs."""
        parsed = self._parser.parse_instances(instances, self._confidence)
        return [mrp.to_json(graph) for (graph,) in parsed]

    @overrides
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._batch_json_to_instances([json_dict])[0]

    @overrides
    def _batch_json_to_instances(self, json_dicts: list[JsonDict]) -> list[Instance]:
        graphs = (mrp.from_json(obj, str(number)) for number, obj in enumerate(json_dicts, 1))
        return [self._parser.instance(_item(items.admit(graph))) for graph in graphs]


def _item(outcome: Outcome) -> Item:
    if isinstance(outcome, InputError):
        raise outcome
    return outcome
