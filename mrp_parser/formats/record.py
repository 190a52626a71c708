"""One item of a file, located but not yet decoded."""

from collections.abc import Callable
from typing import NamedTuple

from mrp_parser.graph import Graph


class Record(NamedTuple):
    path: str
    line: int  # where the item starts, counted from 1
    text: str
    parse: Callable[[str, str, int], Graph]

    def graph(self) -> Graph:
        """Decode the item, or raise `InputError`."""
        return self.parse(self.text, self.path, self.line)
