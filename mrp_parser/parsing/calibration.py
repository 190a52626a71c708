"""Turns a parser's certainties into probabilities that mean what they say.

A greedy parser is too sure of itself: it has only been trained in states without mistakes.
A logistic regression corrects that (after Platt 1999). Each validation fits it anew, so it
is saved with the weights that it belongs to.
"""

from collections.abc import Sequence
from itertools import chain, islice

import numpy
import torch
from allennlp.common.util import is_distributed
from numpy.typing import NDArray
from torch import nn

from mrp_parser.parsing.certainty import Certainty

Floats = NDArray[numpy.float64]

# The weights of the three log-odds and of a constant. These leave `Certainty.whole` as it is.
_UNFITTED = (0.0, 1.0, 0.0, 0.0)
_SUREST = -1e-6  # float32 cannot tell greater log-probabilities apart
_BINS = 10


class Calibration(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Buffer(torch.tensor(_UNFITTED))
        self._certainties: list[Certainty] = []
        self._verdicts: list[bool] = []

    def forward(self, graphs: Sequence[Sequence[Certainty]]) -> list[list[float]]:
        """For each graph, the probability of each part, to four places."""
        probabilities = iter(self._probabilities(list(chain(*graphs))).round(4).tolist())
        return [list(islice(probabilities, len(parts))) for parts in graphs]

    def _probabilities(self, certainties: Sequence[Certainty]) -> Floats:
        logits = torch.from_numpy(_log_odds(certainties)) @ self.weights.cpu().double()
        return logits.sigmoid().numpy()

    def observe(self, certainties: Sequence[Certainty], verdicts: Sequence[bool]) -> None:
        self._certainties += certainties
        self._verdicts += verdicts

    def conclude(self, refit: bool) -> float | None:
        """The expected calibration error of all that was observed, if anything; then forget it.

        That is the gap between the mean probability and the share that is right, averaged
        over ten bins of probability.
        """
        shares = [(self._certainties, self._verdicts)]
        self._certainties, self._verdicts = [], []
        if is_distributed():
            own, shares = shares[0], shares * torch.distributed.get_world_size()
            torch.distributed.all_gather_object(shares, own)
        certainties = [part for parts, _ in shares for part in parts]
        verdicts = numpy.array([verdict for _, found in shares for verdict in found], float)
        if not certainties:
            return None
        if refit:
            self.weights.copy_(torch.from_numpy(_regression(_log_odds(certainties), verdicts)))
        probabilities = self._probabilities(certainties)
        gaps, _ = numpy.histogram(probabilities, _BINS, (0, 1), weights=probabilities - verdicts)
        return float(abs(gaps).sum() / len(certainties))


def _log_odds(certainties: Sequence[Certainty]) -> Floats:
    """(parts, 4), with a last column of ones."""
    logs = numpy.array(certainties, float).reshape(-1, len(Certainty._fields))
    logs = numpy.nan_to_num(logs).clip(-30, _SUREST)
    return numpy.column_stack([logs - numpy.log(-numpy.expm1(logs)), numpy.ones(len(logs))])


def _regression(inputs: Floats, verdicts: Floats) -> Floats:
    """A Gaussian prior around `_UNFITTED` keeps it finite where every verdict is the same."""
    from scipy.optimize import minimize  # slow to import, and parsing does not need it
    from scipy.special import expit

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits, offset = inputs @ weights, weights - _UNFITTED
        value = (numpy.logaddexp(0, logits) - verdicts * logits).sum() + offset @ offset / 2
        return value, inputs.T @ (expit(logits) - verdicts) + offset

    return minimize(loss, numpy.array(_UNFITTED), jac=True, method="L-BFGS-B").x
