"""Check that a file holds well-formed graphs."""

import argparse

from mrp_parser import formats, validation
from mrp_parser.cli import common
from mrp_parser.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the graphs, or - for stdin")
    common.add_input_format(parser)


def run(args: argparse.Namespace) -> int:
    total = invalid = 0
    for record in common.graph_records(args.file, args.input_format):
        errors = _errors(record)
        for error in errors:
            common.report(str(error))
        total += 1
        invalid += bool(errors)
    print(f"{common.counted(total, 'graph')}, {invalid:,} invalid")
    return 1 if invalid else 0


def _errors(record: formats.Record) -> list[InputError]:
    try:
        graph = record.graph()
    except InputError as error:
        return [error]
    causes = validation.problems(graph)
    if record.parse is formats.mrp.parse_line:
        causes += validation.stamp_problems(graph)
    return [InputError(cause, record.path, record.line, graph.id) for cause in causes]
