"""A Lagrangian relaxation of graph matching to linear assignment (after Klau 2009).

A *pair* is a gold node with a system node: one cell of a matrix, kept flat. It earns a point for
each one-node triple that the two share. A *link* is a gold edge with an equal system edge. It earns
a point if both the pair of sources and the pair of targets are chosen, which makes the problem
NP-hard.

The relaxation splits each link's point between its two *ends*. An end's part is its *multiplier*,
which a pair may claim whether or not the pair at the *twin* end is chosen. That is a linear
assignment, and for every split its optimum bounds the true one from above. Lowering the
multipliers of ends that were claimed alone lowers the bound.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrp_parser.arrays import best_assignment
from mrp_parser.scoring.triples import Triple, nodes_of

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Solution(NamedTuple):
    pairs: Indices
    value: int  # the triples that `pairs` really share
    bound: float  # no correspondence among the allowed pairs shares more
    unearned: Indices  # the ends that were claimed without their twins


class Relaxation:
    def __init__(self, gold: Sequence[Triple], system: Sequence[Triple]) -> None:
        self._gold_nodes, self._system_nodes = nodes_of(gold), nodes_of(system)
        self.shape = len(self._gold_nodes), len(self._system_nodes)
        self._points, links = _points_and_links(
            _tables(gold, self._gold_nodes, first_id=0),
            _tables(system, self._system_nodes, first_id=len(gold)),
            self.shape,
        )

        # Ends are sorted by pair and then by rival group, so that each group is one slice.
        pairs, edges = links.reshape(2, -1)
        keys = pairs * (len(gold) + len(system)) + edges
        order = np.argsort(keys, kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        is_first = np.diff(keys[order], prepend=-1) != 0
        self._pair_of: Indices = pairs[order]
        # Before sorting, all the sources came first, and then the targets in the same order.
        self._twin = np.roll(place, len(place) // 2)[order]
        self._twin_pair = self._pair_of[self._twin]
        self._group_of = np.cumsum(is_first) - 1
        self._group_pairs = self._pair_of[is_first]

    @property
    def size(self) -> int:
        """The array cells that one call of `solve` visits."""
        return len(self._points) + len(self._pair_of)

    def even_multipliers(self) -> Floats:
        return np.full(len(self._pair_of), 0.5)

    def solve(self, multipliers: Floats, allowed: Mask | None = None) -> Solution:
        """The best assignment under these multipliers, among the allowed pairs (by default all)."""
        if allowed is not None:
            multipliers = multipliers * allowed[self._twin_pair]
        claims = np.zeros(len(self._group_pairs))
        np.maximum.at(claims, self._group_of, multipliers)
        profits = self._points + np.bincount(self._group_pairs, claims, len(self._points))
        if allowed is not None:
            profits *= allowed
        pairs = self._assign(profits)
        if allowed is not None:
            pairs = pairs[allowed[pairs]]

        chosen = self._mask(pairs)
        ends = np.flatnonzero(chosen[self._pair_of])
        earned = chosen[self._twin_pair[ends]]
        unearned = self._claimed_alone(ends, earned, multipliers)
        return Solution(pairs, self._value(pairs, earned), float(profits[pairs].sum()), unearned)

    def _claimed_alone(self, ends: Indices, earned: Mask, multipliers: Floats) -> Indices:
        """Which ends of the chosen pairs were claimed without their twins."""
        # Each group claims its largest multiplier; among equals, one that is really earned.
        ends = ends[np.lexsort((~earned, -multipliers[ends], self._group_of[ends]))]
        groups = self._group_of[ends]
        is_first = np.ones(len(ends), np.bool_)
        is_first[1:] = groups[1:] != groups[:-1]
        ends = ends[is_first]
        claimed = np.zeros(len(multipliers), np.bool_)
        claimed[ends] = True
        return ends[~claimed[self._twin[ends]] & (multipliers[ends] > 0)]

    def value(self, pairs: Indices) -> int:
        """The triples that these pairs share."""
        chosen = self._mask(pairs)
        return self._value(pairs, chosen[self._twin_pair[chosen[self._pair_of]]])

    def doubtful(self, solution: Solution) -> Indices:
        """The pairs at both ends of each link that was claimed from one side only."""
        ends = solution.unearned
        return np.concatenate((self._pair_of[ends], self._twin_pair[ends]))

    def shift(self, multipliers: Floats, ends: Indices, amount: float) -> None:
        """Move up to `amount` from each of these ends to its twin."""
        multipliers[ends] = np.maximum(multipliers[ends] - amount, 0)
        multipliers[self._twin[ends]] = 1 - multipliers[ends]

    def partners(self, pairs: Indices) -> dict[int, int]:
        cells = (divmod(pair, self.shape[1]) for pair in pairs.tolist())
        return {self._gold_nodes[row]: self._system_nodes[column] for row, column in cells}

    def _value(self, pairs: Indices, earned: Mask) -> int:
        return int(self._points[pairs].sum()) + int(np.count_nonzero(earned)) // 2

    def _assign(self, profits: Floats) -> Indices:
        rows, columns = best_assignment(profits.reshape(self.shape))
        pairs: Indices = rows * self.shape[1] + columns
        return pairs

    def _mask(self, pairs: Indices) -> Mask:
        mask = np.zeros(len(self._points), np.bool_)
        mask[pairs] = True
        return mask


_Table = list[tuple[int, int, int]]  # a source index, a target index and an id for each triple


def _tables(
    triples: Sequence[Triple], nodes: Sequence[int], first_id: int
) -> dict[Hashable, _Table]:
    index = {node: position for position, node in enumerate(nodes)}
    tables = defaultdict(list)
    for triple_id, triple in enumerate(triples, first_id):
        tables[triple.content].append((index[triple.source], index[triple.target], triple_id))
    return dict(tables.items())


def _points_and_links(
    gold: dict[Hashable, _Table], system: dict[Hashable, _Table], shape: tuple[int, int]
) -> tuple[Floats, Indices]:
    """What each pair earns by its one-node triples, and all the links, shaped as in `_links`."""
    points = np.zeros(shape)
    links = [np.empty((2, 2, 0), np.intp)]
    for content, gold_table in gold.items():
        if (system_table := system.get(content)) is None:
            continue
        source, target, _ = gold_table[0]
        if source == target:
            _add_points(points, gold_table, system_table)
        else:
            links.append(_links(gold_table, system_table, shape[1]))
    return points.ravel(), np.concatenate(links, axis=2)


def _add_points(points: Floats, gold: _Table, system: _Table) -> None:
    if len(gold) == len(system) == 1:  # the usual case, which needs no arrays of indices
        points[gold[0][0], system[0][0]] += 1
    else:
        points[[[row[0]] for row in gold], [row[0] for row in system]] += 1


def _links(gold: _Table, system: _Table, width: int) -> Indices:
    """All links between equal edges, shaped (pair or rival group, source or target, link).

    An edge matches at most once, so the ends at one pair that use the same edge are rivals, and
    only one may be claimed. Either graph's edges can name the groups; the bound is tighter with
    those of the node that has fewer.
    """
    ends = []
    for side in (0, 1):
        gold_node, gold_degree, gold_id = _ends(gold, side)[:, :, None]
        system_node, system_degree, system_id = _ends(system, side)[:, None, :]
        groups = np.where(gold_degree <= system_degree, gold_id, system_id)
        ends.append((gold_node * width + system_node, groups))
    return np.array(ends).reshape(2, 2, -1).swapaxes(0, 1)


def _ends(table: _Table, side: int) -> Indices:
    degrees = Counter(row[side] for row in table)
    return np.array([(row[side], degrees[row[side]], row[2]) for row in table], np.intp).T
