"""The Python interfaces beside the floor, and beside spaCy if it is installed.

They take turns, since a shared machine's speed drifts. Each parser sees a sentence only once.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

from more_itertools import divide

import mrp_parser
from benchmarks import floor

FLOOR = "the floor"

Interface = Callable[[Sequence[str]], object]

_SPACY_MODEL = "en_core_web_sm"
_TURNS = 5
_SHORT, _LONG = 8, 100  # in words


def interfaces(model: str) -> dict[str, Interface]:
    many, single, shared = (mrp_parser.load(model, threads=threads) for threads in (1, 1, 2))
    return {
        "parse_many": lambda sentences: list(many.parse_many(sentences)),
        "parse in a loop": lambda sentences: list(map(single.parse, sentences)),
        "parse_many, two threads": lambda sentences: list(shared.parse_many(sentences)),
    }


def peers() -> dict[str, Interface]:
    if not find_spec(_SPACY_MODEL):
        return {}
    import spacy

    many, single = (spacy.load(_SPACY_MODEL, exclude=["ner"]) for _ in range(2))
    return {
        "pipe": lambda sentences: list(many.pipe(sentences)),
        "in a loop": lambda sentences: list(map(single, sentences)),
    }


def inputs(sentences: Sequence[str], count: int) -> dict[str, list[str]]:
    """A warm-up, and then sentences as they come, short ones, and runs of them as long ones."""
    warm_up, usual, rest = sentences[:count], sentences[count : 2 * count], sentences[2 * count :]
    short = [sentence for sentence in rest if len(sentence.split()) <= _SHORT]
    long = list(joined([sentence for sentence in rest if len(sentence.split()) > _SHORT]))
    return {
        "warm-up": list(warm_up),
        "usual": list(usual),
        "short": short[: count // 2],
        "long": long[: count // 10],
    }


def joined(sentences: Iterable[str]) -> Iterator[str]:
    """Runs of sentences as long ones."""
    words: list[str] = []
    for sentence in sentences:
        if len(words := words + sentence.split()) >= _LONG:
            yield " ".join(words)
            words = []


def seconds(
    by_name: Mapping[str, Interface], bare: floor.Floor, sentences: Sequence[str]
) -> dict[str, float]:
    """For each interface, and for the `FLOOR`."""
    totals: dict[str, float] = defaultdict(float)
    for part in map(list, divide(_TURNS, sentences)):
        works: dict[str, Any] = {name: partial(call, part) for name, call in by_name.items()}
        for name, work in {FLOOR: bare.work(part), **works}.items():
            start = time.perf_counter()
            work()
            totals[name] += time.perf_counter() - start
    return totals


def report(models: Sequence[str], sentences: Sequence[str], count: int) -> None:
    bare = floor.Floor(*floor.files())
    (_, warm_up), *kinds = [kind for kind in inputs(sentences, count).items() if kind[1]]
    print("\nSentences a second, and time ÷ the floor's")
    print(" " * 48 + "".join(f"{f'{len(own):,} {kind}':>18}" for kind, own in kinds))
    for subject in *models, "spaCy":
        if not (by_name := peers() if subject == "spaCy" else interfaces(subject)):
            continue
        seconds(by_name, bare, warm_up)
        timed = [(len(own), seconds(by_name, bare, own)) for _, own in kinds]
        for name in FLOOR, *by_name:
            cells = (
                f"{n / took[name]:12,.0f} {took[name] / took[FLOOR]:5.2f}" for n, took in timed
            )
            print(f"{subject:<22}{name:<26}{''.join(cells)}", flush=True)
