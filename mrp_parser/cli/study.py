"""The `study` subcommand."""

import argparse
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout
from more_itertools import duplicates_everseen

from mrp_parser import formats
from mrp_parser.archives.settings import Config
from mrp_parser.cli import common
from mrp_parser.errors import InputError, MrpParserError, UsageError, importing_for
from mrp_parser.formats.io import files
from mrp_parser.parsing import packages
from mrp_parser.parsing.precisions import PRECISIONS

if TYPE_CHECKING:
    from mrp_parser.study.comparison import Entry, Result
    from mrp_parser.study.dev import Dev

_RATES = "rates.json"  # each config's best


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("configs", metavar="CONFIG", nargs="+", help="the parsers to compare")
    for name, purpose in ("--train", "to train on"), ("--dev", "to score, each on its own"):
        parser.add_argument(
            name,
            metavar="FILE",
            nargs="+",
            action="extend",
            required=True,
            help=f"files of gold graphs {purpose}",
        )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        default=Path("study"),
        help="for the runs and the results; a study that is there goes on (default: study)",
    )
    parser.add_argument(
        "--seeds",
        metavar="N",
        type=common.at_least(0),
        nargs="+",
        default=[1, 2],
        help="a run for each (default: 1 2)",
    )
    parser.add_argument(
        "--epochs", metavar="N", type=common.at_least(1), help="for all (default: each config's)"
    )
    rates = parser.add_mutually_exclusive_group()
    rates.add_argument(
        "--rates",
        metavar="FACTOR",
        type=_factor,
        nargs="+",
        default=[1.0],
        help="try each config's learning rates times these, and keep its best (default: 1)",
    )
    rates.add_argument(
        "--rates-from", metavar="FOLDER", type=Path, help="take the factors that a study kept"
    )
    parser.add_argument(
        "--overrides", metavar="JSON", type=_overrides, default={}, help="for every config"
    )
    parser.add_argument(
        "--precision", choices=PRECISIONS, help="for parsing (default: each model's own)"
    )
    parser.add_argument(
        "--timed",
        metavar="N",
        type=common.at_least(0),
        default=1000,
        help="how many dev sentences to time each parser on, or 0 (default: %(default)s)",
    )
    common.add_packages(parser)


def run(args: argparse.Namespace) -> int:
    entries = _entries(args)  # which says what to install, if the plugin is missing
    from mrp_parser.study import comparison, figures
    from mrp_parser.study.dev import read_devs
    from mrp_parser.study.runs import Corpus, Setup

    for path in args.train:
        formats.graph_records(path)  # checks the path, and reads nothing yet
    devs = read_devs(args.dev, _framework(entries))
    packages.include(*args.packages)
    setup = Setup(args.output, Corpus.of(*args.train), common.report, args.packages, args.precision)
    try:
        args.output.mkdir(parents=True, exist_ok=True)
        with FileLock(args.output / ".lock", blocking=False):
            seeds = list(dict.fromkeys(args.seeds))
            results = comparison.compare(setup, entries, devs, seeds)
    except Timeout:
        raise InputError("another study is running in this folder", str(args.output)) from None
    except OSError as error:
        raise InputError(error.strerror or str(error), error.filename or str(args.output)) from None
    if sentences := [graph for dev in devs for graph in dev.gold][: args.timed]:
        for result in results:
            common.report(f"{result.name}: timing")
            result.speed = figures.sentences_per_second(result.archive, sentences, args.precision)
    _write(results, devs, args.output)
    return 0


def _framework(entries: "Sequence[Entry]") -> str:
    names = {
        entry.config["dataset_reader"].get("framework", "eds"): entry.name for entry in entries
    }
    if len(names) > 1:
        listed = ", ".join(f"{name} for {framework}" for framework, name in names.items())
        raise MrpParserError(f"the configs are for different frameworks: {listed}")
    return str(*names)


def _entries(args: argparse.Namespace) -> "list[Entry]":
    with importing_for("study"):
        from mrp_parser.plugin.configs import read_config  # slow to import
    from mrp_parser.study.comparison import Entry

    names = [Path(path).stem for path in args.configs]
    for name in duplicates_everseen(names, key=str.casefold):
        raise UsageError(f"two configs are called {name}; each needs a file name of its own")
    overrides = args.overrides | ({"trainer.num_epochs": args.epochs} if args.epochs else {})
    return [
        Entry(name, read_config(path, overrides), _rates(args, name))
        for name, path in zip(names, args.configs, strict=True)
    ]


def _rates(args: argparse.Namespace, name: str) -> list[float]:
    if not args.rates_from:
        return list(dict.fromkeys(args.rates))
    try:
        return [float(json.loads((args.rates_from / _RATES).read_bytes())[name])]
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(f"there is no finished study of {name}", str(args.rates_from)) from None


def _write(results: "Sequence[Result]", devs: "Sequence[Dev]", folder: Path) -> None:
    from mrp_parser.study import plots, tables

    text = tables.markdown(results, devs)
    outputs = {
        "results.md": text.encode(),
        _RATES: json.dumps({result.name: result.rate for result in results}, indent=1).encode(),
        "length.svg": plots.by_length(results),
    }
    if results[0].speed:
        outputs["speed.svg"] = plots.by_speed(results)
    else:
        (folder / "speed.svg").unlink(missing_ok=True)  # it would not match the tables
    for name, content in outputs.items():
        with files.output(str(folder / name)) as stream:
            stream.write(content)
    print(text, end="")
    common.report(f"mrp-parser: wrote {', '.join(outputs)} in {folder}")


def _factor(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def _overrides(text: str) -> Config:
    try:
        overrides = json.loads(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"it is not JSON: {error}") from None
    if not isinstance(overrides, dict):
        raise argparse.ArgumentTypeError('it is not an object, such as {"model.beam": 1}')
    return overrides
