"""Branch and bound over the relaxation, within a budget of steps.

A step solves the relaxation once, which gives both a correspondence and an upper bound. Counts
are integers, so the best correspondence is proved optimal once the bound is less than a point
above it. For a parser's output that mostly takes a step or two, and no branching.
"""

import math

import numpy as np

from mrp_parser.scoring.relaxation import Floats, Indices, Mask, Relaxation, Solution

# Limits count steps, so that a score never depends on the machine. Large problems get fewer.
_WORK = 1_500_000
_FEWEST_STEPS = 12
_MOST_STEPS = 600
_STEPS_PER_BRANCH = 40
_PATIENCE = 4  # steps without a lower bound before the stride is halved
_ROUNDING = 1e-6


class CorrespondenceSearch:
    """Looks for pairs that share more than `floor` triples; none share more than `ceiling`."""

    def __init__(self, relaxation: Relaxation, floor: int, ceiling: int) -> None:
        self.best: Indices | None = None
        self._value = floor
        self._ceiling = ceiling
        self._relaxation = relaxation
        self._steps_left = min(max(_WORK // relaxation.size, _FEWEST_STEPS), _MOST_STEPS)

    def run(self) -> bool:
        """Search, and say whether the result is proved optimal."""
        return self._explore(self._relaxation.even_multipliers(), None)

    def _explore(self, multipliers: Floats, allowed: Mask | None) -> bool:
        branches = [(multipliers, allowed)]
        while branches and self._steps_left:
            multipliers, allowed = branches.pop()
            if (solution := self._tighten(multipliers, allowed)) is not None:
                branches += [(multipliers.copy(), part) for part in self._split(solution, allowed)]
        return not branches or self._value == self._ceiling

    def _tighten(self, multipliers: Floats, allowed: Mask | None) -> Solution | None:
        """Lower the bound by subgradient steps. None means nothing better is in this branch."""
        lowest, stride, stalled = math.inf, 1.0, 0
        for _ in range(min(_STEPS_PER_BRANCH, self._steps_left)):
            self._steps_left -= 1
            solution = self._relaxation.solve(multipliers, allowed)
            if solution.value > self._value:
                self._offer(solution)
            if min(solution.bound + _ROUNDING, self._ceiling) < self._value + 1:
                return None
            if solution.value > self._value:
                break  # it was turned down, and only branching can bring the bound below it
            if solution.bound < lowest - _ROUNDING:
                lowest, stalled = solution.bound, 0
            elif (stalled := stalled + 1) == _PATIENCE:
                stride, stalled = stride / 2, 0
            # Polyak's step: just enough to close the gap, were the assignment to stay the same.
            amount = stride * (solution.bound - self._value) / len(solution.unearned)
            self._relaxation.shift(multipliers, solution.unearned, amount)
        return solution

    def _offer(self, solution: Solution) -> None:
        self.best, self._value = solution.pairs, solution.value

    def _split(self, solution: Solution, allowed: Mask | None) -> tuple[Mask, Mask]:
        """The allowed pairs without the most doubtful one, and without its competitors."""
        shape = self._relaxation.shape
        grid = np.ones(shape, np.bool_) if allowed is None else allowed.reshape(shape)
        row, column = divmod(self._most_doubtful(solution, grid), shape[1])
        without, only = grid.copy(), grid.copy()
        without[row, column] = False
        self._settle(only, row, column)
        return without.ravel(), only.ravel()

    def _most_doubtful(self, solution: Solution, grid: Mask) -> int:
        pairs, doubts = np.unique(self._relaxation.doubtful(solution), return_counts=True)
        rows, columns = np.divmod(pairs, grid.shape[1])
        is_contested = grid.sum(axis=1)[rows] + grid.sum(axis=0)[columns] > 2
        return int(pairs[np.argmax(doubts * is_contested)])

    def _settle(self, grid: Mask, row: int, column: int) -> None:
        """Bar the pairs that cannot stand with this one."""
        grid[row, :] = grid[:, column] = False
        grid[row, column] = True
