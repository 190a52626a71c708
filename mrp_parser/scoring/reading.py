"""Read the files to compare. Gold graphs must be well formed, and a parser's need not be."""

from collections.abc import Iterator

from mrp_parser import formats
from mrp_parser.errors import InputError, OnError
from mrp_parser.formats import lenient
from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.corpus import TooLargePairError
from mrp_parser.scoring.pairs import Key, key_of


class GraphFile:
    """A file's graphs, with None for each bad item, so that the rest keep their places.

    A bad item raises `InputError`, unless `on_error` takes that.
    """

    def __init__(
        self,
        path: str,
        format: str | None,
        on_error: OnError | None,
        *,
        is_system: bool,
        encoding: str | None = None,
    ) -> None:
        self.path = path
        self.faults: list[InputError] = []  # of the graphs that were read in spite of them
        self._format, self._on_error, self._is_system = format, on_error, is_system
        self._encoding = encoding
        self._places: dict[Key, tuple[str, int]] = {}

    def __iter__(self) -> Iterator[Graph | None]:
        for record in formats.graph_records(self.path, self._format, encoding=self._encoding):
            if graph := self._graph(record):
                self._places.setdefault(key_of(graph), (record.path, record.line))
            yield graph
        if not self._places:
            raise InputError("has no good graphs", self.path)

    def refuse(self, error: InputError) -> None:
        """Pass on an error. One about a graph that could not be scored gains that graph's place."""
        if isinstance(error, TooLargePairError) and error.key in self._places:
            error = InputError(error.cause, *self._places[error.key], error.graph_id)
        if self._on_error is None:
            raise error from None
        self._on_error(error)

    def warnings(self) -> Iterator[str]:
        if self.faults:
            count = f"{len(self.faults):,} graph" + "s" * (len(self.faults) > 1)
            yield f"{count} malformed, but scored (validate lists all): {self.faults[0]}"

    def _graph(self, record: formats.Record) -> Graph | None:
        outcome = record.outcome()
        if not isinstance(outcome, InputError):
            return outcome.graph
        format = formats.format_of(self.path, self._format)
        if self._is_system and (graph := lenient.mended(record, format)):
            self.faults.append(outcome)
            return graph
        self.refuse(outcome)
        return None
