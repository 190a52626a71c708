"""The decoding loop: beam search over macros, in lock-step. Greedy decoding is a beam of one.

Most steps leave the model in no doubt. A parse that falls a margin behind the best is dropped, so
a beam mostly holds a single parse, and costs far less than its width.
"""

from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import attrgetter, itemgetter

from torch import Tensor

from mrp_parser.decoders.transition.trace import Parse, Steps

# In log-probability. Where the runners-up are wanted too, they are followed further.
MARGIN, WIDE_MARGIN = 2.0, 12.0


class _Beam:
    def __init__(self, first: Parse, width: int, margin: float) -> None:
        self.running: list[Parse] = []
        self.finished: list[Parse] = []  # the best first
        self._width, self._margin = width, margin
        self._keep(first)

    def advance(self, scores: Sequence[Sequence[float]], macros: Sequence[Sequence[int]]) -> None:
        """The arguments have a row for each running parse, with its best macros in order."""
        parses, self.running = self.running, []
        options = [
            (parse.log_probability + score, parse, macro, score)
            for parse, row, choices in zip(parses, scores, macros, strict=True)
            for score, macro in zip(row, choices, strict=True)
            if score >= row[0] - self._margin
        ]
        if len(options) > 1:
            options = nlargest(self._width, options, key=itemgetter(0))
        best = options[0][0]
        if self.finished:
            best = max(best, self.finished[0].log_probability)
        # Backwards, so that a parse is forked before its own best macro changes it.
        for place in reversed(range(len(options))):
            total, parse, macro, score = options[place]
            if total >= best - self._margin:
                if place and any(other is parse for _, other, _, _ in options[:place]):
                    parse = parse.fork()
                parse.apply(macro, score)
                self._keep(parse)

    def _keep(self, parse: Parse) -> None:
        if parse.observe():
            self.running.append(parse)
            return
        self.finished = nlargest(
            self._width, [*self.finished, parse], key=attrgetter("log_probability")
        )


def search(
    parses: Sequence[Parse], score: Callable[[Steps], Tensor], width: int, margin: float
) -> list[list[Parse]]:
    """For each of `parses`, which share a trace, up to `width` finished ones, the best first.

    `score` gives log-probabilities of shape (states, macros).
    """
    beams = [_Beam(parse, width, margin) for parse in parses]
    running = beams
    while running := [beam for beam in running if beam.running]:
        scores = score(parses[0].trace.take())
        best, macros = (part.tolist() for part in scores.topk(min(width, scores.size(1))))
        end = 0
        for beam in running:
            start, end = end, end + len(beam.running)
            beam.advance(best[start:end], macros[start:end])
    return [beam.finished for beam in beams]
