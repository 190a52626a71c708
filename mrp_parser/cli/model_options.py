"""The options that say which model to run, and how."""

import argparse

from mrp_parser.archives import shipped
from mrp_parser.cli import common
from mrp_parser.parsing.precisions import PRECISIONS
from mrp_parser.parsing.settings import Settings


def add(parser: argparse.ArgumentParser) -> None:
    positive = common.at_least(1)
    parser.add_argument(
        "--model",
        metavar="MODEL",
        default=shipped.DEFAULT,
        help=f"{', '.join(shipped.names())}, or an archive (default: %(default)s)",
    )
    parser.add_argument(
        "--encoder",
        metavar="FOLDER",
        help="a shipped model's pretrained encoder (default: from the Hugging Face hub)",
    )
    common.add_packages(parser)
    parser.add_argument(
        "--beam", type=positive, metavar="N", help="follow N parses at once (default: the model's)"
    )
    parser.add_argument("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    parser.add_argument("--precision", choices=PRECISIONS, help="default: the model's")
    parser.add_argument(
        "--threads", type=positive, metavar="N", help="default: the cores, or 1 for each worker"
    )


def settings(args: argparse.Namespace) -> Settings:
    packages = tuple(args.packages)
    return Settings(
        args.model, args.device, args.precision, args.threads, args.encoder, args.beam, packages
    )
