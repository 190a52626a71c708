"""The decoding loop: beam search over macros, in lock-step. Greedy decoding is a beam of one.

Most steps leave the model in no doubt. A hypothesis that falls a margin behind the best is dropped,
so a beam mostly holds a single hypothesis, and costs far less than its width.
"""

from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import attrgetter, itemgetter

from mrp_parser.arrays import Floats, top_k
from mrp_parser.decoders.transition.trace import Hypothesis, Steps

# In log-probability. Where the runners-up are wanted too, they are followed further.
MARGIN, WIDE_MARGIN = 2.0, 12.0


class _Beam:
    def __init__(self, first: Hypothesis, width: int, margin: float) -> None:
        self.running: list[Hypothesis] = []
        self.finished: list[Hypothesis] = []  # the best first
        self._width, self._margin = width, margin
        self._keep(first)

    def advance(self, scores: Sequence[Sequence[float]], macros: Sequence[Sequence[int]]) -> None:
        """The arguments have a row for each running hypothesis, with its best macros in order."""
        hypotheses, self.running = self.running, []
        options = [
            (hypothesis.log_probability + score, hypothesis, macro, score)
            for hypothesis, row, choices in zip(hypotheses, scores, macros, strict=True)
            for score, macro in zip(row, choices, strict=True)
            if score >= row[0] - self._margin
        ]
        if len(options) > 1:
            options = nlargest(self._width, options, key=itemgetter(0))
        best = options[0][0]
        if self.finished:
            best = max(best, self.finished[0].log_probability)
        # Backwards, so that a hypothesis is forked before its own best macro changes it.
        for place in reversed(range(len(options))):
            total, hypothesis, macro, score = options[place]
            if total >= best - self._margin:
                if place and any(other is hypothesis for _, other, _, _ in options[:place]):
                    hypothesis = hypothesis.fork()
                hypothesis.apply(macro, score)
                self._keep(hypothesis)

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
