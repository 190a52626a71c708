"""Parsed sentences to a file, past the bad ones."""

import sys
from collections.abc import Iterable, Iterator

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.formats.files import STANDARD_STREAM
from mrp_parser.graph import Graph
from mrp_parser.parsing.items import Item, OnError, Outcome


def check_format(format: str, confidence: bool) -> None:
    if format not in formats.OUTPUTS:
        raise MrpParserError(f"{format} cannot be written; write {', '.join(formats.OUTPUTS)}")
    if confidence and format != "mrp":
        raise MrpParserError(f"{format} has no place for confidences; write mrp")


def write(outcomes: Iterable[Outcome], path: str, format: str, on_error: OnError) -> None:
    """Write the graphs. `on_error` gets the bad items, and the graphs that `format` cannot hold."""
    latest: Item | None = None

    def graphs() -> Iterator[Graph]:
        nonlocal latest
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                on_error(outcome)
                continue
            latest = outcome
            yield outcome.graph
            if path == STANDARD_STREAM:
                sys.stdout.buffer.flush()  # its reader may send no more until it has this
        if latest is None:
            # Raised before the output is complete, so that an earlier one stays.
            raise MrpParserError("the input gave no graph, so nothing was written")

    def refuse(error: InputError) -> None:
        on_error(latest.error(error.cause) if latest else error)

    formats.write(graphs(), path, format, refuse)
