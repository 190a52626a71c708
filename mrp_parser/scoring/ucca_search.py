"""The correspondence that mtool's MRP metric finds between UCCA graphs, by our quicker search.

mtool gives the gold units their partners in turn. A leaf pairs only with a leaf, and once a unit
has a partner, a unit above it pairs only with one above that partner. Of the best correspondences
it keeps the first. So its order is part of the metric: that of a greedy pairing by shared yield.

Rows are gold units and columns are the system's. One more column stands for having no partner.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mrp_parser.graphs.graph import Graph
from mrp_parser.scoring.normalization import anchorings, plain_edge
from mrp_parser.scoring.relaxation import Floats, Indices, Mask, Relaxation, Solution
from mrp_parser.scoring.search import CorrespondenceSearch
from mrp_parser.scoring.ucca import gather


class UccaSearch(CorrespondenceSearch):
    def __init__(self, relaxation: Relaxation, ceiling: int, gold: Graph, system: Graph) -> None:
        super().__init__(relaxation, 0, ceiling)
        self._width = len(system.nodes)
        self._likeness = _likeness(gold, system)
        self._greedy = _greedy_pairing(self._likeness)
        turn = np.argsort(list(self._greedy))
        gold_below, self._below = _below(gold), _below(system)
        # For each gold unit, those whose partners must be below its own.
        self._must_be_below = gold_below & (turn[:, None] > turn)
        self._allowed: Mask = np.equal.outer(gold_below.any(axis=1), self._below.any(axis=1))
        self._allowed[turn == 0] = True  # mtool checks nothing of its first choice

    def run(self) -> bool:
        greedy = [row * self._width + c for row, c in self._greedy.items() if c < self._width]
        pairs = np.array(greedy, np.intp)
        self._keep_if_better(pairs[self._allowed.ravel()[pairs]])
        multipliers = self._relaxation.even_multipliers()
        exact = self._explore(multipliers, self._allowed.ravel())
        if exact:
            self._find_first(multipliers)
        return exact

    def _find_first(self, multipliers: Floats) -> None:
        """Give each unit in turn its most wanted partner that leaves the best value in reach."""
        grid, self._ceiling = self._allowed.copy(), self._value
        for row in self._greedy:
            for column in self._by_preference(row, grid):
                if not self._steps_left or self.best is None:
                    return
                rows, columns = np.divmod(self.best, self._width)
                if column != next(iter(columns[rows == row]), self._width):
                    trial = grid.copy()
                    self._settle(trial, row, column)
                    self._value = self._ceiling - 1
                    self._explore(multipliers.copy(), trial.ravel())
                    if self._value < self._ceiling:
                        continue
                self._settle(grid, row, column)
                break

    def _by_preference(self, row: int, grid: Mask) -> list[int]:
        edges, overlap, tops = self._likeness[:, row, :-1]
        order = np.argsort(-(1000 * tops + 10 * overlap + edges), kind="stable").tolist()
        columns = dict.fromkeys([self._greedy[row], *order, self._width])
        return [column for column in columns if column == self._width or grid[row, column]]

    def _offer(self, solution: Solution) -> None:
        self._keep_if_better(solution.pairs)

    def _keep_if_better(self, pairs: Indices) -> None:
        pairs = pairs[~self._offending(pairs)]
        if (value := self._relaxation.value(pairs)) > self._value:
            self.best, self._value = pairs, value

    def _offending(self, pairs: Indices) -> Mask:
        """Which of these pairs cannot stand with some pair of units below them."""
        rows, columns = np.divmod(pairs, self._width)
        clashes = self._must_be_below[np.ix_(rows, rows)] & ~self._below[np.ix_(columns, columns)]
        return np.asarray(clashes.any(axis=1))

    def _most_doubtful(self, solution: Solution, grid: Mask) -> int:
        if solution.value > self._value:
            return int(solution.pairs[self._offending(solution.pairs)][0])
        return super()._most_doubtful(solution, grid)

    def _settle(self, grid: Mask, row: int, column: int) -> None:
        if column == self._width:
            grid[row] = False
            return
        super()._settle(grid, row, column)
        grid[self._must_be_below[row]] &= self._below[column]
        grid[self._must_be_below[:, row]] &= self._below[:, column]


def _likeness(gold: Graph, system: Graph) -> Floats:
    """For each pair: the edges it might match, its shared characters, and agreement on the top."""
    graphs = gold, system
    yields = [gather(*side) for side in zip(graphs, anchorings(gold, system), strict=True)]
    length = max(mask.bit_length() for side in yields for mask in side.values())
    degrees = [_degrees(graph) for graph in graphs]
    roles = list({role for _, role in degrees[0]})
    covered, edges, tops = [], [], []
    for graph, masks, degree in zip(graphs, yields, degrees, strict=True):
        ids = [node.id for node in graph.nodes]
        covered.append(_grid([masks[node] for node in ids], length).astype(np.float32))
        edges.append(np.array([[degree[node, role] for role in roles] for node in ids], float))
        tops.append(np.isin(ids, graph.tops))

    likeness = np.zeros((3, len(gold.nodes), len(system.nodes) + 1))
    likeness[0, :, :-1] = edges[0] @ edges[1].T
    likeness[1, :, :-1] = covered[0] @ covered[1].T
    likeness[2, :, :-1] = np.where(tops[0][:, None] == tops[1], 1, -1)
    likeness[2, :, -1] = np.where(tops[0], -1, 0)
    return likeness


def _greedy_pairing(likeness: Floats) -> dict[int, int]:
    """A column for each row, in the order of choosing. The last measure counts most."""
    width = likeness.shape[2]
    pairing: dict[int, int] = {}
    taken = set()
    for pair in np.lexsort(-likeness.reshape(3, -1)).tolist():
        row, column = divmod(pair, width)
        if row not in pairing and (column not in taken or column == width - 1):
            pairing[row] = column
            taken.add(column)
    return pairing


def _degrees(graph: Graph) -> Counter[tuple[int, tuple[int, str | None]]]:
    """How many edges of each label leave, and enter, each node."""
    return Counter(
        (node, (end, edge.label))
        for edge in map(plain_edge, graph.edges)
        for end, node in enumerate((edge.source, edge.target))
    )


def _below(graph: Graph) -> Mask:
    bits = {node.id: 1 << place for place, node in enumerate(graph.nodes)}
    masks = gather(graph, bits)
    return _grid([masks[node] & ~bit for node, bit in bits.items()], len(bits))


def _grid(masks: Sequence[int], width: int) -> Mask:
    packed = b"".join(mask.to_bytes(width // 8 + 1, "little") for mask in masks)
    rows = np.frombuffer(packed, np.uint8).reshape(len(masks), -1)
    return np.unpackbits(rows, axis=1, count=width, bitorder="little").astype(np.bool_)
