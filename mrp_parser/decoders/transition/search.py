"""The decoding loop: beam search over macros, in lock-step. Greedy decoding is a beam of one.

Most steps leave the model in no doubt. A hypothesis that falls a margin behind the best is dropped,
so a beam mostly holds a single hypothesis, and costs far less than its width.
"""

from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

from mrp_parser.arrays import Floats, top_k
from mrp_parser.decoders.transition.trace import Hypothesis, Steps

# In log-probability. Where the runners-up are wanted too, they are followed further.
MARGIN, WIDE_MARGIN = 2.0, 12.0


class _Option(NamedTuple):
    total: float  # the log-probability of the hypothesis with the macro
    hypothesis: Hypothesis
    macro: int
    score: float


class _Beam:
    def __init__(self, first: Hypothesis, width: int, margin: float) -> None:
        self.running: list[Hypothesis] = []
        self.finished: list[Hypothesis] = []  # the best first
        self._width, self._margin = width, margin
        self._keep(first)

    def advance(self, scores: Sequence[Sequence[float]], macros: Sequence[Sequence[int]]) -> None:
        """The arguments have a row for each running hypothesis, with its best macros in order."""
        if self._width == 1:  # the usual case, which leaves nothing to compare
            hypothesis = self.running.pop()
            hypothesis.apply(macros[0][0], scores[0][0])
            return self._keep(hypothesis)
        options = self._best_options(scores, macros)
        # Forked first, since applying a macro changes the hypothesis.
        used: set[Hypothesis] = set()
        successors = []
        for option in options:
            is_used = option.hypothesis in used
            successors.append(option.hypothesis.fork() if is_used else option.hypothesis)
            used.add(option.hypothesis)
        self.running = []
        for successor, option in zip(reversed(successors), reversed(options), strict=True):
            successor.apply(option.macro, option.score)
            self._keep(successor)

    def _best_options(
        self, scores: Sequence[Sequence[float]], macros: Sequence[Sequence[int]]
    ) -> list[_Option]:
        """Those that the beam has room for, and that are within the margin of the very best."""
        options = [
            _Option(hypothesis.log_probability + score, hypothesis, macro, score)
            for hypothesis, row, choices in zip(self.running, scores, macros, strict=True)
            for score, macro in zip(row, choices, strict=True)
            if score >= row[0] - self._margin
        ]
        options = nlargest(self._width, options, key=attrgetter("total"))
        best = max([options[0].total, *(done.log_probability for done in self.finished[:1])])
        return [option for option in options if option.total >= best - self._margin]

    def _keep(self, hypothesis: Hypothesis) -> None:
        if hypothesis.observe():
            self.running.append(hypothesis)
            return
        self.finished = nlargest(
            self._width, [*self.finished, hypothesis], key=attrgetter("log_probability")
        )


def beam_search(
    hypotheses: Sequence[Hypothesis], score: Callable[[Steps], Floats], width: int, margin: float
) -> list[list[Hypothesis]]:
    """For each of `hypotheses`, which share a trace, up to `width` finished ones, the best first.

    `score` gives log-probabilities of shape (states, macros).
    """
    beams = [_Beam(hypothesis, width, margin) for hypothesis in hypotheses]
    running = beams
    while running := [beam for beam in running if beam.running]:
        best, macros = (part.tolist() for part in top_k(score(hypotheses[0].trace.take()), width))
        end = 0
        for beam in running:
            start, end = end, end + len(beam.running)
            beam.advance(best[start:end], macros[start:end])
    return [beam.finished for beam in beams]
