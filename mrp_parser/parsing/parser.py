"""The one path from sentences to graphs, under the API, the command and the predictor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from threading import Lock

import torch
from allennlp.data import Batch, Instance
from allennlp.nn.util import move_to_device

from mrp_parser.errors import InputError, MrpParserError, OnError
from mrp_parser.formats import capacity
from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.graphs.graph import Graph
from mrp_parser.networks.tensors import Words
from mrp_parser.parsing import items
from mrp_parser.parsing.process import release_memory, using_threads, without_collection
from mrp_parser.parsing.settings import check_width
from mrp_parser.plugin.batching import cut, pieces
from mrp_parser.plugin.model import GraphParser
from mrp_parser.plugin.reader import GraphReader, sentence_of

# Small groups need little padding. Decoding joins them, to spread the fixed cost of a step.
_PIECES_TO_ENCODE, _GROUPS_TO_DECODE = 1536, 12
# Attention over the words pads them to the longest sentence that is decoded with them.
_PADDED_PIECES = 1 << 17

# Threads take turns, since a parser has caches and changes settings of the whole process.
_TURN = Lock()


class Parser:
    """A trained model, as `mrp_parser.load` returns it."""

    def __init__(self, model: GraphParser, reader: GraphReader, threads: int | None = None) -> None:
        self._model = model
        self._reader = reader
        self._threads = threads

    def parse(self, sentence: str | Graph, *, confidence: bool = False) -> Graph:
        """The graph of one sentence. For more than a few, `parse_many` is much faster."""
        return next(self.parse_many([sentence], confidence=confidence))

    def n_best(self, sentence: str | Graph, n: int, *, confidence: bool = False) -> list[Graph]:
        """Up to `n` graphs, the likeliest first. `metadata["log_probability"]` says how likely."""
        check_width("n", n)
        admitted = items.admit(_as_graph(sentence, 1))
        return list(_graphs(self.parse_batch([admitted], confidence, n), None))

    def parse_many(
        self,
        sentences: Iterable[str | Graph],
        *,
        confidence: bool = False,
        batch_size: int = items.BATCH_SIZE,
        on_error: OnError | None = None,
    ) -> Iterator[Graph]:
        """A graph for each sentence, in order, reading at most `batch_size` ahead.

        A string's id is its position, from 1, and a line end or a BOM is no part of it. A `Graph`
        gives its id, text and tokens. With `confidence`, `metadata["confidence"]` has a
        probability for each node and edge. A sentence that is refused raises `InputError` in its
        turn, or is passed to `on_error`.
        """
        if isinstance(sentences, str):
            raise TypeError("parse_many takes several sentences; for one, call parse")
        if batch_size < 1:
            raise MrpParserError(f"batch_size must be at least 1, not {batch_size}")
        admitted = (items.admit(_as_graph(s, number)) for number, s in enumerate(sentences, 1))
        parsed = (self.parse_batch(b, confidence) for b in items.batches(admitted, batch_size))
        return _graphs(chain.from_iterable(parsed), on_error)

    def check_output(self, format: str) -> None:
        """Refuse a format that could hold none of this model's graphs."""
        try:
            capacity.check_framework(format, self._model.framework.graph_framework)
        except ValueError as error:
            raise MrpParserError(f"the model's graphs cannot be written: {error}") from None

    def parse_batch(
        self, batch: Sequence[Outcome], confidence: bool = False, n_best: int | None = None
    ) -> list[Outcome]:
        """An outcome for each one given, followed by any runners-up, with ids such as `7#2`."""
        outcomes, instances = [[outcome] for outcome in batch], dict[int, Instance]()
        for row, item in enumerate(batch):
            if isinstance(item, Item):
                try:
                    instances[row] = self.instance(item)
                except InputError as error:
                    outcomes[row] = [items.set_aside(error)]
        parsed = self.parse_instances(list(instances.values()), confidence, n_best)
        for row, (best, *others) in zip(instances, parsed, strict=True):
            others = [replace(g, id=f"{g.id}#{rank}") for rank, g in enumerate(others, 2)]
            outcomes[row] = [Item(g, batch[row].path, batch[row].line) for g in (best, *others)]
        return list(chain.from_iterable(outcomes))

    def instance(self, item: Item) -> Instance:
        """Raises `InputError` if the sentence is over a limit, or its companion lacks it."""
        instance = self._reader.text_to_instance(*item)
        items.check_tokens(item, sentence_of(instance).tokens)
        return instance

    def parse_instances(
        self, instances: Sequence[Instance], confidence: bool, n_best: int | None = None
    ) -> list[list[Graph]]:
        sentences = [sentence_of(instance) for instance in instances]
        graphs: dict[int, list[Graph]] = {}
        with _TURN, without_collection(), using_threads(self._threads):
            for instance in instances:
                self._reader.apply_token_indexers(instance)
                instance.index_fields(self._model.vocab)
            # Only a reranker's beam is usually full.
            width = max(n_best or 1, self._model.beam if self._model.reranker else 1)
            for joined in _groups(pieces(instances), _GROUPS_TO_DECODE // width):
                words = Words.join([self._encode([instances[row] for row in g]) for g in joined])
                if len(joined) > 1:
                    release_memory()
                rows = [row for group in joined for row in group]
                given = [sentences[row] for row in rows]
                if n_best:
                    parsed = self._model.n_best(words, given, n_best, confidence)
                else:
                    parsed = [[p.graph] for p in self._model.parse(words, given, confidence)]
                graphs.update(zip(rows, parsed, strict=True))
        return [graphs[row] for row in range(len(instances))]

    @torch.inference_mode()
    def _encode(self, instances: list[Instance]) -> Words:
        device = next(self._model.parameters()).device
        tensors = move_to_device(Batch(instances).as_tensor_dict(), device)
        return self._model.encode_words(tensors["words"], tensors["sentence"])


def _as_graph(sentence: str | Graph, number: int) -> Graph:
    if isinstance(sentence, str):
        line = sentence.removesuffix("\n").removesuffix("\r")
        return Graph(str(number), line.removeprefix("\ufeff") if number == 1 else line)
    if not isinstance(sentence, Graph):
        raise TypeError(f"sentence {number} is of type {type(sentence).__name__}, not str or Graph")
    return sentence


def _graphs(outcomes: Iterable[Outcome], on_error: OnError | None) -> Iterator[Graph]:
    for outcome in outcomes:
        if isinstance(outcome, Item):
            yield outcome.graph
        elif on_error:
            on_error(outcome)
        else:
            raise outcome


def _groups(lengths: list[int], most: int) -> Iterator[list[list[int]]]:
    """Rows to encode together, in lists of up to `most` to decode together.

    The longest sentence sets the number of steps, so the short ones are left over.
    """
    groups = list(cut(range(len(lengths)), lengths, _PIECES_TO_ENCODE))
    while groups:
        joined = [groups.pop()]
        room = _PADDED_PIECES // lengths[joined[0][-1]] - len(joined[0])
        while groups and len(joined) < most and (room := room - len(groups[-1])) >= 0:
            joined.append(groups.pop())
        yield joined
