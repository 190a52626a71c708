"""The predictor: `{"input": "Owls hunt."}`, plain text or any readable file in, graphs out."""

import logging
from collections import deque
from collections.abc import Callable, Iterator

from allennlp.common import JsonDict
from allennlp.data import Instance
from allennlp.predictors import Predictor
from overrides import overrides

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats import mrp
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.graphs.meaning import View
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.parsing import items, reading
from mrp_parser.parsing.settings import check_confidence
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader, sentence_of

logger = logging.getLogger(__name__)


@Predictor.register("mrp_parser")
class GraphPredictor(Predictor):
    """Keeps the input's `id`. A line without one gets its number. Gold graphs are ignored.

    # Parameters

    confidence : give each node and edge a probability.
    properties : give an EDS's nodes their tense, number and the like.
    """

    _dataset_reader: GraphReader

    # Lines that `allennlp predict` reads ahead in a file, to sort them by length.
    default_batch_size = items.BATCH_SIZE

    def __init__(
        self,
        model: GraphParser,
        dataset_reader: GraphReader,
        confidence: bool = False,
        properties: bool = False,
    ) -> None:
        super().__init__(model, dataset_reader)
        self._parser = model.parser(dataset_reader)
        self._confidence = confidence
        self._view = View(properties)
        self._parser.check_view(self._view)

    def predict(self, sentence: str) -> JsonDict:
        return self.predict_json({"input": sentence})

    def predict_file(
        self,
        path: str,
        output: str | None,
        batch_size: int,
        use_dataset_reader: bool = False,
        show: Callable[[JsonDict, JsonDict], object] | None = None,
    ) -> None:
        """What `allennlp predict` does. It goes on past bad items, and then raises an error.

        The suffix of `output` names the format; without a writable one, it is MRP. `show` is
        told each input with its prediction.
        """

        def parsed() -> Iterator[Outcome]:
            read = self._dataset_reader.records if use_dataset_reader else reading.records
            for batch in items.batches(reading.sentences(read(path)), batch_size):
                outcomes = items.viewed(
                    self._parser.parse_batch(batch, self._confidence), self._view
                )
                for given, outcome in zip(batch, outcomes, strict=True):
                    if show and isinstance(given, Item) and isinstance(outcome, Item):
                        show(mrp.to_json(given.graph), mrp.to_json(outcome.graph))
                    yield outcome

        bad = BadItems(logger.error, logger.warning)
        if output is None:
            deque(bad.graphs(parsed()), maxlen=0)
        else:
            skeleton = path if formats.profile.is_profile(path) else None
            bad.write(parsed(), output, self._output_format(output), skeleton)
        if bad.count:
            raise MrpParserError(f"bad items were left out: {bad.count:,}")

    def _output_format(self, output: str) -> str:
        format = formats.format_by_suffix(output)
        format = format if format and format in formats.OUTPUTS else "mrp"
        check_confidence(self._confidence, format)
        self._parser.check_output(format)
        return format

    @overrides
    def load_line(self, line: str) -> JsonDict:
        record = reading.json_or_text("<input>", 1, line.rstrip("\r\n"))
        return mrp.to_json(record.graph())

    @overrides
    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    @overrides
    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        numbered = enumerate(inputs, 1)
        return self._parse([self._parser.sentence(_item(obj, number)) for number, obj in numbered])

    @overrides
    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    @overrides
    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        """Only parses: the model's `forward` would also score against any gold graphs."""
        return self._parse(list(map(sentence_of, instances)))

    def _parse(self, sentences: list[Sentence]) -> list[JsonDict]:
        parsed = self._parser.parse_sentences(sentences, self._confidence)
        return [mrp.to_json(self._view.of(graph)) for (graph,) in parsed]

    @overrides
    def _json_to_instance(self, json_dict: JsonDict) -> Instance:
        return self._dataset_reader.text_to_instance(*_item(json_dict, 1))


def _item(obj: JsonDict, number: int) -> Item:
    outcome = items.admit(mrp.from_json(obj, str(number)))
    if isinstance(outcome, InputError):
        raise outcome
    return outcome
