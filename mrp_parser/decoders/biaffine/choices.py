"""The likeliest ways to change several independent choices.

>>> cheap, dear, other = Change(0.5, 0, 7), Change(0.75, 0, 8), Change(1.0, 1, 9)
>>> [cost for cost, _ in cheapest_sets([other, dear, cheap], count=5, margin=9.0)]
[0.0, 0.5, 0.75, 1.0, 1.5]
"""

from collections.abc import Iterable
from heapq import nsmallest
from operator import itemgetter
from typing import NamedTuple

import numpy

from mrp_parser.arrays import Floats, Ids


class Change(NamedTuple):
    """Taking another option for one choice."""

    cost: float  # in log-probability
    choice: int
    option: int


def cheapest_changes(
    log_probabilities: Floats, chosen: Ids, count: int, margin: float
) -> list[Change]:
    """Of the options (choices, options), up to `count` that trail the `chosen` ones the least.

    The count matters with flat scores, where millions of options lie within the `margin`.
    """
    if not count:
        return []
    rows = numpy.arange(len(chosen))
    table = log_probabilities[rows, chosen][:, None] - log_probabilities
    table[rows, chosen] = numpy.inf
    # An option that beats the chosen one was passed over for a constraint.
    places = numpy.flatnonzero((table >= 0) & (table < margin))
    if len(places) > count:
        places = places[table.take(places).argpartition(count)[:count]]
    choices, options = numpy.divmod(places, table.shape[1])
    return list(map(Change, table.take(places).tolist(), choices.tolist(), options.tolist()))


def cheapest_sets(
    changes: Iterable[Change], count: int, margin: float
) -> list[tuple[float, tuple[Change, ...]]]:
    """Up to `count` sets of changes to different choices, with their costs. The first is empty."""
    found: list[tuple[float, tuple[Change, ...]]] = [(0.0, ())]
    for change in nsmallest(count - 1, changes):
        found += [
            (cost + change.cost, (*others, change))
            for cost, others in found
            if cost + change.cost < margin and all(o.choice != change.choice for o in others)
        ]
        found = nsmallest(count, found, key=itemgetter(0))
    return found
