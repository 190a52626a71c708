"""Beam search for the decoders that take steps, in lock-step. Greedy decoding is a beam of one.

Most steps leave the model in no doubt. A hypothesis that falls a margin behind the best is dropped,
so a beam mostly holds a single hypothesis, and costs far less than its width.
"""

from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import attrgetter
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

from mrp_parser.arrays import Floats, top_k
from mrp_parser.decoders.decoder import Search

# In log-probability. Where the runners-up are wanted too, they are followed further.
MARGIN, WIDE_MARGIN = 2.0, 12.0


class Stepping(Protocol):
    """A hypothesis. `observe` and `apply` take turns."""

    log_probability: float

    def observe(self) -> bool:
        """Get ready to be scored, unless it is finished. Says whether it did."""

    def apply(self, choice: int, log_probability: float, /) -> None: ...

    def fork(self) -> Self: ...


Hypothesis = TypeVar("Hypothesis", bound=Stepping)


class _Option(NamedTuple, Generic[Hypothesis]):
    total: float  # the log-probability of the hypothesis with the choice
    hypothesis: Hypothesis
    choice: int
    score: float


class _Beam(Generic[Hypothesis]):
    def __init__(self, first: Hypothesis, width: int, margin: float) -> None:
        self.running: list[Hypothesis] = []
        self.finished: list[Hypothesis] = []  # the best first
        self._width, self._margin = width, margin
        self._keep(first)

    def advance(self, scores: Sequence[Sequence[float]], choices: Sequence[Sequence[int]]) -> None:
        """The arguments have a row for each running hypothesis, with its best choices in order."""
        if self._width == 1:  # the usual case, which leaves nothing to compare
            hypothesis = self.running.pop()
            hypothesis.apply(choices[0][0], scores[0][0])
            return self._keep(hypothesis)
        options = self._best_options(scores, choices)
        # Forked first, since applying a choice changes the hypothesis.
        used: set[Hypothesis] = set()
        successors = []
        for option in options:
            is_used = option.hypothesis in used
            successors.append(option.hypothesis.fork() if is_used else option.hypothesis)
            used.add(option.hypothesis)
        self.running = []
        for successor, option in zip(reversed(successors), reversed(options), strict=True):
            successor.apply(option.choice, option.score)
            self._keep(successor)

    def _best_options(
        self, scores: Sequence[Sequence[float]], choices: Sequence[Sequence[int]]
    ) -> list[_Option[Hypothesis]]:
        """Those that the beam has room for, and that are within the margin of the very best."""
        options = [
            _Option(hypothesis.log_probability + score, hypothesis, choice, score)
            for hypothesis, row, own in zip(self.running, scores, choices, strict=True)
            for score, choice in zip(row, own, strict=True)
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


def width_and_margin(search: Search) -> tuple[int, float]:
    """Twice as wide as a list, since several derivations can build one graph."""
    if search.n_best:
        return max(search.beam, 2 * search.n_best), WIDE_MARGIN
    return search.beam, MARGIN


def beam_search(
    hypotheses: Sequence[Hypothesis],
    score: Callable[[list[Hypothesis]], Floats],
    width: int,
    margin: float,
) -> list[list[Hypothesis]]:
    """For each of `hypotheses`, up to `width` finished ones, the best first.

    `score` gets all that are running, in the order in which they were observed, and gives
    log-probabilities of shape (hypotheses, choices).
    """
    beams = [_Beam(hypothesis, width, margin) for hypothesis in hypotheses]
    running = beams
    while running := [beam for beam in running if beam.running]:
        scores = score([hypothesis for beam in running for hypothesis in beam.running])
        best, choices = (part.tolist() for part in top_k(scores, width))
        end = 0
        for beam in running:
            start, end = end, end + len(beam.running)
            beam.advance(best[start:end], choices[start:end])
    return [beam.finished for beam in beams]
