"""The `corpus` subcommand."""

import argparse
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mrp_parser import formats
from mrp_parser.cli import common
from mrp_parser.errors import InputError
from mrp_parser.formats import profile
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.record import Outcome
from mrp_parser.graphs.graph import Graph

# The sections of the Wall Street Journal, as DeepBank and the shared tasks divide them.
SPLITS = {"train": range(20), "dev": range(20, 21), "test": range(21, 22)}
_LEFT_OUT = 13, 16  # of "erg", whose train is the one that our published scores come from
_WESCIENCE = " ".join(f"ws{number}" for number in range(201, 212))
# The profiles of each split of the corpus "erg".
PROFILES = {
    **{
        split: " ".join(f"wsj{number:02}" for number in numbers if number not in _LEFT_OUT)
        for split, numbers in SPLITS.items()
    },
    "open-train": f"{_WESCIENCE} rtc000 rtc001 sh-spec mrs esd csli",
    "open-dev": "ws212",
    "open-test": "ws213 ws214",
    "mixed-train": (
        "ecoc ecos vm6 vm13 scm tg tgu ps psu jhu rondane trec fracas handp12 ccs omw wsj23"
    ),
    "mixed-dev": "ecpa vm31 jhk petet",
}
_SAMPLES = {"mixed-dev": 240}  # graphs from each profile, so that every genre counts alike
_SOURCE = "https://github.com/delph-in/erg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpus",
        choices=["deepbank", "erg"],
        help="deepbank: plain EDS for the Wall Street Journal; erg: full graphs for every genre",
    )
    parser.add_argument(
        "checkout", metavar="ERG", help=f"a checkout of {_SOURCE}, or its tsdb/gold"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        help="where train.mrp.gz and the other splits go (default: the name of the corpus)",
    )


def run(args: argparse.Namespace) -> int:
    bad, output = BadItems(common.report, common.warn), args.output or args.corpus
    full = args.corpus == "erg"
    splits = (_erg_splits if full else _deepbank_splits)(args.checkout, bad)
    counts = {}
    with files.folder(output) as folder:
        for split, paths in splits.items():
            ids: list[str] = []
            graphs = _graphs(paths, full, _SAMPLES.get(split), bad, ids)
            formats.write(graphs, folder / f"{split}.mrp.gz")
            if not ids:
                raise InputError(f"has no good graphs for {split}", args.checkout)
            counts[split] = len(ids)
    for split, count in counts.items():
        print(f"{Path(output, split)}.mrp.gz: {common.counted(count, 'graph')}")
    return common.status(bad)


def _deepbank_splits(checkout: str, bad: BadItems) -> dict[str, list[str]]:
    profiles = _profiles(checkout)
    splits = {
        split: [path for number in numbers for path in profiles.get(f"wsj{number:02}", ())]
        for split, numbers in SPLITS.items()
    }
    _refuse_empty(splits, checkout)
    for number in (number for number in SPLITS["train"] if f"wsj{number:02}" not in profiles):
        bad.add(InputError(f"section {number:02} is missing, so train lacks it", checkout))
    return splits


def _erg_splits(checkout: str, bad: BadItems) -> dict[str, list[str]]:
    profiles = _profiles(checkout)
    splits = {
        split: [path for name in names.split() for path in profiles.get(name, ())]
        for split, names in PROFILES.items()
    }
    _refuse_empty(splits, checkout)
    for split, names in PROFILES.items():
        for name in (name for name in names.split() if name not in profiles):
            bad.add(InputError(f"the profile {name} is missing, so {split} lacks it", checkout))
    return splits


def _refuse_empty(splits: dict[str, list[str]], checkout: str) -> None:
    for split in (split for split, paths in splits.items() if not paths):
        cause = f"has no profile for {split}, such as tsdb/gold/{PROFILES[split].split()[0]}"
        raise InputError(f"{cause}; clone {_SOURCE}", checkout)


def _profiles(checkout: str) -> dict[str, list[str]]:
    """The folders for each name. Older releases have wsj20a, wsj20b and so on for wsj20."""
    gold = os.path.join(checkout, "tsdb", "gold")
    gold = gold if os.path.isdir(gold) else checkout
    found: dict[str, list[str]] = {}
    for name in files.names_in(gold):
        if profile.is_profile(path := os.path.join(gold, name)):
            part = re.fullmatch(r"(wsj[0-9]{2})[a-z]", name)
            found.setdefault(part[1] if part else name, []).append(path)
    # A whole section sorts first, and makes its parts redundant.
    return {name: paths[:1] if paths[0].endswith(name) else paths for name, paths in found.items()}


def _graphs(
    profiles: list[str], full: bool, sample: int | None, bad: BadItems, ids: list[str]
) -> Iterator[Graph]:
    for path in profiles:
        try:
            records = formats.records(path, full=full)
            chosen = _evenly_spaced(list(records), sample) if sample else records
            outcomes: Iterable[Outcome] = map(formats.Record.outcome, chosen)
            for graph in bad.graphs(_convertible(outcomes) if full else outcomes):
                ids.append(graph.id)
                yield graph
        except InputError as error:  # a table is missing or damaged
            bad.add(error)


def _convertible(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """PyDelphin fails on a few analyses of WeScience, which is no fault of the checkout."""
    for outcome in outcomes:
        if isinstance(outcome, InputError) and outcome.graph_id:
            common.warn(str(outcome))
        else:
            yield outcome


def _evenly_spaced(records: list[formats.Record], count: int) -> list[formats.Record]:
    count = min(count, len(records))
    return [records[index * len(records) // count] for index in range(count)]
