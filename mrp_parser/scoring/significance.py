"""The paired bootstrap (Koehn 2004): would another sample of sentences rank two systems alike?"""

from typing import TYPE_CHECKING, NamedTuple

from mrp_parser.errors import MrpParserError
from mrp_parser.scoring.corpus import Score
from mrp_parser.scoring.metric import Counts

if TYPE_CHECKING:
    from mrp_parser.scoring.relaxation import Floats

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
    differences = _resampled_differences(pairs, samples, seed)
    low, high = np.quantile(differences, [0.025, 0.975]).tolist()
    contrary = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
    # Resampling is overconfident on few sentences. All those that differ could favour one system
    # by chance, and no p-value should be below that chance.
    by_chance = 2 * 0.5 ** sum(ours != theirs for ours, theirs in pairs)
    p_value = min(1.0, max(2 * (int(contrary) + 1) / (samples + 1), by_chance))
    ours, theirs = first.total.f1, second.total.f1
    return Difference(ours, theirs, ours - theirs, low, high, p_value)


def _resampled_differences(pairs: list[tuple[Counts, Counts]], samples: int, seed: int) -> "Floats":
    """For each sample of the sentences, the first system's F1 less the second's."""
    import numpy as np

    # A row for each sentence, and a column for each system.
    numerators = np.array([[2 * c.correct for c in pair] for pair in pairs], float)
    denominators = np.array([[c.gold + c.system for c in pair] for pair in pairs], float)
    random, differences = np.random.default_rng(seed), np.empty(samples)
    for sample in range(samples):
        drawn = random.integers(len(pairs), size=len(pairs))
        times_drawn = np.bincount(drawn, minlength=len(pairs))
        first, second = times_drawn @ numerators / np.maximum(times_drawn @ denominators, 1)
        differences[sample] = first - second
    return differences
