"""The paired bootstrap (Koehn 2004): would another sample of sentences rank two systems alike?"""

from typing import NamedTuple

from mrp_parser.errors import MrpParserError
from mrp_parser.scoring.corpus import Score

SAMPLES = 10_000


class Difference(NamedTuple):
    """Of one system's F1 over another's."""

    first: float
    second: float
    difference: float
    low: float  # the ends of its 95% interval
    high: float
    p_value: float  # two-sided


def bootstrap(first: Score, second: Score, samples: int = SAMPLES, seed: int = 0) -> Difference:
    """Compare two scores against the same gold graphs, by resampling their sentences."""
    import numpy as np

    if first.metric != second.metric or first.sentences.keys() != second.sentences.keys():
        raise MrpParserError("a paired test needs scores by one metric of the same gold graphs")
    if not first.sentences:
        raise MrpParserError("a paired test needs at least one gold graph")
    if samples < 1 or seed < 0:
        raise MrpParserError("a bootstrap needs at least one sample, and a seed of 0 or more")

    # Sorted, so that the order of the files does not change the samples.
    keys = sorted(first.sentences, key=str)
    pairs = [(first.sentences[key], second.sentences[key]) for key in keys]
    # For each sentence, the numerator and denominator of each system's F1.
    table = np.array(
        [[n for c in pair for n in (2 * c.correct, c.gold + c.system)] for pair in pairs], float
    )
    random = np.random.default_rng(seed)
    draws = (random.integers(len(keys), size=len(keys)) for _ in range(samples))
    sums = np.array([np.bincount(draw, minlength=len(keys)) @ table for draw in draws])
    f1 = sums[:, ::2] / np.maximum(sums[:, 1::2], 1)
    differences = f1[:, 0] - f1[:, 1]

    low, high = np.quantile(differences, [0.025, 0.975]).tolist()
    contrary = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    # Resampling is overconfident on few sentences. All those that differ could favour one system
    # by chance, and no p-value should be below that chance.
    by_chance = 2 * 0.5 ** sum(ours != theirs for ours, theirs in pairs)
    p_value = min(1.0, max(2 * (int(contrary) + 1) / (samples + 1), by_chance))
    ours, theirs = first.total.f1, second.total.f1
    return Difference(ours, theirs, ours - theirs, low, high, p_value)
