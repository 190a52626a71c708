"""The one path from sentences to graphs, under the API, the command and the predictor."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from typing import Any, Protocol, SupportsIndex, TypeVar

from mrp_parser.decoders import Search
from mrp_parser.decoders.inventory import Inventory
from mrp_parser.errors import InputError, MrpParserError, OnError
from mrp_parser.formats import capacity
from mrp_parser.formats.io.record import Item, Outcome
from mrp_parser.graphs.graph import Graph, Token
from mrp_parser.graphs.meaning import View
from mrp_parser.graphs.sentence import Sentence
from mrp_parser.network import EncodedBatch
from mrp_parser.parsing import items
from mrp_parser.parsing.calibration import Calibration, with_confidence
from mrp_parser.parsing.predictions import Prediction, predict
from mrp_parser.parsing.process import without_collection
from mrp_parser.parsing.settings import check_width

Given = str | Sequence[str] | Graph  # a sentence: its text, its tokens, or a graph with either
Result = TypeVar("Result")
Decode = Callable[[EncodedBatch, Sequence[Sentence]], list[Result]]  # a result for each sentence


class Runner(Protocol):
    """Takes sentences through a network, in the way that suits it."""

    def sentence(self, graph: Graph, path: str | None, line: int | None) -> Sentence:
        """The graph's text with its tokens. `path` and `line` are for messages."""

    def run(
        self, sentences: Sequence[Sentence], decode: Decode[Result], width: int
    ) -> list[Result]:
        """In order. `decode` mostly holds `width` hypotheses of each sentence."""


class Parser:
    """A trained model, as `mrp_parser.load` returns it."""

    def __init__(
        self,
        runner: Runner,
        inventory: Inventory,
        calibrations: Mapping[str, Calibration],
        beam: int = 1,
    ) -> None:
        self._runner = runner
        self._inventory = inventory
        self._calibrations = calibrations
        self._beam = beam
        # If it was loaded from files: a function that does so again, and its arguments.
        self.reduced: tuple[Any, ...] | None = None

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return self.reduced or super().__reduce_ex__(protocol)

    def parse(
        self, sentence: Given, *, confidence: bool = False, properties: bool = False
    ) -> Graph:
        """The graph of one sentence. For more than a few, `parse_many` is faster."""
        return next(self.parse_many([sentence], confidence=confidence, properties=properties))

    def n_best(
        self, sentence: Given, n: int, *, confidence: bool = False, properties: bool = False
    ) -> list[Graph]:
        """Up to `n` graphs, the likeliest first. `metadata["log_probability"]` says how likely."""
        check_width("n", n)
        self.check_view(view := View(properties))
        admitted = items.admit(_as_graph(sentence, 1))
        return list(map(view.of, _graphs(self.parse_batch([admitted], confidence, n), None)))

    def parse_many(
        self,
        sentences: Iterable[Given],
        *,
        confidence: bool = False,
        properties: bool = False,
        batch_size: int = items.BATCH_SIZE,
        on_error: OnError | None = None,
    ) -> Iterator[Graph]:
        """A graph for each sentence, in order, reading at most `batch_size` ahead.

        A string's id is its position, from 1, and a line end or a BOM is no part of it. A list of
        tokens has spaces between them in its text. A `Graph` gives its id, text and tokens. With
        `confidence`, `metadata["confidence"]` has a probability for each node and edge. With
        `properties`, an EDS's nodes have their tense, number and the like. A sentence that is
        refused raises `InputError` in its turn, or is passed to `on_error`.
        """
        if isinstance(sentences, str):
            raise TypeError("parse_many takes several sentences; for one, call parse")
        admitted = (items.admit(_as_graph(s, number)) for number, s in enumerate(sentences, 1))
        return self._parse_all(admitted, confidence, properties, batch_size, on_error)

    def parse_document(
        self,
        text: str,
        *,
        markdown: bool = False,
        confidence: bool = False,
        properties: bool = False,
        on_error: OnError | None = None,
    ) -> list[Graph]:
        """A graph for each sentence of plain text or Markdown.

        A graph's `input` is `text` from `metadata["offset"]` on, with a space for each CR and LF.
        With `markdown`, indented blocks and tilde fences are code. The other options are those of
        `parse_many`.
        """
        from mrp_parser.parsing import prose  # which imports the Markdown library

        if not isinstance(text, str):
            raise TypeError(f"the document is of type {type(text).__name__}, not str")
        found = prose.of_text(text, markdown)
        admitted = (items.admit(*o) if isinstance(o, Item) else o for o in found)
        return list(self._parse_all(admitted, confidence, properties, items.BATCH_SIZE, on_error))

    def _parse_all(
        self,
        admitted: Iterable[Outcome],
        confidence: bool,
        properties: bool,
        batch_size: int,
        on_error: OnError | None,
    ) -> Iterator[Graph]:
        if batch_size < 1:
            raise MrpParserError(f"batch_size must be at least 1, not {batch_size}")
        self.check_view(view := View(properties))
        parsed = (self.parse_batch(b, confidence) for b in items.batches(admitted, batch_size))
        return map(view.of, _graphs(chain.from_iterable(parsed), on_error))

    def check_output(self, format: str) -> None:
        """Refuse a format that could hold none of this model's graphs."""
        try:
            capacity.check_framework(format, self._inventory.framework.graph_framework)
        except ValueError as error:
            raise MrpParserError(f"the model's graphs cannot be written: {error}") from None
        self.check_view(View(full=format in capacity.FULL_FORMATS))

    def check_view(self, view: View) -> None:
        """Refuse a shape of graph that needs more than this model predicts."""
        if (view.properties or view.full) and not self._inventory.variables:
            raise MrpParserError(
                "the model predicts no types, properties or scope, as it was not trained on full"
                " EDS graphs"
            )

    def parse_batch(
        self, batch: Sequence[Outcome], confidence: bool = False, n_best: int | None = None
    ) -> list[Outcome]:
        """An outcome for each one given, followed by any runners-up, with ids such as `7#2`."""
        outcomes, sentences = [[outcome] for outcome in batch], dict[int, Sentence]()
        for row, item in enumerate(batch):
            if isinstance(item, Item):
                try:
                    sentences[row] = self.sentence(item)
                except InputError as error:
                    outcomes[row] = [items.set_aside(error)]
        parsed = self.parse_sentences(list(sentences.values()), confidence, n_best)
        for row, (best, *others) in zip(sentences, parsed, strict=True):
            others = [replace(g, id=f"{g.id}#{rank}") for rank, g in enumerate(others, 2)]
            outcomes[row] = [Item(g, batch[row].path, batch[row].line) for g in (best, *others)]
        return list(chain.from_iterable(outcomes))

    def sentence(self, item: Item) -> Sentence:
        """Raises `InputError` if the sentence is over a limit, or its companion lacks it."""
        graph, path, line = item
        words = graph.metadata.get(items.WORDS)
        if isinstance(words, str) and len(words) == len(graph.input or ""):
            sentence = self._runner.sentence(replace(graph, input=words), path, line)
            sentence = replace(sentence, graph=replace(sentence.graph, input=graph.input))
        else:
            sentence = self._runner.sentence(graph, path, line)
        items.check_tokens(item, sentence.tokens)
        return sentence

    def parse_sentences(
        self, sentences: Sequence[Sentence], confidence: bool = False, n_best: int | None = None
    ) -> list[list[Graph]]:
        """For each sentence, its graph and any runners-up."""
        ranked = self.predictions(sentences, confidence, n_best)
        if confidence:
            # All at once, since NumPy's calls cost more than a sentence's arithmetic.
            graphs = iter(with_confidence(list(chain.from_iterable(ranked)), self._calibrations))
            return [[next(graphs) for _ in predictions] for predictions in ranked]
        return [[prediction.graph for prediction in predictions] for predictions in ranked]

    def predictions(
        self, sentences: Sequence[Sentence], confidence: bool = False, n_best: int | None = None
    ) -> list[list[Prediction]]:
        inventory, search = self._inventory, Search(self._beam, n_best, confidence)
        decode = partial(predict, inventory, search=search)
        with without_collection():
            return self._runner.run(sentences, decode, inventory.decoder.usual_width(search))


def _as_graph(sentence: Given, number: int) -> Graph:
    if isinstance(sentence, str):
        line = sentence.removesuffix("\n").removesuffix("\r")
        return Graph(str(number), line.removeprefix("\ufeff") if number == 1 else line)
    if isinstance(sentence, list | tuple):
        return _of_tokens(sentence, number)
    if not isinstance(sentence, Graph):
        kind = type(sentence).__name__
        raise TypeError(f"sentence {number} is of type {kind}, not str, list of str or Graph")
    return sentence


def _of_tokens(forms: Sequence[str], number: int) -> Graph:
    for form in forms:
        if not isinstance(form, str):
            kind = type(form).__name__
            raise TypeError(f"a token of sentence {number} is of type {kind}, not str")
    starts = accumulate((len(form) + 1 for form in forms), initial=0)
    tokens = (Token(form, at, at + len(form)) for form, at in zip(forms, starts, strict=False))
    filled = tuple(token for token in tokens if token.form.strip())
    return Graph(str(number), " ".join(forms), tokens=filled)


def _graphs(outcomes: Iterable[Outcome], on_error: OnError | None) -> Iterator[Graph]:
    for outcome in outcomes:
        if isinstance(outcome, Item):
            yield outcome.graph
        elif on_error:
            on_error(outcome)
        else:
            raise outcome
