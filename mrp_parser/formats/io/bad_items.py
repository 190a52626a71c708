"""Going on past the bad items of a corpus, in reading, writing and whatever lies between."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError, printable
from mrp_parser.formats.io.files import STANDARD_STREAM
from mrp_parser.formats.io.record import Item, Outcome, Record
from mrp_parser.graphs.graph import Graph

_OPTION_FOR_A_FILE = re.compile(r"--(?:encoding|from|text-column)\b")


class BadItems:
    """Counts bad items and has `report` name each. `warn` is told what a format loses.

    A fault that one option mends for a whole file is named only at its first item there.
    """

    def __init__(self, report: Callable[[str], object], warn: Callable[[str], object]) -> None:
        self.count = 0
        self._report = report
        self._warn = warn
        self._latest: Item | None = None
        self._advised: set[tuple[str | None, str]] = set()

    def add(self, error: InputError) -> None:
        self.count += 1
        if option := _OPTION_FOR_A_FILE.search(error.cause):
            if (error.path, option[0]) in self._advised:
                return
            self._advised.add((error.path, option[0]))
        self._report(printable(str(error)))

    @contextmanager
    def skipping(self, record: Record) -> Iterator[None]:
        """An `InputError` ends only this block. Unless it names a file, it is `record`'s."""
        try:
            yield
        except InputError as error:
            self.add(error if error.path else record.blamed(error))

    def graphs(self, outcomes: Iterable[Outcome]) -> Iterator[Graph]:
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                self.add(outcome)
            else:
                self._latest = outcome
                yield outcome.graph

    def blame_latest(self, error: InputError) -> None:
        """For whatever deals with each of `graphs` before it takes the next."""
        self.add(self._latest.error(error.cause) if self._latest else error)

    def write(
        self,
        outcomes: Iterable[Outcome],
        path: str,
        format: str | None,
        skeleton: str | None = None,
    ) -> None:
        """A graph that the format cannot hold is a bad item too."""

        def graphs() -> Iterator[Graph]:
            for graph in self.graphs(outcomes):
                yield graph
                if path == STANDARD_STREAM:
                    sys.stdout.buffer.flush()  # its reader may send no more until it has this
            if self._latest is None:
                # Raised before the output is complete, so that an earlier one stays.
                raise MrpParserError("the input gave no graph, so nothing was written")

        formats.write(graphs(), path, format, self.blame_latest, self._warn, skeleton=skeleton)
