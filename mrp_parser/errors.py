"""The errors that users can mend, which commands print without a traceback."""

from collections.abc import Callable


class MrpParserError(Exception):
    """A problem with the user's files or settings."""


class UsageError(MrpParserError):
    """Arguments that are wrong whatever the files hold."""


class InputError(MrpParserError):
    """Bad input, named as exactly as it is known: `dev.mrp:3: graph 20001: <cause>`."""

    def __init__(
        self,
        cause: str,
        path: str | None = None,
        line: int | None = None,
        graph_id: str | None = None,
    ) -> None:
        # All arguments go to the base class so that the error survives pickling.
        super().__init__(cause, path, line, graph_id)
        self.cause = cause
        self.path = path
        self.line = line
        self.graph_id = graph_id

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        graph = "" if self.graph_id is None else f"graph {self.graph_id}"
        return ": ".join(part for part in (place, graph, self.cause) if part)


OnError = Callable[[InputError], object]


def printable(text: str) -> str:
    """One line, even if an id or a path holds line breaks or terminal codes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
