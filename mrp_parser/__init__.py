"""A parser from text to semantic graphs.

    parser = mrp_parser.load()
    mrp_parser.write(parser.parse_many(["Owls hunt.", "Mice hide."]), "graphs.mrp")

Each name is imported when it is first used. AllenNLP finds the registered components by importing
every submodule.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = ["Graph", "InputError", "MrpParserError", "Parser", "load", "read", "score", "write"]

if TYPE_CHECKING:
    from mrp_parser.api import load, read, score, write
    from mrp_parser.errors import InputError, MrpParserError
    from mrp_parser.graphs.graph import Graph
    from mrp_parser.parsing.parser import Parser
else:
    _MODULES = {
        "Graph": "graphs.graph",
        "InputError": "errors",
        "MrpParserError": "errors",
        "Parser": "parsing.parser",
        "load": "api",
        "read": "api",
        "score": "api",
        "write": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
