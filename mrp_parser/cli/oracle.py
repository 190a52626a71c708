"""Write the graphs that the oracle's actions rebuild, or show those actions.

Scoring the graphs against the gold ones gives the best result that a transition system allows.
"""

import argparse
from collections import deque
from collections.abc import Iterator

from more_itertools import chunked

from mrp_parser import formats, transitions
from mrp_parser.alignment import AlignmentCompanion
from mrp_parser.cli import common
from mrp_parser.errors import MrpParserError
from mrp_parser.formats.companion import Companion
from mrp_parser.formats.files import STANDARD_STREAM
from mrp_parser.frameworks.replay import Replay, gold_sentence, replay
from mrp_parser.graph import Graph

_ITEMS_SHOWN = 5  # of each structure
_GRAPHS_FITTED = 5000  # at once: enough for the aligner, and a bound on memory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="the gold graphs, or - for stdin")
    parser.add_argument(
        "--system",
        choices=transitions.SYSTEMS,
        help="the transition system (default: by each graph's framework)",
    )
    parser.add_argument("--trace", action="store_true", help="print each derivation as a table")
    parser.add_argument("--companion", metavar="FILE", help="take the tokens from this file")
    parser.add_argument("--alignments", metavar="FILE", help="take AMR alignments from this file")
    common.add_input_format(parser)
    common.add_output(parser)


def run(args: argparse.Namespace) -> int:
    if args.output is None and not args.trace:
        raise MrpParserError("name an output with -o, or pass --trace")
    if args.output == STANDARD_STREAM and args.trace:
        raise MrpParserError("--trace prints to stdout, so -o must name a file")
    if args.output is None:
        deque(_rebuilt(args), maxlen=0)
    else:
        inputs = filter(None, (args.gold, args.companion, args.alignments))
        formats.files.refuse_overwriting(args.output, *inputs)
        formats.write(_rebuilt(args), args.output, args.output_format)
    return 0


def _rebuilt(args: argparse.Namespace) -> Iterator[Graph]:
    companion = Companion(args.companion) if args.companion else None
    alignments = AlignmentCompanion(args.alignments) if args.alignments else None
    sentences = (
        gold_sentence(record.graph(), args.system, record.path, record.line, companion, alignments)
        for record in common.graph_records(args.gold, args.input_format)
    )
    for corpus in chunked(sentences, _GRAPHS_FITTED):
        for rebuilt in replay(corpus, args.system):
            if args.trace:
                print(common.printable(f"# {rebuilt.graph.id}: {rebuilt.sentence.text}"))
                print(*_aligned(list(_derivation(rebuilt))), sep="\n", end="\n\n")
            yield rebuilt.graph


def _derivation(rebuilt: Replay) -> Iterator[tuple[str, ...]]:
    """Each action with the state that it leads to. The stack's top and the buffer's front meet."""
    system, tokens = rebuilt.system, rebuilt.sentence.tokens
    state = system.initial_state(len(tokens))

    def name(item: int) -> str:
        if item < len(tokens):
            return tokens[item].form
        if item not in state.vertices:
            return "ROOT"
        return f"{state.vertices[item].kind or ''}#{item - len(tokens)}"

    def structures() -> Iterator[str]:
        for pile in state.stack, state.parked, state.buffer:
            names = ["…"] * (len(pile.items) > _ITEMS_SHOWN)
            names += map(name, pile.items[-_ITEMS_SHOWN:])
            yield " ".join(names if pile is state.stack else reversed(names))

    yield "action", "stack", "list", "buffer", "new edge"
    yield "", *structures(), ""
    for action in rebuilt.actions:
        arcs, tops = len(state.arcs), len(state.tops)
        system.apply(state, action)
        new = [f"{name(s)} -{label or ''}-> {name(t)}" for s, t, label in state.arcs[arcs:]]
        new += [f"top: {name(top)}" for top in state.tops[tops:]]
        yield str(system.actions[action]), *structures(), ", ".join(new)


def _aligned(rows: list[tuple[str, ...]]) -> Iterator[str]:
    table = [list(map(common.printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield " | ".join(map(str.ljust, row, widths)).rstrip()
