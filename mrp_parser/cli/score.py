"""The `score` subcommand."""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from mrp_parser import formats, scoring
from mrp_parser.cli import common
from mrp_parser.errors import InputError, UsageError
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.files import STANDARD_STREAM
from mrp_parser.scoring.corpus import ALL
from mrp_parser.scoring.pairs import Pairing
from mrp_parser.scoring.reading import GraphFile

_POOLED = "all frameworks"


class Inputs(BadItems):
    """Reads the files to compare, and names their bad items."""

    def __init__(self, format: str | None, encoding: str | None, output: str, *paths: str) -> None:
        super().__init__(common.report, common.warn)
        if paths.count(STANDARD_STREAM) > 1:
            raise UsageError("only one of the files can be read from stdin")
        files.refuse_overwriting(output, *paths)
        self._formats = dict.fromkeys([p for p in paths if _needs_format(p)] or paths, format)
        self._encoding = encoding
        self.errors: list[InputError] = []

    def add(self, error: InputError) -> None:
        super().add(error)
        self.errors.append(error)

    def open(self, path: str, *, is_system: bool) -> GraphFile:
        format = self._formats.get(path)
        return GraphFile(path, format, self.add, is_system=is_system, encoding=self._encoding)


def _needs_format(path: str) -> bool:
    """`--from` is meant for these files, if there are any, so that two formats can be compared."""
    return formats.format_by_suffix(path) in (None, "text") or files.format_suffix(path) == ".json"


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the gold graphs")
    parser.add_argument("system", metavar="SYSTEM", help="the parser's graphs, or - for stdin")
    parser.add_argument("--framework", metavar="NAME", help="only the graphs of this framework")
    common.add_input_format(parser)
    common.add_encoding(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_files(parser)
    parser.add_argument("--metric", choices=scoring.METRICS, default="mrp", help="default: mrp")
    parser.add_argument("--json", action="store_true", help="print JSON with mtool's keys")
    parser.add_argument(
        "--against", metavar="OTHER", help="another parser's graphs, for a paired bootstrap"
    )
    parser.add_argument(
        "--seed", type=common.at_least(0), default=0, help="of the bootstrap (default: 0)"
    )


def run(args: argparse.Namespace) -> int:
    other = [] if args.against is None else [args.against]
    inputs = Inputs(
        args.input_format, args.encoding, STANDARD_STREAM, args.gold, args.system, *other
    )
    gold = list(inputs.open(args.gold, is_system=False))

    def scored(path: str) -> scoring.Score:
        system = inputs.open(path, is_system=True)
        result = scoring.score(gold, system, args.metric, args.framework, system.refuse)
        warn(result, system)
        return result

    score = scored(args.system)
    tests = {}
    if args.against is not None:
        others = _parts(scored(args.against))
        for name, part in _parts(score).items():
            tests[name] = scoring.bootstrap(part, others[name], seed=args.seed)
    print(json.dumps(_json(score, tests), indent=2) if args.json else _text(score, tests))
    return common.status(inputs)


def warn(pairing: Pairing, system: GraphFile) -> None:
    for message in *system.warnings(), *pairing.warnings(system.path):
        common.warn(message)


def _parts(score: scoring.Score) -> dict[str, scoring.Score]:
    """Each framework, if there are several, and then the whole."""
    frameworks = sorted(score.frameworks.items()) if len(score.frameworks) > 1 else []
    return dict(frameworks) | {_POOLED: score}


def _json(score: scoring.Score, tests: dict[str, scoring.Difference]) -> dict[str, Any]:
    figures = score.to_json()
    for name, test in tests.items():
        part = figures if name == _POOLED else figures["frameworks"][name]
        part["against"] = test._asdict()
    return figures


def _text(score: scoring.Score, tests: dict[str, scoring.Difference]) -> str:
    parts, blocks = _parts(score), []
    for name, part in parts.items():
        lines = _table(part)
        if len(parts) > 1:
            lines.insert(0, f"{common.printable(name)}: {common.counted(part.pairs, 'graph')}")
        if name in tests:
            lines.append(_verdict(tests[name]))
        blocks.append("\n".join(lines))
    if len(parts) > 1:
        blocks.append(f"mean F1 of the frameworks: {100 * score.mean_f1:.2f}")
    return "\n\n".join(blocks)


def _table(score: scoring.Score) -> list[str]:
    adds_up = score.metric.headline is None
    rows: list[Sequence[object]] = [
        ["", "gold", "system", "correct", "precision", "recall", "F1", "whole"]
    ]
    for kind, counts in (score.counts | {ALL: score.total} if adds_up else score.counts).items():
        ratios = counts.precision, counts.recall, counts.f1, score.share_whole(kind)
        # With nothing to find and nothing found, 0.00 would read as a failure.
        cells = [f"{100 * ratio:.2f}" if counts.gold or counts.system else "-" for ratio in ratios]
        rows.append([kind, counts.gold, counts.system, counts.correct, *cells])
    width = max(10, *map(len, score.counts))
    return [f"{name:<{width}}" + "".join(f" {cell:>9}" for cell in cells) for name, *cells in rows]


def _verdict(test: scoring.Difference) -> str:
    first, second, difference, low, high = (100 * figure for figure in test[:5])
    return (
        f"F1 {first:.2f} against {second:.2f}: {difference:+.2f}, "
        f"95% interval {low:+.2f} to {high:+.2f}, p = {test.p_value:.4f}"
    )
