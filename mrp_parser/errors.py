"""The errors that users can mend, which commands print without a traceback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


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


# The slim distribution leaves these out. Any other library comes with the whole plugin.
_DRAWING = "pygraphviz font-roboto"
_PACKAGES = {
    "pygraphviz": _DRAWING,
    "font_roboto": _DRAWING,
    "networkx": "networkx",
    "scipy": "scipy",
    **dict.fromkeys(("starlette", "uvicorn"), "starlette uvicorn"),
}
INSTALL_PLUGIN = "run `pip uninstall mrp_parser_slim`, then `pip install .` in a clone"


@contextmanager
def importing_for(purpose: str) -> Iterator[None]:
    """Surrounds an import that may be missing, to say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        remedy = f"run `pip install {_PACKAGES[module]}`" if module in _PACKAGES else INSTALL_PLUGIN
        raise MrpParserError(
            f"{purpose} needs {module}, which is not installed; {remedy}"
        ) from error


def cause_of(error: BaseException | str) -> str:
    """A library's message as one line, short enough to stand in one of ours."""
    return " ".join(str(error).split())[:500] or type(error).__name__


def printable(text: str) -> str:
    """One line, even if an id or a path holds line breaks or terminal codes."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
