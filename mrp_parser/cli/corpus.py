"""The `corpus` subcommand."""

import argparse
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mrp_parser import formats
from mrp_parser.cli import common
from mrp_parser.errors import InputError
from mrp_parser.formats import profile
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.graphs.graph import Graph

# The sections of the Wall Street Journal, as DeepBank and the shared tasks divide them.
SPLITS = {"train": range(20), "dev": range(20, 21), "test": range(21, 22)}
_SOURCE = "https://github.com/delph-in/erg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", choices=["deepbank"], help="EDS for the Wall Street Journal")
    parser.add_argument(
        "checkout", metavar="ERG", help=f"a checkout of {_SOURCE}, or its tsdb/gold"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        default="deepbank",
        help="where train.mrp.gz, dev.mrp.gz and test.mrp.gz go (default: deepbank)",
    )


def run(args: argparse.Namespace) -> int:
    sections, bad = _sections(args.checkout), BadItems(common.report, common.warn)
    splits = {
        split: [path for number in numbers for path in sections.get(number, ())]
        for split, numbers in SPLITS.items()
    }
    for split in (split for split, paths in splits.items() if not paths):
        cause = f"has no profile for {split}, such as tsdb/gold/wsj{SPLITS[split][0]:02}"
        raise InputError(f"{cause}; clone {_SOURCE}", args.checkout)
    for number in (number for number in SPLITS["train"] if number not in sections):
        bad.add(InputError(f"section {number:02} is missing, so train lacks it", args.checkout))
    counts = {}
    with files.folder(args.output) as folder:
        for split, paths in splits.items():
            ids: list[str] = []
            formats.write(_graphs(paths, bad, ids), folder / f"{split}.mrp.gz")
            if not ids:
                raise InputError(f"has no good graphs for {split}", args.checkout)
            counts[split] = len(ids)
    for split, count in counts.items():
        print(f"{Path(args.output, split)}.mrp.gz: {common.counted(count, 'graph')}")
    return common.status(bad)


def _sections(checkout: str) -> dict[int, list[str]]:
    """The profiles of each section: wsj20, or in older releases wsj20a, wsj20b and so on."""
    gold = os.path.join(checkout, "tsdb", "gold")
    gold = gold if os.path.isdir(gold) else checkout
    sections: dict[int, list[str]] = {}
    for name in files.names_in(gold):
        match = re.fullmatch(r"wsj([0-9]{2})[a-z]?", name)
        if match and profile.is_profile(path := os.path.join(gold, name)):
            sections.setdefault(int(match[1]), []).append(path)
    # A whole section sorts first, and makes its parts redundant.
    return {n: paths[:1] if paths[0][-1].isdigit() else paths for n, paths in sections.items()}


def _graphs(profiles: list[str], bad: BadItems, ids: list[str]) -> Iterator[Graph]:
    for path in profiles:
        try:
            for graph in bad.graphs(map(formats.Record.outcome, formats.records(path))):
                ids.append(graph.id)
                yield graph
        except InputError as error:  # a table is missing or damaged
            bad.add(error)
