"""The `export` subcommand."""

import argparse

from mrp_parser.cli import archive_files, common
from mrp_parser.errors import importing_for
from mrp_parser.parsing import packages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a biaffine archive or training folder")
    archive_files.add_output(parser)
    common.add_packages(parser)
    parser.add_argument(
        "--precision", choices=["int8", "float32"], default="int8", help="default: %(default)s"
    )


def run(args: argparse.Namespace) -> int:
    target = archive_files.checked_target(args.output, [args.model])
    with importing_for("export"):
        from mrp_parser.plugin import exporting  # slow to import

    packages.include(*args.packages)
    with archive_files.writing(args.output):
        exporting.export(args.model, target, args.precision)
    return 0
