"""What a request asks for, and graphs in the shape of the DELPH-IN web API.

The parameters and the fields are those of `delphin.web.server`, with `mrp` and `facts` added.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from mrp_parser import formats
from mrp_parser.errors import InputError, MrpParserError, UsageError
from mrp_parser.formats import mrp
from mrp_parser.graphs.graph import Graph
from mrp_parser.graphs.meaning import View
from mrp_parser.parsing.parser import Parser

Json = dict[str, Any]

_YES, _NO = ("json", "true", "1", "yes", "on", ""), ("null", "false", "0", "no", "off")


class _Representation(NamedTuple):
    needs: str  # a format that the model's graphs must fit
    of: Callable[[Graph], Any]


def _text(format: str, graph: Graph) -> str:
    return formats.encode(graph, format, "the answer").decode().strip()


def _json(format: str, graph: Graph) -> Json:
    """Only PyDelphin's fields. A file has the id and the text beside them."""
    fields = json.loads(_text(format, graph))
    return {name: value for name, value in fields.items() if name not in ("id", "input")}


def _spellings(format: str, own_word: str) -> dict[str, _Representation]:
    as_json = _Representation(format, partial(_json, f"{format}-json"))
    return {"json": as_json, own_word: _Representation(format, partial(_text, format))}


# By a parameter's name and its value.
_REPRESENTATIONS = {
    "mrs": _spellings("mrs", "simple"),
    "dmrs": _spellings("dmrs", "simple"),
    "eds": _spellings("eds", "native"),
    "mrp": {"json": _Representation("mrp", mrp.to_json)},
    "facts": {"json": _Representation("eds", lambda g: [fact.to_json() for fact in g.facts()])},
}


class Question(NamedTuple):
    representations: Mapping[str, _Representation]
    view: View
    confidence: bool

    def answer(self, graphs: Sequence[Graph]) -> Json:
        """`graphs` are those of one sentence, the likeliest first."""
        found = [graph for graph in graphs if graph.nodes]
        results = [self._result(graph, rank) for rank, graph in enumerate(found)]
        return {"input": graphs[0].input, "readings": len(results), "results": results}

    def _result(self, graph: Graph, rank: int) -> Json:
        result: Json = {"result-id": rank}
        if "log_probability" in graph.metadata:
            result["score"] = graph.metadata["log_probability"]
        graph = self.view.of(graph)
        for name, representation in self.representations.items():
            try:
                result[name] = representation.of(graph)
            except InputError as error:
                result.setdefault("errors", {})[name] = error.cause
        return result


def question(parameters: Mapping[str, str], parser: Parser) -> Question:
    """Raises `MrpParserError` for a wrong value, or for what the model cannot give."""
    asked = {}
    for name, spellings in _REPRESENTATIONS.items():
        value = parameters.get(name, "null").lower()
        if value not in (*_YES, *_NO, *spellings):
            raise UsageError(f"{name} must be {', '.join(spellings)} or null")
        if value not in _NO:
            asked[name] = spellings.get(value, spellings["json"])
            parser.check_output(asked[name].needs)
    parser.check_view(view := View(properties=_flag(parameters, "properties")))
    return Question(asked, view, "facts" in asked or _flag(parameters, "confidence"))


def can_answer(parameters: Mapping[str, str], parser: Parser) -> bool:
    try:
        question(parameters, parser)
    except MrpParserError:
        return False
    return True


def _flag(parameters: Mapping[str, str], name: str) -> bool:
    value = parameters.get(name, "false").lower()
    if value not in (*_YES, *_NO):
        raise UsageError(f"{name} must be true or false")
    return value in _YES
