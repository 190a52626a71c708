"""A study's results as Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean

from mrp_parser import scoring
from mrp_parser.errors import printable
from mrp_parser.report.analysis import length_name
from mrp_parser.scoring import Counts
from mrp_parser.study.comparison import Result
from mrp_parser.study.dev import Dev
from mrp_parser.study.figures import pooled

_METRIC_NAMES = {"mrp": "MRP F1", "smatch": "Smatch"}  # the others are their keys in capitals


def markdown(results: Sequence[Result], devs: Sequence[Dev]) -> str:
    return "\n\n".join(_sections(results, devs)) + "\n"


def _sections(results: Sequence[Result], devs: Sequence[Dev]) -> Iterator[str]:
    for dev in devs:
        yield f"## {_text(dev.name)}, {len(dev.gold):,} sentences"
        yield _accuracy(results, dev.name)
    if len(results) > 1:
        yield "## Differences in MRP F1, with 95% intervals by the paired bootstrap"
        yield "The bootstrap resamples sentences, so its intervals leave out how much seeds differ."
        yield _differences(results, devs)
    yield "## MRP F1 by the number of words"
    yield _by_length(results)
    if any(len(result.by_rate) > 1 for result in results):
        yield "## MRP F1 by the factor on the learning rates, with the first seed"
        yield "The best on all dev files together is kept, which favours that seed a little."
        yield _by_rate(results)
    if all(result.speed for result in results):
        yield "## Speed, on one thread"
        rows = [[_text(result.name), f"{result.speed:,.0f}"] for result in results]
        yield _table(["Config", "Sentences/s"], rows)


def _accuracy(results: Sequence[Result], dev: str) -> str:
    metrics, rows = list(results[0].seeds[0][dev].scores), []
    for result in results:
        seeds = [seed[dev] for seed in result.seeds]
        totals = (sum((seed.scores[name].total for seed in seeds), Counts()) for name in metrics)
        reentrant = sum((seed.reentrant for seed in seeds), Counts())
        rows.append(
            [
                _text(result.name),
                *(_percent(total.f1) for total in totals),
                _percent(fmean(seed.mrp.share_whole() for seed in seeds)),
                _percent(reentrant.f1) if reentrant.gold else "",
                ", ".join(_percent(seed.mrp.total.f1) for seed in seeds),
            ]
        )
    names = (_METRIC_NAMES.get(name, name.upper()) for name in metrics)
    return _table(["Config", *names, "Exact match", "Reentrant edges", "MRP F1 by seed"], rows)


def _differences(results: Sequence[Result], devs: Sequence[Dev]) -> str:
    rows = []
    for pair in combinations(results, 2):
        rows.append(row := [" − ".join(_text(result.name) for result in pair)])
        for dev in devs:
            first, second = (pooled([seed[dev.name].mrp for seed in own.seeds]) for own in pair)
            _, _, difference, low, high, _ = scoring.bootstrap(first, second)
            row.append(f"{100 * difference:+.2f} ({100 * low:+.2f} to {100 * high:+.2f})")
    return _table(["Configs", *(_text(dev.name) for dev in devs)], rows)


def _by_length(results: Sequence[Result]) -> str:
    rows = [
        [_text(result.name), *(_percent(counts.f1) for counts in result.by_length().values())]
        for result in results
    ]
    return _table(["Config", *map(length_name, results[0].by_length())], rows)


def _by_rate(results: Sequence[Result]) -> str:
    rates = sorted({rate for result in results for rate in result.by_rate})

    def cell(result: Result, rate: float) -> str:
        f1 = f"{100 * result.by_rate[rate]:.2f}" if rate in result.by_rate else ""
        return f"**{f1}**" if rate == result.rate else f1

    rows = [[_text(result.name), *(cell(result, rate) for rate in rates)] for result in results]
    return _table(["Config", *(f"{rate:g}" for rate in rates)], rows)


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _text(name: str) -> str:
    """An underscore within a word is plain already."""
    return re.sub(r"[\\`*|<>&~$\[\]]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(name))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    first, *others = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([first, "|---|" + "--:|" * (len(header) - 1), *others])
