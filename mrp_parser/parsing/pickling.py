"""A parser in another process. Its pickle says how to load it, and holds no weights."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from mrp_parser.errors import InputError, MrpParserError
from mrp_parser.parsing.parser import Parser
from mrp_parser.parsing.settings import Settings

Load = Callable[[Settings], Parser]


class UnpickledParser(Parser):
    """It loads when it is first used, since a pool hangs if its worker fails to unpickle a task."""

    def __init__(self, load: Load, settings: Settings, identity: bytes) -> None:
        self._source = load, settings, identity
        self.reduced = type(self), self._source

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            vars(self).update(vars(_loaded(*self._source)), reduced=self.reduced)
        return object.__getattribute__(self, name)


@lru_cache(maxsize=4)
def _loaded(load: Load, settings: Settings, identity: bytes) -> Parser:
    """A pool sends its parser with every task. A new model at that path has another `identity`."""
    try:
        return load(replace(settings))  # which checks them again
    except InputError as error:  # the parser would take that for a fault of its sentence
        raise MrpParserError(str(error)) from error
