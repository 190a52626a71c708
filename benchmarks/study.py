"""Train four state encoders on the same data and budget, and compare them. A rerun resumes."""

import argparse
import json
import math
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

import mrp_parser
from benchmarks import ratios
from benchmarks.subject import CONFIGS, MINILM, Subject, apart
from mrp_parser import scoring
from mrp_parser.graphs.graph import Graph
from mrp_parser.plugin import archival
from mrp_parser.report.analysis import LENGTH_STEP
from mrp_parser.scoring import Counts, Score
from mrp_parser.scoring.pairs import key_of

CONFIG = "eds_stack_lstm"
STATE_ENCODERS: dict[str, dict[str, Any]] = {
    "Stack LSTM": {"type": "stack_lstm", "highway": True},
    "Stack LSTM with composition": {"type": "stack_lstm", "highway": True, "composition": True},
    "Stack-transformer": {"type": "stack_transformer"},
    "Plain transformer": {"type": "stack_transformer", "heads": ["words"] * 4},
}
METRICS = "mrp", "edm"
_LENGTH_GROUPS = 5  # the last has all longer sentences too


def main() -> None:
    args = _arguments()
    os.environ |= {"OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    gold = list(mrp_parser.read(args.dev))
    _claim(args.output, {"train": args.train, "dev": args.dev, "overrides": args.overrides})
    runs: dict[str, list[Path]] = defaultdict(list)
    for seed in args.seeds:
        for name in STATE_ENCODERS:
            runs[name].append(_run(name, seed, args))
    scores = {
        metric: {
            name: [mrp_parser.score(gold, run / "dev.mrp", metric) for run in folders]
            for name, folders in runs.items()
        }
        for metric in METRICS
    }
    print(accuracy(scores), differences(scores), sep="\n\n", end="\n\n", flush=True)
    by_name = {name: pooled(seeds) for name, seeds in scores["mrp"].items()}
    plot(gold, by_name, args.output / "length.svg")
    if args.timed:
        print(_costs(runs, args))


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.study", description=__doc__)
    parser.add_argument("--train", required=True, help="graphs to train on")
    parser.add_argument("--dev", required=True, help="graphs to score")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for the runs")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--overrides", type=json.loads, default={}, help="for every training")
    parser.add_argument("--timed", type=int, default=1000, help="sentences to time; 0 for none")
    return parser.parse_args()


def _claim(folder: Path, settings: dict[str, Any]) -> None:
    """Runs with other settings must not pass for this study's."""
    folder.mkdir(parents=True, exist_ok=True)
    if (record := folder / "study.json").exists() and json.loads(record.read_text()) != settings:
        sys.exit(f"{folder} holds a study with other data or overrides; choose another folder")
    record.write_text(json.dumps(settings))


def _run(name: str, seed: int, args: argparse.Namespace) -> Path:
    """A folder with a trained model and its graphs for the dev sentences."""
    folder: Path = args.output / f"{name.lower().replace(' ', '-')}-{seed}"
    archive, parsed = folder / "model.tar.gz", folder / "dev.mrp"
    overrides = args.overrides | {
        "train_data_path": args.train,
        "validation_data_path": None,
        "model.state_encoder": STATE_ENCODERS[name],
        **dict.fromkeys(("random_seed", "numpy_seed", "pytorch_seed"), seed),
    }
    if not archive.exists():
        options = ["-s", folder, "--force", "--overrides", json.dumps(overrides)]
        _command("allennlp", "train", CONFIGS / f"{CONFIG}.jsonnet", *options)
    if not parsed.exists():
        options = ["--model", archive, "--precision", "int8", "-o", parsed]
        _command("mrp-parser", "parse", args.dev, *options)
    return folder


def _command(name: str, *arguments: object) -> None:
    command = [Path(sys.executable).with_name(name), *arguments]
    subprocess.run(list(map(str, command)), check=True, stdout=sys.stderr)


def pooled(seeds: Sequence[Score]) -> Score:
    """Each sentence counts once for each seed, and its counts are resampled together."""
    score = Score.start(seeds[0].metric)
    score.counts = {kind: sum((s.counts[kind] for s in seeds), Counts()) for kind in score.counts}
    score.sentences = {
        key: sum((s.sentences[key] for s in seeds), Counts()) for key in seeds[0].sentences
    }
    return score


def accuracy(scores: Mapping[str, Mapping[str, Sequence[Score]]]) -> str:
    def cells(seeds: Sequence[Score]) -> list[str]:
        each = ", ".join(f"{100 * seed.total.f1:.1f}" for seed in seeds)
        return [f"{100 * pooled(seeds).total.f1:.1f}", each]

    rows = [
        [name, *cells(scores["mrp"][name]), *cells(scores["edm"][name])] for name in scores["mrp"]
    ]
    return _table(["State encoder", "MRP F1", "By seed", "EDM", "By seed"], rows)


def differences(scores: Mapping[str, Mapping[str, Sequence[Score]]]) -> str:
    rows = []
    for first, second in combinations(scores["mrp"], 2):
        rows.append(row := [f"{first} − {second}"])
        for by_name in scores.values():
            test = scoring.bootstrap(pooled(by_name[first]), pooled(by_name[second]))
            row.append(f"{100 * test.difference:+.1f}")
            row.append(f"{100 * test.low:+.1f} to {100 * test.high:+.1f}")
    return _table(["Difference", "MRP F1", "95% interval", "EDM", "95% interval"], rows)


def by_length(gold: Sequence[Graph], score: Score) -> dict[int, list[Counts]]:
    """The sentences' counts, in groups of `LENGTH_STEP` words that are numbered from 1."""
    groups = defaultdict(list)
    for graph in gold:
        group = math.ceil(len((graph.input or "").split()) / LENGTH_STEP)
        groups[min(group, _LENGTH_GROUPS)].append(score.sentences[key_of(graph)])
    return dict(sorted(groups.items()))


def plot(gold: Sequence[Graph], scores: Mapping[str, Score], path: Path) -> None:
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for (name, score), marker in zip(scores.items(), "os^D", strict=False):
        groups = by_length(gold, score)
        f1 = [100 * sum(counts, Counts()).f1 for counts in groups.values()]
        axes.plot(list(groups), f1, marker=marker, label=name)
    labels = [
        f"{(n - 1) * LENGTH_STEP + 1}{f'–{n * LENGTH_STEP}' if n < _LENGTH_GROUPS else '+'}"
        f"\n({len(counts):,})"
        for n, counts in groups.items()
    ]
    axes.set(xlabel="Words (sentences)", ylabel="MRP F1")
    axes.set_xticks(list(groups), labels)
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "study"}):
        figure.savefig(path, metadata={"Date": None})


def _costs(runs: Mapping[str, Sequence[Path]], args: argparse.Namespace) -> str:
    rows = []
    for name, folders in runs.items():
        archive = str(folders[0] / "model.tar.gz")
        with archival.opened(archive) as contents:
            size = sum(w.numel() for k, w in contents.weights().items() if "state_encoder" in k)
        subject = Subject(name, CONFIG, MINILM, archive, archive, "int8")
        parsed = apart(ratios.parsing, subject, args.dev, args.timed)
        rate, minutes = parsed.sentences / sum(parsed.seconds.values()), map(_minutes, folders)
        rows.append([name, f"{size / 1e6:.2f} M", f"{rate:.0f}", f"{fmean(minutes):.1f}"])
    header = ["State encoder", "Its parameters", "Parsing, sentences/s", "Training, minutes"]
    return _table(header, rows)


def _minutes(folder: Path) -> float:
    duration = json.loads((folder / "metrics.json").read_text())["training_duration"]
    hours, minutes, seconds = map(float, duration.split(":"))
    return 60 * hours + minutes + seconds / 60


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(header) - 1), *lines[1:]])


if __name__ == "__main__":
    main()
