"""The graphs of several files, for `facts` and `search`."""

from collections.abc import Iterable, Iterator, Sequence

from mrp_parser import formats
from mrp_parser.cli import common
from mrp_parser.errors import InputError, printable
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.record import Item, Outcome, Record
from mrp_parser.graphs.graph import Graph


def records(path: str, format: str | None, encoding: str | None, several: bool) -> Iterator[Record]:
    """A path that names no graphs is refused at once."""
    found = formats.graph_records(path, format, encoding=encoding)
    return (record.with_prefix(f"{path}:") for record in found) if several else found


def outcomes(files: Sequence[Iterable[Record]]) -> Iterator[Outcome]:
    """One of several files that breaks is a bad item."""
    for file in files:
        try:
            yield from map(Record.outcome, file)
        except InputError as error:
            if len(files) == 1:
                raise
            yield error


def with_files(
    outcomes: Iterable[Outcome], bad: BadItems, several: bool, needs_text: bool = True
) -> Iterator[tuple[Graph, str | None]]:
    """Each graph, with the name of its file if there are `several`, whose ids may repeat."""
    for outcome in outcomes:
        if (
            needs_text
            and isinstance(outcome, Item)
            and not outcome.graph.input
            and outcome.graph.nodes
        ):
            cause = "it has no sentence, so its words cannot be shown; convert --texts adds them"
            common.warn(printable(str(outcome.error(cause))))
            needs_text = False
        for graph in bad.graphs([outcome]):
            yield graph, printable(outcome.path) if several and outcome.path else None
