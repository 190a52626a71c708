"""The `parse` subcommand."""

import argparse
import atexit
import gc
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path

from mrp_parser import formats
from mrp_parser.cli import common, model_options
from mrp_parser.errors import InputError, UsageError
from mrp_parser.formats.io import files
from mrp_parser.formats.io.bad_items import BadItems
from mrp_parser.formats.io.files import STANDARD_STREAM
from mrp_parser.formats.io.record import Outcome, Record
from mrp_parser.parsing import cluster, items, loading, reading
from mrp_parser.parsing.settings import Settings, check_confidence, check_width
from mrp_parser.parsing.shards import Shards


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_parsing_arguments(parser)
    common.add_output(parser)
    common.add_view(parser)
    parser.add_argument(
        "--confidence", action="store_true", help="give each node and edge a probability"
    )
    parser.add_argument(
        "--n-best",
        type=common.at_least(1),
        metavar="N",
        help="write up to N graphs for each sentence",
    )
    parser.set_defaults(write=_write_graphs)


def add_parsing_arguments(parser: argparse.ArgumentParser) -> None:
    """The input, the model and how it runs, which `facts` takes too."""
    positive = common.at_least(1)
    parser.add_argument("files", nargs="*", metavar="FILE", help="the input (default: stdin)")
    parser.add_argument("--text", action="append", help="a line to parse, in place of files")
    model_options.add(parser)
    common.add_sentence_input(parser)
    parser.add_argument(
        "--split-sentences", action="store_true", help="take running prose, not a sentence a line"
    )
    parser.add_argument(
        "--batch-size",
        type=positive,
        default=items.BATCH_SIZE,
        metavar="N",
        help="sentences to parse at once (default: %(default)s)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers",
        type=positive,
        metavar="N",
        help="parse on a local Dask cluster of N processes",
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="parse on a running Dask cluster")
    parser.set_defaults(begun={})


def run(args: argparse.Namespace) -> int:
    output = args.output or STANDARD_STREAM
    settings = checked_settings(args, output)
    return parse_and_write(args, settings, output, _checked_format(args, output))


def parse_and_write(args: argparse.Namespace, settings: Settings, output: str, format: str) -> int:
    """`args.write` gets the graphs. A model whose graphs `format` cannot hold is refused."""
    atexit.register(gc.freeze)  # or Python would take a second to collect torch as it exits
    if args.workers or args.scheduler:
        return _run_on_cluster(args, settings, output, format)
    return _write(args, _parsed(args, settings, format), output, format)


def checked_settings(args: argparse.Namespace, output: str) -> Settings:
    """What can be refused without a model is refused here."""
    if not args.text:
        args.files = args.files or [STANDARD_STREAM]
    if args.text and (args.files or args.input_format):
        raise UsageError("--text takes the place of FILE and --from; give one or the other")
    settings = model_options.settings(args)
    check_width("--n-best", args.n_best)
    for path in args.files:
        if " " in path and not os.path.exists(path):
            raise InputError("there is no such file; to parse a sentence, pass --text", path)
        # This checks the path, and reads nothing yet.
        reading.records(path, args.input_format, common.reading_options(args))
    files.refuse_overwriting(output, *args.files, args.encoder or args.model)
    return settings


def _checked_format(args: argparse.Namespace, output: str) -> str:
    format = formats.output_format(output, args.output_format)
    check_confidence(args.confidence, format)
    if args.confidence and args.full:
        raise UsageError("--full adds edges that have no confidence; give one or the other")
    return format


def _parsed(args: argparse.Namespace, settings: Settings, format: str) -> Iterator[list[Outcome]]:
    """A generator, so that the output is opened before the model loads."""
    parser = loading.load(settings)
    parser.check_output(format)
    parser.check_view(common.view(args, format))
    sentences = _hinted(args)
    paced = sentences if all(map(_is_file, args.files)) else items.with_pauses(sentences)
    gc.freeze()  # or every full collection would walk the model's lexicons
    try:
        for batch in items.batches(paced, args.batch_size):
            yield parser.parse_batch(batch, args.confidence, args.n_best)
    finally:
        gc.unfreeze()


def _run_on_cluster(args: argparse.Namespace, settings: Settings, output: str, format: str) -> int:
    job = cluster.Job.of(settings, args.confidence, args.n_best, format, common.view(args, format))
    path = Path(output)
    is_stream = output == STANDARD_STREAM or path.is_char_device() or path.is_fifo()
    with (
        nullcontext() if is_stream else Shards(Path(f"{path}.shards"), repr(job)) as saved,
        cluster.connect(args.workers, args.scheduler) as client,
    ):
        if not client.nthreads():
            common.report("mrp-parser: the cluster has no workers yet; waiting")
        batches = items.batches(_hinted(args), args.batch_size)
        return _write(args, cluster.parse(client, job, batches, saved), output, format)


def _hinted(args: argparse.Namespace) -> Iterator[Outcome]:
    sentences = _sentences(args)
    return sentences if args.split_sentences else reading.with_hint(sentences, common.warn)


def _sentences(args: argparse.Namespace) -> Iterator[Outcome]:
    if args.text:
        records = reading.records_in("\n".join(args.text), "--text")
        yield from reading.sentences(records, args.split_sentences)
    for path in args.files:
        yield from reading.sentences(records_of(path, args), args.split_sentences)


def records_of(path: str, args: argparse.Namespace) -> Iterator[Record]:
    """`args.begun` has those of each pipe that was looked into, and cannot be opened again."""
    read = reading.one_of_several if len(args.files) > 1 else reading.records
    return args.begun.get(path) or read(path, args.input_format, common.reading_options(args))


def _write(
    args: argparse.Namespace, batches: Iterable[list[Outcome]], output: str, format: str
) -> int:
    from tqdm import tqdm

    # Graphs on the terminal show the progress themselves, and typing would run into a bar.
    shown = sys.stderr.isatty() and not (
        (output == STANDARD_STREAM and sys.stdout.isatty())
        or (STANDARD_STREAM in args.files and sys.stdin.isatty())
    )
    can_count = STANDARD_STREAM not in args.files and all(map(_is_file, args.files))
    total = sum(1 for _ in _sentences(args)) if shown and can_count and not args.n_best else None
    view = common.view(args, format)
    beside_bar = tqdm.external_write_mode
    bad = BadItems(beside_bar(sys.stderr)(common.report), beside_bar(sys.stderr)(common.warn))

    with tqdm(total=total, unit=" graphs", disable=not shown, miniters=1) as bar:

        def outcomes() -> Iterator[Outcome]:
            # A loop over the batches would keep each one in memory while the next is parsed.
            for outcome in items.viewed(chain.from_iterable(batches), view):
                yield outcome
                bar.update()

        args.write(args, bad, outcomes(), output, format)
    return common.status(bad)


def _write_graphs(
    args: argparse.Namespace, bad: BadItems, outcomes: Iterable[Outcome], output: str, format: str
) -> None:
    bad.write(outcomes, output, format, _skeleton(args))


def _skeleton(args: argparse.Namespace) -> str | None:
    """The profile whose items the graphs belong to, if the input is one."""
    is_whole = len(args.files) == 1 and not args.split_sentences
    return args.files[0] if is_whole and formats.profile.is_profile(args.files[0]) else None


def _is_file(path: str) -> bool:
    """And not a terminal or a pipe, which may keep us waiting and can be read only once."""
    return stat.S_ISREG(os.stat(sys.stdin.fileno() if path == STANDARD_STREAM else path).st_mode)
