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
_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def json_lines(graph: Graph, file: str | None = None) -> str:
    source = {"file": file} if file else {}
    return "".join([_as_json(fact.to_json() | source) + "\n" for fact in graph.facts()])


def header(format: str, has_file: bool = False) -> str:
    return _table(format, [(*COLUMNS, *["file"] * has_file)])


def rows(format: str, graph: Graph, file: str | None = None) -> str:
    source = [file] if file else []
    return _table(
        format, (map(_as_text, [*_cells(fact, graph), *source]) for fact in graph.facts())
    )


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


def _table(format: str, rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    if format == "tsv":
        csv.writer(stream, csv.excel_tab).writerows(rows)
    else:
        # In quotes, a semicolon starts no new cell in the countries where it parts the cells.
        csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return stream.getvalue()
