"""The `report` subcommand."""

import argparse
import os

from mrp_parser import formats, report
from mrp_parser.cli import common, score
from mrp_parser.errors import UsageError
from mrp_parser.formats.io import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    score.add_files(parser)
    parser.add_argument(
        "-o", "--output", metavar="PAGE", required=True, help="the HTML file, or - for stdout"
    )
    parser.add_argument(
        "--pictures",
        metavar="N",
        type=common.at_least(0),
        default=report.PICTURES,
        help="draw the N worst sentences (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    inputs = score.Inputs(args.input_format, args.encoding, args.output, args.gold, args.system)
    files.check_writable(args.output)
    if format := formats.format_by_suffix(args.output):
        raise UsageError(f"{args.output}: the suffix means {format}, but the report is .html")
    with files.output(args.output) as stream:
        gold = inputs.open(args.gold, is_system=False)
        system = inputs.open(args.system, is_system=True)
        analysis = report.analyse(gold, system, args.framework, system.refuse)
        score.warn(analysis, system)
        page = report.page(
            analysis, args.gold, args.system, args.pictures, inputs.errors, _cores(), system.faults
        )
        stream.write(page.encode())
    return common.status(inputs)


def _cores() -> int:
    """Those that this process may use, as far as the system says."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
