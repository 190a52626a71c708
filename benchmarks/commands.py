"""The commands, each from its start to its end, on a small file and on a large one."""

import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import calls, floor
from mrp_parser import formats
from mrp_parser.archives import shipped

_STARTS = 7
_SMALL = 10  # graphs
# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_PENMAN = "import penman, sys; penman.dump(penman.load(sys.argv[1]), sys.argv[2])"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # at its peak


def cost(program: object, *arguments: object) -> Cost:
    command = [Path(sys.executable).with_name(str(program)), *arguments]
    run = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True
    )
    if run.returncode:
        raise RuntimeError(run.stderr)
    seconds, peak = map(float, run.stdout.split())
    return Cost(seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def report_start_up(models: Sequence[str]) -> None:
    print("\nFrom the command to its first graph, with a full cache")
    bare = "python", floor.__file__, *floor.files()
    for model in models:
        ours = "mrp-parser", "parse", "--model", model, "--text", floor.SENTENCE
        times = [(cost(*ours).seconds, cost(*bare).seconds) for _ in range(_STARTS)]
        own, its = map(statistics.median, zip(*times, strict=True))
        print(f"{model:<22}{own:.2f} s, {own / its:.1f} x the floor's {its:.2f} s", flush=True)


def report_parsing(models: Sequence[str], sentences: Sequence[str], lines: int, work: Path) -> None:
    print("\nFrom a text file to an MRP file, with start-up")
    for kind, count, source in (
        ("usual", _SMALL, cycle(sentences)),
        ("long", lines // 100, calls.joined(cycle(sentences))),
        ("usual", lines, cycle(sentences)),
    ):
        print(f"{count:,} {kind} sentences")
        text, output = work / "text.txt", work / "parsed.mrp"
        text.write_text("\n".join(islice(source, count)) + "\n", encoding="utf-8")
        for model in models:
            for threads in 1, 2:
                options = "--model", model, "--threads", threads, "-o", output
                took = cost("mrp-parser", "parse", text, *options)
                _print(f"parse, {model}, {threads} thread(s)", count, took)
        options_for_predict = "--output-file", output, "--silent"
        took = cost("allennlp", "predict", shipped.DEFAULT, text, *options_for_predict)
        _print("allennlp predict, 1 thread", count, took)


def report_graph_commands(data: str, work: Path) -> None:
    """The system's graphs are the default model's parses of `data`."""
    print("\nOn files of graphs, with start-up")
    graphs = list(formats.read(data))
    gold, system, penman = work / "gold.mrp", work / "system.mrp", work / "gold.penman"
    for count in dict.fromkeys([min(_SMALL, len(graphs)), len(graphs)]):
        own = [replace(graph, id=str(number)) for number, graph in enumerate(graphs[:count])]
        formats.write(own, gold)
        formats.write(own, penman, on_error=lambda _: None)
        cost("mrp-parser", "parse", gold, "-o", system)
        for name, command in {
            "convert, MRP to MRP": ("mrp-parser", "convert", gold, "-o", work / "o.mrp"),
            "convert, PENMAN to PENMAN": ("mrp-parser", "convert", penman, "-o", work / "o.penman"),
            "the same by Penman alone": ("python", "-c", _PENMAN, penman, work / "o.penman"),
            "score": ("mrp-parser", "score", gold, system),
            "report": ("mrp-parser", "report", gold, system, "-o", work / "report.html"),
        }.items():
            _print(name, count, cost(*command))


def _print(name: str, count: int, took: Cost) -> None:
    rate = f"{count / took.seconds:8,.0f} a second"
    print(f"{name:<42}{count:7,}{took.seconds:8.2f} s{rate}{took.megabytes:7,.0f} MB", flush=True)
