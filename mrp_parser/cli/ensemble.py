"""The `ensemble` subcommand."""

import argparse
from pathlib import Path

from mrp_parser import formats
from mrp_parser.archives import default_model
from mrp_parser.cli import common
from mrp_parser.errors import MrpParserError, UsageError
from mrp_parser.formats.io import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", metavar="MODEL", nargs="+", help="archives or training folders, two or more"
    )
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="the archive to write")
    parser.add_argument(
        "--dev",
        metavar="FILE",
        action="append",
        default=[],
        help="gold graphs to fit the confidences on (default: a training folder's validation data)",
    )


def run(args: argparse.Namespace) -> int:
    if len(args.models) < 2:
        raise UsageError("an ensemble needs two models or more")
    if files.STANDARD_STREAM in (args.output, *args.models):
        raise UsageError("an archive cannot come from stdin or go to stdout")
    for model in args.models:
        if model != default_model.NAME:
            files.check_readable(model)
    for path in args.dev:
        formats.graph_records(path)  # checks the path, and reads nothing yet
    files.check_writable(args.output)
    if (target := Path(args.output).resolve()).exists() and not target.is_file():
        raise MrpParserError(f"{args.output}: an archive must be a regular file")

    from mrp_parser.plugin import ensembles  # slow to import

    dev = args.dev or next(filter(None, map(ensembles.validation_files, args.models)), [])
    files.refuse_overwriting(args.output, *dev, *args.models)
    try:
        ensembles.join(args.models, target, dev)
    except OSError as error:
        raise MrpParserError(f"{args.output}: cannot write: {error.strerror}") from error
    if dev:
        common.report(f"mrp-parser: the confidences are fitted on {', '.join(dev)}")
    else:
        common.warn("the confidences keep the first model's correction; --dev FILE fits them anew")
    return 0
