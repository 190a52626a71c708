"""The plan of a study: each config's rates with the first seed, then its best with the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mrp_parser.archives.settings import Config
from mrp_parser.scoring import Counts
from mrp_parser.study.dev import Dev
from mrp_parser.study.figures import Figures, measure
from mrp_parser.study.runs import Run, Setup


class Entry(NamedTuple):
    """A config, and the factors to try on its learning rates."""

    name: str
    config: Config
    rates: Sequence[float]


@dataclass
class Result:
    """Of one config."""

    name: str
    by_rate: dict[float, float]  # the first seed's MRP F1 on all dev files together
    rate: float  # the best of those
    archive: Path  # of the first seed at that rate
    seeds: list[Mapping[str, Figures]] = field(default_factory=list)  # each by dev file
    speed: float | None = None  # in sentences per second

    @property
    def f1(self) -> float:
        return sum(map(_total, self.seeds), Counts()).f1

    def by_length(self) -> dict[int, Counts]:
        """Over all seeds and dev files."""
        parts = [figures.by_length for seed in self.seeds for figures in seed.values()]
        groups = sorted({group for part in parts for group in part})
        return {g: sum((part.get(g, Counts()) for part in parts), Counts()) for g in groups}


def compare(
    setup: Setup,
    entries: Sequence[Entry],
    devs: Sequence[Dev],
    seeds: Sequence[int],
) -> list[Result]:
    """Every config has its first seed before any has its second."""
    runs = {
        (name, rate, seed): Run(setup, name, config, rate, seed)
        for name, config, rates in entries
        for rate in rates
        for seed in seeds
    }
    for run in runs.values():
        run.check()
    for name, _, rates in entries[1:]:  # the first is about to be tried anyway
        runs[name, rates[0], seeds[0]].try_config()
    total, numbers = sum(len(entry.rates) + len(seeds) - 1 for entry in entries), count(1)

    def finish(run: Run) -> dict[str, Figures]:
        heading = f"[{next(numbers)}/{total}] {run}"
        if not run.archive.exists():
            setup.progress(f"{heading}: training")
            run.train()
        figures = {name: measure(gold, run.parsed(corpus)) for name, corpus, gold in devs}
        setup.progress(f"{heading}: MRP F1 {100 * _total(figures).f1:.1f}")
        return figures

    results = []
    for name, _, rates in entries:
        tried = {rate: finish(runs[name, rate, seeds[0]]) for rate in rates}
        by_rate = {rate: _total(figures).f1 for rate, figures in tried.items()}
        best = max(by_rate, key=by_rate.__getitem__)
        results.append(
            Result(name, by_rate, best, runs[name, best, seeds[0]].archive, [tried[best]])
        )
    for seed in seeds[1:]:
        for result in results:
            result.seeds.append(finish(runs[result.name, result.rate, seed]))
    return results


def _total(by_dev: Mapping[str, Figures]) -> Counts:
    return sum((figures.mrp.total for figures in by_dev.values()), Counts())
