"""Write a web page about where a parser's graphs differ from gold ones."""

import argparse

from mrp_parser import report
from mrp_parser.cli import score
from mrp_parser.errors import MrpParserError
from mrp_parser.formats import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    score.add_files(parser)
    parser.add_argument(
        "-o", "--output", metavar="PAGE", required=True, help="the HTML file, or - for stdout"
    )
    parser.add_argument(
        "--pictures",
        metavar="N",
        type=int,
        default=report.PICTURES,
        help="draw the N worst sentences (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    if args.pictures < 0:
        raise MrpParserError("--pictures must be 0 or more")
    inputs = score.Inputs(args.input_format, args.gold, args.system)
    files.refuse_overwriting(args.output, args.gold, args.system)
    files.check_writable(args.output)
    with files.output(args.output) as stream:
        gold, system = inputs.read(args.gold), inputs.read(args.system)
        analysis = report.analyse(gold, system, args.framework, inputs.blame_latest)
        if not analysis.sections:
            raise MrpParserError(f"{args.gold}: no gold graph could be read")
        score.warn(analysis, args.system)
        page = report.page(analysis, args.gold, args.system, args.pictures, inputs.errors)
        stream.write(page.encode())
    return inputs.status()
