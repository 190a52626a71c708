"""The `oracle` subcommand.

Scoring the graphs against the gold ones gives the best result that a decoder allows.
"""

import argparse
from collections import deque
from collections.abc import Iterable, Iterator

from more_itertools import chunked

from mrp_parser import formats
from mrp_parser.cli import common
from mrp_parser.decoders.decoder import FAMILIES
from mrp_parser.decoders.replay import gold_sentence, replay
from mrp_parser.errors import InputError, UsageError
from mrp_parser.formats.companion import Companion
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.files import STANDARD_STREAM, refuse_overwriting
from mrp_parser.formats.io.record import Item
from mrp_parser.frameworks.amr.given import AlignmentCompanion
from mrp_parser.graphs.sentence import Sentence

_GRAPHS_FITTED = 5000  # at once: enough for the aligner, and a bound on memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the gold graphs, or - for stdin")
    parser.add_argument(
        "--system",
        choices=[system for family in FAMILIES.values() for system in family.systems()],
        help="a transition system or another decoder (default: by each graph's framework)",
    )
    parser.add_argument(
        "--trace", action="store_true", help="print each graph's decisions as a table"
    )
    parser.add_argument("--companion", metavar="FILE", help="take the tokens from this file")
    parser.add_argument("--alignments", metavar="FILE", help="take AMR alignments from this file")
    common.add_input_format(parser)
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    output = args.output or STANDARD_STREAM
    if args.trace and output == STANDARD_STREAM and (args.output or args.output_format):
        raise UsageError("--trace prints to stdout, so -o must name a file")
    for written in (output, STANDARD_STREAM) if args.trace else (output,):
        refuse_overwriting(written, *filter(None, (args.gold, args.companion, args.alignments)))
    bad = BadItems(common.report, common.warn)
    if args.trace and not args.output:
        deque(_rebuilt(args, bad), maxlen=0)
    else:
        bad.write(_rebuilt(args, bad), output, args.output_format)
    return common.status(bad)


def _sentences(args: argparse.Namespace, bad: BadItems) -> Iterator[Sentence]:
    companion = Companion(args.companion) if args.companion else None
    alignments = AlignmentCompanion(args.alignments) if args.alignments else None
    is_aligned = False
    for record in formats.graph_records(args.gold, args.input_format):
        with bad.skipping(record):
            graph = record.graph()
            is_aligned |= alignments is not None and graph.id in alignments
            yield gold_sentence(graph, args.system, record.path, record.line, companion, alignments)
    if alignments and not is_aligned:
        raise InputError("no graph has any of its ids", args.alignments)


def _rebuilt(args: argparse.Namespace, bad: BadItems) -> Iterator[Item]:
    for corpus in chunked(_sentences(args, bad), _GRAPHS_FITTED):
        for rebuilt in replay(corpus, args.system):
            if args.trace:
                print(common.printable(f"# {rebuilt.graph.id}: {rebuilt.sentence.text}"))
                words = [token.form for token in rebuilt.sentence.tokens]
                print(*_aligned(rebuilt.decoder.trace(rebuilt.gold, words)), sep="\n", end="\n\n")
            yield Item(rebuilt.graph, rebuilt.sentence.path, rebuilt.sentence.line)


def _aligned(rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    table = [list(map(common.printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield " | ".join(map(str.ljust, row, widths)).rstrip()
