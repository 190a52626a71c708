"""The `ensemble` subcommand."""

import argparse

from mrp_parser import formats
from mrp_parser.cli import archive_files, common
from mrp_parser.errors import UsageError, importing_for
from mrp_parser.formats.io import files
from mrp_parser.parsing import packages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", metavar="MODEL", nargs="+", help="archives or training folders, two or more"
    )
    archive_files.add_output(parser)
    common.add_packages(parser)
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
    target = archive_files.checked_target(args.output, args.models)
    for path in args.dev:
        formats.graph_records(path)  # checks the path, and reads nothing yet
    with importing_for("ensemble"):
        from mrp_parser.plugin import ensembles  # slow to import

    packages.include(*args.packages)
    dev = args.dev or next(filter(None, map(ensembles.validation_files, args.models)), [])
    files.refuse_overwriting(args.output, *dev)
    with archive_files.writing(args.output):
        ensembles.join(args.models, target, dev)
    if dev:
        common.report(f"mrp-parser: the confidences are fitted on {', '.join(dev)}")
    else:
        common.warn("the confidences keep the first model's correction; --dev FILE fits them anew")
    return 0
