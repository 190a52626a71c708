"""Compare a parser's graphs with gold ones."""

import argparse
import json
from collections.abc import Iterator

from mrp_parser import scoring
from mrp_parser.cli import common
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.files import STANDARD_STREAM

_IDS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the gold graphs")
    parser.add_argument("system", metavar="SYSTEM", help="the parser's graphs, or - for stdin")
    parser.add_argument("--metric", choices=scoring.METRICS, default="mrp", help="default: mrp")
    parser.add_argument("--json", action="store_true", help="print JSON with mtool's keys")
    common.add_input_format(parser)


def run(args: argparse.Namespace) -> int:
    if args.gold == args.system == STANDARD_STREAM:
        raise MrpParserError("only one of GOLD and SYSTEM can be read from stdin")
    gold, system = (
        (record.graph() for record in common.graph_records(path, args.input_format))
        for path in (args.gold, args.system)
    )
    score = scoring.score(gold, system, args.metric)
    _warn(score.missing, f"missing from {args.system}, scored as empty")
    _warn(score.surplus, f"surplus in {args.system}, ignored")
    _warn(score.repeated, "repeated, scored only the first time")
    _warn(score.other_text, "with another text than the gold one, so anchors may not match")
    print(json.dumps(score.to_json(), indent=2) if args.json else "\n".join(_table(score)))
    return 0


def _warn(ids: list[str], what: str) -> None:
    if ids:
        shown = ", ".join(ids[:_IDS_SHOWN]) + (", ..." if len(ids) > _IDS_SHOWN else "")
        common.report(f"mrp-parser: warning: {common.counted(len(ids), 'graph')} {what}: {shown}")


def _table(score: scoring.Score) -> Iterator[str]:
    adds_up = score.metric.headline is None
    yield _row(
        "", "gold", "system", "correct", "precision", "recall", "F1", *["whole"] * (not adds_up)
    )
    for kind, counts in (score.counts | {"all": score.total} if adds_up else score.counts).items():
        ratios = [counts.precision, counts.recall, counts.f1]
        if not adds_up:
            ratios.append(score.share_whole(kind))
        # With nothing to find and nothing found, 0.00 would read as a failure.
        cells = [f"{100 * ratio:.2f}" if counts.gold or counts.system else "-" for ratio in ratios]
        yield _row(kind, counts.gold, counts.system, counts.correct, *cells)


def _row(name: str, *cells: object) -> str:
    return f"{name:<10}" + "".join(f" {cell:>9}" for cell in cells)
