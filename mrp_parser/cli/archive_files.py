"""What the subcommands share that make an archive out of others."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mrp_parser.archives import shipped
from mrp_parser.errors import MrpParserError, UsageError
from mrp_parser.formats.io import files


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="the archive to write")


def checked_target(output: str, models: Sequence[str]) -> Path:
    if files.STANDARD_STREAM in (output, *models):
        raise UsageError("an archive cannot come from stdin or go to stdout")
    for model in models:
        if not shipped.find(model):
            files.check_readable(model)
    files.check_writable(output)
    if (target := Path(output).resolve()).exists() and not target.is_file():
        raise MrpParserError(f"{output}: an archive must be a regular file")
    files.refuse_overwriting(output, *models)
    return target


@contextmanager
def writing(output: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MrpParserError(f"{output}: cannot write: {error.strerror}") from error
