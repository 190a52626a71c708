"""Macros: runs of actions that a parser chooses in one step.

Most of a derivation is routine. A noun is started, shifted and ended, and its token is
dropped. The commonest such runs are learned as byte-pair encoding learns word pieces
(Sennrich et al. 2016), and each saves the network some steps.

>>> macros = Macros.learn([[0, 1, 2, 0, 1]] * 20, actions=3, limit=1)
>>> macros.runs, macros.shorten([2, 0, 1, 1])
([(0,), (1,), (2,), (0, 1)], [2, 3, 1])
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Self

import numpy

# A rarer run saves next to nothing, and a network would not learn when to choose it.
_MIN_FREQUENCY = 20
# Merges come from archives too, and forty of them could double a run beyond any memory.
_LONGEST_RUN = 10_000


class Macros:
    """Macro i is the run of actions `runs[i]`. The first ones are the single actions."""

    def __init__(self, actions: int, merges: Iterable[Sequence[int]] = ()) -> None:
        self.merges = [(left, right) for left, right in merges]
        self.runs: list[tuple[int, ...]] = [(action,) for action in range(actions)]
        self._replacements = []
        for left, right in self.merges:
            self._replacements.append((_spell((left, right)), chr(len(self.runs))))
            self.runs.append(self.runs[left] + self.runs[right])
            if len(self.runs[-1]) > _LONGEST_RUN:
                raise ValueError(f"a macro has more than {_LONGEST_RUN:,} actions")
        self.first_actions = numpy.array([run[0] for run in self.runs])

    def __len__(self) -> int:
        return len(self.runs)

    @classmethod
    def learn(cls, derivations: Iterable[Sequence[int]], actions: int, limit: int) -> Self:
        """Merge the commonest pair of neighbours, up to `limit` times."""
        texts, merges = list(map(_spell, derivations)), []
        for macro in range(actions, actions + limit):
            pairs = Counter(pair for text in texts for pair in pairwise(text))
            if max(pairs.values(), default=0) < _MIN_FREQUENCY:
                break
            (((left, right), _),) = pairs.most_common(1)
            merges.append((ord(left), ord(right)))
            texts = [text.replace(left + right, chr(macro)) for text in texts]
        return cls(actions, merges)

    def shorten(self, actions: Sequence[int]) -> list[int]:
        """The macros whose runs make up `actions`."""
        text = _spell(actions)
        for pair, macro in self._replacements:
            text = text.replace(pair, macro)
        return list(map(ord, text))


def _spell(actions: Sequence[int]) -> str:
    """One character an action, so that `str.replace` can do the merging."""
    return "".join(map(chr, actions))
