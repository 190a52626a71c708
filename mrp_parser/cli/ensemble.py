"""The `ensemble` subcommand."""

import argparse
from pathlib import Path

from mrp_parser.archives import default_model
from mrp_parser.errors import MrpParserError, UsageError
from mrp_parser.formats.io import files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", metavar="MODEL", nargs="+", help="archives or training folders, two or more"
    )
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="the archive to write")


def run(args: argparse.Namespace) -> int:
    if len(args.models) < 2:
        raise UsageError("an ensemble needs two models or more")
    if files.STANDARD_STREAM in (args.output, *args.models):
        raise UsageError("an archive cannot come from stdin or go to stdout")
    for model in args.models:
        if model != default_model.NAME:
            files.check_readable(model)
    files.check_writable(args.output)
    files.refuse_overwriting(args.output, *args.models)
    if (target := Path(args.output).resolve()).exists() and not target.is_file():
        raise MrpParserError(f"{args.output}: an archive must be a regular file")

    from mrp_parser.plugin import ensembles  # slow to import

    try:
        ensembles.join(args.models, target)
    except OSError as error:
        raise MrpParserError(f"{args.output}: cannot write: {error.strerror}") from error
    return 0
