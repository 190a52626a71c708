"""A Lagrangian relaxation of graph matching to linear assignment (after Klau 2009).

A *pair* is a gold node with a system node: one cell of a matrix, kept flat. It earns a point for
each one-node fact that the two share. A *link* is a gold edge with an equal system edge. It earns
a point if both the pair of sources and the pair of targets are chosen, which makes the problem
NP-hard.

The relaxation splits each link's point between its two *ends*, and lets a pair claim its share
whether or not the other pair is chosen. That is a linear assignment, and for every split its
optimum bounds the true one from above. Moving shares away from ends that were claimed alone
lowers the bound.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment  # type: ignore[import-untyped, unused-ignore]

from mrp_parser.scoring.facts import Fact, nodes_of

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Solution(NamedTuple):
    pairs: Indices
    value: int  # the facts that `pairs` really share
    bound: float  # no correspondence among the allowed pairs shares more
    unearned: Indices  # the ends that were claimed without their twins


class Relaxation:
    def __init__(self, gold: Sequence[Fact], system: Sequence[Fact]) -> None:
        self._gold_nodes, self._system_nodes = nodes_of(gold), nodes_of(system)
        self.shape = len(self._gold_nodes), len(self._system_nodes)
        points = np.zeros(self.shape)
        blocks = [np.empty((2, 2, 0), np.intp)]
        system_tables = _tables(system, self._system_nodes, first_id=len(gold))
        for content, gold_table in _tables(gold, self._gold_nodes, first_id=0).items():
            if (system_table := system_tables.get(content)) is None:
                continue
            if gold_table[0][0] == gold_table[0][1]:
                rows = [[row[0]] for row in gold_table]
                points[rows, [row[0] for row in system_table]] += 1
            else:
                blocks.append(_links(gold_table, system_table, self.shape[1]))
        self._points = points.ravel()

        # Ends are sorted by pair and then by rival group, so that each group is one slice.
        pairs, edges = np.concatenate(blocks, axis=2).reshape(2, -1)
        keys = pairs * (len(gold) + len(system)) + edges
        order = np.argsort(keys, kind="stable")
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        is_first = np.diff(keys[order], prepend=-1) != 0
        self._pair_of: Indices = pairs[order]
        self._twin = np.roll(place, len(place) // 2)[order]
        self._twin_pair = self._pair_of[self._twin]
        self._group_of = np.cumsum(is_first) - 1
        self._group_pairs = self._pair_of[is_first]

    @property
    def size(self) -> int:
        """The array cells that one call of `solve` visits."""
        return len(self._points) + len(self._pair_of)

    def even_shares(self) -> Floats:
        return np.full(len(self._pair_of), 0.5)

    def solve(self, shares: Floats, allowed: Mask | None = None) -> Solution:
        """The best assignment under these shares, among the allowed pairs (by default all)."""
        if allowed is not None:
            shares = shares * allowed[self._twin_pair]
        claims = np.zeros(len(self._group_pairs))
        np.maximum.at(claims, self._group_of, shares)
        profits = self._points + np.bincount(self._group_pairs, claims, len(self._points))
        if allowed is not None:
            profits *= allowed
        pairs = self._assign(profits)
        if allowed is not None:
            pairs = pairs[allowed[pairs]]

        chosen = self._mask(pairs)
        ends = np.flatnonzero(chosen[self._pair_of])
        earned = chosen[self._twin_pair[ends]]
        value = self._value(pairs, earned)

        # Each group claims its largest share; among equals, one that is really earned.
        ends = ends[np.lexsort((~earned, -shares[ends], self._group_of[ends]))]
        groups = self._group_of[ends]
        is_first = np.ones(len(ends), np.bool_)
        is_first[1:] = groups[1:] != groups[:-1]
        ends = ends[is_first]
        claimed = np.zeros(len(shares), np.bool_)
        claimed[ends] = True
        unearned = ends[~claimed[self._twin[ends]] & (shares[ends] > 0)]
        return Solution(pairs, value, float(profits[pairs].sum()), unearned)

    def value(self, pairs: Indices) -> int:
        """The facts that these pairs share."""
        chosen = self._mask(pairs)
        return self._value(pairs, chosen[self._twin_pair[chosen[self._pair_of]]])

    def doubtful(self, solution: Solution) -> Indices:
        """The pairs at both ends of each link that was claimed from one side only."""
        ends = solution.unearned
        return np.concatenate((self._pair_of[ends], self._twin_pair[ends]))

    def shift(self, shares: Floats, ends: Indices, amount: float) -> None:
        """Move up to `amount` from each of these ends to its twin."""
        shares[ends] = np.maximum(shares[ends] - amount, 0)
        shares[self._twin[ends]] = 1 - shares[ends]

    def partners(self, pairs: Indices) -> dict[int, int]:
        cells = (divmod(pair, self.shape[1]) for pair in pairs.tolist())
        return {self._gold_nodes[row]: self._system_nodes[column] for row, column in cells}

    def _value(self, pairs: Indices, earned: Mask) -> int:
        return int(self._points[pairs].sum()) + int(np.count_nonzero(earned)) // 2

    def _assign(self, profits: Floats) -> Indices:
        rows, columns = linear_sum_assignment(profits.reshape(self.shape), maximize=True)
        pairs: Indices = rows * self.shape[1] + columns
        return pairs

    def _mask(self, pairs: Indices) -> Mask:
        mask = np.zeros(len(self._points), np.bool_)
        mask[pairs] = True
        return mask


_Table = list[tuple[int, int, int]]  # a source index, a target index and an id for each fact


def _tables(facts: Sequence[Fact], nodes: Sequence[int], first_id: int) -> dict[Hashable, _Table]:
    index = {node: position for position, node in enumerate(nodes)}
    tables = defaultdict(list)
    for fact_id, fact in enumerate(facts, first_id):
        tables[fact.content].append((index[fact.source], index[fact.target], fact_id))
    return dict(tables.items())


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
