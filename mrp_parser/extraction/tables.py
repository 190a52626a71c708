"""Facts as lines of JSON, or as the rows of a spreadsheet."""

import csv
import io
import json
from collections.abc import Iterable

from mrp_parser.extraction.facts import ROLES, Argument, Fact, Related
from mrp_parser.graphs.graph import Graph

COLUMNS = (
    *("id", "predicate", "lemma", "negated", "tense", "force", "modals", "within", "confidence"),
    *(*ROLES, "modifiers", "from", "to", "sentence"),
)
UNSPOKEN = "(unspoken)"

# A spreadsheet would run a cell that starts with one of these as a formula.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def json_lines(graph: Graph) -> str:
    return "".join([json.dumps(f.to_json(), ensure_ascii=False) + "\n" for f in graph.facts()])


def csv_header() -> str:
    return _csv([COLUMNS])


def csv_rows(graph: Graph) -> str:
    return _csv(map(_as_text, _cells(fact, graph)) for fact in graph.facts())


def _cells(fact: Fact, graph: Graph) -> list[object]:
    return [
        *(fact.id, fact.predicate, fact.lemma, str(fact.negated).lower(), fact.tense, fact.force),
        "; ".join(fact.modals),
        fact.within and fact.within.relation,
        fact.confidence,
        *(_argument(fact.arguments.get(role)) for role in ROLES),
        "; ".join(map(_modifier, fact.modifiers)),
        *(fact.word[1:] if fact.word else (None, None)),
        graph.input,
    ]


def _argument(argument: Argument | None) -> str | None:
    return argument and (UNSPOKEN if argument.unspoken else argument.text)


def _modifier(modifier: Related) -> str:
    return " ".join(filter(None, (modifier.relation, modifier.text)))


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if is_formula else cell


def _csv(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    # In quotes, a semicolon starts no new cell in the countries where it parts the cells.
    csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return stream.getvalue()
