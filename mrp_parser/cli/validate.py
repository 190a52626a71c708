"""The `validate` subcommand."""

import argparse

from mrp_parser import formats
from mrp_parser.cli import common
from mrp_parser.errors import InputError
from mrp_parser.formats.io import files
from mrp_parser.graphs import validation
from mrp_parser.labels import conformance
from mrp_parser.labels.grammar import Grammar
from mrp_parser.labels.grammar_files import read_grammar
from mrp_parser.scoring.pairs import Key, key_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the graphs, or - for stdin")
    common.add_input_format(parser)
    common.add_encoding(parser)
    parser.add_argument(
        "--semi",
        metavar="FOLDER",
        help="also check EDS graphs against the SEM-I of the grammar in this folder",
    )


def run(args: argparse.Namespace) -> int:
    files.refuse_overwriting(files.STANDARD_STREAM, args.file)
    grammar = None if args.semi is None else read_grammar(args.semi)
    total = invalid = 0
    places: dict[Key, str] = {}
    for record in formats.graph_records(args.file, args.input_format, encoding=args.encoding):
        errors = _errors(record, places, grammar)
        for error in errors:
            common.report(str(error))
        total += 1
        invalid += bool(errors)
    print(f"{common.counted(total, 'graph')}, {invalid:,} invalid")
    return 1 if invalid else 0


def _errors(
    record: formats.Record, places: dict[Key, str], grammar: Grammar | None
) -> list[InputError]:
    """`places` has where each id was first seen, and gains this one."""
    try:
        graph = record.graph()
    except InputError as error:
        return [error]
    causes = validation.problems(graph)
    if record.parse is formats.mrp.parse_line:
        causes += validation.stamp_problems(graph)
        if graph.framework == "sdp":
            causes.append('"sdp" is no framework of MRP; convert --framework names one, such as dm')
    if grammar and graph.framework == "eds":
        causes += conformance.problems(graph, grammar)
    elif grammar:
        causes.append("only EDS graphs can be checked against a SEM-I")
    if (key := key_of(graph)) in places:
        causes.append(f"the id is already taken, at {places[key]}")
    places.setdefault(key, f"{record.path}:{record.line}")
    return [InputError(cause, record.path, record.line, graph.id) for cause in causes]
