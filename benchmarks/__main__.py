"""Time each interface that users call, and then the parsers under torch."""

import argparse
import os
import platform
import random
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from mrp_parser import formats
from mrp_parser.archives import shipped
from mrp_parser.parsing.precisions import PRECISIONS

FIXTURES = Path(__file__).parents[1] / "fixtures" / "eds"
PARTS = ("calls", "start-up", "files", "graphs", "server", "ratios", "scaling")


def main() -> None:
    args = _arguments()
    # Before NumPy or torch is imported.
    os.environ |= {"OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    from benchmarks import calls, commands, serving

    print(_processor())
    sentences = [graph.input or "" for graph in formats.read(args.train)]
    random.Random(0).shuffle(sentences)
    with tempfile.TemporaryDirectory() as folder:
        if "calls" in args.parts:
            calls.report(args.models, sentences, min(args.count, len(sentences) // 3))
        if "start-up" in args.parts:
            commands.report_start_up(args.models)
        if "files" in args.parts:
            commands.report_parsing(args.models, sentences, args.lines, Path(folder))
        if "graphs" in args.parts:
            commands.report_graph_commands(args.dev, Path(folder))
        if "server" in args.parts:
            serving.report(args.models, sentences, args.count, Path(folder))
        if {"ratios", "scaling"}.intersection(args.parts):
            os.environ["OMP_NUM_THREADS"] = str(args.threads)  # for the processes that it starts
            from benchmarks import torch_parsers

            torch_parsers.report(args, folder)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--train", default=str(FIXTURES / "train.mrp"), help="many graphs")
    parser.add_argument("--dev", default=str(FIXTURES / "dev.mrp"), help="fewer, other graphs")
    parser.add_argument("--models", nargs="+", default=shipped.names())
    parser.add_argument("--count", type=int, default=1000, help="sentences for Python or a server")
    parser.add_argument("--lines", type=int, default=20_000, help="lines in the large text file")
    under_torch = parser.add_argument_group("for the parts ratios and scaling")
    under_torch.add_argument("--lstm", help="a trained eds_stack_lstm archive")
    under_torch.add_argument("--transformer", help="a trained eds_stack_transformer archive")
    under_torch.add_argument("--threads", type=int, default=1)
    under_torch.add_argument("--precision", choices=PRECISIONS, default=PRECISIONS[0])
    return parser.parse_args()


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor()


if __name__ == "__main__":
    main()
