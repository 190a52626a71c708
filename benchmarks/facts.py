"""How right the facts are, and what they and a search cost.

python -m benchmarks.facts accuracy erg/dev.mrp.gz erg/mixed-dev.mrp.gz
python -m benchmarks.facts cost erg/dev.mrp.gz deepbank/train.mrp.gz
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

import mrp_parser
from mrp_parser.graphs.graph import Graph

PATTERNS = (
    '(v / _buy_v_* :ARG1 (n / named :carg "Acme") :ARG2 x)',  # few graphs have its labels
    "(v / _say_v_* :ARG1 (n / named) :ARG2 x)",
    "(v :ARG1 x :ARG2 y)",  # nearly all graphs match, several times
)


def keys(graph: Graph) -> Counter[Hashable]:
    """Each fact as its lemma, its negation, and where the head of each argument stands."""
    nodes = graph.walk()
    found: Counter[Hashable] = Counter()
    for fact in graph.facts():
        heads = frozenset(
            (
                role,
                None if argument.unspoken or argument.node is None else nodes[argument.node].words,
            )
            for role, argument in fact.arguments.items()
        )
        found[fact.lemma, fact.negated, heads] += 1
    return found


def agreement(gold: Iterable[Graph], system: Iterable[Graph]) -> tuple[int, int, int]:
    """The numbers of gold facts, of the system's, and of those that are right."""
    pairs = [(keys(ours), keys(theirs)) for ours, theirs in zip(gold, system, strict=True)]
    return (
        sum(wanted.total() for wanted, _ in pairs),
        sum(given.total() for _, given in pairs),
        sum((wanted & given).total() for wanted, given in pairs),
    )


def report_accuracy(args: argparse.Namespace) -> None:
    parser = mrp_parser.load(args.model)
    for path in args.gold:
        gold = list(mrp_parser.read(path))
        parsed = parser.parse_many(graph.input or "" for graph in gold)
        wanted, given, right = agreement(gold, parsed)
        print(
            f"{path}: {wanted:,} gold facts, precision {100 * right / given:.1f},"
            f" recall {100 * right / wanted:.1f}, F1 {200 * right / (wanted + given):.1f}"
        )


def report_cost(args: argparse.Namespace) -> None:
    sentences = [graph.input or "" for graph in mrp_parser.read(args.sentences)]
    parser = mrp_parser.load(args.model, threads=1)
    parser.parse("Owls hunt.").facts()
    start = time.process_time()
    graphs = list(parser.parse_many(sentences))
    parsed = time.process_time()
    for graph in graphs:
        graph.facts()
    print(f"graph.facts() / parse_many: {(time.process_time() - parsed) / (parsed - start):.3f}")
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "sentences.txt")
        text.write_text("\n".join(sentences), encoding="utf-8")
        options = str(text), "--threads", "1", *(("--model", args.model) if args.model else ())
        ratio = _seconds("facts", *options) / _seconds("parse", *options)
    print(f"mrp-parser facts / parse: {ratio:.3f}")
    validating = _seconds("validate", args.graphs)
    for pattern in PATTERNS:
        ratio = _seconds("search", pattern, args.graphs) / validating
        print(f"mrp-parser search / validate: {ratio:.2f} for {pattern}")


def _seconds(*arguments: str) -> float:
    """The CPU time of a command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = sys.executable, "-m", "mrp_parser.cli", *arguments
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "1"
    parser = argparse.ArgumentParser("python -m benchmarks.facts", description=__doc__)
    parser.add_argument("--model", help="default: the default model")
    parts = parser.add_subparsers(required=True)
    accuracy = parts.add_parser("accuracy", help="facts from parses against facts from gold graphs")
    accuracy.add_argument("gold", nargs="+", help="full graphs, from `mrp-parser corpus erg`")
    accuracy.set_defaults(report=report_accuracy)
    cost = parts.add_parser("cost", help="ratios of CPU time")
    cost.add_argument("sentences", help="graphs whose sentences are parsed")
    cost.add_argument("graphs", help="many graphs, which are searched")
    cost.set_defaults(report=report_cost)
    args = parser.parse_args()
    args.report(args)


if __name__ == "__main__":
    main()
