"""Write the graphs that the oracle's actions rebuild.

Scoring them against the gold graphs gives the best result that a transition system allows.
"""

import argparse

from mrp_parser import formats, frameworks, transitions
from mrp_parser.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the gold graphs, or - for stdin")
    parser.add_argument(
        "--system",
        choices=transitions.SYSTEMS,
        help="the transition system (default: by each graph's framework)",
    )
    common.add_input_format(parser)
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    formats.files.refuse_overwriting(args.output, args.gold)
    records = common.graph_records(args.gold, args.input_format)
    graphs = (frameworks.replay(r.graph(), args.system, r.path, r.line) for r in records)
    formats.write(graphs, args.output, args.output_format)
    return 0
